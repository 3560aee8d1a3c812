// Damage that is named and not repaired. Each result stays until the resource changes, which the poller reports.
import { describe } from '../../cloud/blockers.js';
import type { ResourceCache } from '../../cloud/cache/resource-cache.js';
import type { CloudResource } from '../../cloud/resource-kind.js';
import type { Described } from '../../openstack/collection.js';
import type { Call } from '../../openstack/session.js';
import { needsAction, type Result } from '../framework/result.js';

/** Somebody may have disabled a resource on purpose, to contain an attack for one, so we never enable it. */
export function disabled(subject: string, command: string): Result {
  return needsAction('ResourceDisabled', `${subject} has been disabled; to enable it, run: ${command}`);
}

/** For a resource of Neutron's. `command` is the noun that the `openstack` command has for it. */
export function disabledOrInError(noun: string, resource: Described, command = noun): Result | undefined {
  const subject = describe(noun, resource);
  if (resource.admin_state_up === false) return disabled(subject, `openstack ${command} set --enable ${resource.id}`);
  if (resource.status !== 'ERROR') return undefined;
  return needsAction('ResourceInError', `${subject} is in ERROR; ask the cloud's operator to look at Neutron`);
}

/** What the cache has may be older than our own last change, so a fault that `check` finds is looked at again. */
export async function confirmed<R extends CloudResource>(
  cache: ResourceCache<R>,
  known: R,
  call: Call,
  check: (resource: R | undefined) => Result | undefined,
): Promise<Result | undefined> {
  // In the background, the reads of many machines' ports share a request.
  return check(known) && check(await cache.read(known.id, { ...call, priority: 'background' }));
}
