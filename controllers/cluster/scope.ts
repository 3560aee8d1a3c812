import type { OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import type { Labelling } from '../../cloud/tags/select.js';
import { namesOf, type ClusterNames } from '../../cloud/names.js';
import { clusterOf } from '../kubernetes/informers.js';
import type { Cluster } from '../kubernetes/other-kinds.js';
import { clusterNameOf, ownerName, siblingKey } from '../kubernetes/metadata.js';
import { briefly, waiting, type Outcome } from '../framework/result.js';
import type { Pass, Scope } from '../framework/context.js';
import { labellingOf } from '../resources/tags.js';

export interface ClusterContext {
  cluster: Cluster;
  names: ClusterNames;
  labelling: Labelling;
}

export type ClusterScope = Scope<OpenStackCluster> & ClusterContext;

export function prepare({ object, world }: Pass<OpenStackCluster>): ClusterContext | Outcome {
  const cluster = ownerName(object, 'Cluster') ? clusterOf(world.caches, object) : undefined;
  // A copy under another name keeps the original's owner.
  if (cluster?.spec?.infrastructureRef?.name !== object.metadata.name) {
    return briefly(waiting('WaitingForOwner', 'waiting for a Cluster to name it as its infrastructure'));
  }
  return {
    cluster,
    names: namesOf(object.metadata.namespace ?? '', cluster.metadata.name),
    labelling: labellingOf(cluster, object),
  };
}

/** The name of its Cluster, which may be gone by now. */
export function nameOfCluster(object: OpenStackCluster): string {
  return clusterNameOf(object) ?? object.metadata.name;
}

export function machinesOf(
  { world, pass }: Scope<OpenStackCluster>,
  which: 'cluster' | 'controlPlane' = 'cluster',
): OpenStackMachine[] {
  return world.caches.openStackMachines.byIndex(which, siblingKey(pass.object, nameOfCluster(pass.object)));
}

/** Whether any machine has booted, after which the network and the load balancer are never made a second time. */
export function isInhabited(scope: ClusterScope): boolean {
  return machinesOf(scope).some(({ spec }) => spec.providerID);
}

export function summaryOf({ id, name }: { id: string; name: string }) {
  return { id, name };
}
