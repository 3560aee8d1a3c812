import { NEUTRON_TAGS } from '../../cloud/tags/encode.js';
import { normalCidr } from '../../cloud/ip.js';
import { isPending } from '../../cloud/kinds/kinds.js';
import { few } from '../../cloud/user-error.js';
import { planTagSet } from '../../cloud/tags/plan.js';
import type { Listener, LoadBalancer } from '../../openstack/octavia.js';
import { sameJson } from '../../runtime/status.js';
import { done, type Result } from '../framework/result.js';
import { balancedPorts, ownBalancer, withBalancer } from '../resources/load-balancer.js';
import {
  allowedCidrsOf,
  invalidCidrsOf,
  listenerBody,
  monitorBody,
  monitorSettings,
  poolBody,
} from './listener-plan.js';
import {
  isUnsupported,
  listOurListeners,
  makeNextChange,
  resultOfRefusals,
  updateIfPending,
  type Change,
} from './load-balancer-changes.js';
import { findLoadBalancer } from './load-balancer.js';
import type { ClusterScope } from './scope.js';

export function listenerInputs({ context }: ClusterScope): unknown {
  const { spec } = context.object;
  const balancer = context.status.apiServerManagedLoadBalancer;
  const cidrs = balancer && allowedCidrsOf(context, balancer.internalIP);
  return [balancer?.id, balancedPorts(spec), cidrs, invalidCidrsOf(spec), monitorSettings(spec), context.provisioned];
}

/** Keeps the listeners, their pools and their health monitors as the spec has them. */
export async function syncListeners(scope: ClusterScope): Promise<Result | undefined> {
  const { context } = scope;
  const known = await findLoadBalancer(scope);
  if (!known) return undefined;
  const cidrs = allowedCidrsOf(context, known.vip_address);

  return withBalancer(ownBalancer(scope, known), async (balancer, edit) => {
    const { wait, refused } = await makeNextChange(changesFor(scope, balancer, cidrs), edit);
    if (wait) return wait;
    warnOfInvalidCidrs(scope);
    const inForce = cidrs.length > 0 && !refused.some((what) => what.startsWith('allowedCIDRs'));
    const summary = context.status.apiServerManagedLoadBalancer;
    context.status.apiServerManagedLoadBalancer = summary && { ...summary, allowedCIDRs: inForce ? cidrs : undefined };
    // A setting that the provider lacks must not hold up a new cluster.
    return context.provisioned ? resultOfRefusals(balancer, refused) : done;
  });
}

function warnOfInvalidCidrs({ context, deps }: ClusterScope): void {
  const invalid = invalidCidrsOf(context.object.spec).map((entry) => JSON.stringify(entry));
  const message = `allowedCIDRs has ${few(invalid)}, which is neither an address nor a CIDR and is left out; correct it`;
  if (invalid.length > 0) deps.events.warning(context.object, 'FailedIPAddressValidation', message);
}

/** The most urgent first. Each is worked out only if the one before was refused. */
async function* changesFor(scope: ClusterScope, balancer: LoadBalancer, cidrs: string[]): AsyncGenerator<Change> {
  const { context, project, call, names, desiredTags } = scope;
  const { listeners, pools, monitors } = project.api.octavia;
  const { spec } = context.object;
  const ports = balancedPorts(spec);
  const ours = await listOurListeners(scope, balancer);
  const wantedTags = planTagSet([], desiredTags, NEUTRON_TAGS).tags;
  const tags = wantedTags.length > 0 ? wantedTags : undefined;

  for (const port of ports) {
    const name = names.listener(port);
    const { listener, pool } = ours.find((each) => each.listener.protocol_port === port) ?? {};
    if (!listener) {
      const body = { ...listenerBody(name, port), loadbalancer_id: balancer.id, tags };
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

  for (const { listener, pool } of ours) {
    if (ports.includes(listener.protocol_port)) continue;
    const make = () => (pool ? pools.remove(pool.id, call) : listeners.remove(listener.id, call));
    yield { what: `the removal of port ${listener.protocol_port}`, make };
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
