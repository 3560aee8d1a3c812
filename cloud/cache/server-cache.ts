import type { NewServer, Server } from '../../openstack/nova.js';
import type { Call, Query } from '../../openstack/session.js';
import { sameJson } from '../../runtime/status.js';
import type { Kind } from '../resource-kind.js';
import type { StoreOptions } from './resource-store.js';
import { SharedCache, type Reader } from './shared-cache.js';
import { Watchers, type Enqueue } from './watchers.js';

/** Hypervisors stamp changes with their own clocks, so each list reaches back before the last one began. */
const OVERLAP_MS = { busy: 5000, resting: 30_000 };

export interface ServerKind extends Kind<Server, NewServer> {
  /** `startedAt` is when the list began, on the cloud's clock. */
  search(query: Query, call: Call): Promise<{ items: Server[]; startedAt: number }>;
}

interface Options extends Omit<StoreOptions, 'watchers'> {
  /** Called when somebody begins to watch, and when the last has stopped. */
  onWatched: () => void;
  /** Called when a server's state or task has changed while some are in flight. `isFirst` if none was before. */
  onProgress: (isFirst: boolean) => void;
}

/** The servers of one project. Once it has them all, it asks Nova only for those that have changed. */
export class ServerCache extends SharedCache<Server, ServerKind> {
  /** The servers that are being built, changed or deleted. */
  readonly inFlight = new Set<string>();
  /** When the last list ended, how long the last list of changes took, and how many servers that had. */
  readonly lastList: { endedAt: number; tookMs: number; servers: number };
  /** Set while the poller is at work. `whole` asks for a list of every server. */
  poll: { whole: boolean } | undefined;
  readonly #queues = new Map<string, Enqueue>();
  readonly #onProgress: Options['onProgress'];
  /** When the last list began, on the cloud's clock. */
  #cursor: number | undefined;
  /** Whether the latest list was a poll, and not one that a pass asked for. */
  #listIsPoll = false;

  constructor(options: Options) {
    super({ ...options, watchers: new Watchers(options.onWatched) });
    this.#onProgress = options.onProgress;
    this.lastList = { endedAt: options.clock.now(), tookMs: 0, servers: 0 };
    this.store.onChange = (...change) => this.#onChange(...change);
  }

  /** How old the view is, or undefined while nobody watches. */
  get ageMs(): number | undefined {
    return this.watchers.isEmpty ? undefined : this.clock.now() - this.lastList.endedAt;
  }

  /** Calls `enqueue` whenever a server of this owner changes. */
  watch(owner: string, enqueue: Enqueue): void {
    this.#queues.set(owner, enqueue);
    this.watchers.add(owner, ignore);
  }

  unwatch(owner: string): void {
    this.#queues.delete(owner);
    this.watchers.remove(owner, ignore);
  }

  /** Only a whole list refreshes a stale server that has not changed. In a crowded project it is read by its id. */
  get #hasStale(): boolean {
    return !this.isCrowded && this.wholeListTriedAt < this.validSince;
  }

  override notifyAll(): void {
    for (const enqueue of this.#queues.values()) enqueue('background');
  }

  override async list(reader: Reader<Server, ServerKind>, call: Call): Promise<void> {
    this.#listIsPoll = this.poll !== undefined;
    const since = this.isWholeListDue || (this.poll?.whole ?? this.#hasStale) ? undefined : this.#cursor;
    let cursor;
    const search = async (query: Query, counted: Call) => {
      const { items, startedAt } = await reader.kind.search(query, counted);
      cursor = startedAt;
      return items;
    };
    if (since === undefined)
      await this.listAll(reader, call, async (counted) => (await search({}, counted)).filter(exists));
    else await this.#listChanges(reader, since, (query) => search(query, call));
    this.#cursor = cursor;
    this.lastList.endedAt = this.clock.now();
  }

  override async listSome(reader: Reader<Server, ServerKind>, list: () => Promise<Server[]>): Promise<void> {
    let listed: Server[] = [];
    await super.listSome(reader, async () => {
      listed = await list();
      return listed.filter(exists);
    });
    for (const server of listed) if (!exists(server) && this.store.entry(server.id)) this.store.drop(server.id);
  }

  async #listChanges(reader: Reader<Server, ServerKind>, cursor: number, search: (query: Query) => Promise<Server[]>) {
    const began = this.clock.now();
    const since = new Date(cursor - OVERLAP_MS[this.inFlight.size > 0 ? 'busy' : 'resting']);
    await this.listSome(reader, async () => {
      const changed = await search({ 'changes-since': since.toISOString().replace(/\.\d+/, '') });
      Object.assign(this.lastList, { tookMs: this.clock.now() - began, servers: changed.length });
      return changed;
    });
  }

  #onChange(owner: string | undefined, before: Server | undefined, after: Server | undefined, byList: boolean): void {
    const wasResting = this.inFlight.size === 0;
    if (before) this.inFlight.delete(before.id);
    if (after && (after.status === 'BUILD' || after.task)) this.inFlight.add(after.id);
    if (sameJson(before, after)) return;

    if (this.inFlight.size > 0 && (before?.status !== after?.status || before?.task !== after?.task))
      this.#onProgress(wasResting);
    // Any other change is our own, or is a stage of a build or a delete that no step acts on.
    if (!after || (before && needsReconcile(before, after)) || (!before && byList && this.#listIsPoll)) {
      this.#queues.get(owner ?? '')?.(before && after && canWait(before, after) ? 'background' : 'normal');
    }
  }
}

/** A list of changes has the deleted servers too, and any list has one between the last two steps of its delete. */
const exists = ({ status }: Server) => status !== 'DELETED';

/** Not every change to a server concerns its owner, so `#onChange` queues the owner and the store does not. */
const ignore = () => undefined;

function needsReconcile(before: Server, after: Server): boolean {
  if (before.status !== after.status) return true;
  return after.status !== 'BUILD' && after.task !== 'deleting';
}

function canWait(before: Server, after: Server): boolean {
  return before.status === after.status && before.hostId === after.hostId;
}
