import { UserError } from '../../../cloud/user-error.js';
import {
  attachedElsewhere,
  isAttached,
  originOf,
  removeStaleAttachments,
  VOLUME_ID_KEY,
} from '../../../cloud/kinds/volumes.js';
import type { Volume } from '../../../openstack/cinder.js';
import type { Server } from '../../../openstack/nova.js';
import { waitingForCloud, type OrWait, type Result } from '../../framework/result.js';
import type { Scope } from '../../framework/context.js';
import type { ServerSpec } from './spec.js';
import type { VolumeRequest } from './volume-request.js';

export const VOLUME_POLL_MS = 2000;

/** The id of each device's volume, once all are ready to be attached. */
export async function ensureVolumes(
  scope: Scope,
  { slots }: ServerSpec,
  requests: VolumeRequest[],
): Promise<OrWait<Map<string, string>>> {
  const { resources, owned, project } = scope;
  const ids = new Map<string, string>();
  let wait: Result | undefined;
  for (const { device, body } of requests) {
    let volume = await resources.ensure(project.caches.volumes, slots.volume(device), { body: () => body });
    // While a create of the server may still be applied, the attachment may be that server's.
    if (isAttached(volume) && !owned.pending.createMayBeApplied(slots.server)) volume = await free(scope, volume);
    const { id, name, status } = volume;
    if (status.startsWith('error')) {
      throw new UserError(
        'VolumeError',
        `volume ${name} (${id}) is in state ${status}; check its type, zone and size, then delete it to have it made again`,
      );
    }
    if (status === 'available') {
      await writeOwnId(scope, volume);
    } else {
      project.caches.volumes.expire(id);
      const message = `waiting for volume ${name} (${id}) to be available; it is ${status}`;
      wait ??= waitingForCloud('WaitingForVolume', message, 'Cinder', VOLUME_POLL_MS);
    }
    ids.set(device, id);
  }
  return wait ? { wait } : { value: ids };
}

async function free({ project, call }: Scope, volume: Volume): Promise<Volume> {
  const [server] = await removeStaleAttachments(project.api, volume.id, call);
  if (server) throw attachedElsewhere(volume, server.id);
  return (await project.caches.volumes.read(volume.id, call)) ?? volume;
}

/** From then on a copy of the volume can be told from it. Only for a volume that is recorded. */
export async function writeOwnId({ project, call }: Scope, volume: Volume): Promise<Volume> {
  const { id } = volume;
  if (volume.metadata[VOLUME_ID_KEY] === id) return volume;
  await project.api.cinder.volumes.mergeMetadata(id, { [VOLUME_ID_KEY]: id }, call);
  const metadata = { ...volume.metadata, [VOLUME_ID_KEY]: id };
  project.caches.volumes.amend(id, { metadata });
  return { ...volume, metadata };
}

/** Records the marked volumes that the server was created with. One that somebody attached later is not among them. */
export async function recordVolumes({ owned, project, call }: Scope, server: Server): Promise<void> {
  const { volumes } = project.caches;
  for (const id of server.volumeIds) {
    if (owned.hasId(id)) continue;
    const volume = await volumes.get(id, call);
    const mark = volume && originOf(volume) !== 'copy' ? volumes.kind.markOf(volume) : undefined;
    if (mark?.owner === owned.owner && !owned.idOf(mark.slot)) owned.set(mark.slot, id);
  }
}

export function blockDevicesOf(
  { spec }: ServerSpec,
  imageId: string | undefined,
  volumeIds: Map<string, string>,
): object[] | undefined {
  const { rootVolume, additionalBlockDevices = [] } = spec;
  if (!rootVolume && additionalBlockDevices.length === 0) return undefined;
  const volume = (device: string) => ({
    source_type: 'volume',
    destination_type: 'volume',
    uuid: volumeIds.get(device),
  });
  const root = rootVolume ? volume('root') : { source_type: 'image', destination_type: 'local', uuid: imageId };
  const others = additionalBlockDevices.map(({ name, sizeGiB, storage }) => ({
    ...(storage.type === 'Volume'
      ? volume(name)
      : { source_type: 'blank', destination_type: 'local', volume_size: sizeGiB }),
    boot_index: -1,
    tag: name,
  }));
  return [{ ...root, boot_index: 0 }, ...others].map((device) => ({ ...device, delete_on_termination: true }));
}
