// What has to change for the load balancer's listeners, pools and health monitors to be as the spec has them.
import { describe } from '../../cloud/blockers.js';
import type { PoolWithParts } from '../../cloud/cache/load-balancer-parts.js';
import { normalCidr } from '../../cloud/ip.js';
import { isPending } from '../../cloud/kinds/kinds.js';
import { NEUTRON_TAGS } from '../../cloud/tags/encode.js';
import { planTagSet } from '../../cloud/tags/plan.js';
import { few, UserError } from '../../cloud/user-error.js';
import type { Collection } from '../../openstack/collection.js';
import type { Listener, Monitor, Pool } from '../../openstack/octavia.js';
import { sameJson } from '../../runtime/status.js';
import { balancedPorts, deletePartInError, isInService, type BalancerWithParts } from '../resources/load-balancer.js';
import { listenerBody, monitorBody, monitorSettings, poolBody } from './listener-plan.js';
import { isUnsupported, ourListeners, updateIfPending, type Change } from './load-balancer-changes.js';
import type { ClusterScope } from './scope.js';

/** The most urgent first. */
export function* listenerChanges(scope: ClusterScope, balancer: BalancerWithParts, cidrs: string[]): Generator<Change> {
  const { context, project, call } = scope;
  const { listeners, pools } = project.api.octavia;
  const ports = balancedPorts(context.object.spec);
  for (const port of ports) yield* changesOnPort(scope, balancer, port, cidrs);

  for (const { listener, pool } of ourListeners(scope, balancer)) {
    if (ports.includes(listener.protocol_port)) continue;
    const make = () => (pool ? pools.remove(pool.id, call) : listeners.remove(listener.id, call));
    yield { what: `the removal of port ${listener.protocol_port}`, make };
  }
}

function changesOnPort(scope: ClusterScope, balancer: BalancerWithParts, port: number, cidrs: string[]): Change[] {
  const { context, project, call, names } = scope;
  const { listeners } = project.api.octavia;
  const name = names.listener(port);
  const listener = balancer.listeners.find(({ protocol_port }) => protocol_port === port);
  const had = (what: string, action: string) => `Load balancer ${balancer.id} had ${what} on port ${port}; ${action}`;
  if (!listener) {
    const default_pool_id = unusedPool(balancer, name)?.id;
    const body = { ...listenerBody(name, port), loadbalancer_id: balancer.id, default_pool_id, tags: firstTags(scope) };
    const make = () => createListener(scope, body, cidrs);
    return [{ what: `a listener on port ${port}`, make, message: had('no listener', 'created one') }];
  }
  if (isInError(listener)) return [replacement(scope, listeners, 'listener', listener)];

  const changes = updateIfPending(scope, listeners, listener);
  if (listener.name !== name) {
    const make = () => listeners.update(listener.id, { name }, call);
    const message = had('a listener with another name', 'renamed it');
    changes.push({ what: `the name of the listener on port ${port}`, make, message });
  }
  if (!sameJson(listener.allowed_cidrs.map(normalCidr).sort(), cidrs)) {
    // They also follow the addresses of the router and the bastion, which is no repair.
    const wereInForce = sameJson(context.status.apiServerManagedLoadBalancer?.allowedCIDRs ?? [], cidrs);
    const make = () => listeners.update(listener.id, { allowed_cidrs: cidrs }, call);
    const message = wereInForce ? had('other allowed CIDRs', 'set them again') : undefined;
    changes.push({ what: `allowedCIDRs on port ${port}`, make, message });
  }
  return [...changes, ...poolChanges(scope, balancer, listener)];
}

