import { openStack, type OpenStack } from '../openstack/client.js';
import type { Session } from '../openstack/session.js';
import { RecentSet } from '../runtime/recent.js';
import type { Tenant } from '../runtime/tenant.js';
import { ResourceCache } from './cache/resource-cache.js';
import { applicationCredentialKind } from './kinds/application-credentials.js';
import { kindsOf } from './kinds/kinds.js';
import type { CloudResource, Kind } from './resource-kind.js';
import { kindOfSlot } from './ownership/mark.js';
import { references, type References } from './lookup/references.js';
import { LoadBalancerParts } from './cache/load-balancer-parts.js';
import type { CacheOptions } from './cache/polling.js';
import { ResourcePoller } from './cache/resource-poller.js';
import { ServerCache } from './cache/server-cache.js';
import { Watchers } from './cache/watchers.js';

/**
 * At the default intervals, a project at rest may cost 17 requests in 75 seconds, of which 7.5 are for its servers. If
 * the other kinds need more than the rest, because there are many kinds or many pages, servers are polled less often.
 */
const REQUESTS_AT_REST = { all: 17, servers: 7.5, fewestForServers: 2 };

/** All that the controllers share about one project and region, under one credential. */
export class Project {
  readonly id: string;
  readonly name: string;
  readonly region: string;
  readonly tenant: Tenant | undefined;
  readonly api: OpenStack;
  readonly references: References;
  readonly caches: ReturnType<typeof cachesOf>;
  readonly loadBalancerParts: LoadBalancerParts;
  /** Of all kinds but servers, whose cache has its own. */
  readonly watchers = new Watchers(() => this.#schedulePolls());
  /** Set once an older Neutron has refused a long tag. */
  hasShortNeutronTags = false;
  /** When Nova last refused these credentials a live migration. */
  migrationForbiddenAt = -Infinity;
  /** By load balancer id: the end of the last pass that is reading or changing it, or waits to. */
  readonly loadBalancerLocks = new Map<string, Promise<unknown>>();
  /** The parts of load balancers that we have lately deleted because they were in ERROR. */
  readonly replacedParts: RecentSet;
  /** Each flavor and zone for which Nova has lately found no host. */
  readonly flavorsWithoutHost: RecentSet;
  readonly #pollers: ResourcePoller[];

  constructor(
    readonly session: Session,
    identity: Awaited<ReturnType<Session['identity']>>,
    options: CacheOptions,
  ) {
    this.id = identity.projectId;
    this.name = identity.projectName;
    this.region = identity.region;
    this.tenant = options.tenant;
    this.api = openStack(session);
    this.references = references(this.api, this, options.clock, { signal: options.signal });
    this.caches = cachesOf(this, options, () => this.#serverPauseMs(options.pollIntervalMs));
    this.replacedParts = new RecentSet(options.clock, { size: 1000, forMs: 60_000 });
    this.flavorsWithoutHost = new RecentSet(options.clock, { size: 1000, forMs: 3 * 60_000 });
    this.loadBalancerParts = new LoadBalancerParts(this.api.octavia, this.watchers, options);
    const { servers, loadBalancers } = this.caches;
    const confirmParts = () => this.loadBalancerParts.confirm();
    this.#pollers = this.allCaches()
      .filter((cache) => cache !== servers)
      .map((cache) => new ResourcePoller(cache, options, cache === loadBalancers ? confirmParts : undefined));
  }

  /** For the resync: has everything listed again. That takes the place of a poll. */
  expire(): void {
    for (const cache of this.allCaches()) cache.expireAll();
    this.loadBalancerParts.expireOldest();
    this.#schedulePolls(0);
  }

  stop(): void {
    this.caches.servers.stop();
    this.watchers.clear();
    this.#schedulePolls();
  }

  allCaches(): ResourceCache<CloudResource>[] {
    return Object.values(this.caches);
  }

  /** The cache of the kind that a slot holds. */
  cacheOf(slot: string): ResourceCache<CloudResource> | undefined {
    return this.allCaches().find(({ kind }) => kind.name === kindOfSlot(slot));
  }

  #schedulePolls(ms?: number): void {
    for (const poller of this.#pollers) poller.schedule(ms);
  }

  #serverPauseMs(pollIntervalMs: number): number {
    const { all, servers, fewestForServers } = REQUESTS_AT_REST;
    const others = this.#pollers.reduce((sum, { requests }) => sum + requests, 0);
    const left = all - others - (this.caches.servers.pages - 1);
    return pollIntervalMs * Math.max(1, servers / Math.max(left, fewestForServers));
  }
}

function cachesOf(
  { api, id, watchers }: { api: OpenStack; id: string; watchers: Watchers },
  options: CacheOptions,
  serverPauseMs: () => number,
) {
  const kinds = kindsOf(api, id, options.clock);
  const of = <R extends CloudResource, K extends Kind<R>>(kind: K & Kind<R>) =>
    new ResourceCache<R, K>(kind, options.clock, options.tenant, watchers);
  return {
    servers: new ServerCache(kinds.server, api.nova.servers, options, serverPauseMs),
    serverGroups: of(kinds.serverGroup),
    volumes: of(kinds.volume),
    loadBalancers: of(kinds.loadBalancer),
    floatingIps: of(kinds.floatingIp),
    trunks: of(kinds.trunk),
    ports: of(kinds.port),
    routers: of(kinds.router),
    subnets: of(kinds.subnet),
    networks: of(kinds.network),
    securityGroups: of(kinds.securityGroup),
    // These belong to the user who is logged in, and not to the project.
    applicationCredentials: of(applicationCredentialKind(api, id)),
  };
}
