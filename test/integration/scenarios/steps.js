// What several of these scenarios do and look at.

import { once } from 'node:events';
import http from 'node:http';
import { expect } from 'chai';
import { credentials, GROUP, identityRef, infrastructure, machine } from '../../support/manifests.js';
import { World } from '../../support/world.js';

export const CLUSTER = 'OpenStackCluster';
export const MACHINE = 'OpenStackMachine';

export const BALANCED = { apiServer: { managedLoadBalancer: {} } };
export const INTERNAL_API = { apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.10' } };
export const FROM_VOLUME = { rootVolume: { sizeGiB: 20 } };
export const FROM_POOL = { floatingIPPoolRef: { apiGroup: GROUP, kind: 'OpenStackFloatingIPPool', name: 'pool' } };
export const CONTROL_PLANE = { controlPlane: true };

export const pool = () => infrastructure('OpenStackFloatingIPPool', 'pool', { identityRef, reclaimPolicy: 'Delete' });
export const onNetwork = ({ id }) => ({ managedSubnets: undefined, network: { id } });
export const numbered = (count) => Array.from({ length: count }, (_, index) => `m${index}`);

/** Waits for a condition to be False for this reason, with every one of `words` in its message. */
export function heldUp(t, kind, name, reason, words = [], type = 'Ready') {
  return t.eventually(async () => {
    const found = (await t.get(kind, name))?.status?.conditions?.find((each) => each.type === type);
    expect(found ?? {}, `${type} of ${kind} ${name}`).to.include({ status: 'False', reason });
    for (const word of words) expect(found.message).to.include(word);
    return found;
  });
}

/** Waits for a provisioned object to say that the manager cannot look, and expects it to be Ready all the same. */
export async function outOfSight(t, kind, name, reason, words) {
  await heldUp(t, kind, name, reason, words, 'CloudReachable');
  await t.condition(kind, name, 'Ready');
}

export async function warnings(t) {
  return (await t.list('Event'))
    .filter(({ type, involvedObject }) => type === 'Warning' && involvedObject.kind.startsWith('OpenStack'))
    .map(({ reason, message }) => `${reason}: ${message}`);
}

export const warned = (t, words) => t.eventually(async () => expect((await warnings(t)).join('\n')).to.include(words));

/** The manager's requests that could change something in the project. */
export const writes = (t) =>
  t
    .requests()
    .filter(({ method, service }) => method !== 'GET' && service !== 'identity')
    .map(({ method, path }) => `${method} ${path}`);

/** Has the manager look at an object now. */
export const nudge = (t, kind, name) =>
  t.patch(kind, name, { metadata: { annotations: { 'lab.invalid/nudge': String(performance.now()) } } });

/** Another namespace and project under the same manager. Given an account, its Secret holds that one. */
export async function neighbour(t, account) {
  const other = new World({});
  t.defer(() => other.close());
  await other.open();
  if (account) await other.apply(credentials(account));
  return other;
}

/** Many machines at little cost: their Machines are paused, so Cluster API's part is done here. */
export function applyCrowd(t, count) {
  const labels = { 'cluster.x-k8s.io/cluster-name': 'demo' };
  const applyOne = async (name) => {
    const [ours, core] = machine(name, {}, { labels });
    await t.apply({ ...core, metadata: { ...core.metadata, annotations: { 'cluster.x-k8s.io/paused': '' } } });
    const { apiVersion, kind, metadata } = await t.get('Machine', name);
    const ownerReferences = [{ apiVersion, kind, name, uid: metadata.uid }];
    await t.apply({ ...ours, metadata: { ...ours.metadata, ownerReferences } });
  };
  const names = numbered(count);
  const worker = async () => {
    while (names.length > 0) await applyOne(names.shift());
  };
  return Promise.all(Array.from({ length: 4 }, worker));
}

export async function crowdProvisioned(t, count) {
  // Listing a hundred objects again and again would slow down what it waits for.
  for (const name of numbered(count)) await t.provisioned(MACHINE, name);
  expect(t.cloud.state.servers.count('project_id', t.api.projectId)).to.equal(count);
}

/** A server on loopback that lasts as long as the test, and answers 404. */
export async function localServer(t) {
  const server = http.createServer((_, response) => response.writeHead(404).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.defer(() => server.close().closeAllConnections());
  return { server, host: `127.0.0.1:${server.address().port}` };
}
