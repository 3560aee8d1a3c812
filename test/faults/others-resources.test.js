// Damage to the resources that a cluster uses but does not own, and repairs that people make by themselves.
import { expect } from 'chai';
import { setStatus } from '#hack/sim/octavia/parts.js';
import { life, up } from './life.js';

const CLUSTER = ['OpenStackCluster', 'demo'];
const MACHINE = ['OpenStackMachine', 'm'];

/** Neutron's API, as another user of the project has it. */
function neutronOf({ rig }) {
  const call = (...request) => rig.cloud.call('network', ...request);
  const pathOf = (type) => `/${type.replace('_', '-')}s`;
  return {
    call,
    create: (type, fields) => call('POST', pathOf(type), { [type]: fields })[type],
    set: (type, id, fields) => call('PUT', `${pathOf(type)}/${id}`, { [type]: fields }),
    remove: (type, id) => call('DELETE', `${pathOf(type)}/${id}`),
  };
}

const WITHOUT_ADDRESS = { apiServer: { enableFloatingIP: false, fixedIP: '10.9.0.9' } };

describe("The user's own resources are watched, and never repaired:", () => {
  life('a network that is disabled, and a subnet that is deleted', {}, async (run) => {
    const neutron = neutronOf(run);
    const network = neutron.create('network', { name: 'theirs' });
    const subnet = neutron.create('subnet', { network_id: network.id, ip_version: 4, cidr: '10.9.0.0/24' });
    await up(run, undefined, { ...WITHOUT_ADDRESS, managedSubnets: undefined, network: { id: network.id } });

    neutron.set('network', network.id, { admin_state_up: false });
    expect(await run.condition(...CLUSTER, 'NetworkReady', 'False', 'ResourceDisabled')).to.include(network.id);
    neutron.set('network', network.id, { admin_state_up: true });
    await run.condition(...CLUSTER, 'Ready');
    neutron.remove('subnet', subnet.id);
    expect(await run.condition(...CLUSTER, 'NetworkReady', 'False', 'ReferenceNotFound')).to.include(subnet.id);
    neutron.remove('network', network.id);
  });

  life('a router that loses its gateway, and is then deleted', {}, async (run) => {
    const neutron = neutronOf(run);
    const external_gateway_info = { network_id: neutron.call('GET', '/networks?router:external=true').networks[0].id };
    const router = neutron.create('router', { name: 'theirs', external_gateway_info });
    await up(run, undefined, { ...WITHOUT_ADDRESS, router: { id: router.id } });

    neutron.set('router', router.id, { external_gateway_info: {} });
    expect(await run.condition(...CLUSTER, 'RouterReady', 'False', 'ResourceChanged')).to.include('--external-gateway');
    neutron.set('router', router.id, { external_gateway_info });
    await run.condition(...CLUSTER, 'Ready');
    neutron.call('PUT', `/routers/${router.id}/remove_router_interface`, { subnet_id: run.one('subnets').id });
    neutron.remove('router', router.id);
    expect(await run.condition(...CLUSTER, 'RouterReady', 'False', 'ReferenceNotFound')).to.include(router.id);
  });

  life("a security group that is taken off a machine's port", {}, async (run) => {
    const neutron = neutronOf(run);
    const group = neutron.create('security_group', { name: 'theirs' });
    await up(run, { spec: { securityGroups: [{ filter: { name: 'theirs' } }] } });
    const { id, security_groups: groups } = run.one('ports', { name: 'm-0' });
    const others = groups.filter((each) => each !== group.id);

    neutron.set('port', id, { security_groups: others });
    expect(await run.condition(...MACHINE, 'SecurityGroupsReady', 'False', 'ResourceDetached')).to.include(group.id);
    await run.condition(...MACHINE, 'Ready');
    neutron.set('port', id, { security_groups: [...others, group.id] });
    await run.condition(...MACHINE, 'SecurityGroupsReady');
    await run.cluster.removeMachine('m');
    await run.gone(...MACHINE);
    neutron.remove('security_group', group.id);
  });
});

describe('A machine whose port was deleted', () => {
  life(
    'is Ready again with a port that the user attaches, which outlives it',
    { features: { endpoint: 'load balancer', pool: true } },
    async (run) => {
      const neutron = neutronOf(run);
      await up(run, { controlPlane: true, pool: true });
      const { id, network_id, device_id } = run.one('ports', { name: 'm-0' });
      neutron.set('port', id, { device_id: '', device_owner: '' });
      neutron.remove('port', id);
      await run.condition(...MACHINE, 'Ready', 'False', 'ResourceDeleted');

      const { id: port_id, fixed_ips } = neutron.create('port', { name: 'theirs', network_id });
      run.rig.cloud.call('compute', 'POST', `/servers/${device_id}/os-interface`, { interfaceAttachment: { port_id } });
      await run.condition(...MACHINE, 'Ready');
      await run.until(() => [
        run.one('floatingIPs', { port_id }),
        run.one('members', { address: fixed_ips[0].ip_address }),
      ]);
      expect(await run.condition(...MACHINE, 'SecurityGroupsReady', 'False', 'ResourceDetached')).to.include(port_id);
      await run.cluster.removeMachine('m');
      await run.gone(...MACHINE);
      neutron.remove('port', port_id);
    },
  );
});

describe('The cluster stays Ready when somebody deletes', () => {
  life('an unused subnet of the network that its spec names', {}, async (run) => {
    const neutron = neutronOf(run);
    const network = neutron.create('network', { name: 'theirs' });
    const [kept, unused] = ['10.9.0.0/24', '10.9.1.0/24'].map((cidr) =>
      neutron.create('subnet', { network_id: network.id, ip_version: 4, cidr }),
    );
    await up(run, undefined, { ...WITHOUT_ADDRESS, managedSubnets: undefined, network: { id: network.id } });
    neutron.remove('subnet', unused.id);
    await run.wait(90_000);
    expect((await run.rig.get(...CLUSTER)).status.network.subnets.map(({ id }) => id)).to.eql([kept.id]);
    await run.condition(...CLUSTER, 'Ready');
    neutron.remove('network', network.id);
  });
});

describe("The API's floating IP without a load balancer", () => {
  life('moves on from a machine whose port is disabled', {}, async (run) => {
    await up(run, { controlPlane: true });
    await run.cluster.addMachine('n', { controlPlane: true });
    await run.condition('OpenStackMachine', 'n', 'Ready');
    neutronOf(run).set('port', run.one('floatingIPs').port_id, { admin_state_up: false });
    await run.until(() => run.one('floatingIPs', { port_id: run.one('ports', { name: 'n-0' }).id }));
  });
});

describe("A pool in ERROR that has somebody else's member", () => {
  life('is named, and not replaced', { features: { endpoint: 'load balancer' } }, async (run) => {
    const { cloud } = run.rig;
    await up(run);
    const { id } = run.one('pools');
    const member = { name: 'theirs', address: '10.6.0.99', protocol_port: 6443 };
    cloud.call('load-balancer', 'POST', `/lbaas/pools/${id}/members`, { member });
    await run.wait(5000);
    setStatus(cloud.state, cloud.state.loadBalancers.get(run.one('loadBalancers').id), 'ACTIVE');
    setStatus(cloud.state, cloud.state.pools.get(id), 'ERROR');
    expect(await run.condition(...CLUSTER, 'LoadBalancerSynced', 'False', 'LoadBalancerError')).to.include('theirs');
    expect(run.one('pools').id).to.equal(id);
  });
});
