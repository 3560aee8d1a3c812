import { conditionOf } from '../../api/validation/evidence.js';
import type { Server } from '../../openstack/nova.js';
import type { KubeObject } from '../../runtime/objects.js';
import { timestamp } from '../../runtime/status.js';
import { machines } from '../kubernetes/other-kinds.js';
import { hostChanges } from '../framework/metrics.js';
import { isRunning } from '../resources/server/state.js';
import { HOST_CONDITION, HOST_LABELS } from '../kubernetes/host-labels.js';
import { applyMachineStatus } from './machine-condition.js';
import { providerIdFor } from './provider-id.js';
import type { MachineScope } from './scope.js';

/** A server that is being built may still be moved, and an UNKNOWN one tells us nothing. */
export const isHostKnown = ({ status }: Server) => status !== 'BUILD' && status !== 'UNKNOWN';

/** Sets `status.hostID`. A deleted or shelved server has no host. */
export function recordHost({ context }: MachineScope, server: Server | undefined): void {
  const before = context.status.hostID;
  const hostId = server?.hostId === '' ? undefined : server?.hostId;
  context.status.hostID = hostId;
  // After a move or a takeover the status has no host, although the server has not changed.
  if (before === hostId || !context.provisioned || (!before && !context.object.status?.instanceState)) return;
  if (before && hostId) hostChanges.inc();
  context.event('HostChanged', `The server's host changed from ${before ?? 'none'} to ${hostId ?? 'none'}`);
}

/**
 * Copies `status.hostID` to the Machine and to our own labels, and sets the providerID. The Machine has its labels
 * before Cluster API sees the providerID, so that its Node has them before any pod is scheduled there.
 */
export async function publishHost(scope: MachineScope): Promise<undefined> {
  const { context, server } = scope;
  if (server && !isHostKnown(server)) return;
  const { hostID } = context.status;
  // The labels must never be ahead of the stored status.
  if (hostID !== context.object.status?.hostID) await context.saveStatus();
  await labelMachine(scope, hostID);
  await reportToMachine(scope, hostID);

  const labels = labelEdit(context.object, hostID);
  const needsProviderId = server && !context.object.spec.providerID && (isRunning(server) || context.provisioned);
  const spec = needsProviderId ? { providerID: providerIdFor(context.object, server.id) } : undefined;
  if (labels === undefined && spec === undefined) return;
  await context.patchKeepingConditions({ metadata: { labels }, spec });
}

async function labelMachine({ deps, machine, call }: MachineScope, hostId: string | undefined): Promise<void> {
  const labels = labelEdit(machine, hostId);
  if (!labels) return;
  const body = { metadata: { uid: machine.metadata.uid, labels } };
  deps.informers.machines.observe(await deps.kube.patch(machines, machine.metadata, body, call.signal));
}

async function reportToMachine({ deps, machine, call }: MachineScope, hostId: string | undefined): Promise<void> {
  if (conditionOf(machine, HOST_CONDITION)?.message === hostId) return;
  const condition = {
    type: HOST_CONDITION,
    status: 'True',
    reason: 'HostAssigned',
    message: hostId ?? '',
    lastTransitionTime: timestamp(deps.clock.now()),
  } as const;
  await applyMachineStatus(deps, machine, hostId ? { conditions: [condition] } : undefined, call);
}

function labelEdit({ metadata }: KubeObject, hostId: string | undefined): Record<string, string | null> | undefined {
  if (HOST_LABELS.every((key) => metadata.labels?.[key] === hostId)) return undefined;
  return Object.fromEntries(HOST_LABELS.map((key) => [key, hostId ?? null]));
}
