import { expect } from 'chai';
import { refuse } from '#hack/proxy/faults.js';
import { capoTsIn } from '../../support/command.js';
import { listenersOf, machinesIn, managedGroup } from '../../support/inspect.js';
import {
  cluster,
  deployment,
  GROUP,
  identityRef,
  infrastructure,
  machine,
  machineSpec,
} from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import { addNetwork } from '../../support/seed.js';
import { INTERNAL_API } from '../scenarios/steps.js';

const flat = (nodes) => nodes.flatMap((node) => [node, ...flat(node.children)]);

async function described(t) {
  const { code, stdout, stderr } = await capoTsIn(t, ['describe', 'demo', '-o', 'json']);
  expect(stdout, stderr).not.to.equal('');
  const data = JSON.parse(stdout);
  const nodes = flat(data.resources);
  const lines = (entries) => entries.map(({ objects, reason, message }) => `${objects}: ${reason}: ${message}`);
  return {
    code,
    data,
    nodes,
    blocking: lines(data.blocking).join('\n'),
    warnings: lines(data.warnings).join('\n'),
    /** The resources that have this state or health. */
    marked: (mark) =>
      nodes.filter(({ state, health }) => [state, health].includes(mark)).map(({ kind, name }) => `${kind} ${name}`),
  };
}

const text = async (t) => (await capoTsIn(t, ['describe', 'demo'])).stdout;

const untilHealthy = (t) =>
  t.eventually(async () => {
    const { code, blocking, warnings, nodes } = await described(t);
    expect([blocking, warnings, nodes.filter(({ problem }) => problem), code]).to.eql(['', '', [], 0]);
  });

/** The manager would mend or report the damage, so it is stopped once the cluster is healthy. */
async function stopWhenHealthy(t, machines) {
  await machinesIn(t, 'Running', machines);
  await untilHealthy(t);
  await t.manager.stop();
}

async function changeBalancer(t, method, path, body) {
  await t.api[method]('load-balancer', `/lbaas/${path}`, body);
  await t.eventually(async () => expect((await t.one('loadBalancers')).provisioning_status).to.equal('ACTIVE'));
}

const setFloatingIp = (t, { id }, port_id) => t.api.put('network', `/floatingips/${id}`, { floatingip: { port_id } });

