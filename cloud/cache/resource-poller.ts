import type { Call } from '../../openstack/session.js';
import type { CloudResource, Kind } from '../resource-kind.js';
import { MAX_IDS } from './batch.js';
import type { Login } from './login.js';
import { Poller, type PollerOptions } from './poller.js';
import { ReadsInTurn } from './reads-in-turn.js';
import type { ResourceCache } from './resource-cache.js';
import type { SharedCache } from './shared-cache.js';

const RETRY_MS = 15_000;
const MOST_READS = { usually: 20, whileFailing: 2 };

/** Keeps the watched resources of one kind current, with one list for the whole project. Servers have their own. */
export class ResourcePoller<R extends CloudResource, K extends Kind<R>> extends Poller<R, K> {
  readonly #reads = new ReadsInTurn();
  #tookMs = 0;

  constructor(
    readonly cache: SharedCache<R, K>,
    options: PollerOptions,
    /** More to do after each poll, with the login that has polled. */
    private readonly afterPoll?: (login: Login, call: Call) => Promise<void> | undefined,
  ) {
    super(cache, options, options.resourcePollIntervalMs);
  }

  protected hasWork(): boolean {
    // A failure that has been reported is taken back by a poll, even if nothing is left to poll.
    return this.cache.store.watched().length > 0 || this.failures > 0;
  }

  protected pauseMs(): number {
    const { resourcePollIntervalMs } = this.options;
    const intervalMs = this.failures > 0 ? Math.min(RETRY_MS, resourcePollIntervalMs) : resourcePollIntervalMs;
    return Math.max(intervalMs - this.#tookMs, this.#tookMs);
  }

  protected async poll(cache: ResourceCache<R, K>, urgent: Call): Promise<void> {
    const { store } = this.cache;
    const { listByIds } = cache.kind;
    const began = this.options.clock.now();
    const call = { ...urgent, priority: 'background' } as const;
    try {
      if (this.#needsWholeList(listByIds !== undefined)) await cache.tryList(began, call);
      const unseen = store.watched(began).map(({ id }) => id);
      while (listByIds && unseen.length > 0) {
        const ids = unseen.splice(0, MAX_IDS);
        await this.cache.listSome(cache, () => listByIds(ids, call));
      }
      const most = this.failures > 0 ? MOST_READS.whileFailing : MOST_READS.usually;
      await this.#reads.next(store.watched(began), most, (id) => cache.read(id, urgent));
      await this.afterPoll?.(cache.login, call);
    } finally {
      this.#tookMs = this.options.clock.now() - began;
    }
  }

  /** Asking by id leaves out what others have in the project, and takes in what other projects share with it. */
  #needsWholeList(listsByIds: boolean): boolean {
    const { store, needsList, isCrowded, costOfList } = this.cache;
    const watched = store.watched().length;
    if (watched === 0 || needsList) return watched > 0;
    if (listsByIds) return Math.ceil(watched / MAX_IDS) > (isCrowded ? costOfList : 1);
    return !isCrowded || watched > Math.min(costOfList, MOST_READS.usually);
  }
}
