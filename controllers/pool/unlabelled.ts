// CAPO serves every OpenStackFloatingIPPool whatever its --watch-filter, so its users' pools need no label. Two instances
// that served one pool would hand out an address twice, so an instance first makes the pool its own by labelling it.
import type { OpenStackFloatingIPPool } from '../../api/index.js';
import { keyOf } from '../../runtime/objects.js';
import { WorkQueue } from '../../runtime/queue.js';
import { isPaused } from '../kubernetes/informers.js';
import { WATCH_FILTER_LABEL } from '../kubernetes/other-kinds.js';
import { editorOf, hasMovedAway } from '../kubernetes/metadata.js';
import type { Controller, Dependencies } from '../framework/dependencies.js';

export function unlabelledPoolsController(
  { kube, informers, clock, log, events }: Dependencies,
  value: string,
): Controller {
  const isUnlabelled = (pool: OpenStackFloatingIPPool) => pool.metadata.labels?.[WATCH_FILTER_LABEL] === undefined;

  const queue = new WorkQueue({
    name: 'unlabelledpool',
    clock,
    log,
    workersPerGroup: 1,
    groupOf: (key) => key.slice(0, key.indexOf('/')),
    async work(key, { signal }) {
      const pool = informers.pools.get(key);
      if (!pool || !isUnlabelled(pool) || hasMovedAway(pool) || isPaused(informers, pool)) return undefined;
      // The write fails if the pool has changed, so of several instances only one succeeds.
      const labels = { [WATCH_FILTER_LABEL]: value };
      const labelled = await editorOf(kube, informers.pools, signal).patch(pool, { metadata: { labels } });
      events.normal(labelled, 'Labelled', `Set ${WATCH_FILTER_LABEL}=${value}, so that one instance serves this pool`);
      return undefined;
    },
  });

  const add = (pool: OpenStackFloatingIPPool | undefined) => {
    if (pool && isUnlabelled(pool)) queue.add(keyOf(pool.metadata));
  };
  const resync = () => {
    for (const pool of informers.pools.all()) add(pool);
  };
  informers.pools.onChange((_, after) => add(after));
  // A pool may be paused through its Cluster.
  informers.clusters.onChange((before, after) => before?.spec?.paused && !after?.spec?.paused && resync());
  return { queue, resync };
}
