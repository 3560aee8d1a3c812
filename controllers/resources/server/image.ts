import type { ImageRef } from '../../../api/index.js';
import type { ReconcileContext } from '../../framework/context.js';
import { waiting, type OrWait } from '../../framework/result.js';
import type { ManagedObject } from '../../kubernetes/managed-object.js';
import { orcImages } from '../../kubernetes/other-kinds.js';

const POLL_MS = 5000;

export type GlanceImageRef = Pick<ImageRef, 'id' | 'filter'>;

/** Follows `imageRef`. ORC's Image is read when needed and never watched, so that ORC need not be installed. */
export async function glanceImageRef(
  { deps, object, call }: ReconcileContext<ManagedObject>,
  ref: ImageRef,
): Promise<OrWait<GlanceImageRef>> {
  if (!ref.imageRef) return { value: ref };
  const { name } = ref.imageRef;
  const waitFor = (what: string) => ({
    wait: waiting('WaitingForImage', `waiting for ORC Image ${name} ${what}`, POLL_MS),
  });
  const image = await deps.kube.get(orcImages, { namespace: object.metadata.namespace, name }, call.signal);
  if (!image) return waitFor('to exist; is ORC installed?');
  const available = image.status?.conditions?.find(({ type }) => type === 'Available');
  const id = image.status?.id;
  if (available?.status !== 'True' || !id) return waitFor(`to be Available: ${available?.message ?? 'no status yet'}`);
  return { value: { id } };
}
