import type { OpenStackError } from '../../openstack/errors.js';
import type { Call } from '../../openstack/session.js';
import { sameJson } from '../../runtime/status.js';
import type { CloudResource, Kind } from '../resource-kind.js';
import { isAboutCredentials, type Login } from './login.js';
import type { Reader, SharedCache } from './shared-cache.js';
import type { ListOutcome } from './shared-list.js';
import type { Watchers } from './watchers.js';

/**
 * One login's way into the cache of one kind, which it shares with the project's other logins. It gives out only what
 * this login could have read by itself. For anything else it asks the cloud, with this login's own token.
 */
export class ResourceCache<R extends CloudResource, K extends Kind<R> = Kind<R>> implements Reader<R, K> {
  /** Why the last poll with this login failed, if that was about its credentials. */
  pollRefusal: OpenStackError | undefined;
  /** The cloud has refused this login's last request for this kind. */
  #isRefused = false;
  #loading: Map<string, Promise<R | undefined>> | undefined;

  constructor(
    readonly kind: K,
    readonly login: Login,
    readonly shared: SharedCache<R, K>,
  ) {}

  get watchers(): Watchers {
    return this.shared.watchers;
  }

  /** Whether the cloud is known to show this kind to this login. */
  get mayRead(): boolean {
    return !this.#isRefused && this.shared.users.has(this.login.userId);
  }

  /** Why the polls of this kind keep failing, if they do. What is wrong with other credentials is not our concern. */
  get pollError(): unknown {
    const { pollError } = this.shared;
    return isAboutCredentials(pollError) ? this.pollRefusal : pollError;
  }

  /** Undefined only when the cloud has said that it is gone: absence from a list proves nothing. */
  async get(id: string, call: Call): Promise<R | undefined> {
    const { store } = this.shared;
    const gone = store.gone(id);
    // Neutron answers 404 for what a policy only hides, so another login's 404 proves nothing.
    if (gone) return (gone.by?.has(this.login) ?? this.#mayKnow(gone.at)) ? undefined : this.read(id, call);
    let entry = store.entry(id);
    if (entry && (entry.expired || this.kind.isChanging?.(entry.resource))) return this.read(id, call);
    if (!entry || entry.stale) {
      await this.tryList(entry ? this.shared.validSince : 0, call);
      entry = store.entry(id);
    }
    return entry && !entry.stale && this.#mayKnow(entry.changedAt) ? entry.resource : this.read(id, call);
  }

  /** Whether the cache has the resource, or has heard that it is gone. */
  has(id: string): boolean {
    const { store } = this.shared;
    return (store.entry(id) ?? store.gone(id)) !== undefined;
  }

  /** Asks the cloud, whatever is known. */
  async read(id: string, call: Call): Promise<R | undefined> {
    const { store } = this.shared;
    const resource = await this.ask(() => this.kind.get(id, call), Boolean);
    const before = store.entry(id);
    if (resource) this.put(resource);
    else this.drop(id);
    if (before && !sameJson(before.resource, resource)) store.notify(before);
    return resource;
  }

  /** As `read`, but it joins a `load` that is under way. After a restart every cluster asks for the external network. */
  load(id: string, call: Call): Promise<R | undefined> {
    const loading = (this.#loading ??= new Map<string, Promise<R | undefined>>());
    const read = loading.get(id) ?? this.read(id, call).finally(() => loading.delete(id));
    loading.set(id, read);
    return read;
  }

  tryList(since: number, call: Call): Promise<ListOutcome> {
    return this.shared.lists.tryList(since, this, call);
  }

  /** An owner's resources, as far as is known without asking. */
  known(owner: string): R[] {
    const { users, store } = this.shared;
    return users.has(this.login.userId) ? store.ofOwner(owner).map(({ resource }) => resource) : [];
  }

  /** An owner's resources, from a list begun at `since` or later. */
  async marked(owner: string, since: number, call: Call): Promise<R[]> {
    await this.shared.lists.list(since, this, call);
    for (const { resource, changedAt } of this.shared.store.ofOwner(owner))
      if (!this.#mayKnow(changedAt)) await this.read(resource.id, call);
    return this.known(owner);
  }

  /** Takes the cloud's answer to a request of this login's. */
  put(resource: R, edits?: Partial<R>): void {
    this.shared.users.add(this.login.userId);
    try {
      this.shared.store.put(this.kind, resource, edits);
    } catch {
      // The caller still has to record what it created. The next list reports the limit.
      this.expire(resource.id);
      this.shared.lists.listedAt = -Infinity;
    }
  }

  /** Takes a change that we made, where the cloud's answer does not describe the resource. */
  amend(id: string, changes: Partial<R>): void {
    this.shared.store.amend(this.kind, id, changes);
  }

  drop(id: string): void {
    this.shared.store.drop(id, this.login);
  }

  /** The next `get` reads it again. */
  expire(id: string): void {
    this.shared.store.expire(id);
  }

  sendList(call: Call): Promise<void> {
    return this.shared.list(this, call);
  }

  async ask<T>(request: () => Promise<T>, found: (answer: T) => boolean): Promise<T> {
    try {
      const answer = await this.login.read(request);
      this.#isRefused = false;
      if (found(answer)) this.shared.users.add(this.login.userId);
      return answer;
    } catch (error) {
      this.#isRefused ||= isAboutCredentials(error);
      throw error;
    }
  }

  /** Credentials that were revoked before that time must not learn what the cache found then. */
  #mayKnow(foundAt: number): boolean {
    return this.mayRead && this.login.wasAcceptedSince(foundAt);
  }
}
