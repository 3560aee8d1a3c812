// Who uses which credentials, and the finalizer that each of them holds.
import type { IdentityRef } from '../../api/index.js';
import { GROUP, openStackFloatingIPPools } from '../../api/resources.js';
import { digest } from '../../cloud/ownership/mark.js';
import type { Owner } from '../../cloud/ownership/record.js';
import type { KubeObject } from '../../runtime/objects.js';
import { clusterNameOf, siblingKey } from './metadata.js';

export const CREDENTIALS_LABEL = `${GROUP}/capo-ts-credentials`;

const HOLD = new RegExp(`^([a-z0-9-]+)\\.(?:cluster|pool)\\.capo-ts\\.${GROUP.replaceAll('.', '\\.')}/`);
const NAME_LIMIT = 63;

export interface User extends Owner {
  spec: { identityRef?: IdentityRef };
}

/** `Secret:namespace/name` or `ClusterIdentity:name`. */
export function identityKey(user: KubeObject, { type, name }: IdentityRef): string {
  return `${type}:${type === 'Secret' ? siblingKey(user, name) : name}`;
}

/** What it names, and what it last used. */
export function identityKeys(user: User): string[] {
  const refs = [user.spec.identityRef, user.status?.ownership?.identityRef];
  return [...new Set(refs.flatMap((ref) => (ref ? identityKey(user, ref) : [])))];
}

/** One for each cluster, whose machines share it, and one for each pool. A stored format. */
export function holdOf(user: KubeObject): string {
  const isPool = user.kind === openStackFloatingIPPools.kind;
  const name = (isPool ? undefined : clusterNameOf(user)) ?? user.metadata.name;
  const short = name.length <= NAME_LIMIT ? name : `${name.slice(0, NAME_LIMIT - 9)}-${digest(name, 8)}`;
  return `${user.metadata.namespace ?? ''}.${isPool ? 'pool' : 'cluster'}.capo-ts.${GROUP}/${short}`;
}

/** Undefined for somebody else's finalizer. */
export function namespaceOfHold(finalizer: string): string | undefined {
  return HOLD.exec(finalizer)?.[1];
}
