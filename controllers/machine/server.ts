import { UserError } from '../../cloud/user-error.js';
import type { Server } from '../../openstack/nova.js';
import { isControlPlane } from '../kubernetes/informers.js';
import { CONTROL_PLANE_LABEL } from '../kubernetes/other-kinds.js';
import type { OrWait, Result } from '../framework/result.js';
import { ensureServer, type CreateOptions } from '../resources/server/create.js';
import { faultOf, serverDeleted, serverInError, stateResult } from '../resources/server/state.js';
import { machineAddresses } from './addresses.js';
import { bootstrapData } from './bootstrap.js';
import { isHostKnown, recordHost } from './host.js';
import { explainFullGroup, explainNoHost, managedGroup } from './placement.js';
import { recordFromProviderId, serverIdOf } from './provider-id.js';
import { waitBeforeCreating, type MachineScope } from './scope.js';
import { recordGroupsOfNewPorts } from './security-groups.js';

/** Finds or creates the server, and copies what Nova says of it into the status. */
export async function reconcileServer(scope: MachineScope): Promise<Result | undefined> {
  const { status } = scope.context;
  scope.watches.watchServers();
  await copyRole(scope);
  const id = bootedServerId(scope);
  const { value: server, wait } = id === undefined ? await createServer(scope) : await findBootedServer(scope, id);
  if (wait) return wait;

  status.instanceState = server?.status ?? 'DELETED';
  if (!server || server.status === 'SOFT_DELETED') {
    recordHost(scope, undefined);
    return undefined;
  }
  scope.server = server;
  status.instanceID = server.id;
  if (isHostKnown(server)) {
    status.addresses = machineAddresses(scope, server);
    if (server.zone) status.failureDomain = server.zone;
    recordHost(scope, server);
  }
  return undefined;
}

/** Done while the server runs. */
export async function reportServerState(scope: MachineScope): Promise<Result> {
  const { server, project, owned, serverSpec } = scope;
  if (!server) return serverDeleted(bootedServerId(scope) ?? owned.idOf(serverSpec.slots.server) ?? '');
  if (server.status !== 'ERROR') return stateResult(project, server);
  const fault = faultOf(project, server, (await bootstrapData(scope)).value?.secrets);
  return (await explainNoHost(scope, server, fault)) ?? serverInError(server.id, fault);
}

function bootedServerId({ context }: MachineScope): string | undefined {
  return serverIdOf(context.object) ?? (context.provisioned ? context.status.instanceID : undefined);
}

/** Cluster API leaves the label off the infrastructure of a plain Machine, and we need it after the Machine has gone. */
async function copyRole({ context, machine }: MachineScope): Promise<void> {
  if (!isControlPlane(machine) || isControlPlane(context.object)) return;
  await context.patch({
    metadata: { labels: { [CONTROL_PLANE_LABEL]: machine.metadata.labels?.[CONTROL_PLANE_LABEL] } },
  });
}

/** A machine that has had a server never creates another. */
async function findBootedServer(scope: MachineScope, id: string): Promise<OrWait<Server | undefined>> {
  const { resources, project, serverSpec } = scope;
  const { servers } = project.caches;
  const { unproven } = await recordFromProviderId(scope);
  if (!unproven) return { value: await resources.find(servers, serverSpec.slots.server, (server) => server.id === id) };
  if (servers.kind.isStub?.(unproven)) return { wait: stateResult(project, unproven) };
  servers.expire(unproven.id);
  throw new UserError(
    'NotOurs',
    `server ${unproven.id}, which spec.providerID names, does not have this machine's mark in its metadata, and is left alone; if this object is a copy, create it again without providerID`,
  );
}

async function createServer(scope: MachineScope): Promise<OrWait<Server>> {
  const createOptions = async (): Promise<OrWait<CreateOptions>> => {
    const wait = waitBeforeCreating(scope);
    if (wait) return { wait };
    const group = managedGroup(scope);
    if (group.wait) return group;
    const bootstrap = await bootstrapData(scope);
    if (bootstrap.wait) return bootstrap;
    await recordGroupsOfNewPorts(scope);
    return { value: { ...bootstrap.value, serverGroupId: group.value.id } };
  };
  try {
    return await ensureServer(scope, scope.serverSpec, scope.context.status, createOptions);
  } catch (error) {
    throw explainFullGroup(error, scope);
  }
}
