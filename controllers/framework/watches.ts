// What each kind builds its watches from.
import type { Informer } from '../../runtime/informer.js';
import { keyOf, type KubeObject } from '../../runtime/objects.js';
import type { Priority } from '../../runtime/priority.js';
import type { WorkQueue } from '../../runtime/queue.js';
import { sameJson } from '../../runtime/status.js';
import { keysLeadingTo } from '../kubernetes/credential-users.js';
import type { Informers } from '../kubernetes/informers.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import { isDeleting, siblingKey } from '../kubernetes/metadata.js';
import type { IPAddress, IPAddressClaim } from '../kubernetes/other-kinds.js';

/** Work on a provisioned object can wait for other objects' creates and deletes. */
export function priorityOf(object: ManagedObject): Priority {
  return object.status?.initialization?.provisioned && !isDeleting(object) ? 'background' : 'normal';
}

export function enqueue(queue: WorkQueue, objects: Iterable<ManagedObject>): void {
  for (const object of objects) queue.add(keyOf(object.metadata), priorityOf(object));
}

/** Calls `handler` when an object is created or deleted, and when the `fields` that it picks out of it change. */
export function watchFields<T extends KubeObject>(
  informer: Informer<T>,
  fields: (object: T) => unknown,
  handler: (object: T, before: T | undefined) => void,
): void {
  informer.onChange((before, after) => {
    const object = after ?? before;
    if (object && !(before && after && sameJson(fields(before), fields(after)))) handler(object, before);
  });
}

/** Calls `handler` with the objects of `users` whose credentials have changed, or may have become usable. */
export function watchCredentials<T extends KubeObject>(
  { secrets, identities, namespaces }: Informers,
  users: Informer<T>,
  handler: (users: T[]) => void,
): void {
  const usersOf = (type: string, { metadata }: KubeObject) =>
    keysLeadingTo(`${type}:${keyOf(metadata)}`, identities.all()).flatMap((key) => users.byIndex('identity', key));
  const watch = <C extends KubeObject>(type: string, informer: Informer<C>, fields: (object: C) => unknown) => {
    watchFields(informer, fields, (object) => handler(usersOf(type, object)));
    // A finalizer that has been removed may have to be put back.
    informer.onChange((before, after) => {
      const isRemoved = (finalizer: string) => !after?.metadata.finalizers?.includes(finalizer);
      if (after && before?.metadata.finalizers?.some(isRemoved)) handler(usersOf(type, after));
    });
  };
  watch('Secret', secrets, ({ data, metadata }) => [data, metadata.labels]);
  watch('ClusterIdentity', identities, ({ spec }) => spec);
  // An identity selects namespaces by their labels.
  watchFields(
    namespaces,
    ({ metadata }) => metadata.labels,
    (namespace) => {
      const all = [...identities.all()].flatMap((identity) => usersOf('ClusterIdentity', identity));
      handler(all.filter(({ metadata }) => metadata.namespace === namespace.metadata.name));
    },
  );
}

/** Calls `handler` whenever an IPAddressClaim or an IPAddress changes. */
export function watchIpam({ claims, addresses }: Informers, handler: (object: IPAddress | IPAddressClaim) => void) {
  watchFields(claims, (claim) => claim, handler);
  watchFields(addresses, (address) => address, handler);
}

/** Queues the object of this kind that owns an IPAddressClaim, when the claim or its address changes. */
export function watchOwnedClaims(informers: Informers, kind: string, queue: WorkQueue): void {
  watchIpam(informers, (object) => {
    const claim = informers.claims.get(keyOf(object.metadata)) ?? object;
    for (const owner of claim.metadata.ownerReferences ?? [])
      if (owner.kind === kind) queue.add(siblingKey(object, owner.name));
  });
}
