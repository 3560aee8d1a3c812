import { NEUTRON_TAGS } from '../../cloud/encoding.js';
import { familyOf } from '../../cloud/ip.js';
import { planTagSet } from '../../cloud/tag-plan.js';
import { OpenStackError } from '../../openstack/errors.js';
import type { LoadBalancer } from '../../openstack/octavia.js';
import { awaitingBalancer, balancedPorts, balancerInError, loadBalancerSpec } from '../balancer.js';
import type { Outcome } from '../reconcile/outcome.js';
import { frontPort, wantedFixedIp } from './api-address.js';
import { allowedCidrsOf, listenerBody, monitorBody, poolBody } from './listener-plan.js';
import { syncListeners } from './listeners.js';
import { networkStatus } from './network.js';
import { isInhabited, summaryOf, type ClusterScope } from './scope.js';
import { apiSubnetId } from './virtual-ip.js';

export const BALANCER_SLOT = 'loadbalancer';

/** Returns the API's address, once the load balancer can take members. */
export async function ensureLoadBalancer(scope: ClusterScope): Promise<string | Outcome> {
  const { pass } = scope;
  const { status } = pass;
  const balancer = await findOrCreate(scope);
  const { id, vip_address, vip_port_id, provisioning_status } = balancer;
  const before = status.apiServerManagedLoadBalancer?.id === id ? status.apiServerManagedLoadBalancer : undefined;
  const summary = { ip: '', ...before, ...summaryOf(balancer), internalIP: vip_address };
  summary.loadBalancerNetwork ??= await networkOf(scope, balancer);
  status.apiServerManagedLoadBalancer = summary;

  if (provisioning_status === 'ERROR') throw balancerInError(balancer);
  if (provisioning_status !== 'ACTIVE' && provisioning_status !== 'PENDING_UPDATE') {
    return awaitingBalancer(`load balancer ${id}, which is ${provisioning_status}`);
  }
  const floatingIp = await frontPort(scope, vip_port_id, summary.ip === '' ? undefined : summary.ip);
  summary.ip = floatingIp ?? '';
  // Later edits of the listeners are a follow-up, so that they do not make a working cluster look unready.
  const listeners = pass.provisioned ? undefined : await syncListeners(scope);
  return listeners?.reason === 'WaitingForLoadBalancer' ? listeners : (floatingIp ?? vip_address);
}

async function findOrCreate(scope: ClusterScope): Promise<LoadBalancer> {
  const { engine, project } = scope;
  const ensure = (whole: boolean) =>
    engine.ensure(project.inventories.loadBalancers, BALANCER_SLOT, {
      irreplaceable: () => isInhabited(scope),
      body: () => requestFor(scope, whole),
    });
  try {
    return await ensure(true);
  } catch (error) {
    // The provider lacks something that the whole request asked for. Piece by piece, we learn what.
    if (!(error instanceof OpenStackError) || error.kind !== 'unsupported') throw error;
    return ensure(false);
  }
}

async function requestFor(scope: ClusterScope, whole: boolean) {
  const { pass, project, names, labelling } = scope;
  const { references } = project;
  const { spec } = pass.object;
  const { provider, flavor, availabilityZone } = loadBalancerSpec(spec) ?? {};
  const subnet = await vipSubnetOf(scope);
  const offered = provider
    ? [(await references.loadBalancerProvider(provider)).name]
    : await references.loadBalancerProviders();
  const only = offered.length === 1 ? offered[0] : undefined;
  const { tags } = planTagSet([], labelling, NEUTRON_TAGS);
  const tagged = tags.length > 0 ? { tags } : {};
  const listeners = balancedPorts(spec).map((port) => {
    const name = names.listener(port);
    const cidrs = allowedCidrsOf(pass, familyOf(subnet.cidr));
    const default_pool = { ...poolBody(name, only), ...tagged, healthmonitor: monitorBody(name, spec) };
    return {
      ...listenerBody(name, port),
      ...tagged,
      allowed_cidrs: cidrs.length > 0 ? cidrs : undefined,
      default_pool,
    };
  });
  return {
    name: names.loadBalancer,
    description: names.description,
    vip_subnet_id: subnet.id,
    vip_address: await wantedFixedIp(spec),
    provider: only,
    flavor_id: flavor ? (await references.loadBalancerFlavor(flavor)).id : undefined,
    availability_zone: availabilityZone ? (await references.loadBalancerZone(availabilityZone)).name : undefined,
    listeners: whole ? listeners : undefined,
    ...tagged,
  };
}

async function vipSubnetOf(scope: ClusterScope): Promise<{ id: string; cidr: string }> {
  const { pass, project } = scope;
  const { references } = project;
  const { network, subnets: [subnet] = [] } = loadBalancerSpec(pass.object.spec) ?? {};
  const networkId = network && (await references.network(network)).id;
  if (subnet) return references.subnet(subnet, networkId);
  const own = networkId
    ? (await references.subnetsOf(networkId)).toSorted((a, b) => a.ip_version - b.ip_version)
    : pass.status.network?.subnets;
  const preferred = networkId ? undefined : await apiSubnetId(scope);
  return (
    own?.find(({ id }) => id === preferred) ?? own?.[0] ?? references.subnet({}, networkId ?? pass.status.network?.id)
  );
}

async function networkOf(
  { pass, project: { references } }: ClusterScope,
  { vip_network_id: id, vip_subnet_id }: LoadBalancer,
) {
  if (!id || id === pass.status.network?.id) return id ? pass.status.network : undefined;
  return networkStatus(await references.network({ id }), [await references.subnet({ id: vip_subnet_id })]);
}
