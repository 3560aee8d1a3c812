import { createHash } from 'node:crypto';
import type { z } from 'zod';
import { fail, type Call } from '../call.js';
import { createPort, type Port } from '../neutron/ports.js';
import type { LoadBalancer, loadBalancerInput } from './model.js';
import { addListener, checkQuota, newPart, partsOf, pend, removeLoadBalancer } from './parts.js';

type Input = z.infer<typeof loadBalancerInput>;

/** A UUID that follows from the name, since the settings list flavors by name alone. */
export function flavorId(name: string): string {
  const hex = createHash('sha256').update(name).digest('hex');
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

function createVipPort(call: Call, id: string, { vip_subnet_id, vip_network_id, vip_address }: Input): Port {
  const { subnets } = call.region;
  if (!vip_subnet_id && !vip_network_id) {
    fail(400, 'Validation failure: VIP must contain one of: vip_port_id, vip_network_id, vip_subnet_id.');
  }
  const subnet = vip_subnet_id
    ? subnets.get(vip_subnet_id)
    : subnets.by('network_id', vip_network_id ?? '').sort((a, b) => a.ip_version - b.ip_version)[0];
  if (!subnet || subnet.network_id !== (vip_network_id ?? subnet.network_id)) {
    fail(400, `Subnet ${vip_subnet_id ?? ''} not found.`);
  }
  return createPort(call, {
    name: `octavia-lb-${id}`,
    network_id: subnet.network_id,
    fixed_ips: [{ subnet_id: subnet.id, ip_address: vip_address }],
    device_id: `lb-${id}`,
    device_owner: 'Octavia',
    admin_state_up: false,
    security_groups: [],
  });
}

export function createLoadBalancer(call: Call, input: Input): LoadBalancer {
  const { region } = call;
  const { loadBalancerProviders, loadBalancerFlavors, loadBalancerZones } = region.settings;
  const { listeners = [], flavor_id = null, availability_zone = null, ...fields } = input;
  const provider = input.provider ?? loadBalancerProviders[0] ?? '';
  if (!loadBalancerProviders.includes(provider)) fail(400, `Provider '${provider}' is not enabled.`);
  if (flavor_id && !loadBalancerFlavors.map(flavorId).includes(flavor_id)) {
    fail(400, 'Validation failure: Invalid flavor_id.');
  }
  if (availability_zone && !loadBalancerZones.includes(availability_zone)) {
    fail(400, 'Validation failure: Invalid availability zone.');
  }
  checkQuota(call, 'load_balancer', region.loadBalancers);
  const part = newPart(call);
  const port = createVipPort(call, part.id, input);
  const balancer = region.loadBalancers.add({
    ...part,
    description: '',
    ...fields,
    provider,
    flavor_id,
    availability_zone,
    vip_port_id: port.id,
    vip_network_id: port.network_id,
    vip_subnet_id: port.fixed_ips[0]?.subnet_id ?? '',
    vip_address: port.fixed_ips[0]?.ip_address ?? '',
  });
  try {
    for (const listener of listeners) {
      if (listener.default_pool && !listener.default_pool.name) {
        fail(400, 'Validation failure: Pools must be named when creating a fully populated loadbalancer.');
      }
      addListener(call, balancer, listener);
    }
  } catch (error) {
    removeLoadBalancer(region, balancer);
    throw error;
  }
  pend(region, balancer, 'PENDING_CREATE', region.settings.wholeCreateSticks ? [] : partsOf(region, balancer));
  return balancer;
}

export function deleteLoadBalancer({ region, query }: Call, balancer: LoadBalancer): void {
  const { id, provisioning_status: status } = balancer;
  const children = region.listeners.count('loadbalancer_id', id) + region.pools.count('loadbalancer_id', id);
  if (children > 0 && query.get('cascade')?.toLowerCase() !== 'true') {
    fail(400, `Validation failure: Cannot delete Load Balancer ${id} - it has children`);
  }
  if (status.startsWith('PENDING')) fail(409, `Invalid state ${status} of loadbalancer resource ${id}`);
  pend(region, balancer, 'PENDING_DELETE', [], () => removeLoadBalancer(region, balancer));
}
