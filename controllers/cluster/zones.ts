import { unlessForbidden } from '../../cloud/lookup/failures.js';
import { Resolver } from '../../cloud/lookup/resolver.js';
import { resolveZones } from './resolve.js';
import type { ClusterScope } from './scope.js';

/** Cluster API takes no more. */
const MOST_FAILURE_DOMAINS = 100;

export async function reportFailureDomains({ context, deps, project }: ClusterScope): Promise<undefined> {
  const { spec } = context.object;
  const { controlPlaneAvailabilityZones: chosen = [], controlPlaneOmitAvailabilityZone: omit = false } = spec;
  const withSubnet = spec.failureDomainSubnets?.map(({ failureDomain }) => failureDomain) ?? [];
  const listed = await unlessForbidden(project.references.zones());
  const zones = (listed ?? chosen).toSorted().slice(0, MOST_FAILURE_DOMAINS);
  const resolver = new Resolver();
  if (chosen.some((name) => !zones.includes(name))) await resolveZones(resolver, project.references, spec);
  for (const { error } of resolver.warnings)
    deps.events.warning(context.object, 'ReferenceNotFound', `controlPlaneAvailabilityZones: ${error.message}`);
  const isChosen = (name: string) => (chosen.length > 0 ? chosen.includes(name) : !omit);
  const hasSubnet = (name: string) => withSubnet.length === 0 || withSubnet.includes(name);
  const domains = zones.map((name) => ({ name, controlPlane: isChosen(name) && hasSubnet(name) }));
  context.status.failureDomains = domains.length > 0 ? domains : undefined;
}
