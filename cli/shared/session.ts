import { Projects } from '../../cloud/projects.js';
import type { Call } from '../../openstack/session.js';
import { systemClock } from '../../runtime/clock.js';
import { createLogger } from '../../runtime/log.js';

/** A command is never cancelled: Ctrl-C ends the process. */
export const call: Call = { signal: new AbortController().signal };

/** A command reports its errors itself. */
export const log = createLogger('silent');

/** Runs `work` with the same project clients that the controllers use, and closes them afterwards. */
export async function withProjects<T>(work: (projects: Projects) => Promise<T>): Promise<T> {
  const neverPolled = { pollIntervalMs: Infinity, resourcePollIntervalMs: Infinity };
  const projects = new Projects({ clock: systemClock, log, signal: call.signal, ...neverPolled });
  try {
    return await work(projects);
  } finally {
    await projects.close();
  }
}
