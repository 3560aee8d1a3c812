import { expect } from 'chai';
import { addressOf, listenersOf, networkName } from '../../support/inspect.js';
import { cluster, machine } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import { BALANCED, CLUSTER, CONTROL_PLANE, heldUp, MACHINE, nudge, warned } from '../scenarios/steps.js';
import * as capo from '../takeover/capo.js';

const SYNCED = 'LoadBalancerSynced';
const nameOf = (t, name) => `${networkName(t)}-kubeapi-6443-${name}`;
const membersOf = async (t) => (await listenersOf(t))[6443].members;
const edits = (t) => t.requests({ service: 'load-balancer' }).filter(({ method }) => method !== 'GET');
const atAddress = (ipAddress) => ({ ports: [{ fixedIPs: [{ ipAddress }] }] });

/** Tries again while the load balancer is busy, and waits until it has taken the change. */
async function byHand(t, change) {
  await t.eventually(change);
  await t.eventually(async () => expect((await t.one('loadBalancers')).provisioning_status).to.equal('ACTIVE'));
}

async function addMember(t, name, address) {
  const path = `/lbaas/pools/${(await listenersOf(t))[6443].pool.id}/members`;
  await byHand(t, () => t.api.create('load-balancer', path, 'member', { name, address, protocol_port: 6443 }));
}

const expectMembers = (t, addresses) =>
  t.eventually(async () => {
    expect(Object.fromEntries((await membersOf(t)).map(({ name, address }) => [name, address]))).to.eql(addresses);
  });

/** Removes a machine as somebody does who takes its finalizer off, and so leaves its server and its member. */
async function abandon(t, name) {
  await t.patch(MACHINE, name, { metadata: { annotations: { 'cluster.x-k8s.io/paused': '' } } });
  await t.condition(MACHINE, name, 'Paused');
  await t.remove('Machine', name);
  await t.eventually(async () => expect((await t.get(MACHINE, name)).metadata).to.have.property('deletionTimestamp'));
  await t.patch(MACHINE, name, { metadata: { finalizers: null } });
  await t.gone('Machine', name);
}

describe("a load balancer's member", () => {
  scenario("is replaced if it has its machine's name and another address", async (t) => {
    await t.cluster(BALANCED);
    await t.apply(machine('m', atAddress('10.6.0.50'), { ...CONTROL_PLANE, bootstrap: 'later' }));
    await t.condition(MACHINE, 'm', 'Ready', 'False', 'later');
    await addMember(t, nameOf(t, 'm'), '10.6.0.99');
    await t.apply({ ...(await t.get('Secret', 'bootstrap')), metadata: { name: 'later' } });
    await t.provisioned(MACHINE, 'm');
    await expectMembers(t, { [nameOf(t, 'm')]: '10.6.0.50' });
  });

  scenario("of an earlier machine makes way for the one that has its address now, and others' stay", async (t) => {
    await t.cluster(BALANCED);
    await t.machine('worker', atAddress('10.6.0.52'));
    await addMember(t, nameOf(t, 'earlier'), '10.6.0.50');
    await addMember(t, nameOf(t, 'earliest'), '10.6.0.52');
    await addMember(t, 'theirs', '10.6.0.51');
    await addMember(t, 'unreachable', '10.6.0.99');
    await t.machine('a', atAddress('10.6.0.50'), CONTROL_PLANE);
    await t.machine('b', atAddress('10.6.0.51'), CONTROL_PLANE);
    await expectMembers(t, { [nameOf(t, 'a')]: '10.6.0.50', theirs: '10.6.0.51', unreachable: '10.6.0.99' });
  });

  scenario('that has no machine is reported while its server exists, and removed afterwards', async (t) => {
    await t.cluster(BALANCED);
    await t.machine('m', {}, CONTROL_PLANE);
    await abandon(t, 'm');
    const [{ id }] = await membersOf(t);
    await heldUp(t, CLUSTER, 'demo', 'WaitingForMachines', ['openstack loadbalancer member delete', id], SYNCED);
    expect(await membersOf(t)).to.have.length(1);

    await t.api.remove('compute', `/servers/${(await t.server('m')).id}`);
    await expectMembers(t, {});
    await t.condition(CLUSTER, 'demo', SYNCED);
  });

  scenario("holds up no machine's deletion while the load balancer is in ERROR, and goes afterwards", async (t) => {
    await t.cluster(BALANCED);
    await t.machine('m', {}, CONTROL_PLANE);
    await t.condition(CLUSTER, 'demo', SYNCED);
    const balancer = t.cloud.state.loadBalancers.get((await t.one('loadBalancers')).id);
    balancer.provisioning_status = 'ERROR';
    await t.delete('Machine', 'm');
    await warned(t, `member ${nameOf(t, 'm')} stays for now`);

    balancer.provisioning_status = 'ACTIVE';
    await nudge(t, CLUSTER, 'demo');
    await expectMembers(t, {});
  });
});

