import { expect } from 'chai';
import { capoTsIn } from '../command.js';
import { documented } from '../docs.js';
import { HOST_LABELS, machinesIn } from '../inspect.js';
import { deployment, machine, named } from '../manifests.js';
import { addFlavor, BARE_METAL, TOO_LARGE } from '../seed.js';

/** The cloud is shared, so the flavor has the name of the test's project. */
async function ownFlavor(t, fields) {
  const flavor = await addFlavor(t.admin, t.namespace, fields);
  t.defer(flavor.remove);
  return named(flavor.name);
}

const idsOf = async (t, collection, where) => (await t.owned(collection, where)).map(({ id }) => id);
const eventsOf = async (t, name, reason) =>
  (await t.events(name)).filter((event) => event.reason === reason).map(({ message }) => message);

export function fallbackFlavors(step) {
  let before, template, first, volumes, ports;

  step('are not there, so a machine stays in ERROR', async (t) => {
    before = await t.snapshot();
    await t.cluster();
    template = documented('fallback-flavors').OpenStackMachineTemplate;
    const { spec } = template.spec.template;
    spec.flavor = await ownFlavor(t, { ...TOO_LARGE, ram: 8192 });
    await t.apply(deployment('workers', 1, { ...spec, fallbackFlavors: undefined }, { zone: 'az1' }));
    first = await t.eventually(async () => (await t.one('servers', { status: 'ERROR' })).name);
    await t.condition('OpenStackMachine', first, 'InstanceReady', 'False', 'No valid host');
    [volumes, ports] = [await idsOf(t, 'volumes'), await idsOf(t, 'ports', { name: `${first}-0` })];
  });

  step('are added to the template, and the machine boots with the same port and volume', async (t) => {
    await t.apply(template);
    const { status } = await t.provisioned('OpenStackMachine', first);
    const server = await t.one('servers');
    expect(server).to.include({ status: 'ACTIVE', id: status.instanceID });
    expect(server.flavor.original_name).to.equal('m1.medium');
    expect(status.resolved).to.deep.include({ flavorName: 'm1.medium', failedFlavors: [t.namespace] });
    expect(await idsOf(t, 'ports', { device_id: server.id })).to.eql(ports);
    expect(await idsOf(t, 'volumes', { status: 'in-use' })).to.eql(volumes);
    await t.eventually(async () =>
      expect((await eventsOf(t, first, 'FallbackFlavorUsed')).join()).to.include('m1.medium'),
    );
    expect(await eventsOf(t, first, 'Repaired')).to.eql([]);
    expect((await capoTsIn(t, ['describe', 'demo', '-o', 'json'])).stdout).to.include(`${first} (m1.medium)`);
  });

  step(
    'let the next machine in that zone pass over the flavor that has failed, and one in another zone try it',
    async (t) => {
      const { flavor, fallbackFlavors } = template.spec.template.spec;
      const spec = { flavor, fallbackFlavors };
      const [same, other] = await Promise.all(['az1', 'az2'].map((zone) => t.machine(zone, spec, { zone })));
      expect(same.status.resolved).to.include({ flavorName: 'm1.medium' }).and.not.have.property('failedFlavors');
      expect(other.status.resolved).to.deep.include({ flavorName: 'm1.medium', failedFlavors: [t.namespace] });
    },
  );

  step('make the template report the smallest to the autoscaler', (t) =>
    t.eventually(async () => {
      const { capacity } = (await t.get('OpenStackMachineTemplate', 'workers')).status;
      expect(capacity).to.include({ cpu: '1', memory: '2Gi', storage: '20Gi' });
    }),
  );

  step('leave nothing', async (t) => {
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql(before);
  });
}

export async function bareMetal(t) {
  await t.kubelet();
  await t.cluster({ managedSecurityGroups: undefined });
  const flavor = await ownFlavor(t, BARE_METAL);
  // The zone has two compute services, so two of these have one hostId.
  await t.apply([1, 2, 3].map((number) => machine(`cp-${number}`, { flavor }, { controlPlane: true, zone: 'az1' })));
  const names = await machinesIn(t, 'Running', 3);
  expect(new Set((await t.owned('servers')).map(({ hostId }) => hostId)).size).to.be.below(3);

  await t.condition('OpenStackCluster', 'demo', 'ControlPlaneSpread', 'True', /^$/);
  for (const name of names) {
    expect((await t.condition('Machine', name, 'HostShared', 'False')).reason).to.equal('HostNotShared');
    const objects = [await t.get('OpenStackMachine', name), await t.get('Machine', name), await t.node(name)];
    expect(objects[0].status).not.to.have.property('hostID');
    for (const { metadata } of objects) expect(metadata.labels ?? {}).not.to.have.any.keys(HOST_LABELS);
  }
  expect((await capoTsIn(t, ['hosts', 'demo'])).code).to.equal(0);
}
