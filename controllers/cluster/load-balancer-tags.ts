import { NEUTRON_TAGS } from '../../cloud/tags/encode.js';
import { rememberTags, writeTags } from '../../cloud/tags/history.js';
import { planTagSet } from '../../cloud/tags/plan.js';
import type { Collection, Described } from '../../openstack/collection.js';
import type { Result } from '../framework/result.js';
import { ownBalancer, syncBalancer, type BalancerWithParts } from '../resources/load-balancer.js';
import {
  ourListeners,
  makeNextChange,
  resultOfRefusals,
  updateIfPending,
  type Change,
} from './load-balancer-changes.js';
import { findLoadBalancer } from './load-balancer.js';
import type { ClusterScope } from './scope.js';

/** Tags the load balancer, its listeners and its pools. Each gets its first tags in its create request. */
export async function syncLoadBalancerTags(scope: ClusterScope): Promise<Result | undefined> {
  const known = await findLoadBalancer(scope);
  if (!known) return undefined;
  return syncBalancer(scope, ownBalancer(scope, known), async (balancer, edit) => {
    const { wait, refused } = await makeNextChange(scope, tagChanges(scope, balancer), edit);
    return wait ?? resultOfRefusals(balancer, refused);
  });
}

function* tagChanges(scope: ClusterScope, balancer: BalancerWithParts): Generator<Change> {
  const { loadBalancers, listeners, pools } = scope.project.api.octavia;
  yield* tagChange(scope, 'load balancer', loadBalancers, balancer);
  for (const { listener, pool } of ourListeners(scope, balancer)) {
    yield* [...updateIfPending(scope, listeners, listener), ...tagChange(scope, 'listener', listeners, listener)];
    if (pool) yield* [...updateIfPending(scope, pools, pool), ...tagChange(scope, 'pool', pools, pool)];
  }
}

function tagChange<R extends Described>(scope: ClusterScope, noun: string, api: Collection<R>, resource: R): Change[] {
  const { desiredTags, call } = scope;
  const { tags, added, changed } = planTagSet(resource.tags, desiredTags, NEUTRON_TAGS);
  if (!changed) {
    rememberTags(scope, resource.id, desiredTags);
    return [];
  }
  const write = { noun, resource, desiredTags, added };
  return [
    { what: `tags on a ${noun}`, make: () => writeTags(scope, write, () => api.update(resource.id, { tags }, call)) },
  ];
}
