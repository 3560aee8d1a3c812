import type { Call } from '../../openstack/session.js';
import type { Clock } from '../../runtime/clock.js';
import type { CloudResource, Kind } from '../resource-kind.js';
import type { Login } from './login.js';
import { ResourceStore, type StoreOptions } from './resource-store.js';
import { SharedList } from './shared-list.js';
import type { Watchers } from './watchers.js';

/** Listing this many resources costs a service about as much as one more request. */
const RESOURCES_PER_REQUEST = 250;
/** Where others have at least that many, the resync has everything listed no more often than this. */
const CROWDED_LIST_MS = 3_600_000;

/** Sends requests for one kind with one login. */
export interface Reader<R extends CloudResource, K extends Kind<R>> {
  readonly kind: K;
  readonly login: Login;
  /** Every request whose answer is shared goes through this. `found` says whether the answer has a resource in it. */
  ask<T>(request: () => Promise<T>, found: (answer: T) => boolean): Promise<T>;
}

/** What all the logins of one project share about one kind of resource. One list serves every owner and every login. */
export class SharedCache<R extends CloudResource, K extends Kind<R> = Kind<R>> {
  readonly store: ResourceStore<R>;
  readonly watchers: Watchers;
  readonly lists: SharedList;
  /** The users to whom the cloud has shown a resource of this kind. A policy can tell users apart, as well as roles. */
  readonly users = new Set<string>();
  /** Why the polls keep failing, if they do. The store is then as old as the last that worked. */
  pollError: unknown;
  /** A stale entry needs a list that began at this time or later. */
  validSince = 0;
  /** The last list of everything: how many requests it took, and how many resources in it were of no concern to us. */
  wholeList = { pages: 1, others: 0 };
  protected readonly clock: Clock;
  #wholeListWantedAt = 0;
  protected wholeListTriedAt = -Infinity;

  constructor(options: StoreOptions) {
    this.clock = options.clock;
    this.watchers = options.watchers;
    this.store = new ResourceStore(options);
    this.lists = new SharedList(options.clock);
  }

  /** Whether others have so many resources in the project that it pays to ask only for ours. */
  get isCrowded(): boolean {
    return this.wholeList.others >= RESOURCES_PER_REQUEST;
  }

  /** What a list of everything costs, in requests. */
  get costOfList(): number {
    return this.wholeList.pages + this.wholeList.others / RESOURCES_PER_REQUEST;
  }

  /** Whether there has been no list since the resync asked for one. */
  get needsList(): boolean {
    return this.#wholeListWantedAt > 0 && this.lists.listedAt < this.#wholeListWantedAt;
  }

  /** Has what nobody watches looked at again on its next use. */
  expireUnwatched(): void {
    this.validSince = this.clock.now();
    this.store.expireUnwatched();
  }

  /** For the resync. It also has the next poll list everything, which is how a late duplicate is found. */
  expire(): void {
    const now = this.clock.now();
    this.expireUnwatched();
    if (!this.isCrowded || now - this.wholeListTriedAt >= CROWDED_LIST_MS) this.#wholeListWantedAt = now;
  }

  /** Tells all who watch a resource of this kind. */
  notifyAll(): void {
    this.store.notifyAll();
  }

  /** Takes in a list that leaves out some of the project's resources. */
  async listSome(reader: Reader<R, K>, list: () => Promise<R[]>): Promise<void> {
    const start = this.store.listStart();
    const resources = await reader.ask(list, hasAny);
    this.#withRoom(() => this.store.merge(reader.kind, resources, start));
  }

  /** Only `lists` may call for this. */
  list(reader: Reader<R, K>, call: Call): Promise<void> {
    return this.listAll(reader, call, (counted) => reader.kind.list(counted));
  }

  /** A whole list is tried once for each resync. Where it is too large for the cloud, a smaller one may work. */
  protected get isWholeListDue(): boolean {
    return this.lists.listedAt === -Infinity || this.wholeListTriedAt < this.#wholeListWantedAt;
  }

  protected async listAll(reader: Reader<R, K>, call: Call, list: (call: Call) => Promise<R[]>): Promise<void> {
    const start = this.store.listStart();
    this.wholeListTriedAt = start.seenAt;
    let pages = 0;
    const onRequest = () => {
      pages++;
      call.onRequest?.();
    };
    const resources = await reader.ask(() => list({ ...call, onRequest }), hasAny);
    this.wholeList = { pages, others: this.#withRoom(() => this.store.replace(reader.kind, resources, start)) };
  }

  #withRoom<T>(store: () => T): T {
    try {
      return store();
    } catch (error) {
      // The changes in this list are lost, so the next one has to be whole.
      this.lists.listedAt = -Infinity;
      throw error;
    }
  }
}

const hasAny = (resources: unknown[]) => resources.length > 0;
