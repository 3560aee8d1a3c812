import type { Server } from '../../openstack/nova.js';
import type { Call } from '../../openstack/session.js';
import { namePrefixes } from './name-prefixes.js';
import { Poller, type PollerOptions } from './poller.js';
import { ReadsInTurn } from './reads-in-turn.js';
import type { ResourceCache } from './resource-cache.js';
import type { ServerCache, ServerKind } from './server-cache.js';
import { FRESH_LIST } from './shared-list.js';

const BUSY_INTERVAL_MS = 1000;
/** Lists of all our servers take at most this share of the time. */
const REFRESH_SHARE = 0.1;
/** While nothing changes, the pause between polls is the time since the last change divided by this. */
const SLOWDOWN = 10;
/** How many servers one poll reads by id, while lists do not work. */
const MOST_READS = { busy: 100, resting: 20, whileFailing: 2 };
/** A generous guess at what one server in a list costs Nova. */
const LIST_MS_PER_SERVER = 20;
const MOST_LISTS_BY_NAME = 3;

type Servers = ResourceCache<Server, ServerKind>;

/** Keeps the servers of one project current, for as long as anybody watches them. */
export class ServerPoller extends Poller<Server, ServerKind> {
  /** How many requests it last took to list all our servers, beyond the one of an ordinary poll. */
  extraRequests = 0;
  /** A list of changes shows neither tag edits nor floating IPs, so now and then a poll lists all our servers. */
  #refreshDueAt: number;
  #lastChangeAt = 0;
  readonly #reads = { busy: new ReadsInTurn(), resting: new ReadsInTurn() };

  constructor(
    private readonly cache: ServerCache,
    options: PollerOptions,
    /** The pause between polls while no server is being built, changed or deleted. */
    private readonly restingPauseMs: () => number,
  ) {
    super(cache, options, options.pollIntervalMs);
    this.#refreshDueAt = options.clock.now() + options.resourcePollIntervalMs;
  }

  onProgress(isFirst: boolean): void {
    const now = this.options.clock.now();
    const wasQuiet = isFirst || now - this.#lastChangeAt > SLOWDOWN * BUSY_INTERVAL_MS;
    this.#lastChangeAt = now;
    if (wasQuiet) this.schedule();
  }

  protected hasWork(): boolean {
    return true;
  }

  /** A create or a delete does not wait for the budget, unless it is stuck. */
  protected override weight(): number {
    const quietMs = this.options.clock.now() - this.#lastChangeAt;
    const isProgressing = this.cache.inFlight.size > 0 && quietMs / SLOWDOWN < this.options.pollIntervalMs;
    return isProgressing ? Infinity : super.weight();
  }

  /** Slow lists get longer pauses, and so does a build that never ends. */
  protected pauseMs(): number {
    const { pollIntervalMs, clock } = this.options;
    const { tookMs, servers } = this.cache.lastList;
    if (this.cache.inFlight.size === 0) {
      const untilRefreshMs = this.#refreshDueAt - clock.now();
      return Math.min(Math.max(this.restingPauseMs(), 3 * tookMs), untilRefreshMs > 0 ? untilRefreshMs : Infinity);
    }
    const quietMs = clock.now() - this.#lastChangeAt;
    // A short list that was slow has only waited behind our creates and deletes, and the next may find them all done.
    const workMs = Math.min(tookMs, servers * LIST_MS_PER_SERVER);
    const busyMs = Math.max(BUSY_INTERVAL_MS * (1 + this.failures), 2 * workMs, quietMs / SLOWDOWN);
    return Math.min(pollIntervalMs, busyMs);
  }

  protected async poll(servers: Servers, call: Call): Promise<void> {
    const { cache } = this;
    const { clock, resourcePollIntervalMs } = this.options;
    const began = clock.now();
    const isRefresh = began >= this.#refreshDueAt;
    const prefixes = isRefresh && cache.isCrowded ? this.#prefixes() : undefined;
    cache.poll = { whole: isRefresh && !prefixes };
    try {
      const outcome = await servers.tryList(FRESH_LIST, call);
      if (outcome !== 'listed') await this.#readById(servers, outcome, call);
      else if (prefixes) await this.#listByName(servers, prefixes, began, call);
    } finally {
      cache.poll = undefined;
      if (isRefresh) {
        this.#refreshDueAt = began + Math.max(resourcePollIntervalMs, (clock.now() - began) / REFRESH_SHARE);
        this.extraRequests = prefixes?.length ?? cache.wholeList.pages - 1;
      }
    }
  }

  #prefixes(): string[] | undefined {
    return namePrefixes(
      this.cache.store.watched().map(({ name }) => name),
      MOST_LISTS_BY_NAME,
    );
  }

  /** Nova cannot list by ids. Its filter for names is a regular expression, in which it takes no alternatives. */
  async #listByName(servers: Servers, prefixes: string[], began: number, call: Call): Promise<void> {
    const { cache } = this;
    // The resync may just have had them all listed.
    for (const prefix of cache.store.watched(began).length > 0 ? prefixes : [])
      await cache.listSome(servers, async () => (await servers.kind.search({ name: `^${prefix}` }, call)).items);
    // A list with a filter leaves out the servers of a cell that is down.
    await this.#reads.resting.next(cache.store.watched(began), MOST_READS.resting, (id) => servers.read(id, call));
  }

  /** Creates and deletes do not wait for a slow list. The other servers are read only if the list has failed. */
  async #readById(servers: Servers, outcome: 'slow' | 'failed', call: Call): Promise<void> {
    const { inFlight, store, lists } = this.cache;
    const read = (id: string) => servers.read(id, call);
    const isFailing = this.failures > 0;
    const busy = [...inFlight].map((id) => ({ id }));
    await this.#reads.busy.next(busy, MOST_READS.whileFailing, read);
    // If the list has come meanwhile, all of Nova is slow, and more reads would only make it slower.
    if (!isFailing && busy.length > MOST_READS.whileFailing && (outcome === 'failed' || lists.isRunning))
      await this.#reads.busy.next(busy, MOST_READS.busy, read);
    if (outcome === 'slow' && !isFailing) return;
    const most = isFailing || busy.length > 0 ? MOST_READS.whileFailing : MOST_READS.resting;
    await this.#reads.resting.next(store.watched(), most, read);
  }
}
