import { userErrorOf, unlessForbidden } from '../../cloud/lookup/failures.js';
import type { ClusterScope } from './scope.js';

/** Cluster API takes no more. */
const MOST_FAILURE_DOMAINS = 100;

export function zoneInputs({ context }: ClusterScope): unknown {
  const { spec } = context.object;
  return [spec.controlPlaneAvailabilityZones, spec.controlPlaneOmitAvailabilityZone];
}

export async function reportFailureDomains({ context, deps, project }: ClusterScope): Promise<undefined> {
  const { controlPlaneAvailabilityZones: chosen = [], controlPlaneOmitAvailabilityZone: omit = false } =
    context.object.spec;
  const listed = await unlessForbidden(project.references.zones());
  const zones = (listed ?? chosen).toSorted().slice(0, MOST_FAILURE_DOMAINS);
  // A zone may only be down for now, so it must not fail the cluster. But a typo must not go unnoticed.
  for (const name of listed ? chosen.filter((each) => !listed.includes(each)) : []) {
    const error = await userErrorOf(project.references.zone(name));
    if (error) deps.events.warning(context.object, error.reason, `controlPlaneAvailabilityZones: ${error.message}`);
  }
  const domains = zones.map((name) => ({ name, controlPlane: chosen.length > 0 ? chosen.includes(name) : !omit }));
  context.status.failureDomains = domains.length > 0 ? domains : undefined;
}
