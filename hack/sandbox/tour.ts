import type { KubeClient } from '../../runtime/client.js';
import { kubectl, type KubeAccess } from '../lab/control-plane.js';
import { resourceOf } from '../lab/kinds.js';
import type { OpenStackApi } from '../lab/openstack-api.js';
import { eventually } from '../lab/wait.js';
import { EXAMPLE } from './example.js';
import { drawRows, machineRows, obstacles, short, type Row } from './view.js';

const MACHINES = 3;
const STUCK_AFTER_MS = 15_000;

export interface Stage {
  plane: KubeAccess;
  kube: KubeClient;
  api: OpenStackApi;
  signal: AbortSignal;
  patienceMs: number;
}

/** Waits until `check` stops throwing. Once that takes long, it says what the objects say is in the way. */
async function waitFor<T>(stage: Stage, check: () => Promise<T>): Promise<T> {
  const started = Date.now();
  const said = new Set<string>();
  const attempt = async (): Promise<T> => {
    if (Date.now() - started > STUCK_AFTER_MS) {
      for (const obstacle of await obstacles(stage.kube, stage.signal)) {
        if (!said.has(obstacle)) console.error(`  waiting: ${obstacle}`);
        said.add(obstacle);
      }
    }
    return check();
  };
  return eventually(attempt, { timeoutMs: stage.patienceMs, hopeless: () => stage.signal.aborted });
}

/** Does `action`, waits until every machine is Running on a known host and `holds`, and draws them. */
async function show(stage: Stage, title: string, action: () => unknown, holds: (row: Row) => boolean): Promise<Row[]> {
  console.log(`\n${title}`);
  const started = Date.now();
  await action();
  const rows = await waitFor(stage, async () => {
    const rows = await machineRows(stage.kube, stage.api, stage.signal);
    if (rows.length === MACHINES && rows.every((row) => row.phase === 'Running' && row.hostId && holds(row)))
      return rows;
    throw new Error(`that did not happen within ${stage.patienceMs / 1000} s. The machines are:\n${drawRows(rows)}`);
  });
  console.log(`\n${drawRows(rows)}\n(after ${((Date.now() - started) / 1000).toFixed(1)} s)`);
  return rows;
}

/** Shows machines coming up, a label edit and, where we can cause one, a migration. Throws unless all of it is seen. */
export async function tour(stage: Stage, manifests: string, migrate?: (server: string) => unknown): Promise<void> {
  await show(
    stage,
    `$ kubectl apply -f ${EXAMPLE}`,
    () => kubectl(stage.plane, ['apply', '-f', '-'], manifests),
    ({ tags }) => tags.includes('example.com:team=web'),
  );

  const edit = ['label', 'cluster', 'sandbox', '--overwrite', 'example.com/team=payments'];
  const [moved] = await show(
    stage,
    `$ kubectl ${edit.join(' ')}`,
    () => kubectl(stage.plane, edit),
    ({ tags }) => tags.includes('example.com:team=payments') && !tags.includes('example.com:team=web'),
  );

  if (!migrate || !moved) {
    console.log('\nOnly an administrator can migrate a server. If one does, its hostId follows.');
    return;
  }
  await show(
    stage,
    `The cloud migrates server ${short(moved.server)} away from host ${short(moved.hostId)}.`,
    () => migrate(moved.server),
    ({ server, hostId }) => server !== moved.server || hostId !== moved.hostId,
  );
}

/** Deletes every object that may own something in the cloud, the user's own too, and waits until all are gone. */
export async function deleteEverything(stage: Stage): Promise<void> {
  const { kube, signal } = stage;
  const remaining = async (kinds: string[]) =>
    (await Promise.all(kinds.map((kind) => kube.list(resourceOf(kind), {}, signal)))).flat();
  await waitFor(stage, async () => {
    const owners = await remaining(['Cluster', 'OpenStackFloatingIPPool']);
    // Cluster API deletes the rest in order. Only what it never adopted is left to us.
    const objects = owners.length > 0 ? owners : await remaining(['OpenStackMachine', 'OpenStackCluster']);
    for (const { kind, metadata } of objects) {
      if (!metadata.deletionTimestamp) await kube.remove(resourceOf(kind), metadata, signal);
    }
    const names = objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
    if (names.length > 0) throw new Error(`still not deleted: ${names.join(', ')}`);
  });
}
