import { Problem } from '../../cloud/problem.js';
import { waiting, type Outcome } from '../reconcile/outcome.js';
import type { Scope } from '../reconcile/pass.js';
import type { Blueprint } from './blueprint.js';
import type { VolumeRequest } from './volume-request.js';

export const VOLUME_POLL_MS = 2000;

/** The id of each device's volume, once all are ready to be attached. */
export async function ensureVolumes(
  { engine, project }: Scope,
  { slots }: Blueprint,
  requests: VolumeRequest[],
): Promise<Map<string, string> | Outcome> {
  const ids = new Map<string, string>();
  let wait: Outcome | undefined;
  for (const { device, body } of requests) {
    const { id, name, status } = await engine.ensure(project.inventories.volumes, slots.volume(device), {
      body: () => body,
    });
    if (status.startsWith('error')) {
      throw new Problem(
        'VolumeError',
        `volume ${name} (${id}) is in state ${status}; check its type, zone and size, then delete it to have it made again`,
      );
    }
    if (status !== 'available') {
      project.inventories.volumes.expire(id);
      wait ??= waiting('WaitingForVolume', `waiting for volume ${name} (${id}) to be available`, VOLUME_POLL_MS);
    }
    ids.set(device, id);
  }
  return wait ?? ids;
}

export function blockDevicesOf(
  { spec }: Blueprint,
  imageId: string,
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
