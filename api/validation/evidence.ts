// Reads from a stored object which of its cloud resources exist.
import { z } from 'zod';
import { parseJson } from '../../runtime/json.js';
import type { Condition, KubeObject } from '../../runtime/objects.js';
import type { Ownership } from '../index.js';
import { GROUP } from '../resources.js';

export interface Reported extends KubeObject {
  status?: { conditions?: Condition[]; initialization?: { provisioned?: boolean }; ownership?: Ownership };
}

const OWNERSHIP_ANNOTATION = `${GROUP}/ownership`;

/** A step reports these reasons only after it has looked for its resource and found none. */
const REFUSALS = new Set([
  'ReferenceNotFound',
  'ReferenceAmbiguous',
  'InvalidSpec',
  'RequestRefused',
  'Forbidden',
  'NotSupported',
  'QuotaExceeded',
  'FloatingIPError',
]);

export function conditionOf({ status }: Reported, type: string): Condition | undefined {
  return status?.conditions?.find((condition) => condition.type === type);
}

/** Whether the step that reports to this condition could not go on with what the spec gave it. */
export function isStoppedAt(object: Reported, type: string): boolean {
  const condition = conditionOf(object, type);
  // An Unknown condition has the reason of an earlier step, and its own step has not run.
  return condition?.status === 'False' && REFUSALS.has(condition.reason);
}

/** Whether a resource with such a role exists, or may still be created by a request with an ambiguous error. */
export function hasRole({ status }: Reported, matches: (role: string) => boolean): boolean {
  const { resources = {}, unsettled } = status?.ownership ?? {};
  return [...Object.keys(resources), ...(unsettled?.slots ?? [])].some(matches);
}

/**
 * Says why a resource may exist although the status names none, or returns undefined. If the status may have been lost,
 * pass the condition of the step that creates the resource. Then only that condition counts as evidence.
 */
export function whyStatusIsInconclusive(object: Reported, condition?: string): string | undefined {
  const { kind, metadata, status = {} } = object;
  if (status.initialization?.provisioned) return `the ${kind} is provisioned`;
  const unknown = 'the status does not show yet what exists in the cloud; try again when it reports a fault';
  if (!status.ownership) {
    // CAPO and we both add the finalizer before the first create, and a move keeps it.
    const wasReconciled =
      metadata.finalizers?.includes(`${kind.toLowerCase()}.${GROUP}`) ||
      metadata.annotations?.[OWNERSHIP_ANNOTATION] !== undefined ||
      'network' in status;
    return wasReconciled ? unknown : undefined;
  }
  const hasCheckedCloud =
    conditionOf(object, 'TakenOver')?.status !== 'False' &&
    conditionOf(object, 'OpenStackAuthenticationSucceeded')?.status === 'True' &&
    conditionOf(object, 'Ready')?.reason !== 'OpenStackError';
  return hasCheckedCloud && (!condition || isStoppedAt(object, condition)) ? undefined : unknown;
}

/** The region that its resources are in, if it has ever logged in. */
export function recordedRegion({ metadata, status }: Reported): string | undefined {
  const annotation = metadata.annotations?.[OWNERSHIP_ANNOTATION];
  if (status?.ownership || annotation === undefined) return status?.ownership?.region;
  // The controller reports a damaged annotation, and acts on nothing until it is mended.
  return z.object({ region: z.string() }).safeParse(parseJson(annotation)).data?.region;
}
