// CAPO's OpenStackServers whose owner has gone. Nothing takes them over.
import type { Dependencies } from '../framework/dependencies.js';
import { isUnreleased, ownerUids, SERVER_FINALIZER, type OpenStackServer } from '../kubernetes/capo.js';
import type { Informers } from '../kubernetes/informers.js';

export const ORPHAN_ADVICE = `no OpenStackMachine or OpenStackCluster owns it, so it and its server are left alone; when the server is no longer needed, delete both and remove the finalizer ${SERVER_FINALIZER}`;

export function orphanedRecords({
  openStackServers,
  openStackMachines,
  openStackClusters,
}: Informers): OpenStackServer[] {
  const uids = new Set([...openStackMachines.all(), ...openStackClusters.all()].map(({ metadata }) => metadata.uid));
  return [...openStackServers.all()].filter(
    (record) => isUnreleased(record) && !ownerUids(record).some((uid) => uids.has(uid)),
  );
}

export function reportOrphanedRecords({ informers, events, watchFilter }: Dependencies): void {
  for (const record of orphanedRecords(informers)) {
    // Under a watch filter, its owner may be one that we do not see.
    if (!watchFilter || ownerUids(record).length === 0) events.warning(record, 'NotAdopted', ORPHAN_ADVICE);
  }
}
