import type { MachineSpec } from '../../api/index.js';
import type { Volume } from '../../openstack/cinder.js';
import { briefly, waiting, type Outcome } from '../reconcile/outcome.js';
import type { Scope } from '../reconcile/pass.js';
import { hasTrunk, portSpecsOf, volumeSpecsOf } from './blueprint.js';
import { VOLUME_POLL_MS } from './volumes.js';

/** The inventory reports the end of a server. This is for a delete that Nova has dropped. */
const DELETE_RECHECK_MS = 30_000;

/** Removes the servers in these slots, and once they are gone, their trunks, ports and volumes. */
export async function dismantle(
  scope: Scope,
  slots: (slot: string) => boolean,
  spec: MachineSpec | undefined,
): Promise<Outcome | undefined> {
  const { engine, ledger, project, call } = scope;
  const { servers, trunks, ports, volumes } = project.inventories;
  const [server] = await engine.remove(servers, slots);
  if (server) {
    scope.watchServers();
    // The fault itself stays out: it may quote bootstrap data, which can no longer be read to be removed from it.
    const why =
      { UNKNOWN: ', once Nova can reach it', ERROR: '; it is in ERROR, so if this lasts, see its fault in Nova' }[
        server.status
      ] ?? '';
    return briefly(waiting('Deleting', `waiting for server ${server.id} to be deleted${why}`, DELETE_RECHECK_MS));
  }

  // A cloud may have neither trunks nor Cinder, so they are asked for only where they can have been used.
  const used = (kind: string) => ledger.touches((slot) => slot.startsWith(`${kind}.`) && slots(slot));
  if (used('trunk') || (spec && portSpecsOf(spec).some((port) => hasTrunk(spec, port))))
    await engine.remove(trunks, slots);
  await engine.remove(ports, slots);
  if (!used('volume') && !(spec && volumeSpecsOf(spec).length > 0)) return undefined;

  // A soft-deleted server keeps its volumes, which go when the cloud reclaims it.
  const kept = new Set<string>();
  for (const [slot, id] of ledger.slots()) {
    if (slot.startsWith('server') && slots(slot) && (await servers.kind.get(id, call))?.status === 'SOFT_DELETED')
      kept.add(id);
  }
  const [volume] = await engine.remove(volumes, slots, ({ attachments }: Volume) =>
    attachments.some(({ server_id }) => kept.has(server_id)),
  );
  return volume && waiting('Deleting', `waiting for volume ${volume.id} to be deleted`, VOLUME_POLL_MS);
}
