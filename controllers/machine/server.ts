import { UserError } from '../../cloud/user-error.js';
import type { Server } from '../../openstack/nova.js';
import { isControlPlane } from '../kubernetes/informers.js';
import { CONTROL_PLANE_LABEL } from '../kubernetes/other-kinds.js';
import { isResult, type Result } from '../framework/result.js';
import { describePorts } from '../resources/server/address-pairs.js';
import { ensureServer, type CreateOptions } from '../resources/server/create.js';
import { findPorts } from '../resources/server/ports.js';
import { faultOf, serverDeleted, serverInError, stateResult } from '../resources/server/state.js';
import { machineAddresses } from './addresses.js';
import { bootstrapData } from './bootstrap.js';
import { anticipateHost, publishHost } from './host.js';
import { explainFullGroup, explainNoHost, managedGroup } from './placement.js';
import { recordFromProviderId, serverIdOf } from './provider-id.js';
import { obstacleToCreating, type MachineScope } from './scope.js';

/** Finds or creates the server, and reports what Nova says of it. */
export async function reconcileServer(scope: MachineScope): Promise<Result> {
  const { context, serverSpec } = scope;
  const { status } = context;
  scope.watchServers();
  await copyRole(scope);
  const booted = serverIdOf(context.object) ?? (context.provisioned ? status.instanceID : undefined);
  const server = booted === undefined ? await createServer(scope) : await bootedServer(scope, booted);
  if (server && isResult(server)) return server;

  if (!server || server.status === 'SOFT_DELETED') {
    status.instanceState = server?.status ?? 'DELETED';
    await publishHost(scope, undefined);
    return serverDeleted(server?.id ?? booted ?? '');
  }
  status.instanceID = server.id;
  status.instanceState = server.status;
  Object.assign(status, describePorts(serverSpec, await findPorts(scope, serverSpec), status));
  // A server that is being built may yet be moved, and an UNKNOWN one tells us nothing.
  if (server.status === 'BUILD') {
    await anticipateHost(scope, server);
  } else if (server.status !== 'UNKNOWN') {
    status.addresses = machineAddresses(scope, server);
    if (server.zone) status.failureDomain = server.zone;
    await publishHost(scope, server);
  }
  if (server.status !== 'ERROR') return stateResult(scope.project, server);

  const bootstrap = await bootstrapData(scope);
  const fault = faultOf(scope.project, server, isResult(bootstrap) ? [] : bootstrap.secrets);
  return (await explainNoHost(scope, server.id, fault)) ?? serverInError(server.id, fault);
}

/** Cluster API leaves the label off the infrastructure of a plain Machine, and we need it after the Machine has gone. */
async function copyRole({ context, machine }: MachineScope): Promise<void> {
  if (!isControlPlane(machine) || isControlPlane(context.object)) return;
  await context.edit({
    metadata: { labels: { [CONTROL_PLANE_LABEL]: machine.metadata.labels?.[CONTROL_PLANE_LABEL] } },
  });
}

/** A machine that has had a server never creates another. */
async function bootedServer(scope: MachineScope, id: string): Promise<Server | Result | undefined> {
  const { resources, project, serverSpec } = scope;
  const { servers } = project.caches;
  const unproven = await recordFromProviderId(scope);
  if (!unproven) return resources.find(servers, serverSpec.slots.server, (server) => server.id === id);
  if (servers.kind.isStub?.(unproven)) return stateResult(project, unproven);
  servers.expire(unproven.id);
  throw new UserError(
    'NotOurs',
    `server ${unproven.id}, which spec.providerID names, does not have this machine's mark and is left alone; if this object is a copy, create it again without providerID`,
  );
}

async function createServer(scope: MachineScope): Promise<Server | Result> {
  const createOptions = async (): Promise<CreateOptions | Result> => {
    const group = obstacleToCreating(scope) ?? managedGroup(scope);
    if (isResult(group)) return group;
    const bootstrap = await bootstrapData(scope);
    return isResult(bootstrap) ? bootstrap : { ...bootstrap, serverGroupId: group.id };
  };
  try {
    return await ensureServer(scope, scope.serverSpec, scope.context.status, createOptions);
  } catch (error) {
    throw explainFullGroup(error, scope);
  }
}
