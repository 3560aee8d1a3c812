export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

/** Metadata as the API server returns it. */
export interface ObjectMeta {
  name: string;
  namespace?: string;
  uid: string;
  resourceVersion: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
}

export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  lastTransitionTime: string;
  observedGeneration?: number;
}

/** Where the objects of one kind are served, and their type. */
export interface Resource<T extends KubeObject> {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  /** Never set: it only carries the type. */
  readonly type?: T;
}

/** Describes a kind whose plural is its name in lower case with the usual English ending. */
export function resource<T extends KubeObject>(apiVersion: string, kind: string, namespaced = true): Resource<T> {
  return { apiVersion, kind, plural: `${kind.toLowerCase().replace(/y$/, 'ie')}s`, namespaced };
}

export interface ObjectRef {
  name: string;
  namespace?: string;
}

/** Orders objects oldest first, and those of one second by name. */
export function byAge({ metadata: a }: KubeObject, { metadata: b }: KubeObject): number {
  return `${a.creationTimestamp ?? ''} ${a.name}` < `${b.creationTimestamp ?? ''} ${b.name}` ? -1 : 1;
}

/** Such as `OpenStackCluster web/demo`, for messages. */
export function titleOf({ kind, metadata }: KubeObject): string {
  return `${kind} ${keyOf(metadata)}`;
}

/** `namespace/name`, or the name alone for a cluster-scoped object. */
export function keyOf({ namespace, name }: ObjectRef): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** The namespace in the key of a namespaced object. */
export const namespaceOfKey = (key: string) => key.split('/', 1).join();