story('describe, on a damaged load balancer', { manager: {} }, (step) => {
  let api, extra;

  step('shows its parts, and finds nothing wrong at first', async (t) => {
    await t.kubelet();
    await t.cluster({ apiServer: { managedLoadBalancer: { additionalPorts: [8132] } } });
    await t.apply(['cp-0', 'cp-1'].map((name) => machine(name, {}, { controlPlane: true })));
    await stopWhenHealthy(t, 2);
    ({ 6443: api, 8132: extra } = await listenersOf(t));
    const { children } = (await described(t)).nodes.find(({ id }) => id === api.id);
    expect(children.map(({ id }) => id)).to.have.members([...api.members, api.pool, api.monitor].map(({ id }) => id));
  });

  step('shows the health of members, and warns of one that fails its checks', async (t) => {
    const [up, down] = ['cp-0', 'cp-1'].map((end) => api.members.find(({ name }) => name.endsWith(end)));
    t.cloud.state.members.get(up.id).operating_status = 'ONLINE';
    t.cloud.state.members.get(down.id).operating_status = 'ERROR';
    expect(await text(t))
      .to.match(new RegExp(`member +${up.address} \\(cp-0\\) +ACTIVE +ONLINE +${up.id}`))
      .and.match(new RegExp(`member +${down.address} \\(cp-1\\) +ACTIVE +ERROR +${down.id}`));
    const { code, warnings } = await described(t);
    expect(warnings).to.match(/ResourceUnhealthy: member .*cp-1.* fails its health check/);
    expect(code).to.equal(0);
  });

  step('marks a member that has the weight 0', async (t) => {
    const { id, address } = extra.members.find(({ name }) => name.endsWith('cp-0'));
    const setWeight = (weight) =>
      changeBalancer(t, 'put', `pools/${extra.pool.id}/members/${id}`, { member: { weight } });
    await setWeight(0);
    const { marked, blocking } = await described(t);
    expect(marked('DISABLED')).to.eql([`member ${address}`]);
    expect(blocking).to.include(`openstack loadbalancer member set --weight 1 ${extra.pool.id} ${id}`);
    await setWeight(1);
  });

  step('marks a missing health monitor and member, and a disabled listener', async (t) => {
    const member = api.members.find(({ name }) => name.endsWith('cp-0'));
    await changeBalancer(t, 'remove', `healthmonitors/${api.monitor.id}`);
    await changeBalancer(t, 'remove', `pools/${api.pool.id}/members/${member.id}`);
    await changeBalancer(t, 'put', `listeners/${extra.id}`, { listener: { admin_state_up: false } });
    const { code, marked, blocking, warnings } = await described(t);
    expect(marked('MISSING')).to.eql([`member ${member.address}`, 'health monitor port 6443']);
    expect(marked('DISABLED')).to.eql(['listener port 8132']);
    expect(blocking)
      .to.match(/OpenStackCluster\/demo: ResourceDeleted: member .*cp-0.* port 6443/)
      .and.include(`openstack loadbalancer listener set --enable ${extra.id}`);
    expect(warnings).to.include('health monitor on port 6443 is missing');
    expect(code).to.equal(1);
  });

  step('marks a missing pool and listener', async (t) => {
    await changeBalancer(t, 'remove', `pools/${extra.pool.id}`);
    await changeBalancer(t, 'remove', `listeners/${api.id}`);
    expect((await described(t)).marked('MISSING')).to.have.members(['listener port 6443', 'pool port 8132']);
    expect(await text(t))
      .to.match(/─listener +port 6443 +MISSING\n/)
      .and.not.include('Nothing is blocking');
  });

  step("marks the API's floating IP when it is detached, and when it is gone", async (t) => {
    const address = await t.one('floatingIPs');
    const name = `floating IP ${address.floating_ip_address}`;
    await setFloatingIp(t, address, null);
    expect((await described(t)).marked('DETACHED')).to.eql([name]);
    await t.api.remove('network', `/floatingips/${address.id}`);
    expect((await described(t)).marked('MISSING').filter((each) => each.startsWith('floating'))).to.eql([name]);
  });

  step('names the kinds in words while the cloud is down, and calls nothing healthy or missing', async (t) => {
    const outage = t.cloud.traffic.intercept({ project: t.namespace, service: 'network' }, refuse(403));
    t.defer(() => outage.remove());
    const { code, nodes, marked, data } = await described(t);
    expect(nodes.map(({ kind }) => kind)).to.include.members(['load balancer', 'security group', 'floating IP']);
    expect([code, marked('MISSING')]).to.eql([2, []]);
    expect(data.cloudErrors[0]).to.include('answered 403');
    expect((await text(t)).split('\n')[0]).to.include('the cloud could not be asked');
  });
});

