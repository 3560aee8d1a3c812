import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { accepted, ok, owned, parse, type Call, type Routes } from '../call.js';
import { fold } from '../collation.js';
import { visibleImage } from '../glance/images.js';
import { afterMarker, fieldFilters, page, select } from '../lists.js';
import { fail } from '../refusal.js';
import type { Region } from '../region.js';
import type { Volume } from './model.js';

const DELETABLE = ['available', 'error', 'error_restoring', 'error_extending', 'error_managing'];

const metadata = z.record(z.string().regex(/^[a-zA-Z0-9-_:. /]{1,255}$/), z.string().max(255));
const text = z.string().max(255).nullish();
const volumeInput = z.object({
  size: z.int().min(1),
  name: text,
  description: text,
  volume_type: text,
  availability_zone: text,
  imageRef: text,
  metadata: metadata.nullish(),
});

export function createVolume(call: Call, input: z.infer<typeof volumeInput>): Volume {
  const { region, projectId } = call;
  const { volumeTypes, volumeZones, volumeZoneFallback, volumeMs } = region.settings;
  const typeName = input.volume_type ?? volumeTypes[0] ?? '';
  const type =
    volumeTypes.find((name) => fold(name) === fold(typeName)) ??
    fail(404, `Volume type with name ${typeName} could not be found.`);
  const asked = input.availability_zone ?? '';
  const zone = !asked || (volumeZoneFallback && !volumeZones.includes(asked)) ? (volumeZones[0] ?? '') : asked;
  if (!volumeZones.includes(zone)) fail(400, `Availability zone '${zone}' is invalid.`);
  const image = input.imageRef
    ? (visibleImage(call, input.imageRef) ?? fail(400, 'Invalid image identifier or unable to access requested image.'))
    : undefined;
  if (image && image.min_disk > input.size) {
    fail(400, `Invalid input received: Volume size ${input.size}GB cannot be smaller than the image minDisk size.`);
  }
  const account = region.account(projectId);
  if (region.exceeds(projectId, 'volumes', region.volumes.count('project_id', projectId) + 1)) {
    const limit = region.limit(projectId, 'volumes');
    fail(413, `VolumeLimitExceeded: Maximum number of volumes allowed (${limit}) exceeded for quota 'volumes'.`);
  }
  if (region.exceeds(projectId, 'gigabytes', account.gigabytes + input.size)) {
    const figures = `Requested ${input.size}G, quota is ${region.limit(projectId, 'gigabytes')}G and ${account.gigabytes}G has been consumed.`;
    fail(
      413,
      `VolumeSizeExceedsAvailableQuota: Requested volume or snapshot exceeds allowed gigabytes quota. ${figures}`,
    );
  }
  account.gigabytes += input.size;
  const volume = region.volumes.add({
    id: randomUUID(),
    project_id: projectId,
    name: input.name ?? null,
    description: input.description ?? null,
    status: 'creating',
    size: input.size,
    volume_type: type,
    availability_zone: zone,
    bootable: 'false',
    multiattach: false,
    metadata: input.metadata ?? {},
    attachments: [],
    created_at: region.timestamp().replace('Z', '.000000'),
  });
  region.after(volumeMs, () => {
    if (volume.status === 'creating') volume.status = region.settings.failVolumes ? 'error' : 'available';
    if (image) Object.assign(volume, { bootable: 'true', volume_image_metadata: { image_id: image.id } });
  });
  return volume;
}

export function deleteVolume(region: Region, volume: Volume): void {
  volume.status = 'deleting';
  region.after(region.settings.volumeMs, () => {
    region.volumes.remove(volume);
    region.account(volume.project_id).gigabytes -= volume.size;
  });
}

export function findVolume(call: Call, id: string): Volume {
  return owned(call, call.region.volumes, id) ?? fail(404, `Volume ${id} could not be found.`);
}

const view = ({ project_id, ...volume }: Volume): object => ({ ...volume, 'os-vol-tenant-attr:tenant_id': project_id });

function list(call: Call): Volume[] {
  const filters = new Map([...fieldFilters(call.query)].filter(([key]) => ['name', 'status'].includes(key)));
  // Cinder reads this filter as a Python literal, so either kind of quotation mark will do.
  const pairs = [...(call.query.get('metadata') ?? '').matchAll(/(['"])(.*?)\1\s*:\s*(['"])(.*?)\3/g)];
  const found = select(call.region.volumes, filters, [call.projectId]).filter(
    (volume) =>
      volume.project_id === call.projectId && pairs.every(([, , key = '', , value]) => volume.metadata[key] === value),
  );
  return afterMarker(call, found.reverse());
}

export const volumeRoutes: Routes = {
  'POST /volumes': (call) => accepted({ volume: view(createVolume(call, parse(volumeInput, call.body, 'volume'))) }),
  'GET /volumes': (call) => ok(page(call, 'volumes', list(call), ({ id, name }) => ({ id, name }))),
  'GET /volumes/detail': (call) => ok(page(call, 'volumes', list(call), view)),
  'GET /volumes/:id': (call, id) => ok({ volume: view(findVolume(call, id)) }),
  'PUT /volumes/:id'(call, id) {
    const fields = parse(z.object({ name: text, description: text, metadata }).partial(), call.body, 'volume');
    return ok({ volume: view(call.region.volumes.update(findVolume(call, id), fields)) });
  },
  'DELETE /volumes/:id'(call, id) {
    const volume = findVolume(call, id);
    const cascade = call.query.get('cascade')?.toLowerCase() === 'true';
    const snapshots = call.region.snapshots.by('volume_id', id);
    if (!DELETABLE.includes(volume.status) || (snapshots.length > 0 && !cascade)) {
      const obstacles = 'be migrating, attached, belong to a group, have snapshots, awaiting a transfer';
      fail(400, `Invalid volume: Volume status must be ${DELETABLE.join(' or ')} and must not ${obstacles}.`);
    }
    for (const snapshot of snapshots) call.region.snapshots.remove(snapshot);
    deleteVolume(call.region, volume);
    return accepted();
  },
  'GET /volumes/:id/metadata': (call, id) => ok({ metadata: findVolume(call, id).metadata }),
  'POST /volumes/:id/metadata': (call, id) =>
    ok({ metadata: Object.assign(findVolume(call, id).metadata, parse(metadata, call.body, 'metadata')) }),
  'PUT /volumes/:id/metadata'(call, id) {
    const volume = findVolume(call, id);
    volume.metadata = parse(metadata, call.body, 'metadata');
    return ok({ metadata: volume.metadata });
  },
  'DELETE /volumes/:id/metadata/:key'(call, id, key) {
    const volume = findVolume(call, id);
    if (!Object.hasOwn(volume.metadata, key)) fail(404, `Volume ${id} has no metadata with key ${key}.`);
    Reflect.deleteProperty(volume.metadata, key);
    return { status: 200 };
  },
};
