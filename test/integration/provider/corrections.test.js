import { expect } from 'chai';
import {
  cluster,
  credentials,
  deployment,
  FLAVOR,
  GROUP,
  identityRef,
  IMAGE,
  infrastructure,
  machine,
  machineSpec,
  named,
} from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { addNetwork, addRouter, addSecurityGroup, externalNetwork } from '../../support/seed.js';

const [CLUSTER, MACHINE, POOL] = ['OpenStackCluster', 'OpenStackMachine', 'OpenStackFloatingIPPool'];
const stuckOn = (t, kind, name, word) => t.condition(kind, name, 'Ready', 'False', word);
const editCluster = (t, spec) => t.patch(CLUSTER, 'demo', { spec });
const editMachine = (t, spec) => t.patch(MACHINE, 'm', { spec });
const addExternal = (t) => addNetwork(t.admin, 'public-2', '127.101.0.0/24', { 'router:external': true });

describe('a corrected reference', () => {
  scenario('to the external network is used, also in the place of one that was found', { cloud: {} }, async (t) => {
    const first = await externalNetwork(t.api);
    const second = await addExternal(t);
    const managedRouter = { externalIPs: [{ subnet: named('public-2') }] };
    await t.apply(cluster({ externalNetwork: named('absent'), managedRouter }));
    await stuckOn(t, CLUSTER, 'demo', 'absent');
    await editCluster(t, { externalNetwork: named(first.name) });
    await stuckOn(t, CLUSTER, 'demo', 'subnet');
    await editCluster(t, { externalNetwork: named('public-2'), managedRouter: null });

    const { status } = await t.provisioned(CLUSTER, 'demo');
    expect(status.externalNetwork.id).to.equal(second.id);
    expect((await t.one('routers')).external_gateway_info.network_id).to.equal(second.id);
    expect((await t.one('floatingIPs')).floating_network_id).to.equal(second.id);
    expect(await t.refusal(editCluster(t, { externalNetwork: named(first.name) }))).to.include('the router exists');
  });

  scenario('to a network and a router puts the load balancer on the right network', async (t) => {
    const [wrong, right] = [await addNetwork(t.api, 'a', '10.1.0.0/24'), await addNetwork(t.api, 'b', '10.2.0.0/24')];
    await addRouter(t.api, 'a', wrong.subnet);
    const router = await addRouter(t.api, 'b', right.subnet);
    const on = (name) => ({ network: named(name), subnets: [named(name)], router: named(name) });
    const apiServer = { managedLoadBalancer: { network: named('absent') } };
    await t.apply(cluster({ managedSubnets: undefined, ...on('a'), apiServer }));
    await stuckOn(t, CLUSTER, 'demo', 'absent');
    await editCluster(t, { ...on('b'), apiServer: { managedLoadBalancer: { network: null } } });

    const { status } = await t.provisioned(CLUSTER, 'demo');
    expect([status.network.id, status.router.id]).to.eql([right.id, router.id]);
    expect((await t.one('loadBalancers')).vip_subnet_id).to.equal(right.subnet.id);
  });

  scenario('to a region is used, and so is that of a bastion to its flavor', async (t) => {
    const bastion = { spec: machineSpec({ flavor: named('absent') }) };
    await t.apply(cluster({ identityRef: { ...identityRef, region: 'Nowhere' }, bastion }));
    await stuckOn(t, CLUSTER, 'demo', 'Nowhere');
    await editCluster(t, { identityRef: { region: 'RegionOne' } });
    await t.condition(CLUSTER, 'demo', 'BastionReady', 'False', 'absent');
    await editCluster(t, { bastion: { spec: { flavor: named(FLAVOR) } } });
    await t.condition(CLUSTER, 'demo', 'BastionReady');
    expect((await t.one('servers')).flavor.original_name).to.equal(FLAVOR);
  });

  scenario('of a machine is used, down to the pool that its running server waits for', async (t) => {
    const group = await addSecurityGroup(t.api, 'extra');
    await t.apply(infrastructure(POOL, 'pool', { identityRef, reclaimPolicy: 'Delete' }));
    await t.cluster();
    await t.apply(
      machine('m', {
        image: named('no-image'),
        flavor: named('no-flavor'),
        securityGroups: [named('no-group')],
        floatingIPPoolRef: { apiGroup: GROUP, kind: POOL, name: 'no-pool' },
      }),
    );
    const corrections = {
      'no-image': { image: named(IMAGE) },
      'no-flavor': { flavor: named('m1.medium') },
      'no-group': { securityGroups: [named('extra')] },
      'no-pool': { floatingIPPoolRef: { name: 'pool' } },
    };
    for (const [wrong, spec] of Object.entries(corrections)) {
      await stuckOn(t, MACHINE, 'm', wrong);
      await editMachine(t, spec);
    }

    await t.provisioned(MACHINE, 'm');
    expect((await t.server('m')).flavor.original_name).to.equal('m1.medium');
    const port = await t.one('ports', { name: 'm-0' });
    expect(port.security_groups).to.include(group.id);
    await t.one('floatingIPs', { port_id: port.id });
    expect(await t.refusal(editMachine(t, { flavor: named(FLAVOR) }))).to.include('the server exists');
  });

  scenario('of a template reaches its capacity and the machines that wait for it', async (t) => {
    const edit = (spec) => t.patch('OpenStackMachineTemplate', 'workers', { spec: { template: { spec } } });
    await t.cluster();
    await t.apply(deployment('workers', 1, { image: named('absent') }));
    await stuckOn(t, 'OpenStackMachineTemplate', 'workers', 'absent');
    const { capacity } = (await t.get('OpenStackMachineTemplate', 'workers')).status;
    const name = await t.eventually(async () => (await t.list(MACHINE))[0].metadata.name);
    await stuckOn(t, MACHINE, name, 'absent');
    await edit({ image: named(IMAGE), flavor: named('m1.medium') });

    await t.provisioned(MACHINE, name);
    expect((await t.server(name)).flavor.original_name).to.equal('m1.medium');
    await t.condition('OpenStackMachineTemplate', 'workers', 'Ready');
    expect((await t.get('OpenStackMachineTemplate', 'workers')).status.capacity.memory).to.not.equal(capacity.memory);
    expect(await t.refusal(edit({ flavor: named(FLAVOR) }))).to.include('create a new template');
  });

  scenario("to a pool's network is used, although the pool could not log in just then", { cloud: {} }, async (t) => {
    await t.apply(infrastructure(POOL, 'pool', { identityRef, reclaimPolicy: 'Delete' }));
    await t.condition(POOL, 'pool', 'Ready');
    const second = await addExternal(t);
    await t.patch(POOL, 'pool', { spec: { identityRef: { name: 'later' }, floatingIPNetwork: { id: second.id } } });
    await stuckOn(t, POOL, 'pool', 'later');
    await t.apply(credentials(t.api.account, { name: 'later' }));
    await t.condition(POOL, 'pool', 'Ready');
    expect((await t.get(POOL, 'pool')).status.floatingIPNetwork.id).to.equal(second.id);
  });
});
