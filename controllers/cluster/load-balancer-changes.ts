// Octavia takes one change at a time, so a step makes the first change that is needed and then waits for it.
import { isPending } from '../../cloud/kinds/kinds.js';
import type { Collection } from '../../openstack/collection.js';
import { OpenStackError } from '../../openstack/errors.js';
import type { Listener, LoadBalancer, Pool } from '../../openstack/octavia.js';
import { needsAction, done, type Result } from '../framework/result.js';
import type { EditBalancer } from '../resources/load-balancer.js';
import type { ClusterScope } from './scope.js';

export interface Change {
  what: string;
  make: () => Promise<unknown>;
}

export const isUnsupported = (error: unknown) => error instanceof OpenStackError && error.kind === 'unsupported';

/** Makes the first change that the provider supports, and returns the wait for it. `refused` are those it does not. */
export async function makeNextChange(
  changes: AsyncIterable<Change>,
  edit: EditBalancer,
): Promise<{ wait?: Result; refused: string[] }> {
  const refused = [];
  for await (const { what, make } of changes) {
    try {
      return { wait: await edit(`the load balancer to take ${what}`, make), refused };
    } catch (error) {
      if (!isUnsupported(error)) throw error;
      refused.push(what);
    }
  }
  return { refused };
}

export function resultOfRefusals({ provider }: LoadBalancer, refused: string[]): Result {
  const message = `provider ${provider} does not support ${refused.join(', ')}; do without, or use another provider`;
  return refused.length > 0 ? needsAction('NotSupported', message) : done;
}

/** Others may have added listeners to the load balancer. Ours have our names. */
export async function listOurListeners({ project, call, names }: ClusterScope, { id }: LoadBalancer) {
  const listeners = await project.api.octavia.listeners.list({ loadbalancer_id: id }, call);
  const pools = await project.api.octavia.pools.list({ loadbalancer_id: id }, call);
  return listeners
    .filter(({ name, protocol_port }) => name === names.listener(protocol_port))
    .map((listener) => ({ listener, pool: pools.find((pool) => pool.id === listener.default_pool_id) }));
}

/**
 * A listener or a pool can stay PENDING under an ACTIVE load balancer: with OVN after an edit of the pool's tags, and in
 * some releases if it was created in one call with the load balancer. An update that changes nothing ends that.
 */
export function updateIfPending<R extends Listener | Pool>(
  { call }: ClusterScope,
  api: Collection<R>,
  part: R,
): Change[] {
  return isPending(part) ? [{ what: part.name, make: () => api.update(part.id, { name: part.name }, call) }] : [];
}
