import * as model from './model.js';
import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import type { Call } from '../call.js';
import { bounds, contains } from '../neutron/addresses.js';
import { fail } from '../refusal.js';
import type { Region } from '../region.js';
import type { Table } from '../table.js';
import type { Listener, LoadBalancer, Member, Monitor, Part, Pool } from './model.js';
import { syncMonitorPorts } from './monitor-ports.js';

export function newPart({ region, projectId }: Call, loadBalancerId?: string): Part {
  const id = randomUUID();
  return {
    id,
    project_id: projectId,
    loadbalancer_id: loadBalancerId ?? id,
    name: '',
    tags: [],
    admin_state_up: true,
    provisioning_status: 'PENDING_CREATE',
    operating_status: 'OFFLINE',
    created_at: region.timestamp().slice(0, -1),
    updated_at: null,
  };
}

export function checkQuota<T extends Part>({ region, projectId }: Call, name: string, table: Table<T>): void {
  if (region.exceeds(projectId, name, table.count('project_id', projectId) + 1)) {
    fail(403, `Quota has been met for resources: ${name}`);
  }
}

function unsupported({ provider }: LoadBalancer, what: string): never {
  return fail(501, `Provider '${provider}' does not support a requested option: ${what}`);
}

/** Checks a listener's allowed CIDRs, and writes them as Octavia stores them. */
export function allowedCIDRs(balancer: LoadBalancer, cidrs: string[] | null | undefined): string[] | null {
  if (!cidrs?.length) return null;
  if (balancer.provider === 'ovn') unsupported(balancer, 'OVN provider does not support allowed_cidrs option');
  const alien = cidrs.find((cidr) => cidr.includes(':') !== balancer.vip_address.includes(':'));
  if (alien) fail(400, `Validation failure: CIDR ${alien} IP version incompatible with all VIPs IP version.`);
  return [...new Set(cidrs.map((cidr) => bounds(cidr).canonical))];
}

export function addMember(call: Call, pool: Pool, input: z.infer<typeof model.memberInput>): Member {
  const { members, subnets } = call.region;
  const { address, protocol_port, subnet_id } = input;
  checkQuota(call, 'member', members);
  if (subnet_id && !subnets.get(subnet_id)) fail(400, `Subnet ${subnet_id} not found.`);
  if (members.by('pool_id', pool.id).some((m) => m.address === address && m.protocol_port === protocol_port)) {
    fail(409, `Another member on this pool is already using ip ${address} on protocol_port ${protocol_port}`);
  }
  const balancer = call.region.loadBalancers.get(pool.loadbalancer_id);
  const vipSubnet = subnets.get(balancer?.vip_subnet_id ?? '');
  if (balancer?.provider === 'ovn' && !subnet_id && !(vipSubnet && contains(vipSubnet.cidr, address))) {
    unsupported(balancer, 'Subnet is required for Member creation if it is not the same as LB VIP subnet');
  }
  return members.add({
    ...newPart(call, pool.loadbalancer_id),
    pool_id: pool.id,
    weight: 1,
    subnet_id: null,
    ...input,
  });
}

export function addMonitor(call: Call, pool: Pool, input: z.infer<typeof model.monitorInput>): Monitor {
  const { monitors } = call.region;
  checkQuota(call, 'health_monitor', monitors);
  const balancer = call.region.loadBalancers.get(pool.loadbalancer_id);
  if (balancer?.provider === 'ovn' && !['TCP', 'UDP-CONNECT'].includes(input.type))
    unsupported(balancer, `OVN provider does not support ${input.type} health monitor type`);
  if (monitors.count('pool_id', pool.id) > 0) fail(409, 'This pool already has a health monitor');
  return monitors.add({ ...newPart(call, pool.loadbalancer_id), pool_id: pool.id, max_retries_down: 3, ...input });
}

export function addPool(call: Call, balancer: LoadBalancer, input: z.infer<typeof model.poolInput>): Pool {
  const { healthmonitor, members = [], ...fields } = input;
  checkQuota(call, 'pool', call.region.pools);
  if ((balancer.provider === 'ovn') !== (fields.lb_algorithm === 'SOURCE_IP_PORT')) {
    unsupported(balancer, `The provider does not support the ${fields.lb_algorithm} algorithm`);
  }
  const pool = call.region.pools.add({ ...newPart(call, balancer.id), description: '', ...fields });
  if (healthmonitor) addMonitor(call, pool, healthmonitor);
  for (const member of members) addMember(call, pool, member);
  return pool;
}

