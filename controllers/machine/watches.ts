// The changes to other objects that make an OpenStackMachine reconcile.
import type { OpenStackCluster } from '../../api/index.js';
import { openStackMachines } from '../../api/resources.js';
import { conditionOf } from '../../api/validation/evidence.js';
import type { WorkQueue } from '../../runtime/queue.js';
import { watchClusters } from '../cluster/watches.js';
import { enqueue, watchFields, watchOwnedClaims } from '../framework/watches.js';
import { isBeingTakenOver } from '../kubernetes/capo.js';
import { HOST_CONDITION } from '../kubernetes/host-labels.js';
import { isControlPlane, openStackMachineOf, type Informers } from '../kubernetes/informers.js';
import { nodeNameOf } from '../kubernetes/machine-conditions.js';
import { clusterKeyOf, isDeleting } from '../kubernetes/metadata.js';
import type { Machine } from '../kubernetes/other-kinds.js';

export function watch(informers: Informers, queue: WorkQueue): void {
  const { openStackMachines: ours, openStackClusters, machines } = informers;
  watchClusters(informers, (clusterKey) => enqueue(queue, ours.byIndex('cluster', clusterKey)));
  watchFields(openStackClusters, apiEndpointOf, (cluster) =>
    enqueue(queue, ours.byIndex('controlPlane', clusterKeyOf(cluster))),
  );
  // Labels become tags. Our own labels and our condition are put back if somebody changes them.
  watchFields(machines, fieldsOfMachine, (machine) => {
    const infrastructure = openStackMachineOf(informers, machine);
    if (infrastructure) enqueue(queue, [infrastructure]);
  });
  watchOwnedClaims(informers, openStackMachines.kind, queue);
}

function fieldsOfMachine(machine: Machine): unknown {
  const { metadata, spec, status } = machine;
  const ofStatus = [status?.nodeRef, nodeNameOf(machine), conditionOf(machine, HOST_CONDITION)];
  return [spec, metadata.labels, isControlPlane(machine) && isDeleting(machine), ...ofStatus];
}

/** What only control plane machines read of their cluster. */
function apiEndpointOf(cluster: OpenStackCluster): unknown {
  const { status = {} } = cluster;
  return [
    status.apiServerManagedLoadBalancer?.id,
    status.apiServerVIP,
    status.apiServerFloatingIP,
    conditionOf(cluster, 'APIEndpointReady')?.message,
    status.ownership?.nonce,
    isBeingTakenOver(cluster),
  ];
}
