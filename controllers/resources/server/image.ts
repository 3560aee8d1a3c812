import type { ImageRef } from '../../../api/index.js';
import { idOf } from '../../../cloud/lookup/failures.js';
import type { Project } from '../../../cloud/project.js';
import type { Image } from '../../../openstack/glance.js';
import { orcImages } from '../../kubernetes/other-kinds.js';
import { isOutcome, waiting, type Outcome } from '../../framework/result.js';
import type { Pass } from '../../framework/context.js';
import type { Reconciled } from '../../kubernetes/managed-object.js';

const POLL_MS = 5000;

export async function findImage(pass: Pass<Reconciled>, project: Project, ref: ImageRef): Promise<Image | Outcome> {
  const inGlance = await glanceRef(pass, ref);
  return isOutcome(inGlance) ? inGlance : project.references.image(inGlance);
}

/** Needs no answer from Glance where the id is known. */
export async function findImageId(pass: Pass<Reconciled>, project: Project, ref: ImageRef): Promise<string | Outcome> {
  const inGlance = await glanceRef(pass, ref);
  return isOutcome(inGlance) ? inGlance : idOf(inGlance, project.references.image);
}

/** ORC's Image is read when needed and never watched, so that we run the same where ORC is not installed. */
async function glanceRef(pass: Pass<Reconciled>, ref: ImageRef): Promise<Pick<ImageRef, 'id' | 'filter'> | Outcome> {
  let { id } = ref;
  if (ref.imageRef) {
    const { name } = ref.imageRef;
    const object = await pass.world.kube.get(
      orcImages,
      { namespace: pass.object.metadata.namespace, name },
      pass.call.signal,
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