story('describe, on damaged networks and machines', { manager: {} }, (step) => {
  const portOf = (t, name) => t.one('ports', { name: `${name}-0` });

  step('finds nothing wrong at first, not even a port that the spec disables', async (t) => {
    await t.kubelet();
    await t.cluster({ bastion: { enabled: true, spec: machineSpec() } });
    const additionalBlockDevices = ['data', 'logs'].map((name) => ({ name, sizeGiB: 1, storage: { type: 'Volume' } }));
    await t.apply(
      infrastructure('OpenStackFloatingIPPool', 'pool', { identityRef, reclaimPolicy: 'Delete' }),
      machine('cp', {}, { controlPlane: true }),
      machine('a', { additionalBlockDevices, ports: [{}, { adminStateUp: false }] }),
      machine('b', { floatingIPPoolRef: { apiGroup: GROUP, kind: 'OpenStackFloatingIPPool', name: 'pool' } }),
    );
    await stopWhenHealthy(t, 3);
  });

  step('marks floating IPs that have left their machines', async (t) => {
    const addresses = await t.owned('floatingIPs');
    for (const address of addresses) await setFloatingIp(t, address, null);
    const { marked, blocking, warnings } = await described(t);
    expect(marked('DETACHED')).to.have.members(addresses.map((each) => `floating IP ${each.floating_ip_address}`));
    expect(addresses).to.have.length(3);
    expect(blocking).to.include('OpenStackMachine/b: ResourceDetached').and.include('OpenStackCluster/demo');
    expect(warnings).to.include((await t.get('OpenStackCluster', 'demo')).status.bastion.floatingIP);
  });

  step("marks the API's floating IP when it is gone", async (t) => {
    const { id, ip } = (await t.get('OpenStackCluster', 'demo')).status.apiServerFloatingIP;
    await t.api.remove('network', `/floatingips/${id}`);
    expect((await described(t)).blocking).to.include(`ResourceDeleted: floating IP ${ip} (${id}) is missing`);
  });

  step("marks a router's missing interface and gateway, and a group's missing rule", async (t) => {
    const [router, subnet] = [await t.one('routers'), await t.one('subnets')];
    const group = await managedGroup(t, 'controlplane');
    const rule = group.security_group_rules.find((each) => each.port_range_min === 6443);
    await t.api.put('network', `/routers/${router.id}/remove_router_interface`, { subnet_id: subnet.id });
    await t.api.put('network', `/routers/${router.id}`, {
      router: { external_gateway_info: {}, admin_state_up: false },
    });
    await t.api.remove('network', `/security-group-rules/${rule.id}`);
    const { marked } = await described(t);
    expect(marked('MISSING').filter((each) => !each.startsWith('floating'))).to.eql([
      'gateway public',
      'interface 10.6.0.0/24',
      'rule ingress IPv4 tcp 6443',
    ]);
    expect(marked('DISABLED')).to.include(`router ${router.name}`);
  });

  step('marks ports and volumes that are gone, detached or disabled, and a stopped server', async (t) => {
    const [a, data, logs] = [
      await t.server('a'),
      await t.one('volumes', { name: 'a-data' }),
      await t.one('volumes', { name: 'a-logs' }),
    ];
    for (const { id } of [data, logs]) await t.api.remove('compute', `/servers/${a.id}/os-volume_attachments/${id}`);
    await t.eventually(() => t.one('volumes', { name: 'a-logs', status: 'available' }));
    await t.api.remove('volume', `/volumes/${logs.id}`);
    await t.eventually(async () => expect(await t.owned('volumes')).to.have.length(1));
    const edit = async (name, port) => t.api.put('network', `/ports/${(await portOf(t, name)).id}`, { port });
    for (const name of ['a', 'b']) await edit(name, { device_id: '', device_owner: '' });
    await t.api.remove('network', `/ports/${(await portOf(t, 'a')).id}`);
    await edit('cp', { admin_state_up: false, security_groups: [] });
    t.cloud.setServerState((await t.server('b')).id, 'SHUTOFF');

    const { marked, blocking, nodes } = await described(t);
    expect(marked('MISSING')).to.include.members(['port a-0', 'volume a-logs']);
    expect(marked('DETACHED')).to.include.members([
      'volume a-data',
      'port b-0',
      `security group ${(await managedGroup(t, 'controlplane')).name}`,
    ]);
    expect(marked('DISABLED')).to.include('port cp-0');
    expect(blocking)
      .to.match(/OpenStackMachine\/a: ResourceDeleted: port a-0 .*delete Machine a to replace it/)
      .and.match(/OpenStackMachine\/b: ResourceUnhealthy: server b .* is SHUTOFF/)
      .and.not.include('port a-1');
    // The spec disables this one.
    expect(nodes.find(({ name }) => name === 'a-1').problem).to.equal(undefined);
  });

  step('goes by the spec where the status has no ids, as after a move', async (t) => {
    await t.patch('OpenStackMachine', 'a', { status: null }, { subresource: 'status' });
    expect((await described(t)).marked('MISSING')).to.include.members(['port a-0', 'volume a-logs']);
  });
});

