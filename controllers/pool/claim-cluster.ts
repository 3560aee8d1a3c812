// What Cluster API's IPAM contract makes of the Cluster that a claim names.
import { clusterNameOfClaim, type Informers } from '../kubernetes/informers.js';
import { PAUSED_ANNOTATION, type IPAddressClaim } from '../kubernetes/other-kinds.js';
import { hasAnnotation, hasMovedAway, siblingKey } from '../kubernetes/metadata.js';

/** Whether we may touch it. Unlike for a machine, the Cluster's annotation pauses it too. */
export function isActive(informers: Informers, claim: IPAddressClaim): boolean {
  const cluster = informers.clusters.get(siblingKey(claim, clusterNameOfClaim(claim)));
  const isPaused = cluster && (cluster.spec?.paused === true || hasAnnotation(cluster, PAUSED_ANNOTATION));
  return !isPaused && !hasAnnotation(claim, PAUSED_ANNOTATION) && !hasMovedAway(claim);
}

/** The name of its Cluster, if that does not exist. Such a claim gets no address, but still gives one back. */
export function missingClusterOf(informers: Informers, claim: IPAddressClaim): string | undefined {
  const name = clusterNameOfClaim(claim);
  return name && !informers.clusters.get(siblingKey(claim, name)) ? name : undefined;
}
