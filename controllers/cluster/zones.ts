import { problemOf, unlessForbidden } from '../../cloud/lookup/failures.js';
import type { ClusterScope } from './scope.js';

/** Cluster API takes no more. */
const MOST_FAILURE_DOMAINS = 100;

export async function reportFailureDomains({ pass, world, project, engine }: ClusterScope): Promise<undefined> {
  const { controlPlaneAvailabilityZones: chosen = [], controlPlaneOmitAvailabilityZone: omit = false } =
    pass.object.spec;
  await engine.routine('zones', [chosen, omit], async () => {
    const listed = await unlessForbidden(project.references.zones());
    const zones = (listed ?? chosen).toSorted().slice(0, MOST_FAILURE_DOMAINS);
    // A zone may only be down for now, so it must not fail the cluster. But a typo must not go unnoticed.
    for (const name of listed ? chosen.filter((each) => !listed.includes(each)) : []) {
      const problem = await problemOf(project.references.zone(name));
      if (problem)
        world.narrator.warn(pass.object, problem.reason, `controlPlaneAvailabilityZones: ${problem.message}`);
    }
    const domains = zones.map((name) => ({ name, controlPlane: chosen.length > 0 ? chosen.includes(name) : !omit }));
    pass.status.failureDomains = domains.length > 0 ? domains : undefined;
    return undefined;
  });
}
