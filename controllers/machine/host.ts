import type { Server } from '../../openstack/nova.js';
import type { KubeObject } from '../../runtime/objects.js';
import { timestamp } from '../../runtime/status.js';
import { machines } from '../kubernetes.js';
import { hostChanges } from '../metrics.js';
import { isRunning } from '../server/state.js';
import { HOST_CONDITION, HOST_LABELS } from './host-labels.js';
import { providerIdFor } from './provider-id.js';
import type { MachineScope } from './scope.js';

/** The Machine gets its labels before we give the providerID, so that its Node has them before any pod. */
export async function publishHost(scope: MachineScope, server: Server | undefined): Promise<void> {
  const { pass } = scope;
  const hostId = server?.hostId === '' ? undefined : server?.hostId;
  await publishToMachine(scope, hostId);

  const labels = labelEdit(pass.object, hostId);
  const due = server && !pass.object.spec.providerID && (isRunning(server) || pass.provisioned);
  if (labels ?? due) {
    await pass.edit({
      metadata: { labels },
      spec: due ? { providerID: providerIdFor(pass.object, server.id) } : undefined,
    });
  }

  const before = pass.status.hostID;
  pass.status.hostID = hostId;
  if (before === hostId || !pass.provisioned || (!before && !pass.object.status?.instanceState)) return;
  if (before && hostId) hostChanges.inc();
  pass.note('HostChanged', `The server's host changed from ${before ?? 'none'} to ${hostId ?? 'none'}`);
}

async function publishToMachine({ world, machine, call }: MachineScope, hostId: string | undefined): Promise<void> {
  const { kube, caches, clock } = world;
  const { name, namespace, uid } = machine.metadata;
  const labels = labelEdit(machine, hostId);
  if (labels)
    caches.machines.observe(await kube.patch(machines, machine.metadata, { metadata: { uid, labels } }, call.signal));
  if (machine.status?.conditions?.find(({ type }) => type === HOST_CONDITION)?.message === hostId) return;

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
  caches.machines.observe(
    await kube.patch(machines, machine.metadata, body, call.signal, { type: 'apply', subresource: 'status' }),
  );
}

function labelEdit({ metadata }: KubeObject, hostId: string | undefined): Record<string, string | null> | undefined {
  if (HOST_LABELS.every((key) => metadata.labels?.[key] === hostId)) return undefined;
  return Object.fromEntries(HOST_LABELS.map((key) => [key, hostId ?? null]));
}
