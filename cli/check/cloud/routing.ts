// Whether a cluster can have its router and its floating IPs.
import { unlessForbidden } from '../../../cloud/lookup/failures.js';
import { namesOf } from '../../../cloud/names.js';
import { call } from '../../shared/session.js';
import type { ClusterPlan } from '../plan.js';
import type { Problem } from '../problems.js';
import type { Context } from '../references.js';
import { allocationOf, externalNetworkProblems, wantedFloatingIps } from './floating-ips.js';
import { hasDefaultPort } from './machine-ports.js';
import type { KnownNetwork } from './networks.js';
import { forAdministrators } from './policy.js';
import type { ResolvedCluster } from './resolved-cluster.js';
import { overlapProblems, routeProblems } from './routers.js';

/** The fields that decide how a cluster reaches the outside. */
const ROUTING_FIELDS = ['enableExternalNetwork', 'externalNetwork', 'router', 'apiServer', 'controlPlaneEndpoint'];

export async function routingProblems(resolved: ResolvedCluster, context: Context): Promise<Problem[]> {
  const { plan, cluster, desired, hasExternalNetwork, external, network } = resolved;
  const { project, readNetwork } = context;
  const { spec } = cluster;
  if (!ROUTING_FIELDS.every((field) => cluster.isKnown(field))) return [];
  // The look-up has failed, and has been reported.
  if (hasExternalNetwork && !external) return [];
  const floatingIps = wantedFloatingIps(spec, hasExternalNetwork);
  const usesExternal = desired.router || floatingIps.some(({ address }) => !address);
  const problems = usesExternal ? [...externalNetworkProblems(['externalNetwork'], external)] : [];
  if (problems.length > 0) return problems;

  // Once a cluster has its network, its subnets are on the router, and others may have added routers.
  const isNew = network && !network.id && !(await hasItsNetwork(plan, context));
  const router = isNew ? resolved.router : undefined;
  if (isNew) {
    const gateway = desired.router ? external?.id : router?.external_gateway_info?.network_id;
    problems.push(...(await overlapProblems(context, network, router, gateway)));
    if (desired.router && spec.managedRouter?.externalIPs?.length)
      problems.push(
        forAdministrators(['managedRouter', 'externalIPs'], "choose a router's external subnet or address"),
      );
  }
  for (const wanted of floatingIps) {
    const allocation = await allocationOf(project, wanted, external);
    const source = allocation.networkId ? await readNetwork(allocation.networkId) : undefined;
    const target = targetOf(resolved, wanted.user);
    problems.push(...allocation.problems);
    if (source && target)
      problems.push(...(await routeProblems(project, wanted.path, { network: target, external: source, router })));
  }
  return problems;
}

async function hasItsNetwork({ namespace, name }: ClusterPlan, { project }: Context): Promise<boolean> {
  const query = { name: namesOf(namespace, name).network, project_id: project.id };
  return (await unlessForbidden(project.api.neutron.networks.list(query, call)))?.length !== 0;
}

/** The network of the port that a floating IP would lead to, if that is known. */
function targetOf(
  { plan, desired, network, balancer }: ResolvedCluster,
  user: 'api' | 'bastion',
): KnownNetwork | undefined {
  if (user === 'api' && (desired.loadBalancer || desired.virtualIp)) return balancer ? balancer.network : network;
  const servers = plan.groups.filter(({ role }) => role === (user === 'api' ? 'controlPlane' : 'bastion'));
  return servers.length > 0 && servers.every(hasDefaultPort) ? network : undefined;
}
