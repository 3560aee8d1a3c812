// Which change to one object has another looked at. Each controller watches its own kind by itself.
import type { OpenStackCluster, OpenStackMachine } from '../api/index.js';
import { openStackClusters, openStackMachines } from '../api/resources.js';
import type { Informer } from '../runtime/informer.js';
import { keyOf, type KubeObject } from '../runtime/objects.js';
import type { WorkQueue } from '../runtime/queue.js';
import { sameJson } from '../runtime/status.js';
import { isControlPlane, machineOf, openStackClusterOf, type Informers } from './kubernetes/informers.js';
import { wantedGroupOf } from './cluster/server-groups.js';
import { waysTo } from './credentials/controller.js';
import { PAUSED_ANNOTATION, type IPAddress, type IPAddressClaim, type Machine } from './kubernetes/other-kinds.js';
import { clusterNameOf, isDeleting, siblingKey } from './kubernetes/metadata.js';
import { urgencyOf } from './framework/controller.js';
import type { ManagedObject } from './kubernetes/managed-object.js';
import { isBeingTakenOver } from './kubernetes/capo.js';

export type Queues = Record<'cluster' | 'machine' | 'pool' | 'template' | 'node', WorkQueue>;

/** Calls `react` when what `view` picks out of an object changes, and when the object comes or goes. */
function when<T extends KubeObject>(
  informer: Informer<T>,
  view: (object: T) => unknown,
  react: (object: T, before: T | undefined) => void,
): void {
  informer.onChange((before, after) => {
    const object = after ?? before;
    if (object && !(before && after && sameJson(view(before), view(after)))) react(object, before);
  });
}

const clusterKey = (object: KubeObject) => siblingKey(object, clusterNameOf(object));

