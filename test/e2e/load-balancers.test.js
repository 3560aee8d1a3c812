import { expect } from 'chai';
import { addressOf, listenersOf } from '../support/inspect.js';
import { useApplicationCredential } from '../support/application-credential.js';
import { addCheckedBalancer } from '../support/ovn.js';
import { story } from '../support/scenario.js';

const PROVIDERS = (process.env.TEST_PROVIDERS || 'amphora,ovn').split(',');
const OFFICE = '192.0.2.0/24';
const VIP = '10.6.0.10';

/** Has the manager use an application credential that has the role `member` and no other. */
const actAsPlainMember = (t) => useApplicationCredential(t, { roles: ['member'] });

/** Waits until every part is ACTIVE, and each of these ports has a listener with exactly these members. */
const expectListeners = (t, ports, addresses) =>
  t.eventually(async () => {
    const listeners = await listenersOf(t);
    expect(listeners).to.have.keys(ports);
    for (const listener of Object.values(listeners)) {
      const { pool, monitor, members } = listener;
      expect(members.map(({ address }) => address)).to.eql(addresses);
      for (const part of [listener, pool, monitor, ...members]) expect(part.provisioning_status).to.equal('ACTIVE');
    }
    return listeners;
  });

for (const provider of PROVIDERS) {
  const isOvn = provider === 'ovn';

  story(`a plain member's ${provider} load balancer with a fixed IP and allowed CIDRs`, (step) => {
    let before;
    let address;

    step(isOvn ? 'comes up, and says that OVN has no allowed CIDRs' : 'comes up with them', async (t) => {
      before = await t.snapshot();
      await actAsPlainMember(t);
      const managedLoadBalancer = { provider, allowedCIDRs: [OFFICE] };
      await t.cluster({ managedSecurityGroups: undefined, apiServer: { fixedIP: VIP, managedLoadBalancer } });
      const balancer = await t.one('loadBalancers');
      expect(balancer).to.include({ provider, vip_address: VIP });
      await t.one('floatingIPs', { port_id: balancer.vip_port_id });
      const { allowed_cidrs } = (await expectListeners(t, [6443], []))[6443];
      if (isOvn) await t.condition('OpenStackCluster', 'demo', 'LoadBalancerSynced', 'False', 'allowedCIDRs');
      else expect(allowed_cidrs).to.include(OFFICE);
    });

    step('takes a control plane machine as a member', async (t) => {
      await t.machine('cp', {}, { controlPlane: true });
      address = addressOf(await t.one('ports', { name: 'cp-0' }));
      await expectListeners(t, [6443], [address]);
    });

    step('follows an edit of its ports, its monitor and its allowed CIDRs', async (t) => {
      const managedLoadBalancer = { additionalPorts: [9345], monitor: { delay: 30 }, allowedCIDRs: null };
      await t.patch('OpenStackCluster', 'demo', { spec: { apiServer: { managedLoadBalancer } } });
      await t.eventually(async () => {
        const { monitor, allowed_cidrs } = (await expectListeners(t, [6443, 9345], [address]))[6443];
        expect([monitor.delay, allowed_cidrs]).to.eql([30, null]);
      });
      await t.condition('OpenStackCluster', 'demo', 'LoadBalancerSynced');
    });

    if (isOvn) {
      step("leaves nothing, though OVN keeps its monitor's port for another network's sake", async (t) => {
        const monitorPort = await t.one('ports', { device_owner: 'ovn-lb-hm:distributed' });
        const withCluster = await t.snapshot();
        const neighbour = await addCheckedBalancer(t.api, addressOf(monitorPort));
        const neighbours = (await t.snapshot()).filter((line) => !withCluster.includes(line));

        await t.delete('Machine', 'cp');
        await t.one('ports', { id: monitorPort.id });
        await t.delete('Cluster', 'demo');
        expect(await t.snapshot()).to.have.members([...before, ...neighbours]);

        await t.api.remove('load-balancer', `/lbaas/loadbalancers/${neighbour.balancer.id}?cascade=true`);
        await t.api.remove('network', `/ports/${neighbour.backEnd.id}`);
        await t.eventually(async () =>
          expect(await t.owned('loadBalancers', { id: neighbour.balancer.id })).to.eql([]),
        );
        for (const { id } of await neighbour.monitorPorts()) await t.api.remove('network', `/ports/${id}`);
        await t.api.remove('network', `/networks/${neighbour.network.id}`);
      });
    } else {
      step('leaves nothing', async (t) => {
        await t.delete('Cluster', 'demo');
        expect(await t.snapshot()).to.eql(before);
      });
    }
  });
}
