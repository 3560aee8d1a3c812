// How an original volume is told from a copy, and how a volume is freed and deleted.
import { MARK_PREFIX } from '../../api/mark.js';
import type { Volume } from '../../openstack/cinder.js';
import type { OpenStack } from '../../openstack/client.js';
import type { Server } from '../../openstack/nova.js';
import type { Call } from '../../openstack/session.js';
import { deleteCommand, describe, explainRefusal } from '../blockers.js';
import type { Origin } from '../resource-kind.js';
import { UserError } from '../user-error.js';

/**
 * The metadata item in which a volume has its own id, from before any server uses it. A copy inherits the item with
 * the mark, and so names another volume. A stored format.
 */
export const VOLUME_ID_KEY = `${MARK_PREFIX}volume-id`;

/** Cinder adds this item to a volume that it has restored from a backup. */
const BACKUP_KEY = 'src_backup_id';

const ATTACHED = new Set(['reserved', 'attaching', 'in-use', 'detaching']);
const DELETABLE = new Set(['available', 'error', 'error_restoring', 'error_extending', 'error_managing']);

/** `unknown` is a volume that has only just been created, one from a release that wrote no id, or a copy of that. */
export function originOf(volume: Volume): Origin {
  const { id, metadata } = volume;
  const original = metadata[VOLUME_ID_KEY];
  if (original !== undefined) return original === id ? 'original' : 'copy';
  return isRestored(volume) ? 'copy' : 'unknown';
}

export const isRestored = ({ status, metadata }: Volume) => BACKUP_KEY in metadata || status.includes('restoring');

export const isAttached = ({ status }: Volume) => ATTACHED.has(status);

/**
 * Nova leaves an attachment behind when it refuses a create late, deletes a server that has no host yet, or cannot
 * reach Cinder during a delete. Removes those, and returns the servers that really have the volume.
 */
export async function removeStaleAttachments({ cinder, nova }: OpenStack, id: string, call: Call): Promise<Server[]> {
  const servers = [];
  for (const attachment of await cinder.attachments.list({ volume_id: id }, call)) {
    // Without a server, it was made by something other than Nova.
    if (!attachment.instance) continue;
    const server = await nova.servers.get(attachment.instance, call);
    if (server) servers.push(server);
    else await cinder.attachments.remove(attachment.id, call);
  }
  return servers;
}

export function attachedElsewhere(volume: Volume, serverId: string): UserError {
  return new UserError(
    'ResourceInUse',
    `${describe('volume', volume)} is attached to server ${serverId}; if that server can do without it, run: openstack server remove volume ${serverId} ${volume.id}`,
  );
}

/** Returns nothing when it is gone or is left for Nova to delete, or else what has changed about it. */
export async function removeVolume(api: OpenStack, id: string, call: Call): Promise<Partial<Volume> | undefined> {
  const { volumes, snapshots } = api.cinder;
  // Nova deletes the volumes of a server by itself, so what we last saw says little.
  let volume = await volumes.get(id, call);
  if (volume && isAttached(volume)) {
    const [server] = await removeStaleAttachments(api, id, call);
    // A soft-deleted server keeps its volumes, and Nova deletes them when the cloud reclaims it.
    if (server?.status === 'SOFT_DELETED' && server.volumeIds.includes(id)) return undefined;
    if (server) throw attachedElsewhere(volume, server.id);
    volume = await volumes.get(id, call);
  }
  if (!volume) return undefined;
  const subject = describe('volume', volume);
  if (volume.status === 'error_deleting') {
    throw new UserError(
      'VolumeError',
      `Cinder could not delete ${subject}; ask the cloud's operator to run: openstack volume delete --force ${id}`,
    );
  }
  if (!DELETABLE.has(volume.status)) return volume;
  await explainRefusal(volumes.remove(id, call), subject, async () =>
    (await snapshots.list({ volume_id: id }, call)).map((snapshot) => ({
      what: describe('snapshot', snapshot),
      command: deleteCommand('volume snapshot', snapshot.id),
    })),
  );
  return { status: 'deleting' };
}
