import type { MachineSpec } from '../../../api/index.js';
import { kindOfSlot } from '../../../cloud/ownership/mark.js';
import type { Server } from '../../../openstack/nova.js';
import { waitingForCloud, type Result } from '../../framework/result.js';
import type { Scope } from '../../framework/context.js';
import { volumeSpecsOf } from './spec.js';
import { unrecordedServerOn } from './ports.js';
import { removeWithTrunks } from './trunks.js';
import { recordVolumes, VOLUME_POLL_MS } from './volumes.js';

/** The server cache tells us when a server has gone. This is for a delete that has to be sent again. */
export const DELETE_RECHECK_MS = 30_000;

/** Removes the servers in these slots, and once they are gone, their trunks, ports and volumes. */
export async function deleteServers(
  scope: Scope,
  slots: (slot: string) => boolean,
  spec: MachineSpec | undefined,
): Promise<Result | undefined> {
  const { resources, owned, project } = scope;
  const { servers, ports, volumes } = project.caches;
  const removeServers = async () => {
    const found = await resources.findWithDuplicates(servers, slots);
    return deleteWithVolumesRecorded(
      scope,
      found.map(({ resource }) => resource),
    );
  };
  // A list may leave out a server, as it does while the cell is down. Its ports still name it.
  const removeUnlisted = async () => {
    const server = await unrecordedServerOn(scope, [...(await resources.findAll(ports, slots)).values()]);
    return server && (servers.kind.isStub?.(server) ? server : removeServers());
  };
  if (owned.needsList(slots) && (await servers.tryList(0, scope.call)) !== 'listed')
    await deleteRecordedServers(scope, slots);
  const server = (await removeServers()) ?? (await removeUnlisted());
  if (server) {
    scope.watches.watchServers();
    // The fault itself stays out: it may quote bootstrap data, which can no longer be read to be removed from it.
    const why =
      { UNKNOWN: ', once Nova can reach it', ERROR: '; it is in ERROR, so if this lasts, see its fault in Nova' }[
        server.status
      ] ?? '';
    return waitingForCloud(
      'Deleting',
      `waiting for server ${server.id} to be deleted${why}`,
      'Nova',
      DELETE_RECHECK_MS,
    );
  }

  await removeWithTrunks(scope, slots);
  // A cloud may have no Cinder, so it is asked only where it can have been used.
  const hasVolumes = owned.hasAny((slot) => kindOfSlot(slot) === 'volume' && slots(slot));
  if (!hasVolumes && !(spec && volumeSpecsOf(spec).length > 0)) return undefined;

  const [volume] = await resources.delete(volumes, slots);
  if (!volume) return undefined;
  const message = `waiting for volume ${volume.id} to be deleted; it is ${volume.status}`;
  return waitingForCloud('Deleting', message, 'Cinder', VOLUME_POLL_MS);
}

/** After a restart, only a list shows that there is no duplicate. The servers that we know need not wait for that. */
async function deleteRecordedServers(scope: Scope, slots: (slot: string) => boolean): Promise<void> {
  const { resources, owned, project } = scope;
  const { servers } = project.caches;
  for (const slot of owned.slots().filter((each) => project.cacheOf(each) === servers && slots(each))) {
    const server = await resources.find(servers, slot);
    if (server) await deleteWithVolumesRecorded(scope, [server]);
  }
}

/** Once a server has gone, nothing shows which volumes it was created with. Returns one that Nova is still deleting. */
async function deleteWithVolumesRecorded(scope: Scope, servers: Server[]): Promise<Server | undefined> {
  for (const server of servers) await recordVolumes(scope, server);
  return (await scope.resources.deleteEach(scope.project.caches.servers, servers))[0];
}
