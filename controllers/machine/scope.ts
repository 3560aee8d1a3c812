import type { OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import { namesOf } from '../../cloud/names.js';
import { clusterOf, isControlPlane, machineOf, openStackClusterOf } from '../kubernetes/informers.js';
import { isExternallyManaged } from '../cluster/reconciler.js';
import type { Machine } from '../kubernetes/other-kinds.js';
import { briefly, waiting, type Result } from '../framework/result.js';
import type { ReconcileContext, Scope } from '../framework/context.js';
import { slotsOf, type ServerSpec } from '../resources/server/spec.js';
import { lacksManagedGroup } from '../resources/server/port-request.js';
import { desiredTagsOf } from '../resources/tags.js';
import { isDeleting } from '../kubernetes/metadata.js';

export const MACHINE_SLOTS = slotsOf();

export interface RelatedToMachine {
  machine: Machine;
  openStackCluster: OpenStackCluster;
  serverSpec: ServerSpec;
}

export type MachineScope = Scope<OpenStackMachine> & RelatedToMachine;

export function prepare({
  object,
  deps: { informers },
}: ReconcileContext<OpenStackMachine>): RelatedToMachine | Result {
  const machine = machineOf(informers, object);
  const cluster = clusterOf(informers, object);
  // A copy under another name keeps the original's owner.
  if (machine?.spec.infrastructureRef.name !== object.metadata.name) {
    return briefly(waiting('WaitingForOwner', 'waiting for a Machine to name it as its infrastructure'));
  }
  if (!cluster) return briefly(waiting('WaitingForOwner', `waiting for Cluster ${machine.spec.clusterName}`));
  const openStackCluster = openStackClusterOf(informers, object);
  if (!openStackCluster) {
    return waiting(
      'WaitingForClusterInfrastructure',
      `waiting for the OpenStackCluster of Cluster ${cluster.metadata.name}`,
    );
  }

  const serverSpec: ServerSpec = {
    name: object.metadata.name,
    spec: object.spec,
    role: isControlPlane(machine) || isControlPlane(object) ? 'controlplane' : 'worker',
    zone: machine.spec.failureDomain === '' ? undefined : machine.spec.failureDomain,
    slots: MACHINE_SLOTS,
    desiredTags: desiredTagsOf(cluster, openStackCluster),
    names: namesOf(object.metadata.namespace ?? '', cluster.metadata.name),
    cluster: { spec: openStackCluster.spec, status: openStackCluster.status ?? {} },
  };
  const context = { machine, openStackCluster, serverSpec };
  // One that may already have a server is looked after whatever state its cluster is in.
  return object.metadata.finalizers?.length ? context : (obstacleToCreating(context) ?? context);
}

export function obstacleToCreating({ machine, openStackCluster, serverSpec }: RelatedToMachine): Result | undefined {
  const { name } = openStackCluster.metadata;
  if (isDeleting(openStackCluster)) {
    return waiting(
      'WaitingForClusterInfrastructure',
      `OpenStackCluster ${name} is being deleted; delete this Machine too`,
    );
  }
  if (!openStackCluster.status?.initialization?.provisioned) {
    return waiting('WaitingForClusterInfrastructure', `waiting for OpenStackCluster ${name} to be provisioned`);
  }
  // A port's groups are chosen once, and managed ones may be added to a cluster that is already provisioned.
  if (lacksManagedGroup(serverSpec) && !isExternallyManaged(openStackCluster)) {
    const why = openStackCluster.status.conditions?.find(({ type }) => type === 'SecurityGroupsReady')?.message;
    return waiting(
      'WaitingForClusterInfrastructure',
      `waiting for the managed security groups of OpenStackCluster ${name}${why ? `: ${why}` : ''}`,
    );
  }
  if (machine.spec.bootstrap?.dataSecretName) return undefined;
  return briefly(
    waiting('WaitingForBootstrapData', `waiting for Machine ${machine.metadata.name} to get its bootstrap data`),
  );
}
