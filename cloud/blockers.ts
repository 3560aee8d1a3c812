// What belongs to somebody else and keeps one of our resources from being deleted, with the command that removes it.
import type { OpenStack } from '../openstack/client.js';
import { OpenStackError } from '../openstack/errors.js';
import { isRouterInterface, isServerPort, type Port } from '../openstack/neutron.js';
import type { Call } from '../openstack/session.js';
import { few, UserError } from './user-error.js';

const MOST_NAMED = 5;
/** Octavia's providers name a VIP's port after its load balancer. */
const VIP_PORT_NAME = /^(?:octavia-lb|ovn-lb-vip)-([0-9a-f-]{36})$/;

export interface Blocker {
  what: string;
  command: string;
  /** The name of the load balancer that holds it, if one does. */
  balancerName?: string;
}

export function describe(noun: string, { id, name }: { id: string; name: string }): string {
  return `${noun} ${name ? `${name} (${id})` : id}`;
}

const DELETE_COMMANDS: Record<string, string> = {
  'load balancer': 'loadbalancer delete --cascade',
  trunk: 'network trunk delete',
};

export function deleteCommand(noun: string, id: string): string {
  return `openstack ${DELETE_COMMANDS[noun] ?? `${noun.toLowerCase()} delete`} ${id}`;
}

/** `otherwise` is a way out that needs no command. */
export function inUse(subject: string, blockers: Blocker[], otherwise?: string): UserError {
  const sorted = blockers.toSorted((a, b) => (a.what < b.what ? -1 : 1));
  const commands = new Set(sorted.slice(0, MOST_NAMED).map(({ command }) => command));
  const names = few(
    sorted.map(({ what }) => what),
    MOST_NAMED,
  );
  return new UserError(
    'ResourceInUse',
    `${subject} still has ${names}, which this cluster did not create; ${otherwise ? `${otherwise}; or, ` : ''}if you can do without that, run: ${[...commands].join(' && ')}`,
  );
}

export const isAmphoraPort = ({ name }: Port) => name.startsWith('octavia-lb-vrrp-');

/** A port has to be removed through the router, server or load balancer that holds it. */
export async function portBlockers(api: OpenStack, ports: Port[], call: Call): Promise<Blocker[]> {
  // An amphora's own ports go with its load balancer.
  const hasBalancer = ports.some(({ name }) => VIP_PORT_NAME.test(name));
  const named = ports.filter((port) => !hasBalancer || !isAmphoraPort(port));
  return Promise.all(named.map((port) => portBlocker(api, port, call)));
}

async function portBlocker(api: OpenStack, port: Port, call: Call): Promise<Blocker> {
  const { id, device_id } = port;
  const what = describe('port', port);
  if (isRouterInterface(port)) return { what, command: `openstack router remove port ${device_id} ${id}` };
  const balancer = await balancerOf(api, port, call);
  if (balancer) {
    return {
      what: `${what} of ${describe('load balancer', balancer)}`,
      command: deleteCommand('load balancer', balancer.id),
      balancerName: balancer.name,
    };
  }
  if (!isServerPort(port)) return { what, command: deleteCommand('port', id) };
  // From 2026.2, Neutron does not let a member delete a port that names a server.
  const command = `openstack port set --device-owner none ${id} && ${deleteCommand('port', id)}`;
  return { what: `${what} of server ${device_id}`, command };
}

/** Whether Octavia left this port behind when it refused to create a load balancer. */
export async function isAbandonedVipPort(api: OpenStack, port: Port, call: Call): Promise<boolean> {
  return VIP_PORT_NAME.test(port.name) && !(await balancerOf(api, port, call));
}

async function balancerOf({ octavia }: OpenStack, { name }: Port, call: Call) {
  const id = VIP_PORT_NAME.exec(name)?.[1];
  if (!id) return undefined;
  try {
    const balancer = await octavia.loadBalancers.get(id, call);
    return balancer?.provisioning_status === 'DELETED' ? undefined : balancer;
  } catch (error) {
    if (error instanceof OpenStackError && error.kind === 'forbidden') return { id, name: '' };
    throw error;
  }
}

/** Runs a delete. If the cloud refuses it, and `findBlockers` can tell why, that is the error. */
export async function explainRefusal<T>(
  deletion: Promise<T>,
  subject: string,
  findBlockers: () => Promise<Blocker[]>,
): Promise<T> {
  try {
    return await deletion;
  } catch (error) {
    const refused = error instanceof OpenStackError && (error.kind === 'conflict' || error.kind === 'invalid');
    const blockers = refused ? await findBlockers() : [];
    throw blockers.length > 0 ? inUse(subject, blockers) : error;
  }
}
