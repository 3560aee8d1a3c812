import type { MachineStatus } from '../../../api/index.js';
import type { Project } from '../../../cloud/project.js';
import type { Server } from '../../../openstack/nova.js';
import { needsAction, done, waitingForCloud, type Result } from '../../framework/result.js';

/** A down cell's servers are in no list of changes, so their return has to be asked after. */
const DOWN_CELL_POLL_MS = 30_000;

/** The guest runs in these. After a resize or a cold migration it does so before anybody confirms that. */
export const RUNNING_STATES = ['ACTIVE', 'MIGRATING', 'PASSWORD', 'VERIFY_RESIZE'];

export const isRunning = ({ status, poweredOff }: Server) =>
  RUNNING_STATES.includes(status) && !(status === 'VERIFY_RESIZE' && poweredOff);

export const hasNoValidHost = ({ status, hostId, fault }: Server) =>
  status === 'ERROR' && !hostId && fault.includes('No valid host');

/** The states that last until somebody ends them, with the `openstack server` command that does. */
export const START_COMMANDS = new Map([
  ['SHUTOFF', 'start'],
  ['PAUSED', 'unpause'],
  ['SUSPENDED', 'resume'],
  ['SHELVED', 'unshelve'],
  ['SHELVED_OFFLOADED', 'unshelve'],
  ['RESCUE', 'unrescue'],
  ['VERIFY_RESIZE', 'resize confirm'],
  ['SOFT_DELETED', 'restore'],
]);

/**
 * These waits need no requeue, since the server cache queues the owner when the state changes. As under CAPO, `Ready` is
 * False only in BUILD, in ERROR and after a deletion, so that a MachineHealthCheck does not replace a server that is
 * rebooting, or that somebody has stopped on purpose.
 */
export function stateResult(project: Project, server: Server): Result {
  const { id, status, task } = server;
  if (isRunning(server)) return done;
  if (status === 'ERROR') return serverInError(id, faultOf(project, server));
  if (status === 'SOFT_DELETED') return serverDeleted(id);
  if (status === 'BUILD') return waitingForCloud('InstanceNotReady', `waiting for Nova to build server ${id}`, 'Nova');

  const command = task ? undefined : START_COMMANDS.get(status);
  if (command) {
    const message = `server ${id} is ${status}; if it should be running, run: openstack server ${command} ${id}`;
    return { ...needsAction('InstanceNotReady', message), ready: 'Unknown' };
  }
  const awaited = status === 'UNKNOWN' ? 'Nova to reach its cell or host' : 'it to be ACTIVE';
  const pollMs = status === 'UNKNOWN' ? DOWN_CELL_POLL_MS : undefined;
  const message = `server ${id} is ${status}; waiting for ${awaited}`;
  return { ...waitingForCloud('InstanceNotReady', message, 'Nova', pollMs), unknown: true, ready: 'Unknown' };
}

/** Nova's words, without the credentials or any of `secrets`. */
export function faultOf({ session }: Project, { fault }: Server, secrets?: string[]): string {
  return session.redact(fault || 'Nova gives no reason', secrets).replace(/\.$/, '');
}

export function serverInError(id: string, fault: string): Result {
  return needsAction(
    'InstanceStateError',
    `server ${id} is in ERROR: ${fault}; remove the cause, then repair the server or replace the machine`,
  );
}

export function serverDeleted(id: string): Result {
  return needsAction(
    'InstanceDeleted',
    `server ${id} has been deleted, and is not made again; delete the Machine to replace it`,
  );
}

/** In CAPO's order: networks by name, IPv4 first, and the server's name last. */
export function addressesOf({ addresses, name }: Server): NonNullable<MachineStatus['addresses']> {
  const sorted = addresses.toSorted((a, b) =>
    a.network === b.network ? a.version - b.version : a.network < b.network ? -1 : 1,
  );
  return [
    ...sorted.map(({ ip, floating }) => ({ type: floating ? 'ExternalIP' : 'InternalIP', address: ip })),
    { type: 'InternalDNS', address: name },
  ];
}
