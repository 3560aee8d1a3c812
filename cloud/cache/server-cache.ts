import type { OpenStack } from '../../openstack/client.js';
import type { NewServer, Server } from '../../openstack/nova.js';
import type { Call } from '../../openstack/session.js';
import { sameJson } from '../../runtime/status.js';
import { PollFailures, ReadsInTurn, type CacheOptions } from './polling.js';
import { FRESH_LIST } from './shared-list.js';
import type { Enqueue } from './watchers.js';
import { ResourceCache } from './resource-cache.js';
import type { Kind } from '../resource-kind.js';

const BUSY_INTERVAL_MS = 1000;
/** Hypervisors stamp changes with their own clocks, so each list reaches back before the last one began. */
const OVERLAP_MS = { busy: 5000, resting: 30_000 };
/** Whole lists take at most this share of the time. */
const WHOLE_LIST_SHARE = 0.1;
/** While nothing changes, the pause between polls is the time since the last change divided by this. */
const SLOWDOWN = 10;
/** How many servers one poll reads by id, while lists do not work. */
const MOST_READS = { busy: 100, resting: 20, whileFailing: 2 };

/** The servers of one project, kept current by one poller for as long as anybody watches. */
export class ServerCache extends ResourceCache<Server, Kind<Server, NewServer>> {
  /** How many requests the last whole list took. */
  pages = 1;
  readonly #watchers = new Map<string, Enqueue>();
  readonly #inFlight = new Set<string>();
  /** When the last list began, on the cloud's clock. */
  #cursor: number | undefined;
  #lastList = { endedAt: 0, tookMs: 0 };
  /** A list of changes shows neither tag edits nor floating IPs, so now and then a poll lists every server. */
  #wholeListDueAt = 0;
  #lastChangeAt = 0;
  #polling = false;
  /** Whether the latest list was a poll, and not one that a pass asked for. */
  #listIsPoll = false;
  readonly #failures = new PollFailures(this);
  readonly #reads = { busy: this.#readsInTurn(), resting: this.#readsInTurn() };
  #cancelPoll: (() => void) | undefined;

  constructor(
    kind: Kind<Server, NewServer>,
    private readonly servers: OpenStack['nova']['servers'],
    private readonly options: CacheOptions,
    /** The pause between polls while no server is being built, changed or deleted. */
    private readonly restingPauseMs: () => number,
  ) {
    super(kind, options.clock, options.tenant);
    this.#lastList.endedAt = options.clock.now();
  }

  /** How old the view is, or undefined while nobody watches. */
  get ageMs(): number | undefined {
    return this.#watchers.size > 0 ? this.clock.now() - this.#lastList.endedAt : undefined;
  }

