import { z } from 'zod';
import { accepted, ok, owned, parse, type Call, type Routes } from '../call.js';
import { completeAttachment, removeAttachment, requireAvailable, reserve } from '../cinder/attachments.js';
import type { Volume } from '../cinder/model.js';
import { createVolume, deleteVolume } from '../cinder/volumes.js';
import { fail } from '../refusal.js';
import type { Region } from '../region.js';
import type { BlockDevice, Server } from './model.js';
import { findServer, requireState, touch } from './server.js';

export function mappedVolume(call: Call, id = ''): Volume {
  return (
    owned(call, call.region.volumes, id) ?? fail(400, `Block Device Mapping is Invalid: failed to get volume ${id}.`)
  );
}

/** Reserves them one by one. Nova takes no reservation back if it then refuses the server. */
export function reserveVolumes(call: Call, serverId: string, devices: BlockDevice[]): void {
  for (const { uuid } of devices.filter(({ source_type }) => source_type === 'volume')) {
    const volume = mappedVolume(call, uuid);
    requireAvailable(volume);
    reserve(call.region, volume, serverId);
  }
}

/** Lists a new server's volumes, and makes those that Nova is to make. */
export function mapVolumes(call: Call, serverId: string, devices: BlockDevice[]): Server['volumes'] {
  return devices
    .filter((device) => device.source_type === 'volume' || device.destination_type === 'volume')
    .map(({ source_type, uuid = '', volume_size: size = 1, volume_type, delete_on_termination = false }) => {
      if (source_type === 'volume') return { id: uuid, delete_on_termination };
      const volume = createVolume(call, { size, volume_type, imageRef: uuid });
      reserve(call.region, volume, serverId);
      return { id: volume.id, delete_on_termination };
    });
}

/** Completes the server's reservations. Returns the id of a volume whose reservation has gone, if there is one. */
export function connectVolumes(region: Region, server: Server): string | undefined {
  const attachments = region.attachments.by('instance', server.id);
  for (const [index, { id }] of server.volumes.entries()) {
    const attachment = attachments.find(({ volume_id }) => volume_id === id);
    if (!attachment) return id;
    completeAttachment(region, attachment, `/dev/sd${String.fromCharCode(97 + index + (server.imageRef ? 1 : 0))}`);
  }
  return undefined;
}

/** Frees the volumes of a server that is being deleted. Nova goes on with that whether or not this works. */
export function releaseVolumes(region: Region, server: Server): void {
  if (region.settings.failDetach) return;
  for (const attachment of region.attachments.by('instance', server.id)) removeAttachment(region, attachment);
  for (const { id, delete_on_termination } of server.volumes) {
    const volume = region.volumes.get(id);
    const deletable = volume?.status === 'available' && region.snapshots.count('volume_id', id) === 0;
    if (delete_on_termination && deletable) deleteVolume(region, volume);
  }
}

const view = (serverId: string, id: string): object => ({ id, volumeId: id, serverId });

export const volumeAttachmentRoutes: Routes = {
  'GET /servers/:id/os-volume_attachments': (call, serverId) =>
    ok({ volumeAttachments: findServer(call, serverId).volumes.map(({ id }) => view(serverId, id)) }),
  'POST /servers/:id/os-volume_attachments'(call, serverId) {
    const { region } = call;
    const server = findServer(call, serverId);
    const { volumeId: id } = parse(z.object({ volumeId: z.guid() }), call.body, 'volumeAttachment');
    requireState(server, 'attach_volume', ['active', 'stopped']);
    reserveVolumes(call, serverId, [{ source_type: 'volume', uuid: id }]);
    touch(region, server, { volumes: [...server.volumes, { id, delete_on_termination: false }] });
    connectVolumes(region, server);
    return ok({ volumeAttachment: view(serverId, id) });
  },
  'PUT /servers/:id/os-volume_attachments/:volume'(call, serverId, volumeId) {
    const server = findServer(call, serverId);
    const editable = call.microversion >= 85 ? z.boolean() : z.never('Additional properties are not allowed');
    const input = parse(
      z.object({ volumeId: z.guid(), delete_on_termination: editable }),
      call.body,
      'volumeAttachment',
    );
    const attached =
      server.volumes.find(({ id }) => id === volumeId) ??
      fail(404, `No volume Block Device Mapping with id ${volumeId}.`);
    attached.delete_on_termination = input.delete_on_termination;
    return accepted();
  },
  'DELETE /servers/:id/os-volume_attachments/:volume'(call, serverId, volumeId) {
    const { region } = call;
    const server = findServer(call, serverId);
    const attachment =
      region.attachments.by('instance', serverId).find(({ volume_id }) => volume_id === volumeId) ??
      fail(404, `Instance ${serverId} is not attached to volume ${volumeId}`);
    removeAttachment(region, attachment);
    touch(region, server, { volumes: server.volumes.filter(({ id }) => id !== volumeId) });
    return accepted();
  },
};
