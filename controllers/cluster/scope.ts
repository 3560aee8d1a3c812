import type { OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import type { DesiredTags } from '../../cloud/tags/select.js';
import { namesOf, type ClusterNames } from '../../cloud/names.js';
import { clusterOf } from '../kubernetes/informers.js';
import type { Cluster } from '../kubernetes/other-kinds.js';
import { clusterNameOf, ownerName, siblingKey } from '../kubernetes/metadata.js';
import { briefly, waiting, type Result } from '../framework/result.js';
import type { ReconcileContext, Scope } from '../framework/context.js';
import { desiredTagsOf } from '../resources/tags.js';

export interface RelatedToCluster {
  cluster: Cluster;
  names: ClusterNames;
  desiredTags: DesiredTags;
}

export type ClusterScope = Scope<OpenStackCluster> & RelatedToCluster;

export function prepare({ object, deps }: ReconcileContext<OpenStackCluster>): RelatedToCluster | Result {
  const cluster = ownerName(object, 'Cluster') ? clusterOf(deps.informers, object) : undefined;
  // A copy under another name keeps the original's owner.
  if (cluster?.spec?.infrastructureRef?.name !== object.metadata.name) {
    return briefly(waiting('WaitingForOwner', 'waiting for a Cluster to name it as its infrastructure'));
  }
  return {
    cluster,
    names: namesOf(object.metadata.namespace ?? '', cluster.metadata.name),
    desiredTags: desiredTagsOf(cluster, object),
  };
}

/** The name of its Cluster, which may be gone by now. */
export function nameOfCluster(object: OpenStackCluster): string {
  return clusterNameOf(object) ?? object.metadata.name;
}

export function machinesOf(
  { deps, context }: Scope<OpenStackCluster>,
  which: 'cluster' | 'controlPlane' = 'cluster',
): OpenStackMachine[] {
  return deps.informers.openStackMachines.byIndex(which, siblingKey(context.object, nameOfCluster(context.object)));
}

/** Whether any machine has booted, after which the network and the load balancer are never made a second time. */
export function hasBootedMachines(scope: ClusterScope): boolean {
  return machinesOf(scope).some(({ spec }) => spec.providerID);
}

export function summaryOf({ id, name }: { id: string; name: string }) {
  return { id, name };
}
