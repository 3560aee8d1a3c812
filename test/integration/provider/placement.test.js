import { expect } from 'chai';
import { machinesIn } from '../../support/inspect.js';
import { deployment, machine } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import { REFERENCES } from '../../support/seed.js';

const controlPlane = (t, name, zone) => t.machine(name, {}, { controlPlane: true, zone });

/** The policy and the members' names of each server group. */
async function groups(t) {
  const names = new Map((await t.owned('servers')).map(({ id, name }) => [id, name]));
  return (await t.owned('serverGroups')).map(({ policies, members }) => [
    ...policies,
    ...members.map((id) => names.get(id)).sort(),
  ]);
}

story('managed server groups', (step) => {
  step('are one for the control plane and one for each MachineDeployment', async (t) => {
    await t.cluster({
      managedServerGroups: { controlPlane: { policy: 'anti-affinity' }, workers: { policy: 'soft-anti-affinity' } },
    });
    await t.apply(
      ['cp-a', 'cp-b'].map((name) => machine(name, {}, { controlPlane: true, zone: 'az1' })),
      deployment('blue', 2),
      deployment('green', 1),
    );
    const names = await machinesIn(t, 'Provisioned', 5);
    const of = (prefix) => names.filter((name) => name.startsWith(prefix)).sort();
    expect(await groups(t)).to.have.deep.members([
      ['anti-affinity', ...of('cp')],
      ['soft-anti-affinity', ...of('blue')],
      ['soft-anti-affinity', ...of('green')],
    ]);
    expect((await t.server('cp-a')).hostId).not.to.equal((await t.server('cp-b')).hostId);
  });

  step('explain a machine for which no host is spare', async (t) => {
    await t.apply(machine('cp-c', {}, { controlPlane: true, zone: 'az1' }));
    const { message } = await t.condition('OpenStackMachine', 'cp-c', 'Ready', 'False', 'anti-affinity');
    expect(message).to.match(/maxSurge|soft-anti-affinity/);
    await t.delete('Machine', 'cp-c');
  });

  step('explain a group that is full', async (t) => {
    await t.admin.put('compute', `/os-quota-sets/${t.api.projectId}`, { quota_set: { server_group_members: 2 } });
    await t.apply(machine('cp-d', {}, { controlPlane: true }));
    await t.condition('OpenStackMachine', 'cp-d', 'Ready', 'False', 'server_group_members');
    await t.delete('Machine', 'cp-d');
  });

  step('go with their MachineDeployment, and with the cluster', async (t) => {
    await t.delete('MachineDeployment', 'green');
    await t.eventually(async () => expect(await t.owned('serverGroups')).to.have.length(2));
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql([]);
  });
});

story("the workers' server group", { manager: { args: ['--resource-poll-interval=1s'] } }, (step) => {
  const POLICY = 'soft-anti-affinity';
  const inDeployment = { labels: { 'cluster.x-k8s.io/deployment-name': 'blue' } };
  const setGroups = (t, managedServerGroups) => t.patch('OpenStackCluster', 'demo', { spec: { managedServerGroups } });

  step('can be dropped when it is full, which lets the next worker boot and leaves the others alone', async (t) => {
    await t.admin.put('compute', `/os-quota-sets/${t.api.projectId}`, { quota_set: { server_group_members: 1 } });
    await t.cluster({ managedServerGroups: { workers: { policy: POLICY } } });
    await t.machine('first', {}, inDeployment);
    await t.apply(machine('second', {}, inDeployment));
    await t.condition('OpenStackMachine', 'second', 'Ready', 'False', 'remove managedServerGroups.workers');

    await setGroups(t, null);
    await t.provisioned('OpenStackMachine', 'second');
    await t.eventually(async () =>
      expect((await t.get('OpenStackCluster', 'demo')).status).not.to.have.property('serverGroups'),
    );
    expect(await groups(t)).to.eql([[POLICY, 'first']]);
    await t.condition('OpenStackMachine', 'first', 'Ready');
    expect((await t.events('first')).filter(({ type }) => type === 'Warning')).to.eql([]);
  });

  step('is replaced if it comes back with another policy', async (t) => {
    await setGroups(t, { workers: { policy: 'anti-affinity' } });
    await t.machine('third', {}, inDeployment);
    expect(await groups(t)).to.eql([['anti-affinity', 'third']]);
  });

  step('goes with its last member once it has been dropped', async (t) => {
    await setGroups(t, null);
    await t.delete('Machine', 'third');
    await t.eventually(async () => {
      expect(await groups(t)).to.eql([]);
      const { resources } = (await t.get('OpenStackCluster', 'demo')).status.ownership;
      expect(Object.keys(resources).join()).not.to.include('servergroup');
    });
  });
});

