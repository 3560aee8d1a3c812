import type { CloudResource } from '../resource-kind.js';
import { MAX_IDS } from './batch.js';
import { PollFailures, ReadsInTurn, type CacheOptions } from './polling.js';
import type { ResourceCache } from './resource-cache.js';

const RETRY_MS = 15_000;
const MOST_READS = 20;

/** Keeps the watched resources of one kind current, with one list for the whole project. Servers have their own. */
export class ResourcePoller {
  /** How many requests the last poll that worked took. */
  requests = 0;
  readonly #failures: PollFailures;
  readonly #reads: ReadsInTurn;
  #cancel: (() => void) | undefined;
  #polling = false;

  constructor(
    private readonly cache: ResourceCache<CloudResource>,
    private readonly options: CacheOptions,
    /** More to do after each poll. */
    private readonly afterPoll?: () => Promise<void>,
  ) {
    this.#failures = new PollFailures(cache);
    this.#reads = new ReadsInTurn((id) => cache.read(id, { signal: options.signal }));
  }

  get #intervalMs(): number {
    const { resourcePollIntervalMs: intervalMs } = this.options;
    return this.#failures.count > 0 ? Math.min(RETRY_MS, intervalMs) : intervalMs;
  }

  /** Sets the time of the next poll. Polls go on for as long as anybody watches the project. */
  schedule(ms = this.#intervalMs): void {
    this.#cancel?.();
    if (this.#polling || this.options.signal.aborted || this.cache.watchers?.isEmpty !== false) return;
    this.#cancel = this.options.clock.after(ms, () => void this.#run());
  }

  async #run(): Promise<void> {
    const { clock } = this.options;
    const began = clock.now();
    this.#polling = true;
    await this.#failures.track(() => this.#poll(began));
    this.#polling = false;
    const tookMs = clock.now() - began;
    this.schedule(Math.max(this.#intervalMs - tookMs, tookMs));
  }

  async #poll(began: number): Promise<void> {
    const { cache } = this;
    let requests = 0;
    const call = { signal: this.options.signal, priority: 'background' as const, onRequest: () => requests++ };
    const watched = cache.watchedIds().length;
    // A list of a few ids leaves out what others have in the project, and takes in what other projects share with it.
    const listsByIds = cache.kind.listByIds !== undefined;
    if (watched > 0 && (!listsByIds || watched > MAX_IDS || cache.needsList)) await cache.tryList(began, call);
    const unseen = listsByIds ? cache.watchedIds(began) : [];
    while (unseen.length > 0) await cache.readTogether(unseen.splice(0, MAX_IDS), call);
    await this.#reads.next(cache.watchedIds(began), this.#failures.count > 0 ? 2 : MOST_READS);
    await this.afterPoll?.();
    this.requests = requests;
  }
}