  /** Calls `enqueue` whenever a server of this owner changes. */
  watch(owner: string, enqueue: Enqueue): void {
    this.#watchers.set(owner, enqueue);
    if (!this.#cancelPoll) this.#schedule();
  }

  unwatch(owner: string): void {
    this.#watchers.delete(owner);
    if (this.#watchers.size === 0) this.#schedule();
  }

  stop(): void {
    this.#watchers.clear();
    this.#schedule();
  }

  override notifyAll(): void {
    for (const enqueue of this.#watchers.values()) enqueue('background');
  }

  protected override isWatched({ owner }: { owner: string | undefined }): boolean {
    return this.#watchers.has(owner ?? '');
  }

  protected override changed(
    owner: string | undefined,
    before: Server | undefined,
    after: Server | undefined,
    byList: boolean,
  ): void {
    const wasResting = this.#inFlight.size === 0;
    if (before) this.#inFlight.delete(before.id);
    if (after && (after.status === 'BUILD' || after.task)) this.#inFlight.add(after.id);
    if (sameJson(before, after)) return;

    if (this.#inFlight.size > 0 && (before?.status !== after?.status || before?.task !== after?.task)) {
      const wasQuiet = wasResting || this.clock.now() - this.#lastChangeAt > SLOWDOWN * BUSY_INTERVAL_MS;
      this.#lastChangeAt = this.clock.now();
      if (wasQuiet) this.#schedule();
    }
    // Any other change is our own, or is a stage of a build or a delete that no step acts on.
    if (!after || (before && needsReconcile(before, after)) || (!before && byList && this.#listIsPoll)) {
      this.#watchers.get(owner ?? '')?.(before && after && canWait(before, after) ? 'background' : 'normal');
    }
  }

  protected override async fetch(whole: boolean, call: Call) {
    this.#listIsPoll = this.#polling;
    const isDue = this.#polling && this.clock.now() >= this.#wholeListDueAt;
    const since = whole || isDue ? undefined : this.#cursor;
    const { items, startedAt } = await (since === undefined ? this.#listAll(call) : this.#listChanges(since, call));
    this.#cursor = startedAt;
    this.#lastList.endedAt = this.clock.now();
    return {
      resources: items.filter(({ status }) => status !== 'DELETED'),
      gone: since ? items.filter(({ status }) => status === 'DELETED').map(({ id }) => id) : undefined,
    };
  }

  async #listAll(call: Call) {
    const { resourcePollIntervalMs } = this.options;
    const began = this.clock.now();
    let pages = 0;
    try {
      const listed = await this.servers.list({}, { ...call, onRequest: () => pages++ });
      this.pages = pages;
      return listed;
    } finally {
      this.#wholeListDueAt = began + Math.max(resourcePollIntervalMs, (this.clock.now() - began) / WHOLE_LIST_SHARE);
    }
  }

  async #listChanges(cursor: number, call: Call) {
    const began = this.clock.now();
    const since = new Date(cursor - OVERLAP_MS[this.#inFlight.size > 0 ? 'busy' : 'resting']);
    const listed = await this.servers.list({ 'changes-since': since.toISOString().replace(/\.\d+/, '') }, call);
    this.#lastList.tookMs = this.clock.now() - began;
    return listed;
  }

  #schedule(): void {
    this.#cancelPoll?.();
    this.#cancelPoll = undefined;
    if (this.#polling || this.#watchers.size === 0 || this.options.signal.aborted) return;
    this.#cancelPoll = this.clock.after(this.#pauseMs(), () => void this.#poll());
  }

  /** Slow lists get longer pauses, and so does a build that never ends. */
  #pauseMs(): number {
    const { pollIntervalMs } = this.options;
    const { tookMs } = this.#lastList;
    if (this.#inFlight.size === 0) {
      const untilWholeListMs = this.#wholeListDueAt - this.clock.now();
      return Math.min(Math.max(this.restingPauseMs(), 3 * tookMs), untilWholeListMs > 0 ? untilWholeListMs : Infinity);
    }
    const quietMs = this.clock.now() - this.#lastChangeAt;
    const busyMs = Math.max(BUSY_INTERVAL_MS * (1 + this.#failures.count), 2 * tookMs, quietMs / SLOWDOWN);
    return Math.min(pollIntervalMs, busyMs);
  }

  async #poll(): Promise<void> {
    this.#polling = true;
    await this.#failures.track(async () => {
      const outcome = await this.tryList(FRESH_LIST, { signal: this.options.signal });
      if (outcome !== 'listed') await this.#readById(outcome);
    });
    this.#polling = false;
    this.#schedule();
  }

  /** Creates and deletes do not wait for a slow list. The other servers are read only if the list has failed. */
  async #readById(outcome: 'slow' | 'failed'): Promise<void> {
    const isFailing = this.#failures.count > 0;
    const isBusy = this.#inFlight.size > 0;
    await this.#reads.busy.next([...this.#inFlight], isFailing ? MOST_READS.whileFailing : MOST_READS.busy);
    if (outcome === 'slow' && !isFailing) return;
    await this.#reads.resting.next(
      this.watchedIds(),
      isFailing || isBusy ? MOST_READS.whileFailing : MOST_READS.resting,
    );
  }

  #readsInTurn(): ReadsInTurn {
    return new ReadsInTurn((id) => this.read(id, { signal: this.options.signal }));
  }
}

function needsReconcile(before: Server, after: Server): boolean {
  if (before.status !== after.status) return true;
  return after.status !== 'BUILD' && after.task !== 'deleting';
}

function canWait(before: Server, after: Server): boolean {
  return before.status === after.status && before.hostId === after.hostId;
}
