// Who uses which credentials, and the finalizer that each of them holds.
import type { ClusterSpec, IdentityRef, OpenStackClusterIdentity } from '../../api/index.js';
import { GROUP, openStackFloatingIPPools } from '../../api/resources.js';
import { digest } from '../../cloud/ownership/mark.js';
import type { Owner } from '../../cloud/ownership/record.js';
import { keyOf, type KubeObject } from '../../runtime/objects.js';
import { clusterNameOf, siblingKey } from './metadata.js';

export const CREDENTIALS_LABEL = `${GROUP}/capo-ts-credentials`;

const FINALIZER = new RegExp(`^([a-z0-9-]+)\\.(?:cluster|pool)\\.capo-ts\\.${GROUP.replaceAll('.', '\\.')}/`);
const NAME_LIMIT = 63;

export interface User extends Owner {
  spec: { identityRef?: IdentityRef } & Pick<ClusterSpec, 'workloadCloudConfig'>;
}

/** The Secret whose credentials a cluster passes on to its workload, if it names one. */
export function workloadSecretRef({ spec }: Pick<User, 'spec'>): IdentityRef | undefined {
  const { name, cloudName } = spec.workloadCloudConfig?.credentials ?? {};
  return name && cloudName ? { type: 'Secret', name, cloudName } : undefined;
}

/** `Secret:namespace/name` or `ClusterIdentity:name`. */
export function identityKey(user: KubeObject, { type, name }: IdentityRef): string {
  return `${type}:${type === 'Secret' ? siblingKey(user, name) : name}`;
}

/** The keys of the credentials that the object names, and of those that it last used. */
export function identityKeys(user: User): string[] {
  const refs = [user.spec.identityRef, user.status?.ownership?.identityRef, workloadSecretRef(user)];
  return [...new Set(refs.flatMap((ref) => (ref ? identityKey(user, ref) : [])))];
}

/** The identity keys through which an object can use the Secret or the ClusterIdentity that has this key. */
export function keysLeadingTo(key: string, identities: Iterable<OpenStackClusterIdentity>): string[] {
  const through = [...identities].filter(({ spec }) => `Secret:${keyOf(spec.secretRef)}` === key);
  return [key, ...through.map(({ metadata }) => `ClusterIdentity:${metadata.name}`)];
}

const isPool = ({ kind }: KubeObject) => kind === openStackFloatingIPPools.kind;

/** There is one for each cluster, which its machines share, and one for each pool. A stored format. */
export function credentialsFinalizerOf(user: KubeObject): string {
  const name = (isPool(user) ? undefined : clusterNameOf(user)) ?? user.metadata.name;
  const short = name.length <= NAME_LIMIT ? name : `${name.slice(0, NAME_LIMIT - 9)}-${digest(name, 8)}`;
  return `${user.metadata.namespace ?? ''}.${isPool(user) ? 'pool' : 'cluster'}.capo-ts.${GROUP}/${short}`;
}

/** Undefined for somebody else's finalizer. */
export function namespaceOfFinalizer(finalizer: string): string | undefined {
  return FINALIZER.exec(finalizer)?.[1];
}

export function needsFinalizer(user: KubeObject, finalizer: string): boolean {
  if (credentialsFinalizerOf(user) === finalizer) return true;
  // `kubectl replace` may have removed the name of its cluster for the moment.
  return !isPool(user) && !clusterNameOf(user) && user.metadata.namespace === namespaceOfFinalizer(finalizer);
}
