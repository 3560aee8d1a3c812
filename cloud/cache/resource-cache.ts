import type { Call } from '../../openstack/session.js';
import type { Clock } from '../../runtime/clock.js';
import { intern } from '../../runtime/intern.js';
import { sameJson } from '../../runtime/status.js';
import type { Tenant } from '../../runtime/tenant.js';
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

/** As the `since` of `marked`: only a list that begins after the call will do. */
export const FRESH_LIST = Infinity;

/** What we know of one kind of marked resource in one project. One list serves every owner. */
export class ResourceCache<R extends CloudResource, K extends Kind<R> = Kind<R>> {
  readonly #entries = new Map<string, Entry<R>>();
  /** Nearly every owner has one id here, and a Set of one is several times an array's size. */
  readonly #byOwner = new Map<string, string[]>();
  /** Confirmed gone, whatever a list that was under way says. */
  readonly #gone = new Set<string>();
  readonly #size: CacheSize;
  #tick = 0;
  #validSince = 0;
  #listedAt = -Infinity;
  #listing: Promise<void> | undefined;
  #nextListing: Promise<void> | undefined;

  constructor(
    readonly kind: K,
    protected readonly clock: Clock,
    tenant?: Tenant,
  ) {
    this.#size = new CacheSize(tenant);
  }

  /** Undefined only when a read by id says so: absence from a list proves nothing. */
  async get(id: string, call: Call): Promise<R | undefined> {
    if (this.#gone.has(id)) return undefined;
    let entry = this.#entries.get(id);
    if (entry && (entry.expired || this.kind.isChanging?.(entry.resource))) return this.read(id, call);
    if (!entry || entry.seenAt < this.#validSince) {
      await this.#listSince(this.#validSince, call);
      entry = this.#entries.get(id);
    }
    return entry ? entry.resource : this.read(id, call);
  }

  /** Asks the cloud, whatever is known. */
  async read(id: string, call: Call): Promise<R | undefined> {
    const resource = await this.kind.get(id, call);
    if (resource) this.put(resource);
    else this.drop(id);
    return resource;
  }

  /** An owner's resources, as far as is known without asking. */
  known(owner: string): R[] {
    return (this.#byOwner.get(owner) ?? []).flatMap((id) => this.#entries.get(id)?.resource ?? []);
  }

  /** An owner's resources, from a list begun at `since` or later. */
  async marked(owner: string, since: number, call: Call): Promise<R[]> {
    await this.#listSince(since, call);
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
      this.#listedAt = -Infinity;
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

  /** The next `get` lists everything again, which is how drift is found. */
  expireAll(): void {
    this.#validSince = this.clock.now();
    this.#gone.clear();
  }

  protected changed?(owner: string | undefined, before: R | undefined, after: R | undefined): void;

  /** `whole` asks for everything. Where the answer is not complete, it names what is gone. */
  protected async fetch(_whole: boolean, call: Call): Promise<{ resources: R[]; gone?: string[] }> {
    return { resources: await this.kind.list(call) };
  }

  /** Resolves after a list that began no earlier than this call. Callers share it. */
  protected refresh(call: Call): Promise<void> {
    if (!this.#listing) {
      this.#listing = this.#list(call).finally(() => (this.#listing = undefined));
      return this.#listing;
    }
    const again = () => {
      this.#nextListing = undefined;
      return this.refresh(call);
    };
    return (this.#nextListing ??= this.#listing.then(again, again));
  }

  async #listSince(since: number, call: Call): Promise<void> {
    if (this.#listedAt < since && since !== FRESH_LIST) await this.#listing;
    if (this.#listedAt < since) await this.refresh(call);
  }

  async #list(call: Call): Promise<void> {
    const seenAt = this.clock.now();
    const tick = this.#tick;
    const { resources, gone } = await this.fetch(this.#listedAt < this.#validSince, call);
    this.#makeRoomFor(resources, gone === undefined);
    const unlisted = new Set(gone ? [] : this.#entries.keys());

    for (const resource of resources) {
      const entry = this.#entries.get(resource.id);
      unlisted.delete(resource.id);
      if (this.#gone.has(resource.id)) continue;
      if (entry && entry.tick > tick) {
        if (entry.edits) this.#store({ ...entry, resource: { ...resource, ...entry.edits }, seenAt });
      } else if (entry ?? this.kind.markOf(resource)) {
        this.#store({ resource, seenAt, tick });
      }
    }
    for (const id of gone ?? []) if (this.#entries.has(id)) this.drop(id);
    for (const id of unlisted) if ((this.#entries.get(id)?.tick ?? 0) <= tick) this.#forget(id);
    this.#listedAt = seenAt;
  }

  #makeRoomFor(listed: R[], whole: boolean): void {
    const kept = listed.filter((resource) => this.#entries.has(resource.id) || this.kind.markOf(resource));
    try {
      // A whole list also gives back the room of what has been deleted since the last one.
      if (whole) this.#size.set(kept.reduce((sum, resource) => sum + sizeOfResource(resource), 0));
      else this.#size.add(kept.reduce((sum, resource) => sum + this.#growth(resource), 0));
    } catch (error) {
      // The changes in this list are lost, so the next one has to be whole.
      this.#listedAt = -Infinity;
      throw error;
    }
  }

  #growth(resource: R): number {
    return Math.max(0, sizeOfResource(resource) - sizeOfResource(this.#entries.get(resource.id)?.resource));
  }

  #store(fields: Omit<Entry<R>, 'owner'>): void {
    const before = this.#entries.get(fields.resource.id);
    // Lists overlap, and so mostly repeat what is known.
    const resource = before && sameJson(before.resource, fields.resource) ? before.resource : intern(fields.resource);
    // One that shows no mark any more stays with its owner, who has to hear of it.
    const owner = this.kind.markOf(resource)?.owner ?? before?.owner;
    if (before && before.owner !== owner) this.#unindex(before);
    this.#entries.set(resource.id, { ...fields, resource, owner });
    if (owner && owner !== before?.owner)
      this.#byOwner.set(owner, (this.#byOwner.get(owner) ?? []).concat(resource.id));
    this.changed?.(owner, before?.resource, resource);
  }

  #forget(id: string): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    this.#entries.delete(id);
    this.#unindex(entry);
    this.changed?.(entry.owner, entry.resource, undefined);
  }

  #unindex({ owner = '', resource }: Entry<R>): void {
    const others = this.#byOwner.get(owner)?.filter((id) => id !== resource.id);
    if (others?.length) this.#byOwner.set(owner, others);
    else this.#byOwner.delete(owner);
  }
}
