import { NEUTRON_TAGS } from '../../cloud/tags/encode.js';
import { planTagSet } from '../../cloud/tags/plan.js';
import type { Collection, Described } from '../../openstack/collection.js';
import type { LoadBalancer } from '../../openstack/octavia.js';
import type { Result } from '../framework/result.js';
import { ownBalancer, withBalancer } from '../resources/load-balancer.js';
import {
  listOurListeners,
  makeNextChange,
  resultOfRefusals,
  updateIfPending,
  type Change,
} from './load-balancer-changes.js';
import { findLoadBalancer } from './load-balancer.js';
import type { ClusterScope } from './scope.js';

export function loadBalancerTagInputs({ context, desiredTags }: ClusterScope): unknown {
  return [context.status.apiServerManagedLoadBalancer?.id, desiredTags];
}

/** Tags the load balancer, its listeners and its pools. Each gets its first tags in its create request. */
export async function syncLoadBalancerTags(scope: ClusterScope): Promise<Result | undefined> {
  const known = await findLoadBalancer(scope);
  if (!known) return undefined;
  return withBalancer(ownBalancer(scope, known), async (balancer, edit) => {
    const { wait, refused } = await makeNextChange(tagChanges(scope, balancer), edit);
    return wait ?? resultOfRefusals(balancer, refused);
  });
}

async function* tagChanges(scope: ClusterScope, balancer: LoadBalancer): AsyncGenerator<Change> {
  const { loadBalancers, listeners, pools } = scope.project.api.octavia;
  yield* tagChange(scope, loadBalancers, balancer);
  for (const { listener, pool } of await listOurListeners(scope, balancer)) {
    yield* [...updateIfPending(scope, listeners, listener), ...tagChange(scope, listeners, listener)];
    if (pool) yield* [...updateIfPending(scope, pools, pool), ...tagChange(scope, pools, pool)];
  }
}

function tagChange<R extends Described>(
  { desiredTags, call }: ClusterScope,
  api: Collection<R>,
  resource: R,
): Change[] {
  const { tags, changed } = planTagSet(resource.tags, desiredTags, NEUTRON_TAGS);
  return changed ? [{ what: 'tags', make: () => api.update(resource.id, { tags }, call) }] : [];
}
