import { GROUP } from '../../api/resources.js';
import type { KubeClient } from '../../runtime/client.js';
import type { Informer } from '../../runtime/informer.js';
import { keyOf, type KubeObject, type OwnerReference } from '../../runtime/objects.js';
import { sameJson } from '../../runtime/status.js';
import { CLUSTER_GROUP, CLUSTER_NAME_LABEL, DELETE_FOR_MOVE_ANNOTATION } from './other-kinds.js';

export const isDeleting = ({ metadata }: KubeObject) => metadata.deletionTimestamp !== undefined;
export const hasAnnotation = ({ metadata }: KubeObject, key: string) => metadata.annotations?.[key] !== undefined;
export const hasFinalizer = ({ metadata }: KubeObject, name: string) => metadata.finalizers?.includes(name) ?? false;

/** Our finalizer on an object that owns cloud resources. It is the same as CAPO's. */
export const finalizerOf = ({ kind }: { kind: string }) => `${kind.toLowerCase()}.${GROUP}`;

/** `clusterctl move` has handed it to another management cluster. */
export const hasMovedAway = (object: KubeObject) => hasAnnotation(object, DELETE_FOR_MOVE_ANNOTATION);

/** The key of another object in the same namespace. */
export function siblingKey({ metadata }: KubeObject, name: string | undefined): string {
  return keyOf({ namespace: metadata.namespace, name: name ?? '' });
}

export function ownerName({ metadata }: KubeObject, kind: 'Cluster' | 'Machine'): string | undefined {
  return metadata.ownerReferences?.find((ref) => ref.kind === kind && ref.apiVersion.startsWith(`${CLUSTER_GROUP}/`))
    ?.name;
}

export function clusterNameOf(object: KubeObject): string | undefined {
  return ownerName(object, 'Cluster') ?? object.metadata.labels?.[CLUSTER_NAME_LABEL];
}

/** The key of the Cluster that the object belongs to. */
export function clusterKeyOf(object: KubeObject): string {
  return siblingKey(object, clusterNameOf(object));
}

export function referenceTo({ apiVersion, kind, metadata: { name, uid } }: KubeObject): OwnerReference {
  return { apiVersion, kind, name, uid };
}

export function withFinalizer({ metadata }: KubeObject, name: string): string[] {
  return [...new Set([...(metadata.finalizers ?? []), name])];
}

export function withoutFinalizer({ metadata }: KubeObject, name: string): string[] {
  return metadata.finalizers?.filter((each) => each !== name) ?? [];
}

/** Anything but the status. */
export function intentChanged(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  const view = (object?: KubeObject) => ({ ...object?.metadata, resourceVersion: undefined });
  return !sameJson(view(before), view(after));
}

export interface Edit {
  metadata?: object;
  spec?: object;
}

/** Edits the objects of one kind. Each edit is a merge patch that fails with a 409 if `object` is out of date. */
export function editorOf<T extends KubeObject>(kube: KubeClient, informer: Informer<T>, signal: AbortSignal) {
  async function patch(object: T, edit: Edit): Promise<T> {
    const body = { ...edit, metadata: { ...edit.metadata, resourceVersion: object.metadata.resourceVersion } };
    return informer.observe(await kube.patch(informer.resource, object.metadata, body, signal));
  }
  return {
    patch,
    addFinalizer: async (object: T, name: string) =>
      hasFinalizer(object, name) ? object : patch(object, { metadata: { finalizers: withFinalizer(object, name) } }),
    removeFinalizer: async (object: T, name: string) =>
      hasFinalizer(object, name) ? patch(object, { metadata: { finalizers: withoutFinalizer(object, name) } }) : object,
  };
}
