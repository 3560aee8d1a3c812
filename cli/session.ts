import type { CloudConfig } from '../openstack/config.js';
import { Session, type Call } from '../openstack/session.js';
import { systemClock } from '../runtime/clock.js';
import { createLogger } from '../runtime/log.js';

/** A command is never cancelled: Ctrl-C ends the process. */
export const call: Call = { signal: new AbortController().signal };

/** A command reports its errors itself, so nothing is logged. */
export function openSession(config: CloudConfig): Session {
  return new Session(config, { clock: systemClock, log: createLogger('silent'), timeoutMs: 30_000 });
}
