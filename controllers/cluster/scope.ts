import type { OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import { builtOn } from '../../api/validation/corrections.js';
import type { DesiredTags } from '../../cloud/tags/select.js';
import { namesOf, type ClusterNames } from '../../cloud/names.js';
import { clusterOf } from '../kubernetes/informers.js';
import { MANAGED_BY, type Cluster } from '../kubernetes/other-kinds.js';
import { clusterNameOf, hasAnnotation, ownerName, siblingKey } from '../kubernetes/metadata.js';
import { waiting, type OrWait, type Result } from '../framework/result.js';
import type { ReconcileContext, Scope } from '../framework/context.js';
import { desiredTagsOf } from '../resources/tags.js';
import { desiredResources } from './desired-resources.js';

export interface RelatedToCluster {
  cluster: Cluster;
  names: ClusterNames;
  desiredTags: DesiredTags;
}

export type ClusterScope = Scope<OpenStackCluster> & RelatedToCluster;

/** Cluster API's contract speaks of a label, and its code of an annotation. */
export function isExternallyManaged(object: OpenStackCluster): boolean {
  return hasAnnotation(object, MANAGED_BY) || object.metadata.labels?.[MANAGED_BY] !== undefined;
}

export function findRelated({ object, deps }: ReconcileContext<OpenStackCluster>): OrWait<RelatedToCluster> {
  const cluster = ownerName(object, 'Cluster') ? clusterOf(deps.informers, object) : undefined;
  // A copy under another name keeps the original's owner.
  if (cluster?.spec?.infrastructureRef?.name !== object.metadata.name) {
    return { wait: waiting('WaitingForOwner', 'waiting for a Cluster to name it as its infrastructure') };
  }
  const names = namesOf(object.metadata.namespace ?? '', cluster.metadata.name);
  return { value: { cluster, names, desiredTags: desiredTagsOf(cluster, object) } };
}

export function waitUntilProvisioned({ context }: ClusterScope): Result | undefined {
  if (context.provisioned) return undefined;
  return waiting('WaitingForClusterInfrastructure', 'waiting for the OpenStackCluster to be provisioned');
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

/**
 * A reference may be corrected until something is built on it. Until then this drops from the status what the reference
 * was found to mean, so that it is looked up again.
 */
export function lookUpAgainIfUnused({ context }: ClusterScope, field: 'externalNetwork' | 'network' | 'router'): void {
  if (!context.provisioned && !builtOn(context.object)[field]) context.status[field] = undefined;
}

export function desiredResourcesOf({ context }: ClusterScope) {
  return desiredResources(context.object.spec, context.status.externalNetwork !== undefined);
}

export function summaryOf({ id, name }: { id: string; name: string }) {
  return { id, name };
}
