import type { Call } from '../../openstack/session.js';
import type { Clock } from '../../runtime/clock.js';
import { intern } from '../../runtime/intern.js';
import { sameJson } from '../../runtime/status.js';
import type { Tenant } from '../../runtime/tenant.js';
import { SharedList, type ListOutcome } from './shared-list.js';
import type { Watchers } from './watchers.js';
import { CacheSize, sizeOfResource } from './size.js';
import type { CloudResource, Kind } from '../resource-kind.js';

interface Entry<R> {
  resource: R;
  owner: string | undefined;
  seenAt: number;
  /** When we last learnt something about it other than from a list. */
  tick: number;
  /** What we changed ourselves, which a list that was already under way may not show. */
  edits?: Partial<R>;
  expired?: boolean;
}

/** What we know of one kind of marked resource in one project. One list serves every owner. */
export class ResourceCache<R extends CloudResource, K extends Kind<R> = Kind<R>> {
  /** Why the polls of this kind keep failing, if they do. What the cache has is then as old as the last that worked. */
  pollError: unknown;
  readonly #entries = new Map<string, Entry<R>>();
  /** Nearly every owner has one id here, and a Set of one is several times an array's size. */
  readonly #byOwner = new Map<string, string[]>();
  /** Confirmed gone, whatever a list that was under way says. */
  readonly #gone = new Set<string>();
  readonly #size: CacheSize;
  readonly #lists: SharedList;
  #tick = 0;
  #validSince = 0;
  #wholeListTriedAt = -Infinity;

  constructor(
    readonly kind: K,
    protected readonly clock: Clock,
    tenant?: Tenant,
    /** They hear of each change that a list or a read finds. */
    readonly watchers?: Watchers,
  ) {
    this.#lists = new SharedList(clock, (call) => this.#list(call));
    this.#size = new CacheSize(tenant);
  }

