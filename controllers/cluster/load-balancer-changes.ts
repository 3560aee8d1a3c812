// Octavia takes one change at a time, so a step makes the first change that is needed and then waits for it.
import { describe } from '../../cloud/blockers.js';
import { isPending } from '../../cloud/kinds/kinds.js';
import type { Collection } from '../../openstack/collection.js';
import { OpenStackError } from '../../openstack/errors.js';
import type { Listener, LoadBalancer, Monitor, Pool } from '../../openstack/octavia.js';
import { needsAction, done, type Result } from '../framework/result.js';
import { deletePartInError, type BalancerWithParts, type EditBalancer } from '../resources/load-balancer.js';
import type { ClusterScope } from './scope.js';

export const LOAD_BALANCER_SYNCED = 'LoadBalancerSynced';

export interface Change {
  what: string;
  make: () => Promise<unknown>;
  /** What was found and done, for an event. */
  message?: string;
}

export const isUnsupported = (error: unknown) => error instanceof OpenStackError && error.kind === 'unsupported';

/**
 * Makes the first change that the provider supports, and returns the wait for it. `refused` are those it does not, which
 * are not sent again until the spec changes.
 */
export async function makeNextChange(
  { context, owned, recordCorrection }: ClusterScope,
  changes: Iterable<Change>,
  edit: EditBalancer,
): Promise<{ wait?: Result; refused: string[] }> {
  const refused = [];
  const { generation = 0 } = context.object.metadata;
  for (const { what, make, message } of changes) {
    if (owned.unsupported.get(what) === generation) {
      refused.push(what);
      continue;
    }
    try {
      const wait = await edit(`the load balancer to take ${what}`, async () => {
        await make();
        if (message) recordCorrection(LOAD_BALANCER_SYNCED, message);
      });
      return { wait, refused };
    } catch (error) {
      if (!isUnsupported(error)) throw error;
      owned.unsupported.set(what, generation);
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
export function ourListeners({ names }: ClusterScope, { listeners, pools }: BalancerWithParts) {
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
  return isPending(part)
    ? [{ what: `an update of ${part.name}`, make: () => api.update(part.id, { name: part.name }, call) }]
    : [];
}

export const isInError = ({ provisioning_status }: Listener | Pool | Monitor) => provisioning_status === 'ERROR';

/** OVN leaves a part in ERROR under a load balancer that is ACTIVE. */
export function replacement<R extends Listener | Pool | Monitor>(
  scope: ClusterScope,
  api: Collection<R>,
  noun: string,
  part: R,
): Change {
  return { what: `the removal of ${describe(noun, part)}`, make: () => deletePartInError(scope, api, noun, part) };
}
