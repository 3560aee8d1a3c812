import DataLoader from 'dataloader';
import type { Collection } from '../../openstack/collection.js';
import type { Call, Query } from '../../openstack/session.js';

/** This many ids make a URL of about 2 KB. */
export const MAX_IDS = 50;

/**
 * Reads resources by id. Background reads share list requests that are filtered by id, one request at a time. A list is
 * always sent after the reads that it answers were asked for, so it is as fresh as a separate request would be.
 */
export function batchedReads<R extends { id: string }>(api: Collection<R>, query: Query) {
  let previous: Promise<unknown> = Promise.resolve();
  const loader = new DataLoader<{ id: string; call: Call }, R | undefined>(
    async (reads) => {
      const ids = [...new Set(reads.map(({ id }) => id))];
      const list = previous.then(() => reads[0] && api.list({ ...query, id: ids }, reads[0].call));
      previous = list.catch(() => undefined);
      const found = await list;
      return reads.map(({ id }) => found?.find((resource) => resource.id === id));
    },
    { cache: false, maxBatchSize: MAX_IDS, batchScheduleFn: (send) => void previous.then(() => setImmediate(send)) },
  );

  // A resource that is missing from the list may still exist, so it is then read by its id.
  return async (id: string, call: Call): Promise<R | undefined> =>
    (call.priority === 'background' ? await loader.load({ id, call }) : undefined) ?? api.get(id, call);
}
