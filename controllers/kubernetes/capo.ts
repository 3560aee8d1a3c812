// What CAPO leaves in a management cluster.
import type { MachineSpec, MachineStatus } from '../../api/index.js';
import { GROUP } from '../../api/resources.js';
import { RECORD_ANNOTATION } from '../../cloud/ownership/record.js';
import type { KubeObject, Resource } from '../../runtime/objects.js';
import { finalizerOf, hasAnnotation, hasFinalizer, isDeleting } from './metadata.js';
import type { ManagedObject } from './managed-object.js';

export const TAKEN_OVER = 'TakenOver';
/** Says that a takeover is under way, as the condition does, and survives a move or a restore. A stored format. */
export const TAKEOVER_ANNOTATION = `${GROUP}/taking-over`;
export const SERVER_FINALIZER = `openstackserver.${GROUP}`;

/** CAPO's record of one machine's or bastion's server. The fields of its spec that we read are a machine's. */
export interface OpenStackServer extends KubeObject {
  spec: MachineSpec;
  status?: Pick<MachineStatus, 'instanceID' | 'resolved' | 'resources'>;
}

export const openStackServers: Resource<OpenStackServer> = {
  apiVersion: `${GROUP}/v1alpha1`,
  kind: 'OpenStackServer',
  plural: 'openstackservers',
  namespaced: true,
};

/** Once it is deleted and CAPO's finalizer is off, only somebody else's can keep it in sight. */
export function isUnreleased(record: OpenStackServer): boolean {
  return !isDeleting(record) || hasFinalizer(record, SERVER_FINALIZER);
}

export function ownerUids({ metadata }: KubeObject): string[] {
  return metadata.ownerReferences?.map(({ uid }) => uid) ?? [];
}

export function recordedIds({ status }: OpenStackServer): string[] {
  return [status?.instanceID ?? [], status?.resources?.ports?.map(({ id }) => id) ?? []].flat();
}

/**
 * Whether CAPO was the last to look after it. The finalizer is the same as ours, but we never write it without the
 * ownership annotation, nor a status that reports on the cloud without `ownership`.
 */
export function wasCapos(object: ManagedObject): boolean {
  const { status = {} } = object;
  if (status.ownership) return false;
  if (status.initialization?.provisioned || 'floatingIPNetwork' in status) return true;
  return hasFinalizer(object, finalizerOf(object)) && !hasAnnotation(object, RECORD_ANNOTATION);
}

export function isBeingTakenOver(object: ManagedObject): boolean {
  return hasAnnotation(object, TAKEOVER_ANNOTATION) || reportsTakeover(object);
}

export function reportsTakeover({ status }: ManagedObject): boolean {
  return status?.conditions?.some(({ type, status }) => type === TAKEN_OVER && status !== 'True') ?? false;
}
