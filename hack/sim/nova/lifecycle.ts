import { removePort } from '../neutron/ports.js';
import type { Region } from '../region.js';
import type { Server } from './model.js';
import { placement, touch } from './server.js';
import { connectVolumes, releaseVolumes } from './volumes.js';

const NO_VALID_HOST = 'No valid host was found. There are not enough hosts available.';
/** As in the lab. No server can have more. */
const VCPUS_OF_HOST = 1000;

const onDeadHost = (region: Region, { host }: Server): boolean => region.downHosts.has(host ?? '');

/** The emptiest host that the zone and the server's group allow, other than the one that it is on. */
export function schedule(region: Region, server: Server, wantedZone = server.requestedZone): string | undefined {
  if (server.flavor.vcpus > VCPUS_OF_HOST) return undefined;
  const policy = region.serverGroups.get(server.group ?? '')?.policy;
  const peers = new Map<string, number>();
  for (const { host } of policy ? region.servers.by('group', server.group ?? '') : []) {
    if (host) peers.set(host, (peers.get(host) ?? 0) + 1);
  }
  const attraction = (host: string): number => (peers.get(host) ?? 0) * (policy?.includes('anti') ? -1 : 1);
  const load = (host: string): number => region.servers.count('host', host);
  return [...region.hosts]
    .filter(([host, zone]) => host !== server.host && zone === (wantedZone || zone))
    .filter(([host, zone]) => !region.downCells.has(zone) && !region.downHosts.has(host))
    .map(([host]) => host)
    .filter((host) => policy !== 'anti-affinity' || !peers.has(host))
    .filter((host) => policy !== 'affinity' || peers.size === 0 || peers.has(host))
    .sort((a, b) => attraction(b) - attraction(a) || load(a) - load(b))[0];
}

export function bindPorts(region: Region, server: Server): void {
  for (const port of server.portIds.flatMap((id) => region.ports.get(id) ?? [])) {
    region.ports.update(port, {
      device_id: server.id,
      device_owner: `compute:${server.availability_zone}`,
      status: port.admin_state_up ? 'ACTIVE' : 'DOWN',
      'binding:host_id': server.host ?? '',
    });
  }
}

export function releasePorts(region: Region, server: Server, ids: string[]): void {
  for (const port of ids.flatMap((id) => region.ports.get(id) ?? [])) {
    if (server.ownPortIds.includes(port.id)) removePort(region, port);
    else region.ports.update(port, { device_id: '', device_owner: '', status: 'DOWN', 'binding:host_id': '' });
  }
}

function failBuild(region: Region, server: Server, message: string): void {
  const fault = { code: 500, message, created: region.timestamp() };
  touch(region, server, { status: 'ERROR', task: null, fault, ...placement(region, server, null) });
}

export function build(region: Region, server: Server): void {
  const { buildMs } = region.settings;
  region.after(buildMs / 4, () => {
    if (server.task !== 'scheduling') return;
    const host = schedule(region, server);
    const fault = region.settings.failBuild(server);
    if (fault !== undefined || host === undefined) {
      failBuild(region, server, fault ?? NO_VALID_HOST);
    } else if (server.portIds.some((id) => region.ports.get(id)?.device_id !== '')) {
      // The loser of a race for a port cleans up as if the port were its own, which unplugs the winner.
      releasePorts(region, server, server.portIds);
      failBuild(region, server, `Build of instance ${server.id} aborted: Failed to allocate the network(s).`);
    } else {
      touch(region, server, { task: 'spawning', ...placement(region, server, host) });
      bindPorts(region, server);
      // Set only now, since a busy process may fire two timers of different lengths in either order.
      region.after(buildMs * 0.75, () => finishBuild(region, server));
    }
  });
}

function finishBuild(region: Region, server: Server): void {
  if (server.task !== 'spawning' || onDeadHost(region, server)) return;
  const lost = connectVolumes(region, server);
  if (lost) failBuild(region, server, `Build of instance ${server.id} aborted: Volume ${lost} has no attachment.`);
  else touch(region, server, { status: 'ACTIVE', task: null, launched: region.timestamp() });
}

/** Starts a live migration, if there is a host for it. */
export function migrate(region: Region, server: Server, host = schedule(region, server)): void {
  if (host === undefined) return;
  touch(region, server, { status: 'MIGRATING', task: 'migrating' });
  region.after(region.settings.migrateMs, () => {
    if (server.task !== 'migrating') return;
    touch(region, server, { status: 'ACTIVE', task: null, ...placement(region, server, host) });
    bindPorts(region, server);
  });
}

/** Puts a server in any state at once. SHELVED_OFFLOADED takes it off its host, and the next state finds it another. */
export function setState(region: Region, server: Server, status: string, message = 'The hypervisor failed.'): void {
  const host = status === 'SHELVED_OFFLOADED' ? null : (server.host ?? schedule(region, server) ?? null);
  const fault = status === 'ERROR' ? { code: 500, message, created: region.timestamp() } : undefined;
  const task = status === 'MIGRATING' ? 'migrating' : null;
  touch(region, server, { status, task, fault, ...placement(region, server, host) });
}

function destroy(region: Region, server: Server): void {
  const bound = region.ports.by('device_id', server.id).map((port) => port.id);
  releasePorts(region, server, [...bound, ...server.ownPortIds]);
  const hostless = server.status === 'BUILD' && server.host === null;
  if (!(hostless && region.settings.earlyDeleteKeepsReservations)) releaseVolumes(region, server);
  touch(region, server, { status: 'DELETED', task: null, tags: [], metadata: {}, volumes: [] });
  region.servers.remove(server);
  region.deletedServers.add(server);
  region.account(server.project_id).cores -= server.flavor.vcpus;
  region.account(server.project_id).ram -= server.flavor.ram;
}

export function deleteServer(region: Region, server: Server, { force = false } = {}): void {
  const diedAt = region.downHosts.get(server.host ?? '') ?? Infinity;
  if (region.clock.now() - diedAt >= region.settings.serviceDownMs) {
    // The API knows that the host will not answer, so it deletes the server by itself.
    destroy(region, server);
  } else if (server.task !== 'deleting') {
    touch(region, server, { task: 'deleting' });
    deleteOnHost(region, server, region.settings.softDelete && !force && server.launched !== null);
  }
}

function deleteOnHost(region: Region, server: Server, soft: boolean): void {
  region.after(region.settings.deleteMs, () => {
    if (server.task !== 'deleting' || onDeadHost(region, server)) return;
    if (soft) touch(region, server, { status: 'SOFT_DELETED', task: null });
    else destroy(region, server);
  });
}

/** A host that comes back finishes the deletions that it missed, and fails the builds. */
export function setHostDown(region: Region, host: string, down: boolean): void {
  if (down) {
    if (!region.downHosts.has(host)) region.downHosts.set(host, region.clock.now());
  } else if (region.downHosts.delete(host)) {
    for (const server of region.servers.by('host', host)) {
      if (server.task === 'deleting') deleteOnHost(region, server, false);
      else if (server.task === 'spawning') touch(region, server, { status: 'ERROR', task: null });
    }
  }
}
