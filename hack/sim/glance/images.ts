import { randomUUID } from 'node:crypto';
import { created, noContent, ok, owned, parse, type Call, type Routes } from '../call.js';
import { afterMarker, fieldFilters, limitOf, select } from '../lists.js';
import { fail } from '../refusal.js';
import type { Region } from '../region.js';
import { imageInput, type Image, type ImageInput } from './model.js';

export function addImage(region: Region, owner: string, input: ImageInput): Image {
  return region.images.add({
    id: randomUUID(),
    project_id: owner,
    status: 'active',
    disk_format: 'raw',
    container_format: 'bare',
    created_at: region.timestamp(),
    updated_at: region.timestamp(),
    ...imageInput.parse(input),
  });
}

export function visibleImage(call: Call, id: string): Image | undefined {
  const image = call.region.images.get(id);
  return image && ['public', 'community'].includes(image.visibility) ? image : owned(call, call.region.images, id);
}

/** A list leaves out hidden images and other projects' community images, unless it asks for them. */
function isListed({ query, projectId }: Call, image: Image): boolean {
  if (image.os_hidden !== (query.get('os_hidden')?.toLowerCase() === 'true')) return false;
  const visibility = query.get('visibility');
  if (visibility === null) return image.visibility !== 'community' || image.project_id === projectId;
  return visibility === 'all' || visibility === image.visibility;
}

const view = ({ project_id, ...image }: Image): object => ({ ...image, owner: project_id });
const missing = (id: string): never => fail(404, `No image found with ID ${id}`);

export const glanceRoutes: Routes = {
  'GET /images'(call) {
    const filters = fieldFilters(call.query);
    const tags = filters.get('tag') ?? [];
    for (const key of ['tag', 'visibility', 'os_hidden', 'member_status']) filters.delete(key);
    const found = select(call.region.images, filters).filter(
      (image) => visibleImage(call, image.id) && isListed(call, image) && tags.every((tag) => image.tags.includes(tag)),
    );
    const limit = call.query.has('limit') ? limitOf(call) : Math.min(25, limitOf(call));
    const images = afterMarker(call, found.reverse()).slice(0, limit);
    const query = new URLSearchParams(call.query);
    query.set('marker', images.at(-1)?.id ?? '');
    const next = images.length === limit ? `/v2/images?${query.toString()}` : undefined;
    return ok({ images: images.map(view), first: '/v2/images', schema: '/v2/schemas/images', next });
  },
  'GET /images/:id': (call, id) => ok(view(visibleImage(call, id) ?? missing(id))),
  'POST /images'(call) {
    const input = parse(imageInput, { image: call.body }, 'image');
    return created(view(addImage(call.region, call.projectId, { ...input, status: 'queued' })));
  },
  'PUT /images/:id/file'(call, id) {
    (owned(call, call.region.images, id) ?? missing(id)).status = 'active';
    return noContent;
  },
  'DELETE /images/:id'(call, id) {
    call.region.images.remove(owned(call, call.region.images, id) ?? missing(id));
    return noContent;
  },
};
