import type { OpenStack } from '../../openstack/client.js';
import type { Call } from '../../openstack/session.js';
import type { Clock } from '../../runtime/clock.js';
import type { Tenant } from '../../runtime/tenant.js';
import { exactlyOne } from './choice.js';
import { Memo } from '../cache/memo.js';
import { canonicalUuid } from '../uuid.js';

/** Short, because an image may be replaced under its name. */
const REFERENCE_MS = 60_000;
export const CAPABILITY_MS = 3_600_000;

export type Finder = ReturnType<typeof finder>;

/** What the look-ups of each service are built from. */
export function finder(
  api: OpenStack,
  project: { id: string; name: string; tenant?: Tenant },
  clock: Clock,
  call: Call,
) {
  const where = `in project ${project.name}`;

  function shared<A extends unknown[], T>(lookUp: (...question: A) => Promise<T>, keepMs = REFERENCE_MS) {
    const memo = new Memo<T>(clock, keepMs, project.tenant);
    return (...question: A) => memo.get(question, () => lookUp(...question));
  }

  /** For small collections that the service cannot filter. */
  function byName<T extends { id?: string; name: string }>(noun: string, list: () => Promise<T[]>) {
    return shared(async (wanted: string) => {
      const all = await list();
      return exactlyOne(named(all, wanted), { noun, wanted, where, names: () => namesOf(all) });
    });
  }

  return { api, call, projectId: project.id, where, shared, byName };
}

export const namesOf = (all: { name: string }[]) => all.map(({ name }) => name);

/** Those with this name. If there are none, an id does as well. */
export function named<T extends { id?: string; name: string }>(all: T[], wanted: string): T[] {
  const matches = all.filter(({ name }) => name === wanted);
  return matches.length > 0 ? matches : all.filter(({ id }) => id === wanted || id === canonicalUuid(wanted));
}
