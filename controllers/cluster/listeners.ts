import { NEUTRON_TAGS } from '../../cloud/encoding.js';
import { familyOf, normalCidr } from '../../cloud/ip.js';
import { isPending } from '../../cloud/kinds.js';
import { planTagSet } from '../../cloud/tag-plan.js';
import type { Collection, Described } from '../../openstack/collection.js';
import { OpenStackError } from '../../openstack/errors.js';
import type { Listener, LoadBalancer, Pool } from '../../openstack/octavia.js';
import { sameJson } from '../../runtime/status.js';
import { awaitingBalancer, balancedPorts, balancerInError, withBalancer } from '../balancer.js';
import { blocked, done, type Outcome } from '../reconcile/outcome.js';
import { allowedCidrsOf, listenerBody, monitorBody, monitorSettings, poolBody } from './listener-plan.js';
import type { ClusterScope } from './scope.js';

interface Change {
  what: string;
  make: () => Promise<unknown>;
}

/** Makes the next change that the load balancer needs. One that its provider cannot make is reported and passed over. */
export async function syncListeners(scope: ClusterScope): Promise<Outcome | undefined> {
  const { pass, engine, project, call, labelling } = scope;
  const { spec } = pass.object;
  const summary = pass.status.apiServerManagedLoadBalancer;
  if (!summary) return undefined;
  const cidrs = allowedCidrsOf(pass, familyOf(summary.internalIP));

  const converge = async (balancer: LoadBalancer) => {
    const refused = [];
    for await (const { what, make } of changesFor(scope, balancer, cidrs)) {
      if (balancer.provisioning_status === 'ERROR') throw balancerInError(balancer);
      try {
        await make();
        return awaitingBalancer(`the load balancer to take ${what}`);
      } catch (error) {
        if (!(error instanceof OpenStackError) || error.kind !== 'unsupported') throw error;
        refused.push(what);
      }
    }
    const inForce = cidrs.length > 0 && !refused.some((what) => what.startsWith('allowedCIDRs'));
    pass.status.apiServerManagedLoadBalancer = { ...summary, allowedCIDRs: inForce ? cidrs : undefined };
    if (refused.length === 0) return undefined;
    return blocked(
      'NotSupported',
      `provider ${balancer.provider} does not support ${refused.join(', ')}; do without, or use another provider`,
    );
  };
  const inputs = [summary.id, balancedPorts(spec), cidrs, monitorSettings(spec), labelling];
  return (await engine.routine('listeners', inputs, () => withBalancer(project, summary.id, call, converge))) ?? done;
}

/** The most urgent first. Each is worked out only if the one before was refused. */
async function* changesFor(scope: ClusterScope, balancer: LoadBalancer, cidrs: string[]): AsyncGenerator<Change> {
  const { pass, project, call, names } = scope;
  const { listeners, pools, monitors, loadBalancers } = project.api.octavia;
  const { spec } = pass.object;
  const loadbalancer_id = balancer.id;
  const ports = balancedPorts(spec);
  const all = await listeners.list({ loadbalancer_id }, call);
  const allPools = await pools.list({ loadbalancer_id }, call);
  // Others may have added listeners to this load balancer.
  const ours = all.filter(({ name, protocol_port }) => name === names.listener(protocol_port));
  const poolOf = (listener: Listener) => allPools.find(({ id }) => id === listener.default_pool_id);

  for (const port of ports) {
    const name = names.listener(port);
    const listener = ours.find(({ protocol_port }) => protocol_port === port);
    if (!listener) {
      yield {
        what: `a listener on port ${port}`,
        make: () => listeners.create({ ...listenerBody(name, port), loadbalancer_id }, call),
      };
      continue;
    }
    yield* nudge(scope, listeners, listener);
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
        make: () => pools.create({ ...poolBody(name, balancer.provider), listener_id: listener.id }, call),
      };
      continue;
    }
    yield* nudge(scope, pools, pool);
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

/**
 * Some Octavia releases finish a load balancer that was created whole and leave its parts PENDING_CREATE for good.
 * An update that changes nothing has them configured.
 */
function nudge<R extends Listener | Pool>({ call }: ClusterScope, api: Collection<R>, part: R): Change[] {
  return isPending(part) ? [{ what: part.name, make: () => api.update(part.id, { name: part.name }, call) }] : [];
}

function tagChange<R extends Described>({ labelling, call }: ClusterScope, api: Collection<R>, resource: R): Change[] {
  const { tags, changed } = planTagSet(resource.tags, labelling, NEUTRON_TAGS);
  return changed
    ? [{ what: 'tags', make: () => api.update(resource.id, { tags }, { ...call, priority: 'background' }) }]
    : [];
}
