import type { ImageRef } from '../../../api/index.js';
import { idOf } from '../../../cloud/lookup/failures.js';
import type { Project } from '../../../cloud/project.js';
import type { Image } from '../../../openstack/glance.js';
import { orcImages } from '../../kubernetes/other-kinds.js';
import { isResult, waiting, type Result } from '../../framework/result.js';
import type { ReconcileContext } from '../../framework/context.js';
import type { ManagedObject } from '../../kubernetes/managed-object.js';

const POLL_MS = 5000;

export async function findImage(
  context: ReconcileContext<ManagedObject>,
  project: Project,
  ref: ImageRef,
): Promise<Image | Result> {
  const inGlance = await glanceRef(context, ref);
  return isResult(inGlance) ? inGlance : project.references.image(inGlance);
}

/** Needs no answer from Glance where the id is known. */
export async function findImageId(
  context: ReconcileContext<ManagedObject>,
  project: Project,
  ref: ImageRef,
): Promise<string | Result> {
  const inGlance = await glanceRef(context, ref);
  return isResult(inGlance) ? inGlance : idOf(inGlance, project.references.image);
}

/** ORC's Image is read when needed and never watched, so that we run the same where ORC is not installed. */
async function glanceRef(
  context: ReconcileContext<ManagedObject>,
  ref: ImageRef,
): Promise<Pick<ImageRef, 'id' | 'filter'> | Result> {
  let { id } = ref;
  if (ref.imageRef) {
    const { name } = ref.imageRef;
    const object = await context.deps.kube.get(
      orcImages,
      { namespace: context.object.metadata.namespace, name },
      context.call.signal,
    );
    if (!object)
      return waiting('WaitingForImage', `waiting for ORC Image ${name} to exist; is ORC installed?`, POLL_MS);
    const available = object.status?.conditions?.find(({ type }) => type === 'Available');
    id = object.status?.id;
    if (available?.status !== 'True' || !id) {
      return waiting(
        'WaitingForImage',
        `waiting for ORC Image ${name} to be Available: ${available?.message ?? 'no status yet'}`,
        POLL_MS,
      );
    }
  }
  return { id, filter: ref.filter };
}
