import type { Server } from '../../openstack/nova.js';
import type { KubeObject } from '../../runtime/objects.js';
import { timestamp } from '../../runtime/status.js';
import { machines } from '../kubernetes/other-kinds.js';
import { hostChanges } from '../framework/metrics.js';
import { isRunning } from '../resources/server/state.js';
import { HOST_CONDITION, HOST_LABELS } from '../kubernetes/host-labels.js';
import { providerIdFor } from './provider-id.js';
import type { MachineScope } from './scope.js';

const hostOf = (server: Server | undefined) => (server?.hostId === '' ? undefined : server?.hostId);

/** The Machine gets its labels before we give the providerID, so that its Node has them before any pod. */
export async function publishHost(scope: MachineScope, server: Server | undefined): Promise<void> {
  const { context } = scope;
  const hostId = hostOf(server);
  await labelMachine(scope, hostId);
  await reportToMachine(scope, hostId);

  const labels = labelEdit(context.object, hostId);
  const due = server && !context.object.spec.providerID && (isRunning(server) || context.provisioned);
  if (labels ?? due) {
    await context.edit({
      metadata: { labels },
      spec: due ? { providerID: providerIdFor(context.object, server.id) } : undefined,
    });
  }

  const before = context.status.hostID;
  context.status.hostID = hostId;
  if (before === hostId || !context.provisioned || (!before && !context.object.status?.instanceState)) return;
  if (before && hostId) hostChanges.inc();
  context.note('HostChanged', `The server's host changed from ${before ?? 'none'} to ${hostId ?? 'none'}`);
}

/** Nova names the host early in a build. Labelling the Machine then leaves less to do once the server is up. */
export async function anticipateHost(scope: MachineScope, server: Server): Promise<void> {
  const hostId = hostOf(server);
  if (labelEdit(scope.machine, hostId) && !scope.context.makeWay()) await labelMachine(scope, hostId);
}

async function labelMachine({ deps, machine, call }: MachineScope, hostId: string | undefined): Promise<void> {
  const labels = labelEdit(machine, hostId);
  if (!labels) return;
  const body = { metadata: { uid: machine.metadata.uid, labels } };
  deps.informers.machines.observe(await deps.kube.patch(machines, machine.metadata, body, call.signal));
}

async function reportToMachine(
  { deps, context, machine, call }: MachineScope,
  hostId: string | undefined,
): Promise<void> {
  const { kube, informers, clock } = deps;
  const { name, namespace } = machine.metadata;
  const shown = machine.status?.conditions?.find(({ type }) => type === HOST_CONDITION)?.message;
  // Nothing waits for the condition, so a first one may come late. A wrong one is corrected at once.
  if (shown === hostId || (shown === undefined && context.makeWay())) return;

  // Applied server-side, so that we own this one entry of a list that Cluster API writes too.
  const condition = {
    type: HOST_CONDITION,
    status: 'True',
    reason: 'HostAssigned',
    message: hostId,
    lastTransitionTime: timestamp(clock.now()),
  };
  const body = {
    apiVersion: machines.apiVersion,
    kind: machines.kind,
    metadata: { name, namespace },
    status: hostId ? { conditions: [condition] } : undefined,
  };
  informers.machines.observe(
    await kube.patch(machines, machine.metadata, body, call.signal, { type: 'apply', subresource: 'status' }),
  );
}

function labelEdit({ metadata }: KubeObject, hostId: string | undefined): Record<string, string | null> | undefined {
  if (HOST_LABELS.every((key) => metadata.labels?.[key] === hostId)) return undefined;
  return Object.fromEntries(HOST_LABELS.map((key) => [key, hostId ?? null]));
}
