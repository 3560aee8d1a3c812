// Deletes what the Cinder driver has created for PersistentVolumes.
import { isAttached, isRestored, removeStaleAttachments } from '../../../cloud/kinds/volumes.js';
import { listIfServed, snapshotKind } from '../../../cloud/workload/leftovers.js';
import { clusterOfData } from '../../../cloud/workload/marks.js';
import type { Volume } from '../../../openstack/cinder.js';
import { waitingForCloud, type Result } from '../../framework/result.js';
import { deleteLeftovers, deletes, reportKept, type CleanupScope } from './cleanup.js';
import { workloadNameOf } from './name.js';

const POLL_MS = 2000;

export async function deleteWorkloadVolumes(scope: CleanupScope): Promise<Result | undefined> {
  if (!deletes(scope, 'volumes')) return undefined;
  const { project, call } = scope;
  const kinds = { volume: project.caches.volumes.kind, snapshot: snapshotKind(project.api) };
  const name = workloadNameOf(scope);
  const volumes = (await listIfServed(kinds.volume, call)).filter((each) => clusterOfData(each) === name);

  const kept = new Set<string>();
  for (const volume of volumes) {
    const why = await reasonToKeep(scope, volume);
    if (!why) continue;
    kept.add(volume.id);
    reportKept(scope, kinds.volume, volume, why);
  }

  // Cinder refuses to delete a volume that has a snapshot. A volume that was made from one may in turn hold that up.
  const snapshots = (await listIfServed(kinds.snapshot, call)).filter(
    (each) => clusterOfData(each) === name && !kept.has(each.volume_id),
  );
  const free = volumes.filter(({ id }) => !kept.has(id) && !snapshots.some(({ volume_id }) => volume_id === id));
  const [snapshot] = await deleteLeftovers(scope, 'volumes', kinds.snapshot, snapshots);
  const [volume] = await deleteLeftovers(scope, 'volumes', kinds.volume, free);
  const what = snapshot ? `snapshot ${snapshot.id}` : volume && `volume ${volume.id}`;
  return what
    ? waitingForCloud('Deleting', `waiting for the workload cluster's ${what} to be deleted`, 'Cinder', POLL_MS)
    : undefined;
}

/** The cluster's own servers have gone, so whoever has the volume now has taken the data over. */
async function reasonToKeep({ project, call }: CleanupScope, volume: Volume): Promise<string | undefined> {
  if (isRestored(volume)) return 'it was restored from a backup, and may have inherited its mark';
  if (!isAttached(volume)) return undefined;
  const [server] = await removeStaleAttachments(project.api, volume.id, call);
  if (server) return `server ${server.id} has it attached`;
  const others = await project.api.cinder.attachments.list({ volume_id: volume.id }, call);
  return others.length > 0 ? 'something other than a server has it attached' : undefined;
}
