// A cluster as CAPO leaves it, and what can get in the way of taking it over.

import * as capo from '../integration/takeover/capo.js';
import { machineSpec } from '../support/manifests.js';

/** CAPO puts no finalizer on the Secret, so nothing keeps it until we have. */
export const CAPO_FEATURES = { endpoint: 'load balancer', bastion: true, pool: true, credentialsLast: true };

const MARKED_KINDS = ['networks', 'subnets', 'routers', 'securityGroups', 'loadBalancers', 'servers', 'ports'];
const BLOCKED_MS = 100_000;

const isMarked = (value) => JSON.stringify(value ?? '').includes('capo-ts:v1:');

/** What the builders of capo.js need of a world. */
function worldOf(run) {
  const { rig, cluster } = run;
  const { cloud, kube, namespace } = rig;
  const api = {
    create: (service, path, kind, fields) => cloud.call(service, 'POST', path, { [kind]: fields })[kind],
    put: (service, path, body) => cloud.call(service, 'PUT', path, body),
    get: (service, path) => cloud.call(service, 'GET', path),
    list: (service, path, key) => cloud.call(service, 'GET', path)[key],
  };
  return {
    ...{ cloud, kube, namespace, api },
    apply: (object, [owner]) => (owner ? cluster.createPair([object, owner]) : rig.create(object)),
    patch: (...args) => rig.patch(...args),
    eventually: (attempt) => run.until(attempt),
  };
}

/** Call it while there is no manager. Until the cluster is deleted, the manager may then only mark and tag. */
export async function buildWithCapo(run) {
  const { cluster, strangers } = run;
  const t = worldOf(run);
  cluster.labels = { team: 'web' };
  cluster.want('cp', { controlPlane: true, volumes: ['root'], trunk: true, pool: true });
  strangers.addMachine('cp');

  await cluster.createCredentials();
  const bastion = { enabled: true, spec: machineSpec() };
  const home = await capo.cluster(t, 'demo', { apiServer: { managedLoadBalancer: { enabled: true } }, bastion });
  await capo.bastion(t, home);
  const spec = { rootVolume: { sizeGiB: 1 }, trunk: true, floatingIPPoolRef: capo.POOL_REF };
  const machine = await capo.machine(t, home, 'cp', spec, { controlPlane: true });
  const address = await capo.poolAddress(t, machine.port);
  await capo.claim(t, machine, address);
  await capo.pool(t, {}, { claimedIPs: [address.floating_ip_address] });
  run.restoreVolumes();
  run.forbid = (request, write) => (cluster.pruning ? undefined : trespass(run, request, write));
}

function trespass(run, { service, method, path, body }, { isCreate, ids }) {
  if (service === 'kubernetes') return undefined;
  const isRule = path.startsWith('/security-group-rules');
  if (!isRule && (isCreate || method === 'DELETE')) return 'creates or deletes during a takeover';
  if (path.startsWith('/floatingips') && 'port_id' in (body.floatingip ?? {})) return 'moves an address';
  const ours = run.ours();
  const parentOf = (id) => {
    const resource = ours.find((each) => each.id === id);
    return ours.find((each) => each.id === (resource?.loadbalancer_id ?? id));
  };
  const targets = isRule ? (body?.security_group_rules ?? []).map((rule) => rule.security_group_id) : ids;
  return isMarked(body) || targets.map(parentOf).every(isMarked) ? undefined : 'changes what is not yet adopted';
}

/** Renames the resources of these kinds that have yet to be marked. Gives a function that undoes it. */
export function renameUnmarked(run, kinds = MARKED_KINDS) {
  const { state } = run.rig.cloud;
  const renamed = kinds.flatMap((kind) => run.all(kind)).filter((resource) => resource.name && !isMarked(resource));
  const rename = (prefix) => {
    for (const { kind, id, name } of renamed) state[kind].update(state[kind].get(id), { name: prefix + name });
  };
  rename('renamed-');
  return () => rename('');
}

const blocked =
  (kinds) =>
  (run) =>
  async (_request, { forward }) => {
    await forward();
    // The manager has seen the names already, so it takes the next one to notice.
    run.rig.kill();
    run.rig.later(BLOCKED_MS, renameUnmarked(run, kinds));
  };

export const BLOCKED = {
  'all blocked': blocked(),
  'cluster blocked': blocked(['networks', 'routers', 'securityGroups', 'loadBalancers']),
};
