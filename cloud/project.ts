import { openStack, type OpenStack } from '../openstack/client.js';
import type { Session } from '../openstack/session.js';
import type { Tenant } from '../runtime/tenant.js';
import { ResourceCache } from './cache/resource-cache.js';
import { kindsOf } from './kinds/kinds.js';
import type { CloudResource, Kind } from './resource-kind.js';
import { kindOfSlot } from './ownership/mark.js';
import { references, type References } from './lookup/references.js';
import { ServerCache, type CacheOptions } from './cache/server-cache.js';

/** All that the controllers share about one project and region, under one credential. */
export class Project {
  readonly id: string;
  readonly name: string;
  readonly region: string;
  readonly tenant: Tenant | undefined;
  readonly api: OpenStack;
  readonly references: References;
  readonly caches: ReturnType<typeof cachesOf>;
  /** Set once an older Neutron has refused a long tag. */
  hasShortNeutronTags = false;
  /** By load balancer id: the end of the last pass that is reading or changing it, or waits to. */
  readonly loadBalancerLocks = new Map<string, Promise<unknown>>();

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
    this.caches = cachesOf(this.api, this.id, options);
  }

  allCaches(): ResourceCache<CloudResource>[] {
    return Object.values(this.caches);
  }

  /** The cache of the kind that a slot holds. */
  cacheOf(slot: string): ResourceCache<CloudResource> | undefined {
    return this.allCaches().find(({ kind }) => kind.name === kindOfSlot(slot));
  }
}

function cachesOf(api: OpenStack, projectId: string, options: CacheOptions) {
  const kinds = kindsOf(api, projectId, options.clock);
  const of = <R extends CloudResource, K extends Kind<R>>(kind: K & Kind<R>) =>
    new ResourceCache<R, K>(kind, options.clock, options.tenant);
  return {
    servers: new ServerCache(kinds.server, api.nova.servers, options),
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
  };
}
