import type { OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import type { Server } from '../../openstack/nova.js';
import { namesOf } from '../../cloud/names.js';
import { clusterOf, isControlPlane, machineOf, openStackClusterOf } from '../kubernetes/informers.js';
import { isExternallyManaged } from '../cluster/scope.js';
import type { Machine } from '../kubernetes/other-kinds.js';
import { waiting, type OrWait, type Result } from '../framework/result.js';
import type { ReconcileContext, Scope } from '../framework/context.js';
import { slotsOf, type ServerSpec } from '../resources/server/spec.js';
import { lacksManagedGroup } from '../resources/server/port-request.js';
import { desiredTagsOf, desiredTagsOfMachine } from '../resources/tags.js';
import { isDeleting } from '../kubernetes/metadata.js';

export const MACHINE_SLOTS = slotsOf();

export interface RelatedToMachine {
  machine: Machine;
  openStackCluster: OpenStackCluster;
  serverSpec: ServerSpec;
}

export interface MachineScope extends Scope<OpenStackMachine>, RelatedToMachine {
  /** What the step `server` has found in this pass. It is undefined for a server that has been deleted. */
  server?: Server;
}

export function findRelated({
  object,
  deps: { informers },
}: ReconcileContext<OpenStackMachine>): OrWait<RelatedToMachine> {
  const machine = machineOf(informers, object);
  const cluster = clusterOf(informers, object);
  // A copy under another name keeps the original's owner.
  if (machine?.spec.infrastructureRef.name !== object.metadata.name) {
    return { wait: waiting('WaitingForOwner', 'waiting for a Machine to name it as its infrastructure') };
  }
  if (!cluster) return { wait: waiting('WaitingForOwner', `waiting for Cluster ${machine.spec.clusterName}`) };
  const openStackCluster = openStackClusterOf(informers, object);
  if (!openStackCluster) {
    const message = `waiting for the OpenStackCluster of Cluster ${cluster.metadata.name}`;
    return { wait: waiting('WaitingForClusterInfrastructure', message) };
  }

  const serverSpec: ServerSpec = {
    name: object.metadata.name,
    spec: object.spec,
    role: isControlPlane(machine) || isControlPlane(object) ? 'controlplane' : 'worker',
    zone: machine.spec.failureDomain === '' ? undefined : machine.spec.failureDomain,
    slots: MACHINE_SLOTS,
    desiredTags: desiredTagsOfMachine(
      desiredTagsOf(cluster, openStackCluster),
      openStackCluster.spec.labelPropagation,
      {
        labels: machine.metadata.labels,
        tags: object.spec.tags,
      },
    ),
    names: namesOf(object.metadata.namespace ?? '', cluster.metadata.name),
    cluster: { spec: openStackCluster.spec, status: openStackCluster.status ?? {} },
  };
  const related = { machine, openStackCluster, serverSpec };
  // A machine with a finalizer may already have a server, so it is reconciled whatever state its cluster is in.
  const wait = object.metadata.finalizers?.length ? undefined : waitBeforeCreating(related);
  return wait ? { wait } : { value: related };
}

/** Why the server cannot be created yet, if it cannot. */
export function waitBeforeCreating({ machine, openStackCluster, serverSpec }: RelatedToMachine): Result | undefined {
  const { name } = openStackCluster.metadata;
  const waitForCluster = (message: string) => waiting('WaitingForClusterInfrastructure', message);
  if (isDeleting(openStackCluster))
    return waitForCluster(`OpenStackCluster ${name} is being deleted; delete this Machine too`);
  if (!openStackCluster.status?.initialization?.provisioned)
    return waitForCluster(`waiting for OpenStackCluster ${name} to be provisioned`);
  // A port's groups are chosen once, and managed ones may be added to a cluster that is already provisioned.
  if (lacksManagedGroup(serverSpec) && !isExternallyManaged(openStackCluster)) {
    const why = conditionOf(openStackCluster, 'SecurityGroupsReady')?.message;
    return waitForCluster(
      `waiting for the managed security groups of OpenStackCluster ${name}${why ? `: ${why}` : ''}`,
    );
  }
  if (machine.spec.bootstrap?.dataSecretName) return undefined;
  return waiting('WaitingForBootstrapData', `waiting for Machine ${machine.metadata.name} to get its bootstrap data`);
}