  /** Undefined only when a read by id says so: absence from a list proves nothing. */
  async get(id: string, call: Call): Promise<R | undefined> {
    if (this.#gone.has(id)) return undefined;
    let entry = this.#entries.get(id);
    if (entry && (entry.expired || this.kind.isChanging?.(entry.resource))) return this.read(id, call);
    if (!entry || entry.seenAt < this.#validSince) {
      await this.tryList(this.#validSince, call);
      entry = this.#entries.get(id);
    }
    return entry ? entry.resource : this.read(id, call);
  }

  /** Whether the cache has the resource, or knows that it is gone. */
  has(id: string): boolean {
    return this.#entries.has(id) || this.#gone.has(id);
  }

  /** Asks the cloud, whatever is known. */
  async read(id: string, call: Call): Promise<R | undefined> {
    const resource = await this.kind.get(id, call);
    const before = this.#entries.get(id);
    if (resource) this.put(resource);
    else this.drop(id);
    if (before && !sameJson(before.resource, resource)) this.#notify(before);
    return resource;
  }

  /** Reads these with one request. Only for a kind that has `listByIds`. */
  async readTogether(ids: string[], call: Call): Promise<void> {
    const began = { seenAt: this.clock.now(), tick: this.#tick };
    const resources = (await this.kind.listByIds?.(ids, call)) ?? [];
    this.#makeRoomFor(resources, false);
    this.#merge(resources, began, false);
  }

  tryList(since: number, call: Call): Promise<ListOutcome> {
    return this.#lists.tryList(since, call);
  }

  /** Whether there has been no list since `expireAll`. */
  get needsList(): boolean {
    return this.#validSince > 0 && this.#lists.listedAt < this.#validSince;
  }

  /** The ids that somebody watches, of resources that have not been seen since that time. */
  watchedIds(unseenSince = Infinity): string[] {
    const entries = [...this.#entries.values()].filter((entry) => entry.seenAt < unseenSince && this.isWatched(entry));
    return entries.map(({ resource }) => resource.id);
  }

  /** Tells all who watch a resource of this kind. */
  notifyAll(): void {
    for (const entry of this.#entries.values()) this.#notify(entry);
  }

  /** An owner's resources, as far as is known without asking. */
  known(owner: string): R[] {
    return (this.#byOwner.get(owner) ?? []).flatMap((id) => this.#entries.get(id)?.resource ?? []);
  }

  /** An owner's resources, from a list begun at `since` or later. */
  async marked(owner: string, since: number, call: Call): Promise<R[]> {
    await this.#lists.list(since, call);
    return this.known(owner);
  }

  /** Takes the cloud's answer to a request of ours. */
  put(resource: R, edits?: Partial<R>): void {
    this.#gone.delete(resource.id);
    try {
      this.#size.add(this.#growth(resource));
    } catch {
      // The caller still has to record what it created. The next list reports the limit.
      this.expire(resource.id);
      this.#lists.listedAt = -Infinity;
      return;
    }
    this.#store({ resource, edits, seenAt: this.clock.now(), tick: ++this.#tick });
  }

  /** Takes a change that we made, where the cloud's answer does not describe the resource. */
  amend(id: string, changes: Partial<R>): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    const edits = { ...entry.edits, ...changes };
    this.#store({ ...entry, resource: { ...entry.resource, ...changes }, edits, tick: ++this.#tick });
  }

  drop(id: string): void {
    this.#gone.add(id);
    this.#forget(id);
  }

  /** The next `get` reads it again. */
  expire(id: string): void {
    this.#gone.delete(id);
    const entry = this.#entries.get(id);
    if (entry) entry.expired = true;
  }

  /** The next `get` lists everything again. */
  expireAll(): void {
    this.#validSince = this.clock.now();
    this.#gone.clear();
  }

  protected changed?(owner: string | undefined, before: R | undefined, after: R | undefined, byList: boolean): void;

  protected isWatched({ owner, resource }: { owner: string | undefined; resource: R }): boolean {
    return this.watchers !== undefined && (this.watchers.has(owner) || this.watchers.has(resource.id));
  }

  /** `whole` asks for everything. Where the answer is not complete, it names what is gone. */
  protected async fetch(_whole: boolean, call: Call): Promise<{ resources: R[]; gone?: string[] }> {
    return { resources: await this.kind.list(call) };
  }

  async #list(call: Call): Promise<void> {
    const began = { seenAt: this.clock.now(), tick: this.#tick };
    // A whole list is tried once for each `expireAll`. Where it is too large for the cloud, a list of changes may work.
    const whole = this.#lists.listedAt === -Infinity || this.#wholeListTriedAt < this.#validSince;
    if (whole) this.#wholeListTriedAt = began.seenAt;
    const { resources, gone } = await this.fetch(whole, call);
    this.#makeRoomFor(resources, gone === undefined);
    this.#merge(resources, began, true);
    for (const id of gone ?? []) if (this.#entries.has(id)) this.drop(id);
    if (gone) return;

    const listed = new Set(resources.map(({ id }) => id));
    for (const [id, entry] of this.#entries) {
      // One without a mark may be another project's, which no list of ours shows. The poller reads those by id.
      if (listed.has(id) || entry.tick > began.tick || (!entry.owner && this.isWatched(entry))) continue;
      this.#forget(id);
      this.#notify(entry);
    }
  }

  #merge(resources: R[], { seenAt, tick }: Pick<Entry<R>, 'seenAt' | 'tick'>, byList: boolean): void {
    for (const resource of resources) {
      const entry = this.#entries.get(resource.id);
      if (this.#gone.has(resource.id)) continue;
      if (entry && entry.tick > tick) {
        if (entry.edits) this.#store({ ...entry, resource: { ...resource, ...entry.edits }, seenAt }, byList);
      } else if (entry ?? this.kind.markOf(resource)) {
        this.#store({ resource, seenAt, tick }, byList);
      }
      if (entry && entry.resource !== this.#entries.get(resource.id)?.resource) this.#notify(entry);
    }
  }

  #notify({ owner, resource }: Entry<R>): void {
    this.watchers?.notify(owner);
    this.watchers?.notify(resource.id);
  }

  #makeRoomFor(listed: R[], whole: boolean): void {
    const kept = listed.filter((resource) => this.#entries.has(resource.id) || this.kind.markOf(resource));
    try {
      // A whole list also gives back the room of what has been deleted since the last one.
      if (whole) this.#size.set(kept.reduce((sum, resource) => sum + sizeOfResource(resource), 0));
      else this.#size.add(kept.reduce((sum, resource) => sum + this.#growth(resource), 0));
    } catch (error) {
      // The changes in this list are lost, so the next one has to be whole.
      this.#lists.listedAt = -Infinity;
      throw error;
    }
  }

  #growth(resource: R): number {
    return Math.max(0, sizeOfResource(resource) - sizeOfResource(this.#entries.get(resource.id)?.resource));
  }

  #store(fields: Omit<Entry<R>, 'owner'>, byList = false): void {
    const before = this.#entries.get(fields.resource.id);
    // Lists overlap, and so mostly repeat what is known.
    const resource = before && sameJson(before.resource, fields.resource) ? before.resource : intern(fields.resource);
    // One that shows no mark any more stays with its owner, who has to hear of it.
    const owner = this.kind.markOf(resource)?.owner ?? before?.owner;
    if (before && before.owner !== owner) this.#unindex(before);
    this.#entries.set(resource.id, { ...fields, resource, owner });
    if (owner && owner !== before?.owner)
      this.#byOwner.set(owner, (this.#byOwner.get(owner) ?? []).concat(resource.id));
    this.changed?.(owner, before?.resource, resource, byList);
  }

  #forget(id: string): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    this.#entries.delete(id);
    this.#unindex(entry);
    this.changed?.(entry.owner, entry.resource, undefined, false);
  }

  #unindex({ owner = '', resource }: Entry<R>): void {
    const others = this.#byOwner.get(owner)?.filter((id) => id !== resource.id);
    if (others?.length) this.#byOwner.set(owner, others);
    else this.#byOwner.delete(owner);
  }
}
