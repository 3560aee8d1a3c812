import { volumeDescription, volumeName } from '../../cloud/names.js';
import { Problem } from '../../cloud/problem.js';
import type { Project } from '../../cloud/project.js';
import { planItems } from '../../cloud/tag-plan.js';
import { VOLUME_METADATA_QUOTA } from '../../cloud/tagging.js';
import type { Labelling } from '../../cloud/labels.js';
import { waiting, type Outcome } from '../reconcile/outcome.js';
import type { Scope } from '../reconcile/pass.js';
import { volumeSpecsOf, type Blueprint } from './blueprint.js';

export const VOLUME_POLL_MS = 2000;

export type VolumeRequest = Awaited<ReturnType<typeof volumeRequests>>[number];

export function volumeLabelling({ labelling }: Blueprint): Labelling {
  return { labels: labelling.labels, tags: [] };
}

export async function volumeRequests({ references }: Project, blueprint: Blueprint, imageId: string) {
  const { name: server, spec, zone: machineZone } = blueprint;
  const metadata = planItems({ metadata: {} }, volumeLabelling(blueprint), VOLUME_METADATA_QUOTA - 1).setMetadata;
  return Promise.all(
    volumeSpecsOf(spec).map(async ({ name, root, sizeGiB, type, availabilityZone }) => {
      const zone = availabilityZone?.from === 'Machine' ? machineZone : availabilityZone?.name;
      if (type) await references.volumeType(type);
      if (zone) await references.volumeZone(zone);
      const body = {
        name: volumeName(server, name),
        description: volumeDescription(server, root),
        size: sizeGiB,
        volume_type: type === '' ? undefined : type,
        availability_zone: zone,
        imageRef: root ? imageId : undefined,
        metadata,
      };
      return { device: name, body };
    }),
  );
}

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
