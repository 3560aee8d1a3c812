import type { Call } from '../../openstack/session.js';
import type { CloudResource } from '../resource-kind.js';
import type { Login } from './login.js';
import type { ResourceCache } from './resource-cache.js';
import type { ServerCache } from './server-cache.js';
import type { Enqueue, Watchers } from './watchers.js';

interface WatchedProject {
  login: Login;
  shared: { watchers: Watchers; servers: ServerCache };
  allCaches(): ResourceCache<CloudResource>[];
}

interface Dependency {
  cache: ResourceCache<CloudResource>;
  id: string;
  isUsed: boolean;
  expireParts?: (() => void) | undefined;
}

/** The cloud resources that one object hears about: those with its mark, and those of others that it depends on. */
export class ResourceWatches {
  #own: { project: WatchedProject; owner: string; servers: boolean } | undefined;
  #dependencies: Dependency[] = [];
  /** The credentials with which the object watches, and which may therefore be used to poll. */
  #logins: Login[] = [];

  constructor(
    private readonly onServerChange: Enqueue,
    private readonly onOtherChange: () => void,
  ) {}

  /** Watches all with this owner's mark, apart from servers. */
  watchOwn(project: WatchedProject, owner: string): void {
    if (this.#own?.project === project && this.#own.owner === owner) return;
    this.stop();
    this.#own = { project, owner, servers: false };
    this.#updateLogins();
    project.shared.watchers.add(owner, this.onOtherChange);
  }

  /** Nova is polled only for projects in which somebody calls this. */
  watchServers(): void {
    if (!this.#own) return;
    this.#own.servers = true;
    this.#own.project.shared.servers.watch(this.#own.owner, this.onServerChange);
  }

  /**
   * A resource that the object depends on, from the cache. It is watched until a pass no longer asks for it.
   * `expireParts` is for what is kept of it elsewhere, and is called by `expire`.
   */
  async get<R extends CloudResource>(
    cache: ResourceCache<R>,
    id: string,
    call: Call,
    expireParts?: () => void,
  ): Promise<R | undefined> {
    this.#watch(cache, id, expireParts);
    return cache.has(id) ? cache.get(id, call) : cache.load(id, call);
  }

  /** As `get`, where the id is not known. `search` is called only if nothing that is watched matches. */
  async find<R extends CloudResource>(
    cache: ResourceCache<R>,
    matches: (resource: R) => boolean,
    search: () => Promise<R[]>,
    call: Call,
  ): Promise<R | undefined> {
    for (const { id } of this.#dependencies.filter((each) => each.cache === cache)) {
      const resource = await cache.get(id, call);
      if (resource && matches(resource)) return this.#watchFound(cache, resource);
    }
    const found = (await search()).find(matches);
    if (found) cache.put(found);
    return found && this.#watchFound(cache, found);
  }

  /** Call at the end of a pass. */
  dropUnused(): void {
    for (const { cache, id, isUsed } of this.#dependencies) if (!isUsed) cache.watchers.remove(id, this.onOtherChange);
    this.#dependencies = this.#dependencies.filter(({ isUsed }) => isUsed);
    for (const dependency of this.#dependencies) dependency.isUsed = false;
    this.#updateLogins();
  }

  /** Makes the next look at each dependency go to the cloud. */
  expire(): void {
    for (const { cache, id, expireParts } of this.#dependencies) {
      cache.expire(id);
      expireParts?.();
    }
  }

  /** Why some of what is watched cannot be kept current, if so. */
  get pollError(): unknown {
    const { project, owner = '', servers = false } = this.#own ?? {};
    const isOfConcern = (cache: ResourceCache<CloudResource>) =>
      cache.watchers === project?.shared.watchers ? cache.shared.store.ofOwner(owner).length > 0 : servers;
    const own = project?.allCaches().filter((cache) => cache.pollError !== undefined && isOfConcern(cache)) ?? [];
    return [...own, ...this.#dependencies.map(({ cache }) => cache)].find(({ pollError }) => pollError)?.pollError;
  }

  stop(): void {
    for (const { cache, id } of this.#dependencies.splice(0)) cache.watchers.remove(id, this.onOtherChange);
    this.#own?.project.shared.watchers.remove(this.#own.owner, this.onOtherChange);
    this.#own?.project.shared.servers.unwatch(this.#own.owner);
    this.#own = undefined;
    this.#updateLogins();
  }

  #updateLogins(): void {
    const users = [...(this.#own ? [this.#own.project] : []), ...this.#dependencies.map(({ cache }) => cache)];
    for (const { objects } of this.#logins) objects.delete(this.onOtherChange);
    this.#logins = [...new Set(users.map(({ login }) => login))];
    for (const { objects } of this.#logins) objects.add(this.onOtherChange);
  }

  #watchFound<R extends CloudResource>(cache: ResourceCache<R>, resource: R): R {
    this.#watch(cache, resource.id);
    return resource;
  }

  #watch(cache: ResourceCache<CloudResource>, id: string, expireParts?: () => void): void {
    const known = this.#dependencies.find((each) => each.cache === cache && each.id === id);
    if (known) Object.assign(known, { isUsed: true, expireParts: expireParts ?? known.expireParts });
    else this.#dependencies.push({ cache, id, isUsed: true, expireParts });
    cache.watchers.add(id, this.onOtherChange);
  }
}
