import type { Clock } from '../../runtime/clock.js';
import { intern } from '../../runtime/intern.js';
import { sameJson } from '../../runtime/status.js';
import type { Tenant } from '../../runtime/tenant.js';
import type { CloudResource, Kind } from '../resource-kind.js';
import type { Login } from './login.js';
import { CacheSize, sizeOfResource } from './size.js';
import type { Watchers } from './watchers.js';

export interface Entry<R> {
  resource: R;
  owner: string | undefined;
  seenAt: number;
  /** When it was first seen as it is now. */
  changedAt: number;
  /** When we last learnt something about it other than from a list. */
  tick: number;
  /** What we changed ourselves, which a list that was already under way may not show. */
  edits?: Partial<R>;
  /** It has to be read by its id. */
  expired?: boolean;
  /** No poll has kept it current, so it has to be listed or read. */
  stale?: boolean;
}

/** The moment at which a list was sent. */
export type ListStart = Pick<Entry<unknown>, 'seenAt' | 'tick'>;

/** `by` has those who have deleted it, or were told 404. It is absent if a list has named the resource as deleted. */
interface Gone {
  at: number;
  by?: Set<Login>;
}

type Marks<R extends CloudResource> = Pick<Kind<R>, 'markOf'>;

export interface StoreOptions {
  clock: Clock;
  tenant?: Tenant;
  /** They hear of each change that a list or a read finds. */
  watchers: Watchers;
  /** It is given the time whenever we create or change a resource, and when one of ours has gone. */
  activity: { changedAt: number };
}

/** The marked and the watched resources of one kind in one project. It sends no request: see resource-cache.ts. */
export class ResourceStore<R extends CloudResource> {
  /** It hears of each resource that is stored or removed. */
  onChange?(owner: string | undefined, before: R | undefined, after: R | undefined, byList: boolean): void;
  readonly #entries = new Map<string, Entry<R>>();
  /** Nearly every owner has one id here, and a Set of one is several times an array's size. */
  readonly #byOwner = new Map<string, string[]>();
  /** Gone, whatever a list that was under way says. */
  readonly #gone = new Map<string, Gone>();
  readonly #size: CacheSize;
  #tick = 0;

  constructor(private readonly options: StoreOptions) {
    this.#size = new CacheSize(options.tenant);
  }

  entry(id: string): Readonly<Entry<R>> | undefined {
    return this.#entries.get(id);
  }

  gone(id: string): Readonly<Gone> | undefined {
    return this.#gone.get(id);
  }

