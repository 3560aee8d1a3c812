import { createHash } from 'node:crypto';
import { owned, type Call } from '../call.js';
import { fail } from '../refusal.js';
import type { Region } from '../region.js';
import type { Server } from './model.js';

const VM_STATES: Record<string, string> = {
  BUILD: 'building',
  MIGRATING: 'active',
  REBOOT: 'active',
  HARD_REBOOT: 'active',
  SHUTOFF: 'stopped',
  VERIFY_RESIZE: 'resized',
  SOFT_DELETED: 'soft-delete',
};

export const vmState = ({ status }: Server): string => VM_STATES[status] ?? status.toLowerCase();

/** Changes a server so that `changes-since` lists it. */
export function touch(region: Region, server: Server, fields: Partial<Server> = {}): void {
  region.servers.update(server, { ...fields, updated: region.timestamp() });
  region.account(server.project_id).changes.push({ at: Date.parse(server.updated), server });
}

export function placement(region: Region, server: Server, host: string | null): Partial<Server> {
  if (host === null) return { host, hostId: '', availability_zone: '' };
  const hostId = createHash('sha224').update(`${server.project_id}${host}`).digest('hex');
  return { host, hostId, availability_zone: region.hosts.get(host) ?? '' };
}

export const inDownCell = (region: Region, server: Server): boolean =>
  server.host !== null && region.downCells.has(server.availability_zone);

export function unexpectedError(cause: string): never {
  return fail(500, `Unexpected API Error. Please report this at http://bugs.launchpad.net/nova/\n<class '${cause}'>`);
}

export function findServer(call: Call, id: string): Server {
  const server = owned(call, call.region.servers, id) ?? fail(404, `Instance ${id} could not be found.`);
  return inDownCell(call.region, server) ? unexpectedError('nova.exception.NovaException') : server;
}

export function requireState(server: Server, action: string, states: string[]): void {
  const state = vmState(server);
  if (!states.includes(state)) fail(409, `Cannot '${action}' instance ${server.id} while it is in vm_state ${state}`);
}

export function requireNoTask(server: Server, action: string): void {
  if (server.locked) fail(409, `Instance ${server.id} is locked`);
  if (server.task) fail(409, `Cannot '${action}' instance ${server.id} while it is in task_state ${server.task}`);
}

function addresses(region: Region, server: Server): Record<string, object[]> {
  const byNetwork: Record<string, object[]> = {};
  if (server.status === 'BUILD') return byNetwork;
  for (const port of region.ports.by('device_id', server.id)) {
    const entry = (addr: string, type: string): object => ({
      version: addr.includes(':') ? 6 : 4,
      addr,
      'OS-EXT-IPS:type': type,
      'OS-EXT-IPS-MAC:mac_addr': port.mac_address,
    });
    (byNetwork[region.networks.get(port.network_id)?.name ?? ''] ??= []).push(
      ...port.fixed_ips.map((ip) => entry(ip.ip_address, 'fixed')),
      ...region.floatingIPs.by('port_id', port.id).map((ip) => entry(ip.floating_ip_address, 'floating')),
    );
  }
  return byNetwork;
}

/** All that Nova knows of a server whose cell is down. */
export function stubView({ id, project_id, created }: Server): object {
  return { id, status: 'UNKNOWN', tenant_id: project_id, created, links: [] };
}

export function serverView({ region, microversion, admin }: Call, server: Server): object {
  const since = <T>(minor: number, value: T): T | undefined => (microversion >= minor ? value : undefined);
  const { id, name, vcpus, ram, disk, ephemeral, extra_specs } = server.flavor;
  return {
    id: server.id,
    name: server.name,
    status: server.status,
    tenant_id: server.project_id,
    user_id: server.user_id,
    metadata: server.metadata,
    hostId: server.hostId,
    image: server.imageRef && { id: server.imageRef },
    flavor: since(47, { original_name: name, vcpus, ram, disk, ephemeral, swap: 0, extra_specs }) ?? { id },
    created: server.created,
    updated: server.updated,
    addresses: addresses(region, server),
    accessIPv4: '',
    accessIPv6: '',
    links: [],
    key_name: server.key_name,
    config_drive: server.config_drive ? 'True' : '',
    fault: ['ERROR', 'DELETED'].includes(server.status) ? server.fault : undefined,
    'OS-DCF:diskConfig': 'MANUAL',
    'OS-EXT-AZ:availability_zone': server.availability_zone,
    'OS-EXT-SRV-ATTR:host': admin ? server.host : undefined,
    'OS-EXT-SRV-ATTR:hostname': since(admin ? 3 : 90, server.hostname),
    'OS-EXT-STS:task_state': server.task,
    'OS-EXT-STS:vm_state': vmState(server),
    'OS-EXT-STS:power_state': vmState(server) === 'active' ? 1 : server.status === 'SHUTOFF' ? 4 : 0,
    'OS-SRV-USG:launched_at': server.launched?.replace('Z', '.000000') ?? null,
    'os-extended-volumes:volumes_attached': server.volumes,
    locked: since(9, server.locked),
    description: since(19, server.description),
    tags: since(26, server.tags),
  };
}