describe('placement', () => {
  scenario("in a machine's own server group wins over the managed one", async (t) => {
    const group = await t.api.create('compute', '/os-server-groups', 'server_group', {
      name: 'mine',
      policies: ['soft-affinity'],
    });
    await t.cluster({ managedServerGroups: { controlPlane: { policy: 'anti-affinity' } } });
    await Promise.all(
      Object.entries(REFERENCES).map(([way, refer]) =>
        t.machine(way, { serverGroup: refer(group) }, { controlPlane: true }),
      ),
    );
    expect(await groups(t)).to.deep.include(['soft-affinity', 'filter', 'id']);
  });

  scenario('takes scheduler hints of each type', async (t) => {
    await t.cluster();
    await t.machine('m', {
      schedulerHintAdditionalProperties: [
        { name: 'dedicated', value: { type: 'Bool', bool: false } },
        { name: 'rack', value: { type: 'String', string: 'r7' } },
        { name: 'weight', value: { type: 'Number', number: 0 } },
      ],
    });
    const [{ body }] = t.requests({ method: 'POST', path: '/servers' });
    expect(body['os:scheduler_hints']).to.eql({ dedicated: false, rack: 'r7', weight: 0 });
  });

  scenario("offers Nova's zones as failure domains, and follows edits of those for the control plane", async (t) => {
    const expectForControlPlane = (zones) =>
      t.eventually(async () => {
        const { failureDomains } = (await t.get('Cluster', 'demo')).status;
        expect(failureDomains.map(({ name }) => name)).to.eql(['az1', 'az2', 'az3']);
        expect(failureDomains.filter((domain) => domain.controlPlane).map(({ name }) => name)).to.eql(zones);
      });
    await t.cluster();
    await expectForControlPlane(['az1', 'az2', 'az3']);
    await t.patch('OpenStackCluster', 'demo', { spec: { controlPlaneAvailabilityZones: ['az1', 'az3'] } });
    await expectForControlPlane(['az1', 'az3']);
    await t.patch('OpenStackCluster', 'demo', {
      spec: { controlPlaneAvailabilityZones: null, controlPlaneOmitAvailabilityZone: true },
    });
    await expectForControlPlane([]);
  });

  scenario('of the control plane is reported, through migrations, without affecting Ready', async (t) => {
    await t.cluster();
    await Promise.all([controlPlane(t, 'cp-a', 'az1'), controlPlane(t, 'cp-b', 'az2'), controlPlane(t, 'cp-c', 'az3')]);
    await t.condition('OpenStackCluster', 'demo', 'ControlPlaneSpread');

    const [a, b] = [await t.server('cp-a'), await t.server('cp-b')];
    const hostOf = async ({ id }) => (await t.admin.get('compute', `/servers/${id}`)).server['OS-EXT-SRV-ATTR:host'];
    const home = await hostOf(b);
    t.cloud.migrate(b.id, await hostOf(a));
    const { message } = await t.condition('OpenStackCluster', 'demo', 'ControlPlaneSpread', 'False', /cp-a.*cp-b/);
    expect(message).not.to.include('cp-c');
    await t.condition('OpenStackCluster', 'demo', 'Ready');

    t.cloud.migrate(b.id, home);
    await t.condition('OpenStackCluster', 'demo', 'ControlPlaneSpread');
  });
});
