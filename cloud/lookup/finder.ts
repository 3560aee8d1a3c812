import type { OpenStack } from '../../openstack/client.js';
import type { Call } from '../../openstack/session.js';
import { exactlyOne } from './choice.js';
import type { LookUps } from '../cache/look-ups.js';
import { canonicalUuid } from '../uuid.js';

/** Short, because an image may be replaced under its name. */
const REFERENCE_MS = 60_000;
export const CAPABILITY_MS = 3_600_000;

export type Finder = ReturnType<typeof finder>;

/** What the look-ups of each service are built from. */
export function finder(
  api: OpenStack,
  project: { id: string; name: string; userId: string },
  lookUps: LookUps,
  call: Call,
) {
  const where = `in project ${project.name}`;

  /** `name` tells the look-up from the project's others. */
  function shared<A extends unknown[], T>(name: string, lookUp: (...question: A) => Promise<T>, keepMs = REFERENCE_MS) {
    return (...question: A) => lookUps.get([name, question], keepMs, () => lookUp(...question));
  }

  /** For small collections that the service cannot filter. */
  function byName<T extends { id?: string; name: string }>(noun: string, list: () => Promise<T[]>) {
    return shared(`${noun} by name`, async (wanted: string) => {
      const all = await list();
      return exactlyOne(named(all, wanted), { noun, wanted, where, names: () => namesOf(all) });
    });
  }

  return { api, call, projectId: project.id, userId: project.userId, where, shared, byName };
}

export const namesOf = (all: { name: string }[]) => all.map(({ name }) => name);

/** Those with this name. If there are none, an id does as well. */
export function named<T extends { id?: string; name: string }>(all: T[], wanted: string): T[] {
  const matches = all.filter(({ name }) => name === wanted);
  return matches.length > 0 ? matches : all.filter(({ id }) => id === wanted || id === canonicalUuid(wanted));
}
