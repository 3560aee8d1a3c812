// The request that creates the API's load balancer, and what its refusal means.
import { deleteCommand, describe, isAbandonedVipPort } from '../../cloud/blockers.js';
import { NEUTRON_TAGS } from '../../cloud/tags/encode.js';
import { UserError } from '../../cloud/user-error.js';
import { planTagSet } from '../../cloud/tags/plan.js';
import type { Resolver } from '../../cloud/lookup/resolver.js';
import type { OpenStackError } from '../../openstack/errors.js';
import { wantedFixedIp } from './api-address.js';
import { resolveLoadBalancer } from './resolve.js';
import type { ClusterScope } from './scope.js';
import { apiSubnetId } from './virtual-ip.js';

export type BalancerRequest = Awaited<ReturnType<typeof balancerRequest>>;

/** It has no listeners: Octavia makes the VIP's port first, and leaves that behind if it then refuses one of them. */
export async function balancerRequest(scope: ClusterScope, resolver: Resolver) {
  const { context, deps, project, names, desiredTags } = scope;
  const resolved = await resolveLoadBalancer(resolver, project.references, context.object.spec);
  resolver.throwFirstError();
  for (const { path, error } of resolver.warnings) {
    if (path.at(-1) === 'provider') deps.events.warning(context.object, 'OctaviaProviderNotFound', error.message);
    if (path.at(-1) === 'flavor') deps.events.warning(context.object, 'OctaviaFlavorNotFound', error.message);
  }
  const address = await wantedFixedIp(scope);
  if (!resolved.vip_network_id && !resolved.vip_subnet_id) {
    resolved.vip_subnet_id = await apiSubnetId(scope, address);
    // Given a network alone, Octavia picks a subnet that fits, even among those that the project cannot list.
    if (!resolved.vip_subnet_id) resolved.vip_network_id = context.status.network?.id;
  }
  const { tags } = planTagSet([], desiredTags, NEUTRON_TAGS);
  return {
    name: names.loadBalancer,
    description: names.description,
    ...resolved,
    vip_address: address,
    tags: tags.length > 0 ? tags : undefined,
  };
}

/** Throws a UserError if Octavia has refused the address because it leaked a port with it earlier. */
export async function diagnoseRefusal(
  { project, call }: ClusterScope,
  request: BalancerRequest,
  { status }: OpenStackError,
) {
  const { vip_address: address, vip_network_id: network_id, vip_subnet_id: subnetId } = request;
  // Depending on the provider and its release, a taken address gives either of these.
  if (!address || (status !== 409 && status !== 500)) return;
  const fixed_ips = [`ip_address=${address}`, ...(subnetId ? [`subnet_id=${subnetId}`] : [])];
  const [port] = await project.api.neutron.ports.list({ network_id, fixed_ips }, call);
  if (!port || !(await isAbandonedVipPort(project.api, port, call))) return;
  throw new UserError(
    'ResourceInUse',
    `address ${address} is held by ${describe('port', port)}, which Octavia left behind when it refused a load balancer; remove it with: ${deleteCommand('port', port.id)}`,
  );
}
