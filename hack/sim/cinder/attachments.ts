import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { ok, owned, parse, type Call, type Routes } from '../call.js';
import { afterMarker, fieldFilters, limitOf, select } from '../lists.js';
import { fail } from '../refusal.js';
import type { Region } from '../region.js';
import type { Attachment, Volume } from './model.js';
import { findVolume } from './volumes.js';

export function reserve(region: Region, volume: Volume, instance: string): Attachment {
  volume.status = 'reserved';
  const { id: volume_id, project_id } = volume;
  return region.attachments.add({ id: randomUUID(), project_id, volume_id, instance, status: 'reserved' });
}

export function requireAvailable({ id, status }: Volume): void {
  if (status === 'available') return;
  const reason = `status must be available or downloading to reserve, but the current status is ${status}`;
  fail(400, `Invalid volume: Volume ${id} ${reason}.`);
}

export function completeAttachment(region: Region, attachment: Attachment, device: string): void {
  const { id: attachment_id, volume_id, instance: server_id } = attachment;
  attachment.status = 'attached';
  const attachments = [{ id: volume_id, attachment_id, volume_id, server_id, device }];
  Object.assign(region.volumes.get(volume_id) ?? {}, { status: 'in-use', attachments });
}

export function removeAttachment(region: Region, attachment: Attachment): void {
  region.attachments.remove(attachment);
  Object.assign(region.volumes.get(attachment.volume_id) ?? {}, { status: 'available', attachments: [] });
}

function requireVersion({ microversion }: Call): void {
  if (microversion < 27) fail(404, `API version 3.${microversion} is not supported on this method.`);
}

function find(call: Call, id: string): Attachment {
  requireVersion(call);
  const missing = `Volume attachment could not be found with filter: attachment_id = ${id}.`;
  return owned(call, call.region.attachments, id) ?? fail(404, missing);
}

const view = ({ project_id, ...attachment }: Attachment): object => attachment;

const FILTERED_FIELDS = new Map([
  ['volume_id', 'volume_id'],
  ['instance_id', 'instance'],
  ['status', 'status'],
]);

const list: Routes[string] = (call) => {
  requireVersion(call);
  const filters = new Map<string, string[]>();
  for (const [key, values] of fieldFilters(call.query)) {
    const field = FILTERED_FIELDS.get(key);
    if (field) filters.set(field, values);
  }
  const found = select(call.region.attachments, filters.set('project_id', [call.projectId]));
  // This list gives no links.
  return ok({ attachments: afterMarker(call, found).slice(0, limitOf(call)).map(view) });
};

export const attachmentRoutes: Routes = {
  'GET /attachments': list,
  'GET /attachments/detail': list,
  'GET /attachments/:id': (call, id) => ok({ attachment: view(find(call, id)) }),
  'POST /attachments'(call) {
    requireVersion(call);
    const input = parse(z.object({ volume_uuid: z.guid(), instance_uuid: z.guid() }), call.body, 'attachment');
    const volume = findVolume(call, input.volume_uuid);
    requireAvailable(volume);
    return ok({ attachment: view(reserve(call.region, volume, input.instance_uuid)) });
  },
  'DELETE /attachments/:id'(call, id) {
    const attachment = find(call, id);
    const { instance, volume_id, status } = attachment;
    // Cinder asks Nova only about a volume that is connected. It lets a user take the reservation of a live server.
    if (status === 'attached' && call.region.servers.get(instance)?.volumes.some((each) => each.id === volume_id)) {
      fail(409, `Detach volume from instance ${instance} using the Compute API`);
    }
    removeAttachment(call.region, attachment);
    return ok({ attachments: [] });
  },
};
