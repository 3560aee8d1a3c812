// What Octavia would refuse for a cluster's load balancer.
import type { ClusterSpec } from '../../../api/index.js';
import { unlessForbidden } from '../../../cloud/lookup/failures.js';
import type { Resolver } from '../../../cloud/lookup/resolver.js';
import { resolveLoadBalancer } from '../../../controllers/cluster/resolve.js';
import { loadBalancerSpec } from '../../../controllers/resources/load-balancer.js';
import { call } from '../../shared/session.js';
import { error, warning, type Problem } from '../problems.js';
import type { Context } from '../references.js';
import { BALANCER_PATH } from '../values/api-server.js';
import type { KnownNetwork } from './networks.js';

export interface BalancerCheck {
  problems: Problem[];
  /** Where its address is, if that is known. */
  network?: KnownNetwork;
  subnetId?: string;
}

export async function checkBalancer(
  resolver: Resolver,
  { project, readNetwork }: Context,
  spec: ClusterSpec,
  ofCluster: KnownNetwork | undefined,
): Promise<BalancerCheck> {
  const { references, caches } = project;
  // The list of providers shows whether the cloud has Octavia at all.
  const listing = unlessForbidden(references.loadBalancerProviders()).then((names) => names ?? []);
  const providers = await resolver.at(...BALANCER_PATH).required(listing);
  if (!providers) return { problems: [] };
  if (!(await unlessForbidden(caches.loadBalancers.kind.list(call)))) {
    const advice = "ask the cloud's operator for a role such as load-balancer_member, or use managedVIP";
    return {
      problems: [error(BALANCER_PATH, `Octavia does not let these credentials list load balancers; ${advice}`)],
    };
  }

  const { provider, vip_network_id, vip_subnet_id: subnetId } = await resolveLoadBalancer(resolver, references, spec);
  const { allowedCIDRs = [], network: networkRef, subnets = [] } = loadBalancerSpec(spec) ?? {};
  const isOvn = (provider ?? providers.join()) === 'ovn';
  const unenforced =
    "Octavia's ovn provider refuses allowedCIDRs, so anyone could connect; remove them, or use amphora";
  const problems = isOvn && allowedCIDRs.length > 0 ? [warning([...BALANCER_PATH, 'allowedCIDRs'], unenforced)] : [];
  if (!networkRef && subnets.length === 0) return { problems, network: ofCluster };

  const [subnet] = subnetId
    ? ((await unlessForbidden(project.api.neutron.subnets.list({ id: subnetId }, call))) ?? [])
    : [];
  const networkId = vip_network_id ?? subnet?.network_id;
  return { problems, subnetId, network: networkId ? await readNetwork(networkId) : undefined };
}
