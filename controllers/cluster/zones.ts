import type { ClusterScope } from './scope.js';

/** Cluster API takes no more. */
const MOST_FAILURE_DOMAINS = 100;

export async function reportFailureDomains({ pass, project, engine }: ClusterScope): Promise<undefined> {
  const { controlPlaneAvailabilityZones: chosen = [], controlPlaneOmitAvailabilityZone: omit = false } =
    pass.object.spec;
  await engine.routine('zones', [chosen, omit], async () => {
    const zones = (await project.references.zones()).toSorted().slice(0, MOST_FAILURE_DOMAINS);
    // A zone that is down for now must not fail a running cluster, but a typo must not go unnoticed.
    if (!pass.provisioned && chosen.length > 0 && !chosen.some((name) => zones.includes(name))) {
      await project.references.zone(chosen[0] ?? '');
    }
    const domains = zones.map((name) => ({ name, controlPlane: chosen.length > 0 ? chosen.includes(name) : !omit }));
    pass.status.failureDomains = domains.length > 0 ? domains : undefined;
    return undefined;
  });
}