describe('describe', () => {
  scenario('marks a network and a floating IP of your own that are gone', { manager: {} }, async (t) => {
    const create = (kind, body) => t.api.create('network', `/${kind}s`, kind, body);
    const network = await create('network', { name: 'mine' });
    await create('subnet', { name: 'mine', network_id: network.id, cidr: '10.7.0.0/24', ip_version: 4 });
    const [{ id: floating_network_id }] = (await t.api.get('network', '/networks?name=public')).networks;
    const { id, floating_ip_address: floatingIP } = await create('floatingip', { floating_network_id });
    await t.cluster({ managedSubnets: undefined, network: { id: network.id }, apiServer: { floatingIP } });
    await stopWhenHealthy(t, 0);
    expect((await described(t)).marked('not ours')).to.include(`floating IP ${floatingIP}`);
    await t.api.remove('network', `/floatingips/${id}`);
    await t.api.remove('network', `/networks/${network.id}`);
    const { code, marked } = await described(t);
    expect([code, ...marked('MISSING')]).to.eql([1, 'network mine', 'subnet mine', `floating IP ${floatingIP}`]);
  });

  scenario('marks the port that holds a managed VIP when it is gone', { manager: {} }, async (t) => {
    const { status } = await t.cluster({ apiServer: { managedVIP: { enabled: true } } });
    await stopWhenHealthy(t, 0);
    await t.api.remove('network', `/ports/${status.apiServerVIP.portID}`);
    const { marked, blocking } = await described(t);
    expect(blocking).to.include(`(${status.apiServerVIP.portID}) is missing`);
    expect(marked('DETACHED')).to.eql([`floating IP ${status.apiServerVIP.floatingIP}`]);
  });

  scenario('does not miss a bastion that is not ours to look for', { manager: {} }, async (t) => {
    await t.cluster({ bastion: { enabled: true, spec: machineSpec() } });
    await t.condition('OpenStackCluster', 'demo', 'BastionReady');
    await t.manager.stop();
    // As a cluster is that CAPO still manages.
    await t.patch('OpenStackCluster', 'demo', { status: { ownership: null } }, { subresource: 'status' });
    await t.patch('OpenStackCluster', 'demo', { metadata: { annotations: { [`${GROUP}/ownership`]: null } } });
    await untilHealthy(t);
  });

  scenario('does not call a cluster healthy whose ownership record is damaged', { manager: {} }, async (t) => {
    await t.cluster();
    await stopWhenHealthy(t, 0);
    await t.patch('OpenStackCluster', 'demo', { status: { ownership: null } }, { subresource: 'status' });
    await t.patch('OpenStackCluster', 'demo', { metadata: { annotations: { [`${GROUP}/ownership`]: '{' } } });
    const { code, data } = await described(t);
    expect(data.cloudErrors.join()).to.match(/^OpenStackCluster\/demo: .*ownership/);
    expect(code).to.equal(2);
  });

  scenario('shows conditions that are Unknown, and does not hide them behind a pause', { manager: {} }, async (t) => {
    const { status } = await t.cluster();
    await stopWhenHealthy(t, 0);
    const changes = {
      Paused: { status: 'True' },
      Ready: { status: 'Unknown', reason: 'OpenStackError', message: 'Neutron gives no answer' },
      RouterReady: { status: 'Unknown', reason: 'OpenStackError', message: 'Neutron gives no answer' },
      NetworkReady: { status: 'Unknown', reason: 'Forbidden', message: 'red\u001b[31m' },
    };
    const conditions = status.conditions.map((each) => ({ ...each, ...changes[each.type] }));
    await t.patch('OpenStackCluster', 'demo', { status: { conditions } }, { subresource: 'status' });
    expect(await text(t))
      .to.include('demo: OpenStackError\n    Neutron gives no answer\n    Unknown: Ready, RouterReady\n')
      .and.include('Warnings\n  OpenStackCluster/demo: Forbidden\n    red\uFFFD[31m\n    Unknown: NetworkReady\n')
      .and.match(/\nOpenStackCluster +demo +Unknown\n/);
  });
});

