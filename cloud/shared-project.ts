import { RecentSet } from '../runtime/recent.js';
import type { Tenant } from '../runtime/tenant.js';
import { expireOldestParts, type LoadBalancerParts, type SharedParts } from './cache/load-balancer-parts.js';
import type { Login } from './cache/login.js';
import type { Answer } from './cache/look-ups.js';
import { Memo } from './cache/memo.js';
import type { PollBudget } from './cache/poll-budget.js';
import type { PollerOptions, PollOptions } from './cache/poller.js';
import { ResourceCache } from './cache/resource-cache.js';
import { ResourcePoller } from './cache/resource-poller.js';
import { ServerCache, type ServerKind } from './cache/server-cache.js';
import { ServerPoller } from './cache/server-poller.js';
import { SharedCache } from './cache/shared-cache.js';
import { CacheSize } from './cache/size.js';
import { Watchers } from './cache/watchers.js';
import type { CloudResource, Kind } from './resource-kind.js';

/**
 * At the default intervals, a project at rest may cost 17 requests in 75 seconds, of which 7.5 are for its servers. If
 * the other kinds need more than the rest, because there are many kinds or many pages, servers are polled less often.
 */
const REQUESTS_AT_REST = { all: 17, servers: 7.5, fewestForServers: 2 };

/** For this long after we have changed one of its resources, a project has this many times the usual claim on the budget. */
const BUSY = { forMs: 120_000, weight: 10 };

export interface SharedProjectOptions extends PollOptions {
  budget: PollBudget;
  /** How many caches this project has, for logins that differ in their roles or endpoints. They divide its claim. */
  siblings: () => number;
  /** Who is charged for what the caches and the look-ups keep. */
  tenant?: Tenant;
}

type AnyPoller = ResourcePoller<CloudResource, Kind<CloudResource>>;

/** All that the logins with the same scope share about one project in one region: its caches, and their pollers. */
export class SharedProject {
  /** Of all kinds but servers, whose cache has its own. */
  readonly watchers = new Watchers(() => this.#onWatched());
  readonly servers: ServerCache;
  readonly lookUps: Memo<Answer>;
  readonly parts: SharedParts;
  /** Its highest microversion, once a login has asked Nova. */
  readonly nova: { version?: number } = {};
  /** Set once an older Neutron has refused a long tag. */
  hasShortNeutronTags = false;
  /** By load balancer id: the end of the last pass that is reading or changing it, or waits to. */
  readonly loadBalancerLocks = new Map<string, Promise<unknown>>();
  /** The parts of load balancers that we have lately deleted because they were in ERROR. */
  readonly replacedParts: RecentSet;
  /** Each flavor and zone for which Nova has lately found no host. */
  readonly flavorsWithoutHost: RecentSet;
  readonly #logins = new Map<Login, LoadBalancerParts>();
  readonly #serverPoller: ServerPoller;
  readonly #pollers = new Map<string, AnyPoller>();
  readonly #pollerOptions: PollerOptions;
  /** When we last created, changed or deleted one of its resources. */
  readonly #activity = { changedAt: -Infinity };

  constructor(
    readonly name: string,
    readonly region: string,
    private readonly options: SharedProjectOptions,
  ) {
    const { clock, tenant } = options;
    this.#pollerOptions = { ...options, weight: () => this.#weight() };
    this.servers = new ServerCache({
      clock,
      tenant,
      activity: this.#activity,
      onWatched: () => this.#onServersWatched(),
      onProgress: (isFirst) => this.#serverPoller.onProgress(isFirst),
    });
    this.#serverPoller = new ServerPoller(this.servers, this.#pollerOptions, () => this.#serverPauseMs());
    this.lookUps = new Memo(clock, 0, tenant);
    this.parts = { entries: new Map(), size: new CacheSize(tenant), watchers: this.watchers };
    this.replacedParts = new RecentSet(clock, { size: 1000, forMs: 60_000 });
    this.flavorsWithoutHost = new RecentSet(clock, { size: 1000, forMs: 3 * 60_000 });
  }

  /** The time from one poll to the next as it really is: for the servers, and for the slowest of the other kinds. */
  get pollIntervalsMs(): Record<'servers' | 'resources', number | undefined> {
    const others = [...this.#pollers.values()].flatMap(({ actualIntervalMs }) => actualIntervalMs ?? []);
    const resources = others.length > 0 ? Math.max(...others) : undefined;
    return { servers: this.#serverPoller.actualIntervalMs, resources };
  }

  add(login: Login, parts: LoadBalancerParts): void {
    this.#logins.set(login, parts);
  }

  /** The login polls no more. */
  remove(login: Login): void {
    this.#logins.delete(login);
    this.#serverPoller.caches.delete(login);
    for (const [key, poller] of this.#pollers) {
      poller.caches.delete(login);
      if (poller.caches.size > 0) continue;
      this.#pollers.delete(key);
      poller.schedule();
    }
  }

  serversOf(login: Login, kind: ServerKind) {
    const cache = new ResourceCache(kind, login, this.servers);
    this.#serverPoller.caches.set(login, cache);
    return cache;
  }

  /** Gives a login its way into the cache of a kind. Logins share a cache if they give the same key. */
  cacheOf<R extends CloudResource, K extends Kind<R>>(login: Login, kind: K & Kind<R>, key = kind.name) {
    const poller = this.#pollers.get(key) ?? this.#newPoller(kind.name);
    this.#pollers.set(key, poller);
    // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- a key names its kind, and so its types
    const cache = new ResourceCache<R, K>(kind, login, poller.cache as SharedCache<R, K>);
    poller.caches.set(login, cache);
    if (poller.caches.size === 1) poller.schedule();
    return cache;
  }

  /** For the resync: has everything listed again. That takes the place of a poll. */
  expire(): void {
    this.servers.expire();
    this.#serverPoller.schedule(0);
    expireOldestParts(this.parts);
    for (const poller of this.#pollers.values()) {
      poller.cache.expire();
      poller.schedule(0);
    }
  }

  /** Call once its last login has been removed. */
  stop(): void {
    this.#serverPoller.schedule();
    this.options.tenant?.close();
  }

  #newPoller(kindName: string): AnyPoller {
    const cache = new SharedCache<CloudResource>({
      ...this.options,
      watchers: this.watchers,
      activity: this.#activity,
    });
    return new ResourcePoller(cache, this.#pollerOptions, (login, call) =>
      kindName === 'loadbalancer' ? this.#logins.get(login)?.confirm(call) : undefined,
    );
  }

  /** Once nobody watches, nothing is polled, so whoever comes next must not trust what is left. */
  #onWatched(): void {
    for (const poller of this.#pollers.values()) poller.schedule();
    if (this.watchers.isEmpty) for (const { cache } of this.#pollers.values()) cache.expireUnwatched();
  }

  #onServersWatched(): void {
    this.#serverPoller.schedule();
    if (this.servers.watchers.isEmpty) this.servers.expireUnwatched();
  }

  #weight(): number {
    const isBusy = this.options.clock.now() - this.#activity.changedAt < BUSY.forMs || this.servers.inFlight.size > 0;
    return (isBusy ? BUSY.weight : 1) / this.options.siblings();
  }

  #serverPauseMs(): number {
    const { all, servers, fewestForServers } = REQUESTS_AT_REST;
    const others = [...this.#pollers.values()].reduce((sum, { requests }) => sum + requests, 0);
    const left = all - others - this.#serverPoller.extraRequests;
    return this.options.pollIntervalMs * Math.max(1, servers / Math.max(left, fewestForServers));
  }
}