  ofOwner(owner: string): Readonly<Entry<R>>[] {
    return (this.#byOwner.get(owner) ?? []).flatMap((id) => this.#entries.get(id) ?? []);
  }

  /** The resources that somebody watches, and that have not been seen since that time. */
  watched(unseenSince = Infinity): R[] {
    const entries = [...this.#entries.values()].filter((entry) => entry.seenAt < unseenSince && this.#isWatched(entry));
    return entries.map(({ resource }) => resource);
  }

  notifyAll(): void {
    for (const entry of this.#entries.values()) this.notify(entry);
  }

  notify({ owner, resource }: Entry<R>): void {
    this.options.watchers.notify(owner);
    this.options.watchers.notify(resource.id);
  }

  /** Takes the cloud's answer to a request of ours. It throws if there is no room. */
  put(marks: Marks<R>, resource: R, edits?: Partial<R>): void {
    this.#gone.delete(resource.id);
    this.#size.add(this.#growth(resource));
    this.#store(marks, { resource, edits, seenAt: this.options.clock.now(), tick: ++this.#tick });
  }

  amend(marks: Marks<R>, id: string, changes: Partial<R>): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    const edits = { ...entry.edits, ...changes };
    this.#store(marks, { ...entry, resource: { ...entry.resource, ...changes }, edits, tick: ++this.#tick });
  }

  drop(id: string, by?: Login): void {
    if (this.#entries.get(id)?.owner) this.options.activity.changedAt = this.options.clock.now();
    this.#gone.set(id, { at: this.options.clock.now(), by: by && new Set(this.#gone.get(id)?.by).add(by) });
    this.#forget(id);
  }

  expire(id: string): void {
    this.#gone.delete(id);
    const entry = this.#entries.get(id);
    if (entry) entry.expired = true;
  }

  /** Stops trusting what no poll keeps current. */
  expireUnwatched(): void {
    this.#gone.clear();
    for (const entry of this.#entries.values()) if (!this.#isWatched(entry)) entry.stale = true;
  }

  listStart(): ListStart {
    return { seenAt: this.options.clock.now(), tick: this.#tick };
  }

  /** Takes a list of some of the resources. It throws, and changes nothing, if there is no room. */
  merge(marks: Marks<R>, listed: R[], start: ListStart): void {
    const kept = this.#worthKeeping(marks, listed);
    this.#size.add(kept.reduce((sum, resource) => sum + this.#growth(resource), 0));
    this.#merge(marks, kept, start);
  }

  /** As `merge`, for a list of all that the project has. Returns how many of those are of no concern to us. */
  replace(marks: Marks<R>, listed: R[], start: ListStart): number {
    const kept = this.#worthKeeping(marks, listed);
    // This also gives back the room of what has been deleted since the last whole list.
    this.#size.set(kept.reduce((sum, resource) => sum + sizeOfResource(resource), 0));
    this.#merge(marks, kept, start);

    const ids = new Set(kept.map(({ id }) => id));
    for (const [id, entry] of this.#entries) {
      // One without a mark may be another project's, which no list of ours shows. The poller reads those by id.
      if (ids.has(id) || entry.tick > start.tick || (!entry.owner && this.#isWatched(entry))) continue;
      this.#forget(id);
      this.notify(entry);
    }
    return listed.length - kept.length;
  }

  #isWatched({ owner, resource }: Entry<R>): boolean {
    return this.options.watchers.has(owner) || this.options.watchers.has(resource.id);
  }

  #worthKeeping(marks: Marks<R>, listed: R[]): R[] {
    return listed.filter((resource) => this.#entries.has(resource.id) || marks.markOf(resource));
  }

  #merge(marks: Marks<R>, resources: R[], { seenAt, tick }: ListStart): void {
    for (const resource of resources) {
      const entry = this.#entries.get(resource.id);
      if (this.#gone.has(resource.id)) continue;
      if (!entry || entry.tick <= tick) this.#store(marks, { resource, seenAt, tick }, true);
      else if (entry.edits) this.#store(marks, { ...entry, resource: { ...resource, ...entry.edits }, seenAt }, true);
      if (entry && entry.resource !== this.#entries.get(resource.id)?.resource) this.notify(entry);
    }
  }

  #growth(resource: R): number {
    return Math.max(0, sizeOfResource(resource) - sizeOfResource(this.#entries.get(resource.id)?.resource));
  }

  #store(marks: Marks<R>, fields: Omit<Entry<R>, 'owner' | 'changedAt'>, byList = false): void {
    const now = this.options.clock.now();
    const before = this.#entries.get(fields.resource.id);
    // Lists overlap, and so mostly repeat what is known.
    const isSame = before !== undefined && sameJson(before.resource, fields.resource);
    const resource = isSame ? before.resource : intern(fields.resource);
    // One that shows no mark any more stays with its owner, who has to hear of it.
    const owner = marks.markOf(resource)?.owner ?? before?.owner;
    if (before && before.owner !== owner) this.#unindex(before);
    const changedAt = isSame ? before.changedAt : byList ? fields.seenAt : now;
    this.#entries.set(resource.id, { ...fields, resource, owner, changedAt });
    if (owner && owner !== before?.owner)
      this.#byOwner.set(owner, (this.#byOwner.get(owner) ?? []).concat(resource.id));
    if (fields.edits && !byList) this.options.activity.changedAt = now;
    this.onChange?.(owner, before?.resource, resource, byList);
  }

  #forget(id: string): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    this.#entries.delete(id);
    this.#unindex(entry);
    this.onChange?.(entry.owner, entry.resource, undefined, false);
  }

  #unindex({ owner = '', resource }: Entry<R>): void {
    const others = this.#byOwner.get(owner)?.filter((id) => id !== resource.id);
    if (others?.length) this.#byOwner.set(owner, others);
    else this.#byOwner.delete(owner);
  }
}
