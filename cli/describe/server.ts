// What is wrong with a machine's server or a bastion, and with its ports and volumes. The rules are the controllers'.
import type { PortSpec } from '../../api/index.js';
import type { Project } from '../../cloud/project.js';
import type { Volume } from '../../openstack/cinder.js';
import type { Port } from '../../openstack/neutron.js';
import type { Server } from '../../openstack/nova.js';
import { isAttached, isBroken } from '../../controllers/resources/server/disk-checks.js';
import { howToAddGroup } from '../../controllers/resources/server/port-groups.js';
import { managedGroupOf } from '../../controllers/resources/server/port-request.js';
import { portSpecsOf } from '../../controllers/resources/server/spec.js';
import { isRunning, START_COMMANDS } from '../../controllers/resources/server/state.js';
import {
  ASK_OPERATOR,
  asWarning,
  detached,
  inError,
  MANAGER_REPAIRS,
  markIfDisabled,
  NOT_OURS,
  unhealthy,
  type Node,
} from './node.js';
import type { ProjectView } from './project-view.js';
import { withReplacements, type ServerParts } from './replacements.js';
import { resourceOf, type Entry } from './tree.js';

/** A server that has run. */
export interface BootedServer extends ServerParts {
  /** How to get a new one. */
  replace: string;
}

export async function checkServer(view: ProjectView, own: Entry[], booted: BootedServer): Promise<Entry[]> {
  const { caches } = view.project;
  const { spec, slots } = booted;
  const [server] = own.flatMap((each) => (each.slot === slots.server && resourceOf(each, caches.servers)) || []);
  const entries = server ? await withReplacements(view.project, own, server, booted) : own;
  const check = (entry: Entry): Node => {
    const { slot, node } = entry;
    const portSpec = portSpecsOf(spec).find((_, each) => slots.port(each) === slot);
    const [port, volume] = [resourceOf(entry, caches.ports), resourceOf(entry, caches.volumes)];
    if (server && server.id === node.id) return checkState(withFlavor(node, server, booted), server, booted);
    if (port && portSpec) {
      const group = managedGroupOf(view.project, booted, portSpec);
      const exists = view.securityGroups.some(({ id }) => id === group?.id);
      return checkPort(group && exists ? checkGroup(node, port, group) : node, port, portSpec, server);
    }
    if (volume) return checkVolume(node, volume, server);
    const trunk = resourceOf(entry, caches.trunks);
    return trunk ? markIfDisabled(node, trunk, `network trunk set --enable ${trunk.id}`) : node;
  };
  return entries.map((entry) => ({ ...entry, node: check(entry) }));
}

/** The ids of the server's ports that exist. */
export function portIdsOf(entries: Entry[], { caches }: Project): string[] {
  return entries.flatMap((entry) => resourceOf(entry, caches.ports)?.id ?? []);
}

/** It is shown only where the spec leaves a choice. */
function withFlavor(node: Node, { flavor }: Server, { spec }: BootedServer): Node {
  return spec.fallbackFlavors?.length ? { ...node, name: `${node.name} (${flavor})` } : node;
}

function checkState(node: Node, server: Server, { replace }: BootedServer): Node {
  const { id, status } = server;
  if (isRunning(server)) return node;
  const remedy = START_COMMANDS.get(status);
  if (remedy) return unhealthy(node, `is ${status}; run: openstack server ${remedy} ${id}`);
  if (status === 'ERROR') return inError(node, `see why with: openstack server show ${id}, or ${replace}`);
  return asWarning(unhealthy(node, `is ${status}; ${ASK_OPERATOR}`));
}

function checkPort(node: Node, port: Port, spec: PortSpec, server: Server | undefined): Node {
  const checked = spec.adminStateUp === false ? node : markIfDisabled(node, port, `port set --enable ${port.id}`);
  if (!server || port.device_id === server.id) return checked;
  return detached(checked, 'its server', `run: openstack server add port ${server.id} ${port.id}`);
}

/** The manager adds the group only to a port of its own. */
function checkGroup(node: Node, port: Port, { id, name }: { id: string; name: string }): Node {
  if (port.port_security_enabled === false || port.security_groups.includes(id)) return node;
  const advice = node.state === NOT_OURS ? howToAddGroup(port, id) : MANAGER_REPAIRS;
  const group = { kind: 'security group', name, id, state: '', children: [] };
  return { ...node, children: [detached(group, `port ${port.id}`, advice)] };
}

function checkVolume(node: Node, volume: Volume, server: Server | undefined): Node {
  if (isBroken(volume)) return inError(node, "ask the cloud's operator to repair it");
  if (!server || isAttached(volume, server)) return node;
  return detached(node, 'its server', `run: openstack server add volume ${server.id} ${volume.id}`);
}
