import { createHash } from 'node:crypto';
import type { z } from 'zod';
import type { Call } from '../call.js';
import type { Port } from '../neutron/model.js';
import { createPort, removePort } from '../neutron/ports.js';
import { fail, Refusal } from '../refusal.js';
import type { LoadBalancer, loadBalancerInput } from './model.js';
import { addListener, checkQuota, newPart, partsOf, pend, removeLoadBalancer } from './parts.js';

type Input = z.infer<typeof loadBalancerInput>;

/** A UUID that follows from the name, since the settings list flavors by name alone. */
export function flavorId(name: string): string {
  const hex = createHash('sha256').update(name).digest('hex');
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

function createVipPort(call: Call, id: string, provider: string, input: Input): Port {
  const { vip_subnet_id, vip_network_id, vip_address } = input;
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
  const place = { network_id: subnet.network_id, fixed_ips: [{ subnet_id: subnet.id, ip_address: vip_address }] };
  const { oldOvnVipPorts, takenVipStatus } = call.region.settings;
  const device_id = `lb-${id}`;
  const identity =
    provider === 'ovn'
      ? { name: `ovn-lb-vip-${id}`, ...(!oldOvnVipPorts && { device_id, device_owner: 'ovn-lb:vip' }) }
      : { name: `octavia-lb-${id}`, device_id, device_owner: 'Octavia', admin_state_up: false, security_groups: [] };
  try {
    return createPort(call, { ...place, ...identity });
  } catch (error) {
    if (!(error instanceof Refusal) || error.status !== 409 || takenVipStatus === 409) throw error;
    return fail(takenVipStatus, `Provider '${provider}' reports error: ${error.message}`);
  }
}

function providerOf({ region: { settings } }: Call, { provider, flavor_id }: Input): string {
  const implied = Object.entries(settings.loadBalancerFlavorProviders).find(
    ([name]) => flavorId(name) === flavor_id,
  )?.[1];
  if (provider && implied && provider !== implied) {
    fail(400, `Flavor '${flavor_id ?? ''}' is not compatible with provider '${provider}'`);
  }
  return provider ?? implied ?? settings.loadBalancerProviders[0] ?? '';
}

export function createLoadBalancer(call: Call, input: Input): LoadBalancer {
  const { region } = call;
  const { loadBalancerProviders, loadBalancerFlavors, loadBalancerZones } = region.settings;
  const { listeners = [], flavor_id = null, availability_zone = null, ...fields } = input;
  const provider = providerOf(call, input);
  if (!loadBalancerProviders.includes(provider)) fail(400, `Provider '${provider}' is not enabled.`);
  if (flavor_id && !loadBalancerFlavors.map(flavorId).includes(flavor_id)) {
    fail(400, 'Validation failure: Invalid flavor_id.');
  }
  if (availability_zone && !loadBalancerZones.includes(availability_zone)) {
    fail(400, 'Validation failure: Invalid availability zone.');
  }
  checkQuota(call, 'load_balancer', region.loadBalancers);
  const part = newPart(call);
  const port = createVipPort(call, part.id, provider, input);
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
    // Octavia rolls back its database, and forgets the port that it has made in Neutron.
    removeLoadBalancer(region, balancer);
    throw error;
  }
  pend(call, balancer, 'PENDING_CREATE', region.settings.wholeCreateSticks ? [] : partsOf(region, balancer));
  return balancer;
}

export function deleteLoadBalancer(call: Call, balancer: LoadBalancer): void {
  const { region, query } = call;
  const { id, provisioning_status: status } = balancer;
  const children = region.listeners.count('loadbalancer_id', id) + region.pools.count('loadbalancer_id', id);
  if (children > 0 && query.get('cascade')?.toLowerCase() !== 'true') {
    fail(400, `Validation failure: Cannot delete Load Balancer ${id} - it has children`);
  }
  if (status.startsWith('PENDING')) fail(409, `Invalid state ${status} of loadbalancer resource ${id}`);
  pend(call, balancer, 'PENDING_DELETE', [], () => {
    removeLoadBalancer(region, balancer);
    const port = region.ports.get(balancer.vip_port_id);
    if (port) removePort(region, port);
  });
}
