// Faults that have left the objects of other controllers waiting for ever, or with no word of why.

import { expect } from 'chai';
import { resultOfError } from '#controllers/framework/errors.js';
import { accountIn } from '#hack/lab/openstack-api.js';
import { refuse } from '#hack/proxy/faults.js';
import { OpenStackError } from '#openstack/errors.js';
import { cluster, credentials, GROUP, infrastructure, machine, machineSpec } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import {
  BALANCED,
  CLUSTER,
  CONTROL_PLANE,
  FROM_POOL,
  FROM_VOLUME,
  heldUp,
  MACHINE,
  outOfSight,
  pool,
  warnings,
  writes,
} from './steps.js';

scenario('deleting the namespace, credentials and all, cleans up everything in order', async (t) => {
  await t.apply(pool());
  await t.cluster({ ...BALANCED, bastion: { spec: machineSpec() } });
  await Promise.all([t.machine('a', FROM_VOLUME, CONTROL_PLANE), t.machine('b', { ...FROM_POOL, trunk: true })]);
  await t.condition(CLUSTER, 'demo', 'BastionReady');

  await t.remove('Namespace', t.namespace);
  // The namespace itself goes only when its controller next looks, which it does with back-off.
  for (const kind of ['Cluster', CLUSTER, MACHINE, 'OpenStackFloatingIPPool', 'IPAddressClaim', 'IPAddress', 'Secret'])
    await t.eventually(async () => expect((await t.list(kind)).length, kind).to.equal(0), 240_000);
  expect(t.cloud.resources(t.namespace)).to.eql([]);
  const outOfOrder = t.requests({ service: 'network' }).filter(({ status }) => status === 409);
  expect(outOfOrder.map(({ path }) => path)).to.eql([]);
});

scenario('a cluster whose password was always wrong is released at once, and so is its Secret', async (t) => {
  await t.apply(credentials(t.api.account, { auth: { password: 'wrong' } }), cluster(), machine('m'));
  await heldUp(t, CLUSTER, 'demo', 'OpenStackAuthenticationFailed', ['correct the credentials']);
  for (const [kind, name] of [
    [CLUSTER, 'demo'],
    [MACHINE, 'm'],
    ['Secret', 'credentials'],
  ])
    expect((await t.get(kind, name)).metadata).not.to.have.property('finalizers');
  await t.delete('Cluster', 'demo');
  expect(writes(t)).to.eql([]);
});

scenario('a deleted application credential is a failed login, never a missing server', async (t) => {
  await t.apply(credentials(accountIn(t.cloud.cloudsYaml([t.namespace]), `${t.namespace}-appcred`)));
  await t.cluster();
  const { instanceID, hostID } = (await t.machine('m')).status;

  t.cloud.deleteCredential(t.namespace);
  await outOfSight(t, MACHINE, 'm', 'OpenStackAuthenticationFailed', ['404']);
  expect((await t.get(MACHINE, 'm')).status).to.include({ instanceID, hostID, instanceState: 'ACTIVE' });

  await t.apply(credentials(t.api.account));
  await t.condition(MACHINE, 'm', 'CloudReachable');
  expect((await t.server('m')).id).to.equal(instanceID);
  expect((await warnings(t)).join()).not.to.include('InstanceDeleted');
});

describe('a quota that is reached', () => {
  scenario('in Nova, Cinder, Neutron or Octavia is named, and all goes on once it is raised', async (t) => {
    await t.cluster();
    const setAll = (limit) =>
      t.cloud.setQuota(t.namespace, { instances: limit, volumes: limit, trunk: limit, load_balancer: limit });
    setAll(0);
    await t.apply(machine('nova'), machine('cinder', FROM_VOLUME), machine('neutron', { trunk: true }));
    await t.apply(cluster(BALANCED, { name: 'octavia' }));
    const cases = [
      [MACHINE, 'nova', ['Nova answered 403', 'instances']],
      [MACHINE, 'cinder', ['Cinder answered 413', 'volumes']],
      [MACHINE, 'neutron', ['Neutron answered 409', 'trunk']],
      [CLUSTER, 'octavia', ['Octavia answered 403', 'load_balancer']],
    ];
    for (const [kind, name, words] of cases)
      await heldUp(t, kind, name, 'QuotaExceeded', [...words, 'raise the quota']);
    setAll(-1);
    for (const [kind, name] of cases) await t.condition(kind, name, 'Ready');
    expect(await t.owned('servers')).to.have.length(3);
  });

  it('is tried again slowly', () => {
    const error = new OpenStackError('Quota exceeded', {
      service: 'compute',
      operation: 'server_create',
      kind: 'quota',
    });
    expect(resultOfError(error).requeueAfterMs).to.be.at.least(10_000);
  });
});

scenario("somebody else's port on the managed subnet is named and left, and holds up the network alone", async (t) => {
  const { status } = await t.cluster();
  const port = await t.api.create('network', '/ports', 'port', { name: 'service-lb', network_id: status.network.id });
  await t.remove('Cluster', 'demo');
  await heldUp(t, CLUSTER, 'demo', 'ResourceInUse', [`port service-lb (${port.id})`]);
  await t.one('ports', { id: port.id });
  await t.one('ports', { device_id: status.router.id });

  await t.api.remove('network', `/ports/${port.id}`);
  await t.gone('Cluster', 'demo');
  expect(await t.snapshot()).to.eql([]);
});