export function addListener(call: Call, balancer: LoadBalancer, input: z.infer<typeof model.listenerInput>): Listener {
  const { listeners } = call.region;
  const { default_pool, ...fields } = input;
  const { protocol, protocol_port } = fields;
  checkQuota(call, 'listener', listeners);
  if (listeners.by('loadbalancer_id', balancer.id).some((l) => l.protocol_port === protocol_port)) {
    const taken = `protocol ${protocol} and protocol_port ${protocol_port}`;
    fail(409, `Another Listener on this Load Balancer is already using ${taken}`);
  }
  const allowed_cidrs = allowedCIDRs(balancer, fields.allowed_cidrs);
  return listeners.add({
    ...newPart(call, balancer.id),
    description: '',
    timeout_client_data: model.DEFAULT_DATA_TIMEOUT_MS,
    timeout_member_data: model.DEFAULT_DATA_TIMEOUT_MS,
    timeout_member_connect: 5000,
    timeout_tcp_inspect: 0,
    connection_limit: -1,
    default_pool_id: default_pool ? addPool(call, balancer, default_pool).id : null,
    ...fields,
    allowed_cidrs,
  });
}

export function removePool(region: Region, pool: Pool): void {
  for (const member of region.members.by('pool_id', pool.id)) region.members.remove(member);
  for (const monitor of region.monitors.by('pool_id', pool.id)) region.monitors.remove(monitor);
  for (const listener of region.listeners.by('loadbalancer_id', pool.loadbalancer_id)) {
    if (listener.default_pool_id === pool.id) listener.default_pool_id = null;
  }
  region.pools.remove(pool);
}

/** Removes Octavia's own records, which do not include the VIP's port. */
export function removeLoadBalancer(region: Region, balancer: LoadBalancer): void {
  for (const pool of region.pools.by('loadbalancer_id', balancer.id)) removePool(region, pool);
  for (const listener of region.listeners.by('loadbalancer_id', balancer.id)) region.listeners.remove(listener);
  region.loadBalancers.remove(balancer);
}

export function partsOf(region: Region, { id }: LoadBalancer): Part[] {
  const pools = region.pools.by('loadbalancer_id', id);
  const below = pools.flatMap((pool) => [
    ...region.monitors.by('pool_id', pool.id),
    ...region.members.by('pool_id', pool.id),
  ]);
  return [...region.listeners.by('loadbalancer_id', id), ...pools, ...below];
}

export function setStatus(region: Region, part: Part, status: string): void {
  Object.assign(part, { provisioning_status: status, updated_at: region.timestamp().slice(0, -1) });
}

/** Holds a load balancer in a PENDING state for a while, and then makes it and `parts` ACTIVE. */
export function pend(call: Call, balancer: LoadBalancer, status: string, parts: Part[], finish?: () => void): void {
  const { region } = call;
  const { loadBalancerMs, memberMs, failLoadBalancers } = region.settings;
  const outcome = failLoadBalancers && status === 'PENDING_CREATE' ? 'ERROR' : 'ACTIVE';
  setStatus(region, balancer, status);
  region.after(loadBalancerMs, () => {
    finish?.();
    syncMonitorPorts(call, balancer);
    for (const part of [balancer, ...parts]) {
      const settle = (): void => setStatus(region, part, outcome);
      if (memberMs > 0 && region.members.get(part.id)) region.after(memberMs, settle);
      else settle();
    }
  });
}

/**
 * Makes one change below a load balancer, which takes no other until that is done. `start` returns the part that it
 * made or edited. A change to a member or a monitor needs its pool to be ACTIVE too.
 */
export function change<T extends Part>(
  call: Call,
  { loadbalancer_id, pool_id = '' }: { loadbalancer_id: string; pool_id?: string },
  start: (balancer: LoadBalancer) => T,
  finish?: () => void,
): T {
  const { region } = call;
  const immutable = (what: string): never => fail(409, `${what} is immutable and cannot be updated.`);
  const balancer = region.loadBalancers.get(loadbalancer_id);
  if (region.pools.get(pool_id)?.provisioning_status.startsWith('PENDING')) immutable(`Pool ${pool_id}`);
  if (balancer?.provisioning_status !== 'ACTIVE') return immutable(`Load Balancer ${loadbalancer_id}`);
  const before = new Set(partsOf(region, balancer));
  const part = start(balancer);
  const made = partsOf(region, balancer).filter((each) => !before.has(each));
  const served = region.listeners.by('loadbalancer_id', balancer.id).filter((l) => l.default_pool_id === part.id);
  pend(call, balancer, 'PENDING_UPDATE', [part, ...made, ...served], finish);
  return part;
}
