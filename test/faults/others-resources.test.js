// Damage to the resources that a cluster uses but does not own, and repairs that people make by themselves.
import { expect } from 'chai';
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
  life('is Ready again with a port that the user attaches, which outlives it', {}, async (run) => {
    const neutron = neutronOf(run);
    await up(run, {});
    const { id, network_id, device_id } = run.one('ports', { name: 'm-0' });
    neutron.set('port', id, { device_id: '', device_owner: '' });
    neutron.remove('port', id);
    await run.condition(...MACHINE, 'Ready', 'False', 'ResourceDeleted');

    const { id: port_id } = neutron.create('port', { name: 'theirs', network_id });
    run.rig.cloud.call('compute', 'POST', `/servers/${device_id}/os-interface`, { interfaceAttachment: { port_id } });
    await run.condition(...MACHINE, 'Ready');
    await run.cluster.removeMachine('m');
    await run.gone(...MACHINE);
    neutron.remove('port', port_id);
  });
});
