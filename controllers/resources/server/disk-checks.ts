// Whether a server still has its volumes and its image. A volume is never made again, since that would hide a loss of data.
import type { MachineSpec, MachineStatus } from '../../../api/index.js';
import { describe } from '../../../cloud/blockers.js';
import { volumeName } from '../../../cloud/names.js';
import type { Volume } from '../../../openstack/cinder.js';
import type { Server } from '../../../openstack/nova.js';
import { done, needsAction, type Result } from '../../framework/result.js';
import { confirmed } from '../damage.js';
import { howToReplace, volumeSpecsOf, type ServerScope } from './spec.js';
import { recordVolumes } from './volumes.js';

export async function checkVolumes(scope: ServerScope, server: Server): Promise<Result | undefined> {
  const { resources, owned, project, serverSpec, call } = scope;
  const { volumes } = project.caches;
  const specs = volumeSpecsOf(serverSpec.spec);
  if (specs.length === 0) return undefined;
  await recordVolumes(scope, server);
  for (const { name } of specs) {
    const slot = serverSpec.slots.volume(name);
    const known = await resources.find(volumes, slot);
    const id = owned.idOf(slot);
    if (!id && hasEnoughVolumes(server, serverSpec.spec)) continue;
    const subject = id
      ? describe('volume', known ?? { id, name: volumeName(serverSpec.name, name) })
      : `volume ${volumeName(serverSpec.name, name)}`;
    const check = (volume?: Volume) => faultOfVolume(scope, subject, volume, server);
    const fault = known ? await confirmed(volumes, known, call, check) : check();
    if (fault) return fault;
  }
  return done;
}

/** All that can be said of a volume whose id is unknown: a takeover may have left it unmarked, or it went before a move. */
export function hasEnoughVolumes(server: Server, spec: MachineSpec): boolean {
  return server.attachedVolumeIds.length >= volumeSpecsOf(spec).length;
}

/** The other errors, such as `error_extending`, leave a volume working. */
export const isBroken = ({ status }: Volume) => status === 'error';

/** Either service will do. Cinder lists no attachment while a server is shelved, and an operator may reset a state. */
export function isAttached({ id, attachments }: Volume, server: Server): boolean {
  return attachments.some(({ server_id }) => server_id === server.id) || server.attachedVolumeIds.includes(id);
}

function faultOfVolume(
  scope: ServerScope,
  subject: string,
  volume: Volume | undefined,
  server: Server,
): Result | undefined {
  if (!volume) {
    const message = `${subject} has been deleted, and is not made again; ${howToReplace(scope)}`;
    return needsAction('ResourceDeleted', message);
  }
  if (isBroken(volume)) {
    const message = `${subject} is in state error; ask the cloud's operator to look at Cinder, or ${howToReplace(scope)}`;
    return needsAction('VolumeError', message);
  }
  if (isAttached(volume, server)) return undefined;
  return needsAction(
    'ResourceDetached',
    `${subject} has been detached from server ${server.id}; to attach it, run: openstack server add volume ${server.id} ${volume.id}`,
  );
}

/** Warns of a rebuild from another image. The server still runs, so no condition changes. */
export async function checkImage(scope: ServerScope, server: Server, status: Pick<MachineStatus, 'resolved'>) {
  const { context, deps, resources, project, serverSpec } = scope;
  const root =
    serverSpec.spec.rootVolume && (await resources.find(project.caches.volumes, serverSpec.slots.volume('root')));
  const imageId = root ? root.volume_image_metadata?.image_id : server.imageId;
  const original = status.resolved?.imageID;
  if (!imageId || imageId === original) return undefined;
  status.resolved = { ...status.resolved, imageID: imageId };
  const message = `server ${server.id} has been rebuilt from image ${imageId}, in place of ${original}, so it no longer matches its spec; to go back, ${howToReplace(scope)}`;
  if (original) deps.events.warning(context.object, 'ServerRebuilt', message);
  return undefined;
}