export function connectTriggers(informers: Informers, queues: Queues): void {
  const wake = (queue: WorkQueue, objects: Iterable<ManagedObject>) => {
    for (const object of objects) queue.add(keyOf(object.metadata), urgencyOf(object));
  };
  const inNamespace = <T extends KubeObject>(informer: Informer<T>, namespace: string | undefined) =>
    [...informer.all()].filter(({ metadata }) => metadata.namespace === namespace);
  const wakeMembers = (cluster: string) => {
    wake(queues.machine, informers.openStackMachines.byIndex('cluster', cluster));
    wake(queues.template, informers.templates.byIndex('cluster', cluster));
    wake(queues.pool, inNamespace(informers.pools, cluster.split('/')[0]));
    queues.node.add(cluster);
  };

  when(
    informers.clusters,
    ({ metadata, spec }) => [metadata.labels, spec, metadata.annotations?.[PAUSED_ANNOTATION]],
    ({ metadata }) => {
      wake(queues.cluster, informers.openStackClusters.byIndex('cluster', keyOf(metadata)));
      wakeMembers(keyOf(metadata));
    },
  );
  when(informers.openStackClusters, whatMachinesRead, (cluster) => wakeMembers(clusterKey(cluster)));
  when(informers.openStackClusters, whatControlPlanesRead, (cluster) =>
    wake(queues.machine, informers.openStackMachines.byIndex('controlPlane', clusterKey(cluster))),
  );

  const infrastructureOf = (machine: Machine) => {
    const { kind, name } = machine.spec.infrastructureRef;
    return kind === openStackMachines.kind ? informers.openStackMachines.get(siblingKey(machine, name)) : undefined;
  };
  when(
    informers.machines,
    (machine) => [isControlPlane(machine), machine.spec, machine.status?.nodeRef],
    (machine, before) => {
      const ours = infrastructureOf(machine);
      if (ours) wake(queues.machine, [ours]);
      if (ours && machine.status?.nodeRef?.name !== before?.status?.nodeRef?.name) queues.node.add(clusterKey(ours));
    },
  );
  // What we publish there: nearly always our own write, and otherwise drift.
  when(
    informers.machines,
    ({ metadata, status }) => [metadata.labels, status?.conditions],
    (machine) => {
      const ours = infrastructureOf(machine);
      if (ours) queues.machine.add(keyOf(ours.metadata), 'background');
    },
  );

  when(informers.openStackMachines, whatClustersRead, (machine, before) => {
    const cluster = openStackClusterOf(informers, machine);
    if (!cluster) return;
    const group = wantedGroupOf(cluster.spec, machine)?.name;
    const gone = !informers.openStackMachines.get(keyOf(machine.metadata));
    const lacksGroup = group && !cluster.status?.serverGroups?.some(({ name }) => name === group);
    if (isControlPlane(machine) || lacksGroup || (gone && (group ?? isDeleting(cluster))))
      queues.cluster.add(keyOf(cluster.metadata));
    if (machine.status?.hostID !== before?.status?.hostID && hasNode(informers, machine))
      queues.node.add(clusterKey(machine));
  });

  const onAddress = (object: IPAddress | IPAddressClaim) => {
    queues.pool.add(siblingKey(object, object.spec.poolRef.name));
    for (const { kind, name } of informers.claims.get(keyOf(object.metadata))?.metadata.ownerReferences ??
      object.metadata.ownerReferences ??
      []) {
      if (kind === openStackMachines.kind) queues.machine.add(siblingKey(object, name));
      if (kind === openStackClusters.kind) queues.cluster.add(siblingKey(object, name));
    }
  };
  when(informers.claims, (claim) => claim, onAddress);
  when(informers.addresses, (address) => address, onAddress);

  const wakeUsers = (identity: string, namespace?: string) => {
    const usersIn = <T extends KubeObject>(informer: Informer<T>) =>
      waysTo(identity, informers.identities.all())
        .flatMap((way) => informer.byIndex('identity', way))
        .filter(({ metadata }) => !namespace || metadata.namespace === namespace);
    const clusters = usersIn(informers.openStackClusters);
    wake(queues.cluster, clusters);
    wake(queues.machine, usersIn(informers.openStackMachines));
    wake(queues.pool, usersIn(informers.pools));
    for (const cluster of clusters) wakeMembers(clusterKey(cluster));
  };
  // A finalizer that has gone may have to be put back. One that has come is no news to the others.
  const onCredentials = (type: string) => (object: KubeObject) => wakeUsers(`${type}:${keyOf(object.metadata)}`);
  when(informers.secrets, ({ data, metadata }) => [data, metadata.labels], onCredentials('Secret'));
  when(informers.identities, ({ spec }) => spec, onCredentials('ClusterIdentity'));
  informers.secrets.onChange((before, after) => lostFinalizer(before, after) && onCredentials('Secret')(after));
  informers.identities.onChange(
    (before, after) => lostFinalizer(before, after) && onCredentials('ClusterIdentity')(after),
  );
  when(
    informers.namespaces,
    ({ metadata }) => metadata.labels,
    ({ metadata }) => {
      for (const identity of informers.identities.all())
        wakeUsers(`ClusterIdentity:${identity.metadata.name}`, metadata.name);
    },
  );
}

function lostFinalizer(before: KubeObject | undefined, after: KubeObject | undefined): after is KubeObject {
  return (
    after !== undefined &&
    (before?.metadata.finalizers ?? []).some((each) => !after.metadata.finalizers?.includes(each))
  );
}

function hasNode(informers: Informers, machine: OpenStackMachine): boolean {
  return machineOf(informers, machine)?.status?.nodeRef !== undefined;
}

function whatMachinesRead(cluster: OpenStackCluster): unknown {
  const { metadata, status = {} } = cluster;
  const messageOf = (condition: string) => status.conditions?.find(({ type }) => type === condition)?.message;
  return [
    clusterNameOf(cluster),
    metadata.labels,
    metadata.generation,
    status.initialization,
    status.network,
    status.serverGroups,
    messageOf('ServerGroupsReady'),
    status.controlPlaneSecurityGroup,
    status.workerSecurityGroup,
    messageOf('SecurityGroupsReady'),
  ];
}

function whatControlPlanesRead(cluster: OpenStackCluster): unknown {
  const { status = {} } = cluster;
  return [
    status.apiServerManagedLoadBalancer?.id,
    status.apiServerVIP,
    status.apiServerFloatingIP,
    status.conditions?.find(({ type }) => type === 'APIEndpointReady')?.message,
    status.ownership?.nonce,
    isBeingTakenOver(cluster),
  ];
}

function whatClustersRead({ metadata, spec, status }: OpenStackMachine): unknown {
  return [
    metadata.labels,
    metadata.deletionTimestamp,
    spec.providerID,
    status?.hostID,
    status?.instanceState,
    status?.resources,
  ];
}
