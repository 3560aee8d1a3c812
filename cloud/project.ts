import { openStack, type OpenStack } from '../openstack/client.js';
import type { Identity, Session } from '../openstack/session.js';
import { LoadBalancerParts } from './cache/load-balancer-parts.js';
import { Login } from './cache/login.js';
import { LookUps } from './cache/look-ups.js';
import type { PollOptions } from './cache/poller.js';
import type { ResourceCache } from './cache/resource-cache.js';
import { applicationCredentialKind, CREDENTIAL_KIND } from './kinds/application-credentials.js';
import { kindsOf } from './kinds/kinds.js';
import { finder } from './lookup/finder.js';
import { references, type References } from './lookup/references.js';
import { kindOfSlot } from './ownership/mark.js';
import type { CloudResource, Kind } from './resource-kind.js';
import type { SharedProject } from './shared-project.js';

/** One project in one region, as one set of credentials sees it. Every request that it sends carries their token. */
export class Project {
  readonly id: string;
  readonly name: string;
  readonly region: string;
  readonly login: Login;
  readonly api: OpenStack;
  readonly references: References;
  readonly caches: ReturnType<typeof cachesOf>;
  readonly loadBalancerParts: LoadBalancerParts;
  /** When Nova last refused these credentials a live migration. */
  migrationForbiddenAt = -Infinity;

  constructor(
    readonly session: Session,
    { projectId: id, projectName: name, region, userId, scope }: Identity,
    readonly shared: SharedProject,
    { clock, signal }: Pick<PollOptions, 'clock' | 'signal'>,
  ) {
    this.id = id;
    this.name = name;
    this.region = region;
    this.login = new Login(session, userId, scope);
    this.api = openStack(session);
    const lookUps = new LookUps(this.login, shared.lookUps, clock);
    this.references = references(finder(this.api, { id, name, userId }, lookUps, { signal }));
    this.caches = cachesOf(this, kindsOf(this.api, id, clock));
    this.loadBalancerParts = new LoadBalancerParts(this.api.octavia, this.login, shared.parts, clock);
    session.shareNovaVersion(shared.nova);
    shared.add(this.login, this.loadBalancerParts);
  }

  /** The objects that still use it are queued, so that they log in again. */
  close(): void {
    this.shared.remove(this.login);
    this.login.queueObjects();
  }

  allCaches(): ResourceCache<CloudResource>[] {
    return Object.values(this.caches);
  }

  /** The cache of the kind that a slot holds. */
  cacheOf(slot: string): ResourceCache<CloudResource> | undefined {
    return this.allCaches().find(({ kind }) => kind.name === kindOfSlot(slot));
  }
}

function cachesOf(
  { api, id, login, shared }: { api: OpenStack; id: string; login: Login; shared: SharedProject },
  kinds: ReturnType<typeof kindsOf>,
) {
  const of = <R extends CloudResource, K extends Kind<R>>(kind: K & Kind<R>, key?: string) =>
    shared.cacheOf<R, K>(login, kind, key);
  return {
    servers: shared.serversOf(login, kinds.server),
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
    applicationCredentials: of(applicationCredentialKind(api, id), `${CREDENTIAL_KIND} of ${login.userId}`),
  };
}
