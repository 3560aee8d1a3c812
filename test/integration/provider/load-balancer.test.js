import { expect } from 'chai';
import { addressOf, listenersOf, managedGroup, networkName } from '../../support/inspect.js';
import { scenario, story } from '../../support/scenario.js';
import { addNetwork, addRouter, addSubnet, REFERENCES } from '../../support/seed.js';

const balanced = (managedLoadBalancer, apiServer) => ({ apiServer: { managedLoadBalancer, ...apiServer } });
const edit = (t, settings) => t.patch('OpenStackCluster', 'demo', { spec: balanced(settings) });
const controlPlane = (t, name) => t.machine(name, {}, { controlPlane: true });

async function expectMembers(t, ports, names) {
  const listeners = await listenersOf(t);
  expect(listeners).to.have.keys(ports);
  for (const port of ports) {
    const expected = names.map(
      async (name) => `${addressOf(await t.one('ports', { name: `${name}-0` }))}:${port} ACTIVE`,
    );
    const found = listeners[port].members.map(
      (each) => `${each.address}:${each.protocol_port} ${each.provisioning_status}`,
    );
    expect(found).to.have.members(await Promise.all(expected));
  }
}

story('the load balancer', (step) => {
  step('has a listener, a pool and a monitor for each port, behind the endpoint', async (t) => {
    const monitor = { delay: 20, timeout: 7, maxRetries: 2, maxRetriesDown: 4 };
    const { spec, status } = await t.cluster(balanced({ enabled: true, additionalPorts: [9345], monitor }));
    const balancer = await t.one('loadBalancers', { name: `${networkName(t)}-kubeapi` });
    const { floating_ip_address: ip } = await t.one('floatingIPs', { port_id: balancer.vip_port_id });
    expect(spec.controlPlaneEndpoint).to.eql({ host: ip, port: 6443 });
    expect(status.apiServerManagedLoadBalancer).to.include({ id: balancer.id, ip, internalIP: balancer.vip_address });

    const listeners = await listenersOf(t);
    expect(listeners).to.have.keys(6443, 9345);
    for (const [port, listener] of Object.entries(listeners)) {
      expect(listener).to.include({ name: `${balancer.name}-${port}`, protocol: 'TCP' });
      expect(listener.pool.lb_algorithm).to.equal('ROUND_ROBIN');
      expect(listener.monitor).to.include({ type: 'TCP', delay: 20, timeout: 7, max_retries: 2, max_retries_down: 4 });
    }
    expect((await managedGroup(t, 'controlplane')).security_group_rules.map((rule) => rule.port_range_min)).to.include(
      9345,
    );
  });

  step('has a member on each port for each control plane machine, by the time that it is provisioned', async (t) => {
    await Promise.all([controlPlane(t, 'a'), controlPlane(t, 'b'), t.machine('worker')]);
    await expectMembers(t, [6443, 9345], ['a', 'b']);
  });

  step('follows edits of its ports and monitor', async (t) => {
    await edit(t, {
      additionalPorts: [8132],
      monitor: { delay: 30, timeout: null, maxRetries: null, maxRetriesDown: null },
    });
    await t.eventually(async () => {
      await expectMembers(t, [6443, 8132], ['a', 'b']);
      for (const { monitor } of Object.values(await listenersOf(t))) {
        expect(monitor).to.include({ delay: 30, timeout: 5, max_retries: 5, max_retries_down: 3 });
      }
    });
  });

  step("admits only the allowed CIDRs and the cluster's own addresses, for as long as there are any", async (t) => {
    const expectAllowed = (cidrs) =>
      t.eventually(async () => {
        for (const listener of Object.values(await listenersOf(t)))
          expect(listener.allowed_cidrs ?? []).to.have.members(cidrs);
      });
    const [gateway] = (await t.one('routers')).external_gateway_info.external_fixed_ips;
    await edit(t, { allowedCIDRs: ['192.0.2.0/24', '198.51.100.7'] });
    await expectAllowed(['192.0.2.0/24', '198.51.100.7/32', '10.6.0.0/24', `${gateway.ip_address}/32`]);
    await edit(t, { allowedCIDRs: null });
    await expectAllowed([]);
  });

  step('loses the members of a deleted machine, and no others', async (t) => {
    await t.delete('Machine', 'a');
    await t.eventually(() => expectMembers(t, [6443, 8132], ['b']));
  });

  step('refuses another provider, naming the field', async (t) => {
    expect(await t.refusal(edit(t, { provider: 'ovn' }))).to.include('spec.apiServer.managedLoadBalancer.provider');
  });

  step('is deleted with the cluster', async (t) => {
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql([]);
  });
});

describe('the load balancer', () => {
  scenario('takes a flavor, a zone and a fixed address', async (t) => {
    const [flavor] = await t.api.list('load-balancer', '/lbaas/flavors', 'flavors');
    const [zone] = (await t.api.get('load-balancer', '/lbaas/availabilityzones')).availability_zones;
    const internal = { enableFloatingIP: false, fixedIP: '10.6.0.10' };
    const { spec } = await t.cluster(balanced({ flavor: flavor.name, availabilityZone: zone.name }, internal));
    expect(await t.one('loadBalancers')).to.include({
      flavor_id: flavor.id,
      availability_zone: zone.name,
      vip_address: '10.6.0.10',
    });
    expect(spec.controlPlaneEndpoint.host).to.equal('10.6.0.10');
    expect(await t.owned('floatingIPs')).to.eql([]);
  });

  scenario('can be an OVN one', { cloud: { loadBalancerProviders: ['amphora', 'ovn'] } }, async (t) => {
    await t.cluster(balanced({ provider: 'ovn' }));
    await controlPlane(t, 'a');
    expect((await t.one('loadBalancers')).provider).to.equal('ovn');
    expect((await listenersOf(t))[6443].pool.lb_algorithm).to.equal('SOURCE_IP_PORT');
    await expectMembers(t, [6443], ['a']);
  });

  scenario('is not made when it is not enabled', async (t) => {
    await t.cluster(balanced({ enabled: false }));
    expect(await t.owned('loadBalancers')).to.eql([]);
  });

  for (const [way, refer] of Object.entries(REFERENCES)) {
    scenario(`can be on another network and subnet, given by ${way}`, async (t) => {
      const network = await addNetwork(t.api, 'front', '10.1.0.0/24');
      const subnet = await addSubnet(t.api, network, '10.2.0.0/24', { name: 'vips' });
      await addRouter(t.api, 'edge', subnet);
      const { status } = await t.cluster(balanced({ network: refer(network), subnets: [refer(subnet)] }));
      await controlPlane(t, 'a');
      expect(await t.one('loadBalancers')).to.include({ vip_network_id: network.id, vip_subnet_id: subnet.id });
      expect((await listenersOf(t))[6443].members[0].subnet_id).to.equal(status.network.subnets[0].id);
    });
  }
});
