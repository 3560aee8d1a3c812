import { throwExplained, unlessForbidden } from '../../cloud/lookup/failures.js';
import { Resolver } from '../../cloud/lookup/resolver.js';
import type { LoadBalancer } from '../../openstack/octavia.js';
import { awaitingBalancer, BALANCER_SLOT, balancerInError, loadBalancerSpec } from '../resources/load-balancer.js';
import { needsAction, type Result } from '../framework/result.js';
import { disabled } from '../resources/damage.js';
import { balancerRequest, diagnoseRefusal, type BalancerRequest } from './load-balancer-request.js';
import { networkStatus } from './network.js';
import { desiredResourcesOf, hasBootedMachines, summaryOf, type ClusterScope } from './scope.js';

export async function ensureLoadBalancer(scope: ClusterScope): Promise<Result | undefined> {
  const { context } = scope;
  const { status } = context;
  if (!desiredResourcesOf(scope).loadBalancer) return undefined;
  const balancer = await findOrCreate(scope);
  const { id, vip_address, vip_subnet_id, provisioning_status } = balancer;
  const before = status.apiServerManagedLoadBalancer?.id === id ? status.apiServerManagedLoadBalancer : undefined;
  const summary = { ip: '', ...before, ...summaryOf(balancer), internalIP: vip_address };
  if (!summary.loadBalancerNetwork?.subnets?.some((subnet) => subnet.id === vip_subnet_id)) {
    summary.loadBalancerNetwork = await networkOf(scope, balancer);
  }
  status.apiServerManagedLoadBalancer = summary;

  if (provisioning_status === 'ERROR') throw balancerInError(balancer);
  if (provisioning_status !== 'ACTIVE' && provisioning_status !== 'PENDING_UPDATE') {
    return awaitingBalancer(`load balancer ${id}, which is ${provisioning_status}`);
  }
  return undefined;
}

async function findOrCreate(scope: ClusterScope): Promise<LoadBalancer> {
  const { resources, project } = scope;
  const resolver = new Resolver();
  let request: BalancerRequest | undefined;
  try {
    return await resources.ensure(project.caches.loadBalancers, BALANCER_SLOT, {
      irreplaceable: () => hasBootedMachines(scope),
      body: async () => (request = await balancerRequest(scope, resolver)),
    });
  } catch (error) {
    return throwExplained(resolver.explain(error), (refusal) => request && diagnoseRefusal(scope, request, refusal));
  }
}

/** The providers that keep the port of the load balancer's address in the project, where we can see it. */
const PROVIDERS_WITH_PORT = ['amphora', 'amphorav2', 'octavia', 'ovn'];

export async function checkLoadBalancer(scope: ClusterScope): Promise<Result | undefined> {
  const { context, project, watches, call } = scope;
  const balancer = await findLoadBalancer(scope);
  if (!balancer || !context.provisioned) return undefined;
  const { id, admin_state_up, provider, vip_port_id, vip_address } = balancer;
  if (admin_state_up === false) return disabled(`load balancer ${id}`, `openstack loadbalancer set --enable ${id}`);
  if (!PROVIDERS_WITH_PORT.includes(provider) || (await watches.get(project.caches.ports, vip_port_id, call)))
    return undefined;
  return needsAction(
    'ResourceDeleted',
    `port ${vip_port_id}, which held the address ${vip_address} of load balancer ${id}, has been deleted; ask the cloud's operator to fail the load balancer over, or replace the cluster`,
  );
}

/** The cluster's own network, unless the VIP is somewhere else. */
async function networkOf(
  { context, project, call }: ClusterScope,
  { vip_network_id: id, vip_subnet_id }: LoadBalancer,
) {
  const { neutron } = project.api;
  const own = context.status.network;
  const { network, subnets } = loadBalancerSpec(context.object.spec) ?? {};
  if (!id) return undefined;
  if (!network && !subnets?.length && own?.subnets?.some((subnet) => subnet.id === vip_subnet_id)) return own;
  const name = id === own?.id ? own.name : (await unlessForbidden(neutron.networks.get(id, call)))?.name;
  const subnet = await unlessForbidden(neutron.subnets.get(vip_subnet_id, call));
  return networkStatus({ id, name: name ?? '' }, [subnet ?? { id: vip_subnet_id, name: '', cidr: '' }]);
}

/** The cluster's load balancer, for the steps that need the step `loadBalancer`. Undefined if the spec asks for none. */
export async function findLoadBalancer({
  context,
  resources,
  project,
}: ClusterScope): Promise<LoadBalancer | undefined> {
  return loadBalancerSpec(context.object.spec) && resources.find(project.caches.loadBalancers, BALANCER_SLOT);
}
