// What is wrong with a machine's server or a bastion, and with its ports and volumes.
import type { MachineSpec, PortSpec } from '../../api/index.js';
import type { Project } from '../../cloud/project.js';
import type { CloudResource } from '../../cloud/resource-kind.js';
import type { Volume } from '../../openstack/cinder.js';
import type { Port } from '../../openstack/neutron.js';
import type { Server } from '../../openstack/nova.js';
import { portSpecsOf, type Slots } from '../../controllers/resources/server/spec.js';
import { isRunning, START_COMMANDS } from '../../controllers/resources/server/state.js';
import {
  ASK_OPERATOR,
  asWarning,
  detached,
  inError,
  MANAGER_REPAIRS,
  markIfDisabled,
  unhealthy,
  type Node,
} from './node.js';
import type { ProjectView } from './project-view.js';
import { resourceOf, type Entry } from './tree.js';

/** A server that has run. */
export interface BootedServer {
  spec: MachineSpec;
  slots: Slots;
  /** The id of the managed security group for its role. */
  groupId: string | undefined;
  /** How to get a new one. */
  replace: string;
}

export function checkServer(
  { project: { caches }, securityGroups }: ProjectView,
  entries: Entry[],
  booted: BootedServer,
): Entry[] {
  const { spec, slots, groupId } = booted;
  const group = securityGroups.find(({ id }) => id === groupId);
  const [server] = entries.flatMap((each) => (each.slot === slots.server && resourceOf(each, caches.servers)) || []);
  const check = (entry: Entry): Node => {
    const { slot, node } = entry;
    const portSpec = portSpecsOf(spec).find((_, each) => slots.port(each) === slot);
    const [port, volume] = [resourceOf(entry, caches.ports), resourceOf(entry, caches.volumes)];
    if (server && server.id === node.id) return checkState(node, server, booted);
    if (port && portSpec)
      return checkPort({ ...node, children: absentGroup(port, portSpec, group) }, port, portSpec, server);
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

/** A port gets the managed group when it is made, so one that is older than the group never had it. */
function absentGroup(port: Port, spec: PortSpec, group: CloudResource | undefined): Node[] {
  if (!group || spec.securityGroups?.length || port.port_security_enabled === false) return [];
  if (port.security_groups.includes(group.id) || port.created_at < (group.created_at ?? '')) return [];
  const node = { kind: 'security group', name: group.name, id: group.id, state: '', children: [] };
  return [detached(node, `port ${port.id}`, MANAGER_REPAIRS)];
}

function checkVolume(node: Node, { id, status, attachments }: Volume, server: Server | undefined): Node {
  if (status.startsWith('error')) return inError(node, "ask the cloud's operator to repair it");
  // The volume of a shelved server is reserved, and lists no attachment.
  const isElsewhere = attachments.length > 0 && !attachments.some(({ server_id }) => server_id === server?.id);
  if (!server || (status !== 'available' && !isElsewhere)) return node;
  return detached(node, 'its server', `run: openstack server add volume ${server.id} ${id}`);
}
