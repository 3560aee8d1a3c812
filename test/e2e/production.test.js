import { expect } from 'chai';
import { addressOf, listenersOf, machinesIn, metadataOf, tagsOf } from '../support/inspect.js';
import { cluster, GROUP, identityRef, infrastructure, machine, machineSpec, named } from '../support/manifests.js';
import { story } from '../support/scenario.js';
import { addNetwork } from '../support/seed.js';

const CONTROL_PLANE = ['cp-0', 'cp-1', 'cp-2'];
const controlPlane = (name) => machine(name, {}, { controlPlane: true });

async function expectMembers(t, names) {
  const addresses = await Promise.all(
    names.map(async (name) => addressOf(await t.one('ports', { name: `${name}-0` }))),
  );
  const { members } = (await listenersOf(t))[6443];
  expect(members.map(({ address }) => address)).to.have.members(addresses);
  for (const member of members) expect(member.provisioning_status).to.equal('ACTIVE');
  return members;
}

story('a production cluster', { long: true }, (step) => {
  let storage;
  let before;

  step('comes up with a load balancer, a bastion, hard anti-affinity and a worker that uses the rest', async (t) => {
    storage = await addNetwork(t.api, `${t.namespace}-storage`, '10.7.0.0/24');
    before = await t.snapshot();
    await t.kubelet();
    const spec = {
      apiServer: { managedLoadBalancer: {} },
      bastion: { spec: machineSpec() },
      managedServerGroups: { controlPlane: { policy: 'anti-affinity' } },
    };
    await t.measure('from apply to four Running machines', async () => {
      await t.apply(
        infrastructure('OpenStackFloatingIPPool', 'public', { identityRef, reclaimPolicy: 'Delete' }),
        cluster(spec, { labels: { team: 'web' } }),
        CONTROL_PLANE.map(controlPlane),
        machine('worker', {
          rootVolume: { sizeGiB: 20 },
          ports: [{ trunk: true }, { network: named(storage.name) }],
          floatingIPPoolRef: { apiGroup: GROUP, kind: 'OpenStackFloatingIPPool', name: 'public' },
        }),
      );
      await machinesIn(t, 'Running', 4);
    });
    const { spec: filled } = await t.get('Cluster', 'demo');
    const address = await t.one('floatingIPs', { port_id: (await t.one('loadBalancers')).vip_port_id });
    expect(filled.controlPlaneEndpoint).to.eql({ host: address.floating_ip_address, port: 6443 });
  });

  step('has three control plane machines on three hosts, with three members', async (t) => {
    const machines = await Promise.all(CONTROL_PLANE.map((name) => t.get('OpenStackMachine', name)));
    expect(new Set(machines.map(({ status }) => status.hostID)).size).to.equal(3);
    const group = await t.one('serverGroups');
    expect(group.policies).to.eql(['anti-affinity']);
    expect(group.members).to.have.members(machines.map(({ status }) => status.instanceID));
    await expectMembers(t, CONTROL_PLANE);
    await t.condition('OpenStackCluster', 'demo', 'ControlPlaneSpread');
  });

  step('has a bastion with a floating IP', (t) =>
    t.eventually(async () => {
      const server = await t.server('demo-bastion');
      const port = await t.one('ports', { device_id: server.id });
      const { floating_ip_address: floatingIP } = await t.one('floatingIPs', { port_id: port.id });
      const { status } = await t.get('OpenStackCluster', 'demo');
      expect(status.bastion).to.include({ id: server.id, state: 'ACTIVE', floatingIP });
    }),
  );

  step('has a worker that boots from a volume, with two networks, a trunk and an address from the pool', async (t) => {
    const server = await t.server('worker');
    const volume = await t.one('volumes', { name: 'worker-root' });
    expect(server.image).to.equal('');
    expect(volume.attachments.map(({ server_id }) => server_id)).to.eql([server.id]);

    const [first, second] = await Promise.all([0, 1].map((index) => t.one('ports', { name: `worker-${index}` })));
    expect(first.device_id).to.equal(server.id);
    expect(second).to.include({ device_id: server.id, network_id: storage.id });
    const trunk = await t.one('trunks', { port_id: first.id });
    expect(trunk.name).to.equal('worker-0');
    await t.eventually(async () => {
      const { floating_ip_address: address } = await t.one('floatingIPs', { port_id: first.id });
      expect((await t.get('OpenStackMachine', 'worker')).status.addresses).to.deep.include({
        type: 'ExternalIP',
        address,
      });
    });
  });

  step("has the cluster's label on its load balancer, volume, trunk and ports", (t) =>
    t.eventually(async () => {
      expect(tagsOf(await t.one('loadBalancers'))).to.eql(['team=web']);
      expect(tagsOf(await t.one('trunks', { name: 'worker-0' }))).to.eql(['team=web']);
      expect(tagsOf(await t.one('ports', { name: 'worker-1' }))).to.eql(['team=web']);
      expect(metadataOf(await t.one('volumes', { name: 'worker-root' }))).to.include({ team: 'web' });
    }),
  );

  step('replaces the member of a control plane machine that is replaced', async (t) => {
    const earlier = await expectMembers(t, CONTROL_PLANE);
    await t.measure('replacing a control plane machine', async () => {
      await t.delete('Machine', 'cp-0');
      await t.apply(controlPlane('cp-3'));
      await t.provisioned('OpenStackMachine', 'cp-3');
    });
    const later = await expectMembers(t, ['cp-1', 'cp-2', 'cp-3']);
    expect(later.filter(({ id }) => earlier.some((member) => member.id === id))).to.have.length(2);
  });

  step('leaves the project as it was when it is deleted', async (t) => {
    await t.measure('deleting the cluster', () => t.delete('Cluster', 'demo'));
    await t.delete('OpenStackFloatingIPPool', 'public');
    expect(await t.snapshot()).to.eql(before);
    await t.api.remove('network', `/networks/${storage.id}`);
  });
});
