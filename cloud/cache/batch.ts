import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Collection } from '../../openstack/collection.js';
import type { Call, Query } from '../../openstack/session.js';

/** Their ids make a URL of about 2 KB. */
const MOST_AT_ONCE = 50;

type Read<R> = (id: string, call: Call) => Promise<R | undefined>;

/**
 * Reads by id, of which those in the background share a list that is filtered by id. The list always leaves after the
 * read was asked for, so its answer is as fresh as that of a request of its own.
 */
export function batchedReads<R extends { id: string }>(api: Collection<R>, query: Query): Read<R> {
  let gathering: { ids: Set<string>; found: Promise<R[]> } | undefined;
  let last: Promise<unknown> = Promise.resolve();

  function gather(call: Call) {
    const ids = new Set<string>();
    const found = last
      .then(() => nextTurn())
      .then(() => {
        if (gathering?.ids === ids) gathering = undefined;
        return api.list({ ...query, id: [...ids] }, call);
      });
    last = found.catch(() => undefined);
    return { ids, found };
  }

  return async (id, call) => {
    if (call.priority !== 'background') return api.get(id, call);
    if (!gathering || gathering.ids.size >= MOST_AT_ONCE) gathering = gather(call);
    gathering.ids.add(id);
    // Absence from a list proves nothing.
    return (await gathering.found).find((resource) => resource.id === id) ?? api.get(id, call);
  };
}
