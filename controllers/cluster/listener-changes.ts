// What has to change for the load balancer's listeners, pools and health monitors to be as the spec has them.
import { describe } from '../../cloud/blockers.js';
import type { PoolWithParts } from '../../cloud/cache/load-balancer-parts.js';
import { normalCidr } from '../../cloud/ip.js';
import { NEUTRON_TAGS } from '../../cloud/tags/encode.js';
import { planTagSet } from '../../cloud/tags/plan.js';
import { few, UserError } from '../../cloud/user-error.js';
import type { Listener, Pool } from '../../openstack/octavia.js';
import { sameJson } from '../../runtime/status.js';
import { balancedPorts, isInService, loadBalancerSpec, type BalancerWithParts } from '../resources/load-balancer.js';
import { listenerBody, poolBody, timeoutSettings } from './listener-plan.js';
import {
  isInError,
  isUnsupported,
  ourListeners,
  replacement,
  updateIfPending,
  type Change,
} from './load-balancer-changes.js';
import { monitorChanges } from './monitor-changes.js';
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
    const body = {
      ...listenerBody(name, port, context.object.spec),
      loadbalancer_id: balancer.id,
      default_pool_id,
      tags: firstTags(scope),
    };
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
  return [...changes, ...poolChanges(scope, balancer, listener), ...timeoutChanges(scope, listener)];
}

/** Without the field, a listener keeps what it has, unless the status shows that it has that from us. */
function timeoutChanges({ context, project, call }: ClusterScope, listener: Listener): Change[] {
  const wanted = loadBalancerSpec(context.object.spec)?.idleTimeoutSeconds;
  const given = context.status.apiServerManagedLoadBalancer?.idleTimeoutSeconds;
  const has = (seconds: number) => sameJson({ ...listener, ...timeoutSettings(seconds) }, listener);
  const differs = wanted === undefined ? given !== undefined && has(given) : !has(wanted);
  if (!differs) return [];
  const port = listener.protocol_port;
  const make = () => project.api.octavia.listeners.update(listener.id, timeoutSettings(wanted), call);
  return [
    {
      what: `idleTimeoutSeconds on port ${port}`,
      make,
      message: `Listener ${listener.id} on port ${port} had other timeouts; set the spec's`,
    },
  ];
}

function poolChanges(scope: ClusterScope, balancer: BalancerWithParts, listener: Listener): Change[] {
  const { project, call, names } = scope;
  const { listeners, pools } = project.api.octavia;
  const { protocol_port: port } = listener;
  const pool = balancer.pools.find(({ id }) => id === listener.default_pool_id);
  if (pool && isInError(pool)) return [poolReplacement(scope, pool, port)];
  if (pool) return [...updateIfPending(scope, pools, pool), ...monitorChanges(scope, balancer, pool, port)];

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