scenario(
  'on a cloud that soft-deletes, deletion finishes, and the volumes go when the server is reclaimed',
  { cloud: { softDelete: true } },
  async (t) => {
    await t.cluster();
    const { instanceID } = (await t.machine('m', FROM_VOLUME)).status;
    await t.delete('Cluster', 'demo');
    const left = () => t.cloud.resources(t.namespace).map(({ kind, status }) => `${kind} ${status}`);
    expect(left()).to.eql(['servers SOFT_DELETED', 'volumes in-use']);
    await t.api.post('compute', `/servers/${instanceID}/action`, { forceDelete: null });
    await t.eventually(() => expect(left()).to.eql([]));
  },
);

story('a load balancer', { cloud: { loadBalancerMs: 500 } }, (step) => {
  const busyOnce = (t, path, message) =>
    t.cloud.traffic.intercept({ method: 'DELETE', path }, refuse(409, { message }), { times: 1 });

  step("loses two members together, and Octavia's 409 is only a wait", async (t) => {
    await t.cluster(BALANCED);
    await Promise.all(['a', 'b', 'c'].map((name) => t.machine(name, {}, CONTROL_PLANE)));
    const { caught } = busyOnce(t, /\/members\//, 'Load Balancer 1 is immutable and cannot be updated.');
    await Promise.all(['a', 'b'].map((name) => t.delete('Machine', name)));
    expect([...t.cloud.state.members.all()].map(({ name }) => name.at(-1))).to.eql(['c']);
    expect(caught).to.have.length(1);
    expect(await warnings(t)).to.eql([]);
  });

  step('that is PENDING is waited for, and then deleted', async (t) => {
    const before = await t.snapshot();
    const { status } = await t.cluster(BALANCED, { name: 'pending' });
    const balancer = t.cloud.state.loadBalancers.get(status.apiServerManagedLoadBalancer.id);
    balancer.provisioning_status = 'PENDING_UPDATE';
    await t.remove('Cluster', 'pending');
    await heldUp(t, CLUSTER, 'pending', 'WaitingForLoadBalancer', ['to be deleted']);
    balancer.provisioning_status = 'ACTIVE';
    await t.gone('Cluster', 'pending');
    expect(await t.snapshot()).to.eql(before);
    expect(await warnings(t)).to.eql([]);
  });

  step('that is in ERROR does not keep its cluster from being deleted', async (t) => {
    t.cloud.state.loadBalancers.get((await t.one('loadBalancers')).id).provisioning_status = 'ERROR';
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql([]);
  });
});

scenario(
  'a floating IP that policy forbids deleting is explained, and can be left behind',
  { cloud: { deniedPolicies: ['delete_floatingip'] } },
  async (t) => {
    const annotation = `${GROUP}/retain-floating-ips`;
    const { spec } = await t.cluster(BALANCED);
    await t.remove('Cluster', 'demo');
    await heldUp(t, CLUSTER, 'demo', 'Forbidden', [spec.controlPlaneEndpoint.host, `${annotation}=true`]);
    await t.patch(CLUSTER, 'demo', { metadata: { annotations: { [annotation]: 'true' } } });
    await t.gone('Cluster', 'demo');
    expect(await t.snapshot()).to.have.length(1);
    const left = await t.one('floatingIPs', { floating_ip_address: spec.controlPlaneEndpoint.host });
    expect(left.description).not.to.include('capo-ts:');
  },
);

story('whatever waits says for what, and whatever fails says what to do', { cloud: {} }, (step) => {
  step('an object with no owner', async (t) => {
    await t.apply(infrastructure(MACHINE, 'stray', machineSpec()), cluster({}, { name: 'stray' })[0]);
    await heldUp(t, MACHINE, 'stray', 'WaitingForOwner', ['waiting for a Machine']);
    await heldUp(t, CLUSTER, 'stray', 'WaitingForOwner', ['waiting for a Cluster']);
  });

  step('a cluster whose Secret is missing, and its machine', async (t) => {
    await t.delete('Secret', 'credentials');
    await t.apply(cluster(), machine('m'));
    await heldUp(t, CLUSTER, 'demo', 'CredentialsNotFound', [`${t.namespace}/credentials`, 'create it']);
    await heldUp(t, MACHINE, 'm', 'WaitingForClusterInfrastructure', ['OpenStackCluster demo']);
    await t.apply(credentials(t.api.account));
    await t.provisioned(MACHINE, 'm');
  });

  step('a volume in error, which is made again once it is deleted', async (t) => {
    t.cloud.settings.failVolumes = true;
    await t.apply(machine('disk', FROM_VOLUME));
    await heldUp(t, MACHINE, 'disk', 'VolumeError', ['disk-root', 'delete it']);
    t.cloud.settings.failVolumes = false;
    await t.api.remove('volume', `/volumes/${(await t.one('volumes')).id}`);
    await t.provisioned(MACHINE, 'disk');
  });

  step('a locked server, and the cluster that waits for it', async (t) => {
    const server = t.cloud.state.servers.get((await t.server('m')).id);
    server.locked = true;
    await t.remove(CLUSTER, 'demo');
    await Promise.all([t.remove('Machine', 'm'), t.remove('Machine', 'disk')]);
    await heldUp(t, MACHINE, 'm', 'ResourceInUse', [server.id, 'locked']);
    await heldUp(t, CLUSTER, 'demo', 'WaitingForMachines', ['deleted: m']);
    server.locked = false;
    await t.gone(CLUSTER, 'demo');
    expect(await t.snapshot()).to.eql([]);
  });
});
