// Looks up what a cluster's spec names, with the controllers' own resolver, and reports what cannot be found.
import type { ClusterSpec } from '../../../api/index.js';
import { Resolver } from '../../../cloud/lookup/resolver.js';
import { isUuid } from '../../../cloud/uuid.js';
import { desiredResources } from '../../../controllers/cluster/desired-resources.js';
import { resolveGateway, resolveNetwork, resolveZones } from '../../../controllers/cluster/resolve.js';
import { portSecurityField } from '../../../controllers/resources/server/port-request.js';
import type { Router } from '../../../openstack/neutron.js';
import type { Located } from '../admission.js';
import type { ClusterPlan } from '../plan.js';
import { reportFailures, unlessPlaceholder, type Context } from '../references.js';
import { ownRules } from '../values/rules.js';
import { checkBalancer, type BalancerCheck } from './load-balancer.js';
import { networkOfCluster, type KnownNetwork } from './networks.js';

/** A cluster, with what its references have led to. */
export interface ResolvedCluster {
  plan: ClusterPlan;
  cluster: Located<ClusterSpec>;
  desired: ReturnType<typeof desiredResources>;
  hasExternalNetwork: boolean;
  external?: KnownNetwork;
  network?: KnownNetwork;
  router?: Router;
  balancer?: BalancerCheck;
}

export async function resolveCluster(
  plan: ClusterPlan,
  cluster: Located<ClusterSpec>,
  context: Context,
): Promise<ResolvedCluster> {
  const { project, findings, readNetwork } = context;
  const { references } = project;
  const { spec } = cluster;
  const resolver = new Resolver();
  const wantsExternal = spec.enableExternalNetwork !== false;
  const external = wantsExternal
    ? await resolver.at('externalNetwork').required(references.externalNetwork(spec.externalNetwork))
    : undefined;
  // One that is misspelt counts too, so that the quotas are right once it has been corrected.
  const hasExternalNetwork = external !== undefined || resolver.failures.length > 0;
  const desired = desiredResources(spec, hasExternalNetwork);

  await resolveZones(resolver, references, spec);
  if (desired.subnets.length > 0) {
    const field = resolver.at('managedNetwork', 'enablePortSecurity');
    await field.required(portSecurityField(project, spec.managedNetwork?.enablePortSecurity));
  } else {
    const id = (await resolveNetwork(resolver, references, spec))?.network.id;
    if (spec.primarySubnet) await resolver.at('primarySubnet').required(references.subnet(spec.primarySubnet, id));
    for (const [index, { failureDomain, subnet }] of (id ? (spec.failureDomainSubnets ?? []) : []).entries()) {
      await resolver.at('failureDomainSubnets', index, 'failureDomain').unconfirmed(references.zone(failureDomain));
      await resolver.at('failureDomainSubnets', index, 'subnet').required(references.subnet(subnet, id));
    }
  }
  const router = spec.router && (await resolver.at('router').required(references.router(spec.router)));
  if (desired.router) await resolveGateway(resolver, references, spec, external?.id);
  for (const { path, rule } of ownRules(spec)) {
    const id = rule.remote_group_id;
    if (id && isUuid(id)) await resolver.at(...path, 'remoteGroupID').unconfirmed(references.securityGroups({ id }));
  }
  const network = await networkOfCluster(plan, context);
  const balancer = desired.loadBalancer ? await checkBalancer(resolver, context, spec, network) : undefined;
  reportFailures(resolver.failures, findings, unlessPlaceholder(cluster));
  const outside = external && (await readNetwork(external.id));
  return { plan, cluster, desired, hasExternalNetwork, external: outside, network, router, balancer };
}
