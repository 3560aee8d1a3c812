import type { MachineSpec } from '../../../api/index.js';
import { kindOfSlot } from '../../../cloud/ownership/mark.js';
import { waiting, type Result } from '../../framework/result.js';
import type { Scope } from '../../framework/context.js';
import { volumeSpecsOf } from './spec.js';
import { unrecordedServerOn } from './ports.js';
import { removeWithTrunks } from './trunks.js';
import { recordVolumes, VOLUME_POLL_MS } from './volumes.js';

/** The server cache tells us when a server has gone. This is for a delete that has to be sent again. */
const DELETE_RECHECK_MS = 30_000;

/** Removes the servers in these slots, and once they are gone, their trunks, ports and volumes. */
export async function deleteServers(
  scope: Scope,
  slots: (slot: string) => boolean,
  spec: MachineSpec | undefined,
): Promise<Result | undefined> {
  const { resources, owned, project } = scope;
  const { servers, ports, volumes } = project.caches;
  const removeServers = async () => {
    for (const { resource } of await resources.findWithDuplicates(servers, slots)) await recordVolumes(scope, resource);
    return (await resources.delete(servers, slots))[0];
  };
  // A list may leave out a server, as it does while the cell is down. Its ports still name it.
  const removeUnlisted = async () => {
    const server = await unrecordedServerOn(scope, [...(await resources.findAll(ports, slots)).values()]);
    return server && (servers.kind.isStub?.(server) ? server : removeServers());
  };
  const server = (await removeServers()) ?? (await removeUnlisted());
  if (server) {
    scope.watchServers();
    // The fault itself stays out: it may quote bootstrap data, which can no longer be read to be removed from it.
    const why =
      { UNKNOWN: ', once Nova can reach it', ERROR: '; it is in ERROR, so if this lasts, see its fault in Nova' }[
        server.status
      ] ?? '';
    return waiting('Deleting', `waiting for server ${server.id} to be deleted${why}`, DELETE_RECHECK_MS);
  }

  await removeWithTrunks(scope, slots);
  // A cloud may have no Cinder, so it is asked only where it can have been used.
  const hasVolumes = owned.hasAny((slot) => kindOfSlot(slot) === 'volume' && slots(slot));
  if (!hasVolumes && !(spec && volumeSpecsOf(spec).length > 0)) return undefined;

  const [volume] = await resources.delete(volumes, slots);
  return (
    volume &&
    waiting('Deleting', `waiting for volume ${volume.id} to be deleted; it is ${volume.status}`, VOLUME_POLL_MS)
  );
}
