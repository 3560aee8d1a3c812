import { NEUTRON_TAGS } from '../../cloud/tags/encode.js';
import { normalCidr } from '../../cloud/ip.js';
import { isPending } from '../../cloud/kinds/kinds.js';
import { few } from '../../cloud/user-error.js';
import { planTagSet } from '../../cloud/tags/plan.js';
import type { Collection, Described } from '../../openstack/collection.js';
import { OpenStackError } from '../../openstack/errors.js';
import type { Listener, LoadBalancer, Pool } from '../../openstack/octavia.js';
import { sameJson } from '../../runtime/status.js';
import {
  BALANCER_SLOT,
  balancedPorts,
  loadBalancerSpec,
  ownBalancer,
  withBalancer,
  type EditBalancer,
} from '../resources/load-balancer.js';
import { blocked, done, type Result } from '../framework/result.js';
import {
  allowedCidrsOf,
  invalidCidrsOf,
  listenerBody,
  monitorBody,
  monitorSettings,
  poolBody,
} from './listener-plan.js';
import type { ClusterScope } from './scope.js';
import { removeStaleMembers } from './stale-members.js';

interface Change {
  what: string;
  make: () => Promise<unknown>;
}

const isUnsupported = (error: unknown) => error instanceof OpenStackError && error.kind === 'unsupported';

/** Keeps the listeners, and all below them, as the spec has them. */
export async function syncListeners(scope: ClusterScope): Promise<Result | undefined> {
  const { context, resources, project } = scope;
  if (!loadBalancerSpec(context.object.spec)) return undefined;
  const balancer = await resources.find(project.caches.loadBalancers, BALANCER_SLOT);
  if (!balancer) return undefined;
  const parts = await syncParts(scope, balancer);
  if (parts && parts.reason !== 'NotSupported') return parts;
  return (await removeStaleMembers(scope, balancer)) ?? parts ?? done;
}

/** Makes the next change that the load balancer needs. One that its provider cannot make is reported and passed over. */
export async function syncParts(scope: ClusterScope, known: LoadBalancer): Promise<Result | undefined> {
  const { context, deps, resources, desiredTags } = scope;
  const { spec } = context.object;
  const cidrs = allowedCidrsOf(context, known.vip_address);
  const invalid = invalidCidrsOf(spec);

  const converge = async (balancer: LoadBalancer, edit: EditBalancer) => {
    const refused = [];
    for await (const { what, make } of changesFor(scope, balancer, cidrs)) {
      try {
        return await edit(`the load balancer to take ${what}`, make);
      } catch (error) {
        if (!isUnsupported(error)) throw error;
        refused.push(what);
      }
    }
    if (invalid.length > 0) {
      const entries = few(invalid.map((entry) => JSON.stringify(entry)));
      const message = `allowedCIDRs has ${entries}, which is neither an address nor a CIDR and is left out; correct it`;
      deps.events.warn(context.object, 'FailedIPAddressValidation', message);
    }
    const inForce = cidrs.length > 0 && !refused.some((what) => what.startsWith('allowedCIDRs'));
    const summary = context.status.apiServerManagedLoadBalancer;
    context.status.apiServerManagedLoadBalancer = summary && { ...summary, allowedCIDRs: inForce ? cidrs : undefined };
    if (refused.length === 0) return undefined;
    return blocked(
      'NotSupported',
      `provider ${balancer.provider} does not support ${refused.join(', ')}; do without, or use another provider`,
    );
  };
  const inputs = [known.id, balancedPorts(spec), cidrs, invalid, monitorSettings(spec), desiredTags];
  return resources.routine('listeners', inputs, () => withBalancer(ownBalancer(scope, known), converge));
}

/** The most urgent first. Each is worked out only if the one before was refused. */
async function* changesFor(scope: ClusterScope, balancer: LoadBalancer, cidrs: string[]): AsyncGenerator<Change> {
  const { context, project, call, names, desiredTags } = scope;
  const { listeners, pools, monitors, loadBalancers } = project.api.octavia;
  const { spec } = context.object;
  const loadbalancer_id = balancer.id;
  const ports = balancedPorts(spec);
  const all = await listeners.list({ loadbalancer_id }, call);
  const allPools = await pools.list({ loadbalancer_id }, call);
  // Others may have added listeners to this load balancer.
  const ours = all.filter(({ name, protocol_port }) => name === names.listener(protocol_port));
  const poolOf = (listener: Listener) => allPools.find(({ id }) => id === listener.default_pool_id);
  const wantedTags = planTagSet([], desiredTags, NEUTRON_TAGS).tags;
  const tags = wantedTags.length > 0 ? wantedTags : undefined;

  for (const port of ports) {
    const name = names.listener(port);
    const listener = ours.find(({ protocol_port }) => protocol_port === port);
    if (!listener) {
      const body = { ...listenerBody(name, port), loadbalancer_id, tags };
      yield { what: `a listener on port ${port}`, make: () => createListener(scope, body, cidrs) };
      continue;
    }
    yield* updateIfPending(scope, listeners, listener);
    if (!sameJson(listener.allowed_cidrs.map(normalCidr).sort(), cidrs)) {
      yield {
        what: `allowedCIDRs on port ${port}`,
        make: () => listeners.update(listener.id, { allowed_cidrs: cidrs }, call),
      };
    }
    const pool = poolOf(listener);
    if (!pool) {
      yield {
        what: `a pool on port ${port}`,
        make: () => pools.create({ ...poolBody(name, balancer.provider), listener_id: listener.id, tags }, call),
      };
      continue;
    }
    yield* updateIfPending(scope, pools, pool);
    const monitor = pool.healthmonitor_id ? await monitors.get(pool.healthmonitor_id, call) : undefined;
    const settings = monitorSettings(spec);
    if (!monitor) {
      yield {
        what: `a health monitor on port ${port}`,
        make: () => monitors.create({ ...monitorBody(name, spec), pool_id: pool.id }, call),
      };
    } else if (isPending(monitor) || !sameJson({ ...monitor, ...settings }, monitor)) {
      yield { what: `monitor settings on port ${port}`, make: () => monitors.update(monitor.id, settings, call) };
    }
  }

  for (const listener of ours.filter(({ protocol_port }) => !ports.includes(protocol_port))) {
    const pool = poolOf(listener);
    const make = () => (pool ? pools.remove(pool.id, call) : listeners.remove(listener.id, call));
    yield { what: `the removal of port ${listener.protocol_port}`, make };
  }

  yield* tagChange(scope, loadBalancers, balancer);
  for (const listener of ours) {
    yield* tagChange(scope, listeners, listener);
    const pool = poolOf(listener);
    if (pool) yield* tagChange(scope, pools, pool);
  }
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

/**
 * A part can stay PENDING for good under an ACTIVE load balancer: with OVN after an edit of its pool's tags, and in some
 * releases after it was created in one call with the load balancer. An update that changes nothing has it configured.
 */
function updateIfPending<R extends Listener | Pool>({ call }: ClusterScope, api: Collection<R>, part: R): Change[] {
  return isPending(part) ? [{ what: part.name, make: () => api.update(part.id, { name: part.name }, call) }] : [];
}

function tagChange<R extends Described>(
  { desiredTags, call }: ClusterScope,
  api: Collection<R>,
  resource: R,
): Change[] {
  const { tags, changed } = planTagSet(resource.tags, desiredTags, NEUTRON_TAGS);
  return changed
    ? [{ what: 'tags', make: () => api.update(resource.id, { tags }, { ...call, priority: 'background' }) }]
    : [];
}