function poolChanges(scope: ClusterScope, balancer: BalancerWithParts, listener: Listener): Change[] {
  const { project, call, names } = scope;
  const { listeners, pools } = project.api.octavia;
  const { protocol_port: port } = listener;
  const pool = balancer.pools.find(({ id }) => id === listener.default_pool_id);
  if (pool && isInError(pool)) return [poolReplacement(scope, pool, port)];
  if (pool) return [...updateIfPending(scope, pools, pool), ...monitorChanges(scope, pool, port)];

  const name = names.listener(port);
  const unused = unusedPool(balancer, name);
  const body = { ...poolBody(name, balancer.provider), listener_id: listener.id, tags: firstTags(scope) };
  const make = () =>
    unused ? listeners.update(listener.id, { default_pool_id: unused.id }, call) : pools.create(body, call);
  const action = unused ? `attached pool ${unused.id} again` : 'created one';
  return [
    { what: `a pool on port ${port}`, make, message: `Listener ${listener.id} on port ${port} had no pool; ${action}` },
  ];
}

/** A pool outlives its listener, and still has its members. */
function unusedPool({ listeners, pools }: BalancerWithParts, name: string): Pool | undefined {
  return pools.find((pool) => pool.name === name && listeners.every((each) => each.default_pool_id !== pool.id));
}

function firstTags({ desiredTags }: ClusterScope): string[] | undefined {
  const { tags } = planTagSet([], desiredTags, NEUTRON_TAGS);
  return tags.length > 0 ? tags : undefined;
}

function monitorChanges(scope: ClusterScope, { id, monitor }: PoolWithParts, port: number): Change[] {
  const { context, project, call, names } = scope;
  const { monitors } = project.api.octavia;
  const { spec } = context.object;
  const settings = monitorSettings(spec);
  if (!monitor) {
    const make = () => monitors.create({ ...monitorBody(names.listener(port), spec), pool_id: id }, call);
    const message = `Pool ${id} on port ${port} had no health monitor; created one`;
    return [{ what: `a health monitor on port ${port}`, make, message }];
  }
  if (isInError(monitor)) return [replacement(scope, monitors, 'health monitor', monitor)];
  const differs = !sameJson({ ...monitor, ...settings }, monitor);
  if (!differs && !isPending(monitor)) return [];
  const make = () => monitors.update(monitor.id, settings, call);
  const message = differs
    ? `Health monitor ${monitor.id} on port ${port} had other settings; set the spec's`
    : undefined;
  return [{ what: `monitor settings on port ${port}`, make, message }];
}

const isInError = ({ provisioning_status }: Listener | Pool | Monitor) => provisioning_status === 'ERROR';

/** OVN leaves a part in ERROR under a load balancer that is ACTIVE. */
function replacement<R extends Listener | Pool | Monitor>(
  scope: ClusterScope,
  api: Collection<R>,
  noun: string,
  part: R,
): Change {
  return { what: `the removal of ${describe(noun, part)}`, make: () => deletePartInError(scope, api, noun, part) };
}

/** A pool takes its members with it, and only ours come back, and those in service. */
function poolReplacement(scope: ClusterScope, pool: PoolWithParts, port: number): Change {
  const lost = pool.members.filter(
    (member) => !member.name.startsWith(scope.names.member(port, '')) || !isInService(member),
  );
  if (lost.length === 0) return replacement(scope, scope.project.api.octavia.pools, 'pool', pool);
  throw new UserError(
    'LoadBalancerError',
    `${describe('pool', pool)} is in ERROR, and somebody has added or disabled its ${few(lost.map((member) => describe('member', member)))}; if that can be lost, have the pool created again with: openstack loadbalancer pool delete ${pool.id}`,
  );
}

/** It has its allowed CIDRs from the start, unless the provider refuses them. The next change then reports that. */
async function createListener({ project, call }: ClusterScope, body: object, cidrs: string[]): Promise<Listener> {
  const { listeners } = project.api.octavia;
  try {
    if (cidrs.length > 0) return await listeners.create({ ...body, allowed_cidrs: cidrs }, call);
  } catch (error) {
    if (!isUnsupported(error)) throw error;
  }
  return listeners.create(body, call);
}
