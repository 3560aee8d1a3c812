// The request that creates the API's load balancer, and what its refusal means.
import { chooseFlavor, chooseProvider } from '../../cloud/lookup/load-balancer-options.js';
import { deleteCommand, describe, isAbandonedVipPort } from '../../cloud/blockers.js';
import { NEUTRON_TAGS } from '../../cloud/tags/encode.js';
import { UserError } from '../../cloud/user-error.js';
import { planTagSet } from '../../cloud/tags/plan.js';
import type { UnconfirmedReferences } from '../../cloud/lookup/unconfirmed.js';
import type { OpenStackError } from '../../openstack/errors.js';
import { loadBalancerSpec } from '../resources/load-balancer.js';
import { wantedFixedIp } from './api-address.js';
import type { ClusterScope } from './scope.js';
import { apiSubnetId } from './virtual-ip.js';

export type BalancerRequest = Awaited<ReturnType<typeof balancerRequest>>;

/** It has no listeners: Octavia makes the VIP's port first, and leaves that behind if it then refuses one of them. */
export async function balancerRequest(scope: ClusterScope, unconfirmed: UnconfirmedReferences) {
  const { context, deps, project, names, desiredTags } = scope;
  const { spec } = context.object;
  const wanted = loadBalancerSpec(spec);
  const provider = await chooseProvider(project.references, wanted?.provider);
  const flavor = await chooseFlavor(project.references, wanted?.flavor);
  if (provider.warning) deps.events.warning(context.object, 'OctaviaProviderNotFound', provider.warning);
  if (flavor.warning) deps.events.warning(context.object, 'OctaviaFlavorNotFound', flavor.warning);
  const address = await wantedFixedIp(scope);
  const { tags } = planTagSet([], desiredTags, NEUTRON_TAGS);
  return {
    name: names.loadBalancer,
    description: names.description,
    ...(await vipPlace(scope, address, unconfirmed)),
    vip_address: address,
    // A flavor implies its provider, and Octavia refuses any other name for that one.
    provider: provider.warning && flavor.value ? undefined : provider.value,
    flavor_id: flavor.value,
    availability_zone: wanted?.availabilityZone === '' ? undefined : wanted?.availabilityZone,
    tags: tags.length > 0 ? tags : undefined,
  };
}

async function vipPlace(scope: ClusterScope, address: string | undefined, unconfirmed: UnconfirmedReferences) {
  const { context, project } = scope;
  const { references } = project;
  const { network, subnets: [subnet] = [] } = loadBalancerSpec(context.object.spec) ?? {};
  const networkId = network && (await unconfirmed.idOf(network, references.network));
  if (subnet)
    return {
      vip_subnet_id: await unconfirmed.idOf(subnet, (ref) => references.subnet(ref, networkId)),
      vip_network_id: networkId,
    };
  const subnetId = networkId ? undefined : await apiSubnetId(scope, address);
  // Given a network alone, Octavia picks a subnet that fits, even among those that the project cannot list.
  return subnetId ? { vip_subnet_id: subnetId } : { vip_network_id: networkId ?? context.status.network?.id };
}

/** Throws a Problem if it can say more than Octavia did. */
export async function diagnoseRefusal(
  scope: ClusterScope,
  request: BalancerRequest,
  { status, message }: OpenStackError,
): Promise<void> {
  const { availability_zone: zone, vip_address: address } = request;
  if (zone && /availability.zone/i.test(message)) await scope.project.references.loadBalancerZone(zone);
  // Depending on the provider and its release, a taken address is either of these.
  if (address && (status === 409 || status === 500)) await reportLeakedPort(scope, request, address);
}

async function reportLeakedPort({ project, call }: ClusterScope, request: BalancerRequest, address: string) {
  const { vip_network_id: network_id, vip_subnet_id: subnetId } = request;
  const fixed_ips = [`ip_address=${address}`, ...(subnetId ? [`subnet_id=${subnetId}`] : [])];
  const [port] = await project.api.neutron.ports.list({ network_id, fixed_ips }, call);
  if (!port || !(await isAbandonedVipPort(project.api, port, call))) return;
  throw new UserError(
    'ResourceInUse',
    `address ${address} is held by ${describe('port', port)}, which Octavia left behind when it refused a load balancer; remove it with: ${deleteCommand('port', port.id)}`,
  );
}
