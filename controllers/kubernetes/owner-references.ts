import type { KubeObject, OwnerReference } from '../../runtime/objects.js';
import { referenceTo } from './metadata.js';

/** As the IPAM contract wants it: a deletion in the foreground waits for the claim or the address. */
export function blockingReferenceTo(owner: KubeObject, controller: boolean): OwnerReference {
  return { ...referenceTo(owner), controller, blockOwnerDeletion: true };
}

/** By name, since a restore gives the owner a new UID. */
export const isSameOwner = (a: OwnerReference, b: OwnerReference) => a.kind === b.kind && a.name === b.name;

/**
 * The object's owner references, brought up to `wanted`, or nothing if they need no change. CAPO's lack the flags, and a
 * restore leaves none, or those with the old UIDs.
 */
export function completedOwners({ metadata }: KubeObject, wanted: OwnerReference[]): OwnerReference[] | undefined {
  const owners = metadata.ownerReferences ?? [];
  if (owners.length === 0) return wanted;
  const completed = owners.map((owner) => {
    const better = wanted.find((each) => isSameOwner(each, owner));
    if (!better || (owner.blockOwnerDeletion && owner.uid === better.uid)) return owner;
    // An object can have only one controller.
    return { ...better, controller: better.controller && !owners.some((other) => other !== owner && other.controller) };
  });
  return completed.some((owner, index) => owner !== owners[index]) ? completed : undefined;
}
