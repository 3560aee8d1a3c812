// With `controlPlaneLiveMigration`, asks Nova to move one control plane server at a time off a hypervisor that it shares.
import type { OpenStackMachine } from '../../api/index.js';
import { GROUP } from '../../api/resources.js';
import { assertSameProject, recordOf } from '../../cloud/ownership/record.js';
import type { Project } from '../../cloud/project.js';
import { OpenStackError } from '../../openstack/errors.js';
import { keyOf } from '../../runtime/objects.js';
import { done, needsAction, waiting, waitingForCloud, type Result } from '../framework/result.js';
import { isPaused } from '../kubernetes/informers.js';
import { controlPlaneOf, type ControlPlaneMachine } from './machine-health.js';
import type { ClusterScope } from './scope.js';
import {
  findSharedHosts,
  formatAttempts,
  howToTryAgain,
  isTooSmall,
  MOST_ATTEMPTS,
  whyUnsettled,
  type Attempts,
  type ControlPlane,
} from './shared-hosts.js';

export const MIGRATED = 'LiveMigrationComplete';
const MIGRATIONS_ANNOTATION = `${GROUP}/live-migrations`;

const POLL_MS = 5000;
/** A role can be granted at any time, and nothing tells us. */
const FORBIDDEN_RETRY_MS = 10 * 60_000;

export async function migrateFromSharedHost(scope: ClusterScope): Promise<Result | undefined> {
  const { context, deps, cluster } = scope;
  if (!context.object.spec.controlPlaneLiveMigration) {
    context.removeConditions(MIGRATED);
    await storeAttempts(scope, undefined);
    return undefined;
  }
  const machines = controlPlaneOf(deps.informers, keyOf(cluster.metadata));
  const controlPlane = findSharedHosts(machines, cluster, context.object, MIGRATIONS_ANNOTATION);
  const { sharing, attempts } = controlPlane;
  await storeAttempts(scope, attempts);
  if (sharing.length === 0) return done;
  if (isTooSmall(controlPlane))
    return { ...done, reason: 'TooFewMachines', message: 'fewer than three machines gain nothing from being apart' };

  const wait = waitForControlPlane(scope, controlPlane);
  if (wait) return wait;
  if (attempts.tried.length >= MOST_ATTEMPTS) {
    return needsAction(
      'TooFewHosts',
      `${MOST_ATTEMPTS} live migrations have gained the control plane no host, so the cloud has too few that fit or Nova has refused them, as openstack server event list tells; ${howToTryAgain(context.object, MIGRATIONS_ANNOTATION)}`,
    );
  }
  const timesTried = ({ name }: ControlPlaneMachine) => attempts.tried.filter((each) => each === name).length;
  const [chosen] = sharing.toSorted((a, b) => timesTried(a) - timesTried(b));
  return chosen && migrate(scope, controlPlane, chosen);
}

function waitForControlPlane({ deps }: ClusterScope, controlPlane: ControlPlane): Result | undefined {
  const {
    machines,
    attempts: { tried, last },
  } = controlPlane;
  const paused = machines.find(({ infrastructure }) => infrastructure && isPaused(deps.informers, infrastructure));
  const why = paused ? `${paused.name} is paused` : whyUnsettled(controlPlane);
  if (why)
    return waiting('WaitingForMachines', `control plane machines share a host, but none is migrated while ${why}`);
  const migrating = machines.find(({ state }) => state === 'MIGRATING');
  if (migrating) return awaitingMigration(migrating.name);
  // Until a server has moved, our request may yet be applied.
  const previous = machines.find(({ name, hostId }) => name === tried.at(-1) && hostId === last?.hostId);
  const leftMs = (last?.at ?? 0) + deps.settleMs - deps.clock.now();
  return previous && leftMs > 0 ? awaitingMigration(previous.name, leftMs) : undefined;
}

function awaitingMigration(name: string, requeueAfterMs?: number): Result {
  return waitingForCloud(
    'WaitingForServer',
    `waiting for Nova to migrate the server of ${name}`,
    'Nova',
    requeueAfterMs,
  );
}

async function migrate(scope: ClusterScope, { machines, attempts }: ControlPlane, chosen: ControlPlaneMachine) {
  const { context, deps, call } = scope;
  const { name, infrastructure, hostId = '' } = chosen;
  const id = infrastructure?.status?.instanceID;
  if (!id) return undefined;
  const project = await projectOf(scope, infrastructure);
  const forbiddenForMs = project.migrationForbiddenAt + FORBIDDEN_RETRY_MS - deps.clock.now();
  if (forbiddenForMs > 0) return forbidden(project, forbiddenForMs);
  const busy = await findBusyServer(scope, machines);
  if (busy) return awaitingMigration(busy.name, POLL_MS);

  await storeAttempts(scope, { ...attempts, tried: [...attempts.tried, name], last: { at: deps.clock.now(), hostId } });
  try {
    await project.api.nova.servers.migrateLive(id, call);
  } catch (error) {
    if (!(error instanceof OpenStackError) || error.kind !== 'forbidden') throw error;
    project.migrationForbiddenAt = deps.clock.now();
    await storeAttempts(scope, attempts);
    return forbidden(project, FORBIDDEN_RETRY_MS);
  }
  const attempt = `attempt ${attempts.tried.length + 1} of ${MOST_ATTEMPTS}`;
  context.event('Migrating', `Asked Nova to migrate server ${id} of ${name}, which shares host ${hostId} (${attempt})`);
  await project.caches.servers.read(id, call);
  return awaitingMigration(name, deps.settleMs);
}

/** The machines' status may be a poll behind, so Nova is asked just before. */
async function findBusyServer(scope: ClusterScope, machines: ControlPlaneMachine[]) {
  for (const machine of machines) {
    const { infrastructure, hostId = '' } = machine;
    const id = infrastructure?.status?.instanceID;
    const server = id ? await (await projectOf(scope, infrastructure)).caches.servers.read(id, scope.call) : undefined;
    if (server?.status !== 'ACTIVE' || server.task || server.hostId !== hostId) return machine;
  }
  return undefined;
}

/** A machine may have credentials of its own. */
async function projectOf({ deps, project, call }: ClusterScope, machine: OpenStackMachine): Promise<Project> {
  const { identityRef } = machine.spec;
  const own = identityRef ? (await deps.credentials.open(machine, identityRef, call)).project : project;
  const record = recordOf(machine);
  if (record) assertSameProject(record, own);
  return own;
}

function forbidden({ name }: Project, requeueAfterMs: number): Result {
  return needsAction(
    'Forbidden',
    `control plane machines share a host, and Nova does not let the credentials live-migrate a server; give them the role manager in project ${name}, which is enough from Nova 32, or remove controlPlaneLiveMigration`,
    requeueAfterMs,
  );
}

async function storeAttempts({ context }: ClusterScope, attempts: Attempts | undefined): Promise<void> {
  const text = attempts && formatAttempts(attempts);
  if (context.object.metadata.annotations?.[MIGRATIONS_ANNOTATION] === text) return;
  await context.patch({ metadata: { annotations: { [MIGRATIONS_ANNOTATION]: text ?? null } } });
}
