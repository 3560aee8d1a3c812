// An object's ownership record is a random nonce, from which its marks are derived, and the project that its resources
// are in. It is a stored format: whatever is written here, every later release must read.
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { Ownership } from '../../api/index.js';
import { parseJson } from '../../runtime/json.js';
import type { KubeObject } from '../../runtime/objects.js';
import { ownerHash } from './mark.js';
import { UserError } from '../user-error.js';

export const RECORD_ANNOTATION = 'infrastructure.cluster.x-k8s.io/ownership';

const record = z.object({
  nonce: z.string().min(1),
  projectID: z.string().min(1),
  projectName: z.string().optional(),
  region: z.string(),
});
export type OwnershipRecord = z.infer<typeof record>;

const annotated = record.extend({ owner: z.string().optional() });

export interface Owner extends KubeObject {
  status?: { ownership?: Ownership };
}

export function newRecord(project: { id: string; name: string; region: string }): OwnershipRecord {
  const nonce = randomBytes(16).toString('hex');
  return { nonce, projectID: project.id, projectName: project.name, region: project.region };
}

/**
 * The annotation survives `clusterctl move` and a restore, and status survives `kubectl replace`. Where the two disagree, only a
 * person can tell which one leads to the resources.
 */
export function recordOf(object: Owner): Ownership | undefined {
  const inStatus = object.status?.ownership;
  const inAnnotation = annotatedRecordOf(object);
  if (inAnnotation === 'damaged') {
    if (inStatus) return inStatus;
    throw new UserError(
      'InvalidOwnershipRecord',
      `the annotation ${RECORD_ANNOTATION} is damaged; restore it from a backup, or remove it if this object is new`,
    );
  }
  const differing = (['nonce', 'projectID', 'region'] as const).find(
    (key) => inStatus && inAnnotation && inStatus[key] !== inAnnotation[key],
  );
  if (!differing) return inStatus ?? inAnnotation;
  throw new UserError(
    'InvalidOwnershipRecord',
    `status.ownership and the annotation ${RECORD_ANNOTATION} have different values for ${differing}, so nothing is changed; remove the one that is wrong, and it is written again from the other`,
  );
}

/** An annotation that was copied from another object is no record. */
function annotatedRecordOf(object: Owner): OwnershipRecord | 'damaged' | undefined {
  const annotation = object.metadata.annotations?.[RECORD_ANNOTATION];
  if (annotation === undefined) return undefined;
  const parsed = annotated.safeParse(parseJson(annotation));
  if (!parsed.success) return 'damaged';
  const { owner, ...found } = parsed.data;
  return owner === undefined || owner === ownerOf(object, found) ? found : undefined;
}

export function formatRecord(object: KubeObject, record: OwnershipRecord): string {
  const { nonce, projectID, projectName, region } = record;
  return JSON.stringify({ nonce, projectID, projectName, region, owner: ownerOf(object, record) });
}

/** What the marks of this object's resources carry. */
export function ownerOf({ kind, metadata }: KubeObject, { nonce }: OwnershipRecord): string {
  return ownerHash(kind, metadata.namespace ?? '', metadata.name, nonce);
}

export function isSameProject(record: OwnershipRecord, project: { id: string; region: string }): boolean {
  return record.projectID === project.id && record.region === project.region;
}

/** A 404 from another project or region would be no proof that anything is gone. */
export function assertSameProject(
  record: OwnershipRecord,
  project: { id: string; name: string; region: string },
): void {
  if (isSameProject(record, project)) return;
  throw new UserError(
    'ProjectMismatch',
    `its resources are in project ${record.projectName ?? ''} (${record.projectID}), region ${record.region}, ` +
      `but the credentials are for project ${project.name} (${project.id}), region ${project.region}; put credentials for the former back in the Secret that identityRef names`,
  );
}