describe('describe agrees with the conditions', () => {
  async function withOneMachine(t, spec) {
    await t.kubelet();
    await t.cluster(INTERNAL_API);
    await t.machine('m', spec, { controlPlane: true });
    await stopWhenHealthy(t, 1);
  }

  async function expectNoProblem(t) {
    const { code, blocking, warnings, marked } = await described(t);
    expect([blocking, warnings, marked('MISSING'), marked('DETACHED'), code]).to.eql(['', '', [], [], 0]);
  }

  scenario('on an attached volume whose state has been reset', { manager: {} }, async (t) => {
    await withOneMachine(t, { rootVolume: { sizeGiB: 1 } });
    t.cloud.state.volumes.get((await t.one('volumes')).id).status = 'available';
    await expectNoProblem(t);
  });

  scenario('on a lost port and trunk that the user has replaced', { manager: {} }, async (t) => {
    await withOneMachine(t, { trunk: true });
    const [{ id }, lost] = [await t.server('m'), await t.one('ports', { name: 'm-0' })];
    await t.api.remove('compute', `/servers/${id}/os-interface/${lost.id}`);
    await t.api.remove('network', `/trunks/${(await t.one('trunks')).id}`);
    await t.api.remove('network', `/ports/${lost.id}`);
    const port = await t.api.create('network', '/ports', 'port', { name: 'mine', network_id: lost.network_id });
    await t.api.create('network', '/trunks', 'trunk', { name: 'mine', port_id: port.id });
    await t.api.post('compute', `/servers/${id}/os-interface`, { interfaceAttachment: { port_id: port.id } });
    const { marked, blocking } = await described(t);
    expect(marked('MISSING')).to.eql([]);
    expect(marked('not ours')).to.include.members(['port mine', 'trunk mine']);
    expect(blocking).to.include(`openstack port set --security-group ${lost.security_groups[0]} ${port.id}`);

    await t.api.put('network', `/ports/${port.id}`, { port: { security_groups: lost.security_groups } });
    await expectNoProblem(t);
  });

  scenario('on an external network that is gone and was not in use', { manager: {}, cloud: {} }, async (t) => {
    const network = await addNetwork(t.api, 'mine', '10.6.0.0/24');
    const { status } = await t.cluster({ managedSubnets: undefined, network: { id: network.id }, ...INTERNAL_API });
    await stopWhenHealthy(t, 0);
    await t.admin.remove('network', `/networks/${status.externalNetwork.id}`);
    await expectNoProblem(t);
  });

  scenario('on a port that is older than its managed security group', { manager: {} }, async (t) => {
    await withOneMachine(t);
    const port = t.cloud.state.ports.get((await t.one('ports', { name: 'm-0' })).id);
    Object.assign(port, { security_groups: [], created_at: '2020-01-01T00:00:00Z' });
    expect((await described(t)).marked('DETACHED')).to.eql([
      `security group ${(await managedGroup(t, 'controlplane')).name}`,
    ]);
  });

  scenario('on how to get a new bastion', { manager: {} }, async (t) => {
    await t.cluster({ bastion: { enabled: true, spec: machineSpec() } });
    await t.condition('OpenStackCluster', 'demo', 'BastionReady');
    await stopWhenHealthy(t, 0);
    const { id } = await t.one('servers');
    t.cloud.setServerState(id, 'ERROR');
    expect((await described(t)).warnings).to.include(`openstack server delete ${id}`);
    await t.api.remove('compute', `/servers/${id}`);
    await t.eventually(async () =>
      expect((await described(t)).warnings).to.include(`(${id}) is missing; the manager puts that right`),
    );
  });
});

describe("describe, on Cluster API's own objects,", () => {
  const untilBlocking = (t, pattern) =>
    t.eventually(async () => {
      const { code, blocking } = await described(t);
      expect(blocking).to.match(pattern);
      expect(code).to.equal(1);
    });

  scenario('names a Machine without a Node, and a MachineDeployment without its template', async (t) => {
    await t.cluster();
    await t.machine('m', {}, { controlPlane: true });
    await untilBlocking(t, /^Machine\/m: WaitingForNode: [^\n]*capo-ts console[^\n]*$/);
    await t.apply(deployment('workers', 1)[1]);
    await untilBlocking(
      t,
      /^Machine(Deployment|Set)\/workers\S*: ScalingUp: .*OpenStackMachineTemplate does not exist/,
    );
  });

  scenario('names a Machine without its OpenStackMachine, and one whose deletion is held up', async (t) => {
    await t.kubelet();
    await t.cluster();
    await t.machine('held', {}, { controlPlane: true });
    await untilHealthy(t);
    const annotations = { 'pre-terminate.delete.hook.machine.cluster.x-k8s.io/backup': '' };
    await t.patch('Machine', 'held', { metadata: { annotations } });
    await t.remove('Machine', 'held');
    await t.apply(machine('bare')[1]);
    await untilBlocking(t, /Machine\/held: .*pre-terminate.*backup/);
    await untilBlocking(t, /Machine\/bare: .*OpenStackMachine does not exist/);
  });

  scenario('names a missing OpenStackCluster, and then a missing control plane', async (t) => {
    const [ours, theirs] = cluster();
    const controlPlaneRef = { apiGroup: 'controlplane.cluster.x-k8s.io', kind: 'KubeadmControlPlane', name: 'typo' };
    await t.apply({ ...theirs, spec: { ...theirs.spec, controlPlaneRef } });
    await untilBlocking(t, /Cluster\/demo: .*OpenStackCluster demo does not exist/);
    await t.apply(ours);
    await untilBlocking(t, /^Cluster\/demo: .*KubeadmControlPlane does not exist$/);
  });
});
