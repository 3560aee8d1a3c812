import type { MachineStatus } from '../../../api/index.js';
import type { Project } from '../../../cloud/project.js';
import type { Server } from '../../../openstack/nova.js';
import { needsAction, done, waiting, type Result } from '../../framework/result.js';

/** A down cell's servers are in no list of changes, so their return has to be asked after. */
const DOWN_CELL_POLL_MS = 30_000;

export const RUNNING_STATES = ['ACTIVE', 'MIGRATING'];

export const isRunning = ({ status }: Server) => RUNNING_STATES.includes(status);

/** These waits need no requeue, since the server cache queues the owner when the state changes. */
export function stateResult(project: Project, server: Server): Result {
  const { id, status } = server;
  if (isRunning(server)) return done;
  switch (status) {
    case 'BUILD':
      return waiting('InstanceNotReady', `waiting for Nova to build server ${id}`);
    case 'ERROR':
      return serverInError(id, faultOf(project, server));
    case 'SOFT_DELETED':
      return serverDeleted(id);
    case 'UNKNOWN':
      return waiting(
        'InstanceNotReady',
        `server ${id} is UNKNOWN; waiting for Nova to reach its cell or host`,
        DOWN_CELL_POLL_MS,
      );
    default:
      return waiting('InstanceNotReady', `server ${id} is ${status}; waiting for it to be ACTIVE`);
  }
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
