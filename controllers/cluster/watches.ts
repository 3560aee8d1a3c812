// The changes to other objects that make an OpenStackCluster reconcile, and those of its own that concern its members.
import type { OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import { openStackClusters } from '../../api/resources.js';
import { conditionOf } from '../../api/validation/evidence.js';
import { keyOf } from '../../runtime/objects.js';
import type { WorkQueue } from '../../runtime/queue.js';
import { enqueue, watchCredentials, watchFields, watchOwnedClaims } from '../framework/watches.js';
import { clusterKeyOfMachine, isControlPlane, openStackClusterOf, type Informers } from '../kubernetes/informers.js';
import { hasReadyNode, notReadySince } from '../kubernetes/machine-conditions.js';
import { clusterKeyOf, clusterNameOf, isDeleting } from '../kubernetes/metadata.js';
import { PAUSED_ANNOTATION, type Cluster, type Machine } from '../kubernetes/other-kinds.js';
import type { WorkloadClusters } from '../kubernetes/workload-clusters.js';
import { wantedGroupOf } from './server-groups.js';

export function watch(informers: Informers, queue: WorkQueue, workloads: WorkloadClusters): void {
  workloads.onChange((cluster) => enqueue(queue, informers.openStackClusters.byIndex('cluster', cluster)));
  watchFields(
    informers.clusters,
    (cluster) => [fieldsOfCluster(cluster), cluster.status],
    ({ metadata }) => enqueue(queue, informers.openStackClusters.byIndex('cluster', keyOf(metadata))),
  );
  watchFields(informers.openStackMachines, fieldsOfMachine, (machine) => {
    const cluster = openStackClusterOf(informers, machine);
    const isGone = !informers.openStackMachines.get(keyOf(machine.metadata));
    if (!cluster) return;
    if (dependsOn(cluster, machine, isGone) || hasNotReadyNode(informers, clusterKeyOf(machine)))
      queue.add(keyOf(cluster.metadata));
  });
  watchFields(informers.machines, membershipOf, (machine, before) => {
    if (isControlPlane(machine) || (before && isControlPlane(before)))
      enqueue(queue, informers.openStackClusters.byIndex('cluster', clusterKeyOfMachine(machine)));
  });
  watchFields(informers.machines, readinessOf, (machine, before) => {
    const clusterKey = clusterKeyOfMachine(machine);
    const mayShowFailedHost = hasNotReadyNode(informers, clusterKey) || (before && notReadySince(before) !== undefined);
    if (mayShowFailedHost) enqueue(queue, informers.openStackClusters.byIndex('cluster', clusterKey));
  });
  watchOwnedClaims(informers, openStackClusters.kind, queue);
}

/** For the other kinds: calls `handler` with a Cluster's key when it, its OpenStackCluster or their credentials change. */
export function watchClusters(informers: Informers, handler: (clusterKey: string) => void): void {
  watchFields(informers.clusters, fieldsOfCluster, ({ metadata }) => handler(keyOf(metadata)));
  watchFields(informers.openStackClusters, fieldsOfOpenStackCluster, (cluster) => handler(clusterKeyOf(cluster)));
  watchCredentials(informers, informers.openStackClusters, (clusters) => {
    for (const cluster of clusters) handler(clusterKeyOf(cluster));
  });
}

/** While its Node is Ready, a worker matters to its cluster only for its server group, and when the cluster waits for it to be deleted. */
function dependsOn(cluster: OpenStackCluster, machine: OpenStackMachine, isGone: boolean): boolean {
  if (isControlPlane(machine) || (isGone && isDeleting(cluster))) return true;
  const group = wantedGroupOf(cluster.spec, machine)?.name;
  return group !== undefined && (isGone || !cluster.status?.serverGroups?.some(({ name }) => name === group));
}

function fieldsOfCluster({ metadata, spec }: Cluster): unknown {
  return [metadata.labels, metadata.annotations?.[PAUSED_ANNOTATION], spec];
}

function fieldsOfMachine(machine: OpenStackMachine): unknown {
  const { metadata, spec, status: { hostID, instanceState, resources, initialization } = {} } = machine;
  const ofServer = [hostID, instanceState, resources, initialization, conditionOf(machine, 'PortsReady')?.reason];
  return [metadata.labels, metadata.deletionTimestamp, spec.providerID, ...ofServer];
}

/** What the quorum depends on, besides the OpenStackMachine. */
function membershipOf(machine: Machine): unknown {
  return [isControlPlane(machine), isDeleting(machine), machine.status?.nodeRef];
}

const readinessOf = (machine: Machine): unknown => [hasReadyNode(machine), notReadySince(machine)];

function hasNotReadyNode({ machines }: Informers, clusterKey: string): boolean {
  return machines.byIndex('nodeNotReady', clusterKey).length > 0;
}

function fieldsOfOpenStackCluster(cluster: OpenStackCluster): unknown {
  const { metadata, status = {} } = cluster;
  return [
    clusterNameOf(cluster),
    metadata.labels,
    metadata.generation,
    status.initialization,
    status.network,
    status.serverGroups,
    conditionOf(cluster, 'ServerGroupsReady')?.message,
    status.controlPlaneSecurityGroup,
    status.workerSecurityGroup,
    conditionOf(cluster, 'SecurityGroupsReady')?.message,
  ];
}
