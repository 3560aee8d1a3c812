import { UserError } from '../../cloud/user-error.js';
import { Resolver } from '../../cloud/lookup/resolver.js';
import { done, needsAction, type Result } from '../framework/result.js';
import { summaryOf, type ClusterScope } from './scope.js';

/** Nothing tells us of a subnet that somebody creates. */
const RECHECK_MS = 30_000;

/** Notes each zone's subnet in `status.network`. One that has been found is kept, since its filter may come to match another. */
export async function findZoneSubnets({ context, project }: ClusterScope): Promise<Result | undefined> {
  const { spec, status: stored } = context.object;
  const { network } = context.status;
  if (!network || !spec.failureDomainSubnets?.length) return undefined;
  const known = stored?.network?.id === network.id && context.provisioned ? stored.network.subnets : undefined;
  const subnets = [...(network.subnets ?? [])];
  const resolver = new Resolver();
  for (const { failureDomain, subnet: ref } of spec.failureDomainSubnets) {
    const subnet =
      known?.find((each) => each.failureDomain === failureDomain) ??
      (await resolver.required(project.references.subnet(ref, network.id)));
    if (!subnet) continue;
    const index = subnets.findIndex(
      (each) => each.id === subnet.id && (each.failureDomain ?? failureDomain) === failureDomain,
    );
    subnets[index < 0 ? subnets.length : index] = { ...summaryOf(subnet), cidr: subnet.cidr, failureDomain };
  }
  context.status.network = { ...network, subnets };

  const error = resolver.failures[0]?.error;
  if (!error) return done;
  if (!(error instanceof UserError)) throw error;
  // A mistake in a zone that was added later says nothing about the cluster that runs.
  return { ...needsAction(error.reason, `failureDomainSubnets: ${error.message}`, RECHECK_MS), ready: 'Unchanged' };
}
