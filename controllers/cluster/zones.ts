import { unlessForbidden } from '../../cloud/lookup/failures.js';
import { Resolver } from '../../cloud/lookup/resolver.js';
import { resolveZones } from './resolve.js';
import type { ClusterScope } from './scope.js';

/** Cluster API takes no more. */
const MOST_FAILURE_DOMAINS = 100;

export async function reportFailureDomains({ context, deps, project }: ClusterScope): Promise<undefined> {
  const { controlPlaneAvailabilityZones: chosen = [], controlPlaneOmitAvailabilityZone: omit = false } =
    context.object.spec;
  const listed = await unlessForbidden(project.references.zones());
  const zones = (listed ?? chosen).toSorted().slice(0, MOST_FAILURE_DOMAINS);
  const resolver = new Resolver();
  if (chosen.some((name) => !zones.includes(name)))
    await resolveZones(resolver, project.references, context.object.spec);
  for (const { error } of resolver.warnings)
    deps.events.warning(context.object, 'ReferenceNotFound', `controlPlaneAvailabilityZones: ${error.message}`);
  const domains = zones.map((name) => ({ name, controlPlane: chosen.length > 0 ? chosen.includes(name) : !omit }));
  context.status.failureDomains = domains.length > 0 ? domains : undefined;
}
