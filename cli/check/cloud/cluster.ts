// Checks a cluster's own resources against the cloud. The controllers' own resolver looks up what the spec names.
import type { ClusterSpec } from '../../../api/index.js';
import { unlessForbidden } from '../../../cloud/lookup/failures.js';
import { Resolver } from '../../../cloud/lookup/resolver.js';
import { namesOf } from '../../../cloud/names.js';
import { isUuid } from '../../../cloud/uuid.js';
import { desiredResources } from '../../../controllers/cluster/desired-resources.js';
import { resolveGateway, resolveNetwork, resolveZones } from '../../../controllers/cluster/resolve.js';
import { isSecuredByDefault, portSecurityField } from '../../../controllers/resources/server/port-request.js';
import type { Router } from '../../../openstack/neutron.js';
import { call } from '../../shared/session.js';
import { report, type Located } from '../admission.js';
import { clusterDemand } from '../demand.js';
import type { ClusterPlan, Group } from '../plan.js';
import { error, type Problem } from '../problems.js';
import { reportFailures, unlessPlaceholder, type Context } from '../references.js';
import { BALANCER_PATH } from '../values/api-server.js';
import { ownRules } from '../values/rules.js';
import type { AddressUse } from './addresses.js';
import { virtualIpProblems, wantedAddress } from './api-address.js';
import { allocationOf, externalNetworkProblems, wantedFloatingIps } from './floating-ips.js';
import { checkBalancer, type BalancerCheck } from './load-balancer.js';
import type { Needs } from './needs.js';
import { networkOfCluster, type KnownNetwork } from './networks.js';
import { forAdministrators } from './policy.js';
import { membershipProblems, usabilityProblems } from './ports.js';
import { overlapProblems, routeProblems } from './routers.js';

/** A cluster, with what its references have led to. */
interface Resolved {
  plan: ClusterPlan;
  cluster: Located<ClusterSpec>;
  desired: ReturnType<typeof desiredResources>;
  hasExternalNetwork: boolean;
  external?: KnownNetwork;
  network?: KnownNetwork;
  router?: Router;
  balancer?: BalancerCheck;
}

/** The fields that decide how a cluster reaches the outside. */
const ROUTING_FIELDS = ['enableExternalNetwork', 'externalNetwork', 'router', 'apiServer', 'controlPlaneEndpoint'];

export async function checkCluster(plan: ClusterPlan, cluster: Located<ClusterSpec>, context: Context): Promise<Needs> {
  const resolved = await resolveCluster(plan, cluster, context);
  const { network, balancer, hasExternalNetwork } = resolved;
  const hasPorts = resolved.desired.virtualIp || plan.groups.some(hasDefaultPort);
  const api = await checkApiAddress(resolved, context);
  report(context.findings, cluster, [
    ...(network && hasPorts ? usabilityProblems([cluster.spec.network ? 'network' : 'subnets'], network) : []),
    ...(balancer?.problems ?? []),
    ...api.problems,
    ...(ROUTING_FIELDS.every((field) => cluster.isKnown(field)) ? await routingProblems(resolved, context) : []),
  ]);
  return { demand: clusterDemand(cluster, plan.groups, hasExternalNetwork), addresses: api.uses };
}

async function resolveCluster(plan: ClusterPlan, cluster: Located<ClusterSpec>, context: Context): Promise<Resolved> {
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

async function checkApiAddress({ cluster, desired, balancer, ...resolved }: Resolved, { project }: Context) {
  const { spec } = cluster;
  const network = desired.virtualIp ? resolved.network : balancer?.network;
  const problems: Problem[] = [];
  if (!network || !cluster.isKnown('apiServer')) return { problems, uses: [] };
  if (balancer && network.subnets?.length === 0)
    problems.push(error(BALANCER_PATH, `${network.title} has no subnet for the load balancer's address; add one`));
  const wanted = wantedAddress(spec);
  if (wanted) problems.push(...membershipProblems(wanted.path, wanted.address, network, balancer?.subnetId));
  if (desired.virtualIp && network.id)
    problems.push(
      ...virtualIpProblems(spec, network, await isSecuredByDefault(project, { spec, status: {} }, network.id)),
    );
  const use: AddressUse = {
    network,
    named: wanted && { kind: 'IP address', value: wanted.address },
    count: 1,
    surge: 0,
    where: cluster.at(...(wanted?.path ?? ['apiServer'])),
  };
  return { problems, uses: [use] };
}

async function routingProblems(resolved: Resolved, context: Context): Promise<Problem[]> {
  const { plan, cluster, desired, hasExternalNetwork, external, network } = resolved;
  const { project, readNetwork } = context;
  const { spec } = cluster;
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

/** Whether the machines have one port, on the cluster's network. */
function hasDefaultPort({ machine }: Group): boolean {
  return machine.isKnown('ports') && !machine.spec.ports?.length;
}

/** The network of the port that a floating IP would lead to, if that is known. */
function targetOf({ plan, desired, network, balancer }: Resolved, user: 'api' | 'bastion'): KnownNetwork | undefined {
  if (user === 'api' && (desired.loadBalancer || desired.virtualIp)) return balancer ? balancer.network : network;
  const servers = plan.groups.filter(({ role }) => role === (user === 'api' ? 'controlPlane' : 'bastion'));
  return servers.length > 0 && servers.every(hasDefaultPort) ? network : undefined;
}
