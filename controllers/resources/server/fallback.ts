// A server for which Nova finds no host is deleted, and created again with the next of `fallbackFlavors`. Each flavor is
// tried once for each machine.
import type { MachineSpec, MachineStatus } from '../../../api/index.js';
import { unlessForbidden, userErrorOf } from '../../../cloud/lookup/failures.js';
import type { Flavor, Server } from '../../../openstack/nova.js';
import type { Scope } from '../../framework/context.js';
import { waitingForCloud, type Result } from '../../framework/result.js';
import { DELETE_RECHECK_MS } from './delete.js';
import type { ServerSpec } from './spec.js';
import { hasNoValidHost } from './state.js';
import { recordVolumes } from './volumes.js';

/** The status of a machine, or of a bastion. */
type ServerStatus = Pick<MachineStatus, 'resolved'>;

const keyOf = ({ id }: Flavor, { zone }: ServerSpec) => `${id} ${zone ?? ''}`;
const isOneOf = ({ id, name }: Flavor, namesOrIds: string[] = []) =>
  namesOrIds.includes(name) || namesOrIds.includes(id);

/** In the order of the spec. A fallback that the cloud has retired must not hold up the others. */
export async function flavorsOf(
  { context, project }: Pick<Scope, 'context' | 'project'>,
  spec: MachineSpec,
): Promise<Flavor[]> {
  const flavors = [await project.references.flavor(spec.flavor)];
  for (const ref of spec.fallbackFlavors ?? []) {
    const lookUp = project.references.flavor(ref);
    const error = await userErrorOf(lookUp);
    if (error) context.deps.events.warning(context.object, 'ReferenceNotFound', `fallbackFlavors: ${error.message}`);
    else flavors.push(await lookUp);
  }
  return flavors;
}

/** The flavor for the next server, if the spec offers a choice. One that has lately failed in this zone comes last. */
export async function chooseFlavor(scope: Scope, serverSpec: ServerSpec, { resolved }: ServerStatus) {
  if (!serverSpec.spec.fallbackFlavors?.length) return undefined;
  const untried = (await flavorsOf(scope, serverSpec.spec)).filter((each) => !isOneOf(each, resolved?.failedFlavors));
  return untried.find((each) => !scope.project.shared.flavorsWithoutHost.has(keyOf(each, serverSpec))) ?? untried[0];
}

/** Deletes a server that got no host, if there is another flavor to try. Returns the wait for that. */
export async function fallBack(
  scope: Scope,
  serverSpec: ServerSpec,
  status: ServerStatus,
  server: Server,
): Promise<Result | undefined> {
  const { context, resources, owned, project, call } = scope;
  if (!serverSpec.spec.fallbackFlavors?.length || !hasNoValidHost(server) || !server.flavor) return undefined;
  await recordFailure(scope, serverSpec, status, server);
  if (!(await chooseFlavor(scope, serverSpec, status))) return undefined;

  await recordVolumes(scope, server);
  await context.saveStatus();
  // A volume that Nova deletes all the same is created again.
  for (const id of server.task ? [] : server.volumeIds.filter((each) => owned.hasId(each)))
    await unlessForbidden(project.api.nova.servers.keepVolume(server.id, id, call));
  const [deleting] = await resources.deleteEach(project.caches.servers, [server]);
  const message = `Nova found no host for flavor ${server.flavor}; waiting for server ${server.id} to be deleted, to try the next flavor`;
  return waitingForCloud('WaitingForServer', message, 'Nova', deleting ? DELETE_RECHECK_MS : 0);
}

async function recordFailure(scope: Scope, serverSpec: ServerSpec, status: ServerStatus, server: Server) {
  const { project, call } = scope;
  const { failedFlavors = [], serverGroupID } = status.resolved ?? {};
  if (failedFlavors.includes(server.flavor)) return;
  const flavor = (await flavorsOf(scope, serverSpec.spec)).find((each) => isOneOf(each, [server.flavor]));
  const group = serverGroupID
    ? await unlessForbidden(project.api.nova.serverGroups.get(serverGroupID, call))
    : undefined;
  // Where a group's hard policy may be the cause, the failure says nothing about other machines.
  const isConstrained = group?.policies.some((policy) => !policy.startsWith('soft-'));
  if (flavor && !isConstrained) project.shared.flavorsWithoutHost.add(keyOf(flavor, serverSpec));
  status.resolved = { ...status.resolved, failedFlavors: [...failedFlavors, server.flavor] };
}

/** Call when there is no server. If we have deleted it, that is no damage, and Nova has since freed or deleted its volumes. */
export function forgetFailedServer({ owned, resources }: Scope, { slots }: ServerSpec, { resolved }: ServerStatus) {
  if (!resolved?.failedFlavors || !owned.idOf(slots.server)) return;
  owned.forget(slots.server);
  resources.invalidate();
}

export async function recordFallback({ context, project }: Scope, { spec }: ServerSpec, used: Flavor, server: Server) {
  const first = await project.references.flavor(spec.flavor);
  if (used.id === first.id) return;
  context.event(
    'FallbackFlavorUsed',
    `Created server ${server.id} with flavor ${used.name}, since Nova has found no host for ${first.name}`,
  );
}
