import type { OpenStackMachine } from '../../api/index.js';
import type { Server } from '../../openstack/nova.js';
import type { Scope } from '../framework/context.js';
import { MACHINE_SLOTS } from './scope.js';

/** The region is the machine's own and never the cluster's, as the kubelets in people's templates expect. */
export function providerIdFor({ spec }: OpenStackMachine, serverId: string): string {
  return `openstack://${spec.identityRef?.region ?? ''}/${serverId}`;
}

export function serverIdOf({ spec }: OpenStackMachine): string | undefined {
  return spec.providerID ? spec.providerID.slice(spec.providerID.lastIndexOf('/') + 1) : undefined;
}

/**
 * After `clusterctl move`, only the providerID says which server is this machine's. This records that server if it has
 * our mark. Otherwise it is `unproven`: it is somebody else's, or Nova cannot tell now.
 */
export async function recordFromProviderId(scope: Scope<OpenStackMachine>): Promise<{ unproven?: Server }> {
  const { context, project, owned, call } = scope;
  const id = serverIdOf(context.object);
  if (!id || owned.idOf(MACHINE_SLOTS.server)) return {};
  const { servers } = project.caches;
  const server = await servers.get(id, call);
  if (server && servers.kind.markOf(server)?.owner !== owned.owner) return { unproven: server };
  // One that has gone is recorded too: that the machine has had a server tells which volumes can be backups.
  owned.set(MACHINE_SLOTS.server, id);
  return {};
}
