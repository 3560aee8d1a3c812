import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { accepted, ok, owned, parse, type Call, type Routes } from '../call.js';
import { afterMarker, page } from '../lists.js';
import { fail } from '../refusal.js';
import type { Snapshot } from './model.js';
import { findVolume } from './volumes.js';

const snapshotInput = z.object({
  volume_id: z.guid(),
  name: z.string().nullable().default(null),
  metadata: z.record(z.string(), z.string()).default({}),
  force: z.boolean().default(false),
});

const view = ({ project_id, ...snapshot }: Snapshot): object => snapshot;

function find(call: Call, id: string): Snapshot {
  return owned(call, call.region.snapshots, id) ?? fail(404, `Snapshot ${id} could not be found.`);
}

const list: Routes[string] = (call) => {
  const snapshots = call.region.snapshots
    .by('project_id', call.projectId)
    .filter(({ volume_id }) => volume_id === (call.query.get('volume_id') ?? volume_id));
  return ok(page(call, 'snapshots', afterMarker(call, snapshots), view));
};

export const snapshotRoutes: Routes = {
  'POST /snapshots'(call) {
    const { region, projectId, microversion } = call;
    const { force, ...fields } = parse(snapshotInput, call.body, 'snapshot');
    const { id, status } = findVolume(call, fields.volume_id);
    if (status !== 'available' && !(status === 'in-use' && (force || microversion >= 66))) {
      fail(400, `Invalid volume: Volume ${id} status must be available, but current status is: ${status}.`);
    }
    const snapshot = region.snapshots.add({ id: randomUUID(), project_id: projectId, status: 'creating', ...fields });
    region.after(region.settings.volumeMs, () => (snapshot.status = 'available'));
    return accepted({ snapshot: view(snapshot) });
  },
  'GET /snapshots': list,
  'GET /snapshots/detail': list,
  'GET /snapshots/:id': (call, id) => ok({ snapshot: view(find(call, id)) }),
  'DELETE /snapshots/:id'(call, id) {
    const { region } = call;
    const snapshot = find(call, id);
    if (!['available', 'error'].includes(snapshot.status))
      fail(400, 'Invalid snapshot: Snapshot status must be available or error and must not be part of a group.');
    snapshot.status = 'deleting';
    region.after(region.settings.volumeMs, () => region.snapshots.get(id) && region.snapshots.remove(snapshot));
    return accepted();
  },
};