story('a load balancer that has lost its mark', (step) => {
  let balancer;
  const describeAs = (t, description) =>
    byHand(t, () =>
      t.api.put('load-balancer', `/lbaas/loadbalancers/${balancer.id}`, { loadbalancer: { description } }),
    );

  step('takes no edit from its cluster or its machines, and holds up no deletion', async (t) => {
    await t.cluster(BALANCED);
    await t.machine('old', {}, CONTROL_PLANE);
    await t.condition(CLUSTER, 'demo', SYNCED);
    balancer = await t.one('loadBalancers');
    await describeAs(t, 'theirs');
    const before = edits(t).length;

    const managedLoadBalancer = { allowedCIDRs: ['192.0.2.0/24'], monitor: { delay: 30 } };
    await t.patch(CLUSTER, 'demo', { spec: { apiServer: { managedLoadBalancer } } });
    await t.apply(machine('new', {}, CONTROL_PLANE));
    await t.delete('Machine', 'old');
    expect(edits(t).slice(before)).to.eql([]);
    await warned(t, `member ${nameOf(t, 'old')} stays for now`);
    await heldUp(t, CLUSTER, 'demo', 'NotOurs', [balancer.id], 'APIEndpointReady');
    await t.condition(CLUSTER, 'demo', SYNCED, 'Unknown', balancer.id);
    await heldUp(t, MACHINE, 'new', 'NotOurs', [balancer.description.split(' ').at(-1)]);
    expect(edits(t).slice(before)).to.eql([]);
  });

  step('catches up once the mark is back', async (t) => {
    await describeAs(t, balancer.description);
    await Promise.all([nudge(t, CLUSTER, 'demo'), nudge(t, MACHINE, 'new')]);
    await expectMembers(t, { [nameOf(t, 'new')]: addressOf(await t.one('ports', { name: 'new-0' })) });
    await t.eventually(async () => expect((await listenersOf(t))[6443].monitor.delay).to.equal(30));
  });
});

scenario(
  "a blocked takeover leaves CAPO's load balancer alone until it goes through",
  { manager: false },
  async (t) => {
    const { network } = await capo.cluster(t, 'demo', BALANCED);
    const rename = (name) => t.api.put('network', `/networks/${network.id}`, { network: { name } });
    await rename('renamed');
    await t.startManager();
    await heldUp(t, CLUSTER, 'demo', 'TakeoverBlocked', [], 'TakenOver');

    await t.apply(['kept', 'deleted'].map((name) => machine(name, {}, CONTROL_PLANE)));
    for (const name of ['kept', 'deleted'])
      await heldUp(t, MACHINE, name, 'WaitingForClusterInfrastructure', ['to take over load balancer']);
    await t.delete('Machine', 'deleted');
    expect(edits(t)).to.eql([]);

    await rename(network.name);
    await nudge(t, CLUSTER, 'demo');
    await t.provisioned(MACHINE, 'kept');
    expect((await membersOf(t)).map(({ name }) => name)).to.eql([nameOf(t, 'kept')]);
  },
);

scenario("an externally managed cluster's machines join the load balancer that its status names", async (t) => {
  const { status } = await t.cluster(BALANCED, { name: 'builder' });
  await t.patch('Cluster', 'builder', { spec: { paused: true } });
  await t.condition(CLUSTER, 'builder', 'Paused');
  const { network, apiServerManagedLoadBalancer } = status;
  const path = `/lbaas/loadbalancers/${apiServerManagedLoadBalancer.id}`;
  await byHand(t, () => t.api.put('load-balancer', path, { loadbalancer: { description: 'theirs' } }));

  const spec = { ...BALANCED, controlPlaneEndpoint: { host: apiServerManagedLoadBalancer.ip, port: 6443 } };
  await t.apply(cluster(spec, { annotations: { 'cluster.x-k8s.io/managed-by': 'another-system' } }));
  const given = { initialization: { provisioned: true }, network, apiServerManagedLoadBalancer };
  await t.patch(CLUSTER, 'demo', { status: given }, { subresource: 'status' });
  await t.machine('m', {}, CONTROL_PLANE);
  expect((await membersOf(t)).map(({ name }) => name)).to.eql([nameOf(t, 'm')]);
  await t.delete('Machine', 'm');
  expect(await membersOf(t)).to.eql([]);
});
