import { OpenStackError } from '../../openstack/errors.js';
import type { Call } from '../../openstack/session.js';
import type { Clock } from '../../runtime/clock.js';
import { deleteCommand } from '../blockers.js';
import type { ResourceCache } from '../cache/resource-cache.js';
import type { CloudResource, Kind } from '../kinds/kinds.js';
import type { OwnedResources } from './owned-resources.js';
import { formatMark, kindOfSlot } from './mark.js';
import { UserError } from '../user-error.js';
import type { Project } from '../project.js';

export interface ResourceManagerOptions {
  project: Project;
  owned: OwnedResources;
  call: Call;
  clock: Clock;
  /** Stores the ledger now. */
  save: () => Promise<void>;
  /** It throws to stop the create. */
  beforeCreate: () => void;
  tell: (
    what: 'Created' | 'Deleted' | 'Duplicate' | 'Copy' | 'LeftBehind',
    kind: Kind<CloudResource>,
    resource: CloudResource,
  ) => void;
}

export interface DesiredResource<Body> {
  body: () => Body | Promise<Body>;
  /** Others depend on the very one that was made, so a missing one is reported and never made again. */
  irreplaceable?: () => boolean;
}

type Slots = (slot: string) => boolean;

/** Finds, creates and removes the cloud resources of one object, during one pass. */
export class ResourceManager {
  readonly #owned: OwnedResources;
  readonly #call: Call;
  readonly #created = new Set<string>();

  constructor(private readonly options: ResourceManagerOptions) {
    this.#owned = options.owned;
    this.#call = options.call;
  }

  /** The resource in a slot: by its recorded id, or else by its mark, among those that `fit`. */
  async find<R extends CloudResource>(
    cache: ResourceCache<R>,
    slot: string,
    fits: (resource: R) => boolean | Promise<boolean> = (resource) => this.#isOurs(cache, slot, resource),
  ): Promise<R | undefined> {
    const id = this.#owned.idOf(slot);
    const recorded = id === undefined ? undefined : await this.#recorded(cache, slot, id);
    // Even in place of one that has gone, we build on no resource that a recent create of ours does not explain.
    if (id !== undefined && this.#owned.idOf(slot) && !this.#explainsOthers(slot, recorded)) {
      this.#reportOthers(cache, slot, id);
      return recorded;
    }
    if (recorded) return this.#commit(slot, recorded);
    const oldest = async () => {
      for (const resource of this.#inSlot(cache, slot).sort(byAge)) if (await fits(resource)) return resource;
      return undefined;
    };
    let found = await oldest();
    if (!found) {
      await this.#look(cache, (each) => each === slot);
      found = await oldest();
    }
    this.#reportCopies(cache, slot, found?.id);
    return found && this.#commit(slot, found);
  }

  /** Every resource of a kind that is ours, by slot. */
  async findAll<R extends CloudResource>(cache: ResourceCache<R>, slots: Slots = () => true): Promise<Map<string, R>> {
    const found = new Map<string, R>();
    for (const slot of await this.#slots(cache, slots)) {
      const resource = await this.find(cache, slot);
      if (resource) found.set(slot, resource);
    }
    return found;
  }

  async ensure<R extends CloudResource, Body>(
    cache: ResourceCache<R, Kind<R, Body>>,
    slot: string,
    { body, irreplaceable }: DesiredResource<NoInfer<Body>>,
  ): Promise<R> {
    // We are about to create it, so an earlier attempt explains any that is not known to be a copy.
    const found = await this.find(cache, slot, (resource) => cache.kind.originOf?.(resource) !== 'copy');
    if (found) return found;
    if (!irreplaceable?.()) return this.create(cache, slot, await body());
    const name = [cache.kind.noun, this.#owned.idOf(slot)].join(' ').trim();
    throw new UserError('ResourceDeleted', `${name} is gone, and machines depend on it; replace the cluster`);
  }

  /** Only for a slot in which `find` has just found nothing. */
  async create<R extends CloudResource, Body>(
    cache: ResourceCache<R, Kind<R, Body>>,
    slot: string,
    body: NoInfer<Body>,
  ): Promise<R> {
    this.options.beforeCreate();
    const owned = this.#owned;
    const announce = owned.mustAnnounce(slot);
    if (owned.suspects(slot)) owned.expectDuplicates(slot);
    const answered = owned.doubt(slot);
    owned.forget(slot);
    let resource;
    try {
      if (announce) await this.options.save();
      resource = await cache.kind.create(body, { owner: owned.owner, slot }, this.#call);
      answered();
    } catch (error) {
      if (error instanceof OpenStackError && error.ambiguous) {
        owned.doubt(slot);
        owned.expectDuplicates(slot);
      } else answered();
      throw error;
    }
    cache.put(resource, {});
    owned.unused.add(resource.id);
    this.#created.add(resource.id);
    this.options.tell('Created', cache.kind, resource);
    return this.#commit(slot, resource);
  }

  /** Stores that a create for this slot may yet land, for whoever leads next. */
  async announce(slot: string): Promise<void> {
    this.#owned.doubt(slot);
    await this.options.save();
  }

  /** Nobody else can have changed what was created in this very pass. */
  isNew({ id }: CloudResource): boolean {
    return this.#created.has(id);
  }

  /** All that is ours in these slots, duplicates included, each with its slot. */
  async findWithDuplicates<R extends CloudResource>(
    cache: ResourceCache<R>,
    slots: Slots = () => true,
  ): Promise<{ slot: string; resource: R }[]> {
    if (this.#owned.mayHoldDuplicates((slot) => isOfKind(cache, slot) && slots(slot)))
      await this.#list(cache, Infinity);
    const all = [];
    for (const slot of await this.#slots(cache, slots)) {
      const id = this.#owned.idOf(slot) ?? (await this.find(cache, slot))?.id;
      const recorded = id === undefined ? undefined : await this.#recorded(cache, slot, id);
      this.#reportCopies(cache, slot, id);
      const resources = [...(recorded ? [recorded] : []), ...this.#unrecorded(cache, slot)];
      all.push(...resources.map((resource) => ({ slot, resource })));
    }
    return all;
  }

  /** Removes all that is ours in these slots, and returns what is still on its way out. The ids stay in the ledger. */
  async remove<R extends CloudResource>(cache: ResourceCache<R>, slots: Slots = () => true): Promise<R[]> {
    const resources = (await this.findWithDuplicates(cache, slots)).map(({ resource }) => resource);
    return this.#destroy(cache, resources);
  }

  /** Removes what a living object no longer wants, and frees the slots. */
  async prune<R extends CloudResource>(cache: ResourceCache<R>, slots: Slots): Promise<R[]> {
    const going = await this.remove(cache, slots);
    if (going.length === 0) for (const slot of this.#recordedSlots(cache, slots)) this.#owned.forget(slot);
    return going;
  }

  /** Gives up a resource without deleting it. */
  async release<R extends CloudResource>(cache: ResourceCache<R>, slot: string, resource: R): Promise<void> {
    // Forgotten first: recorded but unmarked would read as somebody's tampering.
    this.#owned.forget(slot);
    const answered = this.#owned.doubt(slot);
    await this.options.save();
    await cache.kind.setMark?.(resource, undefined, this.#call);
    answered();
    cache.drop(resource.id);
    this.options.tell('LeftBehind', cache.kind, resource);
  }

  /** Removes all that is ours in a slot but the recorded resource. Returns what is still on its way out. */
  deleteDuplicates<R extends CloudResource>(cache: ResourceCache<R>, slot: string): Promise<R[]> {
    return this.#destroy(cache, this.#unrecorded(cache, slot));
  }

  /** Clears up after requests that got no clear answer, and ends the doubts whose time is over. */
  async settle(): Promise<void> {
    const owned = this.#owned;
    const over = this.options.clock.now() >= owned.settledAt;
    for (const slot of owned.doubts()) {
      const cache = this.options.project.cacheOf(slot);
      let unresolved: CloudResource[] = [];
      if (cache) {
        if (over) await this.#look(cache, (each) => each === slot);
        // With no recorded id, it is for the step that fills the slot to choose.
        unresolved = owned.idOf(slot) ? await this.deleteDuplicates(cache, slot) : this.#unrecorded(cache, slot);
      }
      if (over && unresolved.length === 0) {
        owned.dispel(slot);
        this.invalidate();
      }
    }
  }

  /** Has the next look at each of our resources go to the cloud. */
  invalidate(): void {
    this.#owned.routines.clear();
    for (const [slot, id] of this.#owned.slots()) this.options.project.cacheOf(slot)?.expire(id);
  }

  /** Runs `work` unless it has reported itself finished for the same inputs since the last resync or failure. */
  async routine<T>(name: string, inputs: unknown, work: () => Promise<T | undefined>): Promise<T | undefined> {
    const fingerprint = JSON.stringify(inputs);
    if (this.#owned.routines.get(name) === fingerprint) return undefined;
    this.#owned.routines.delete(name);
    const unfinished = await work();
    if (unfinished === undefined) this.#owned.routines.set(name, fingerprint);
    return unfinished;
  }

  async #recorded<R extends CloudResource>(cache: ResourceCache<R>, slot: string, id: string): Promise<R | undefined> {
    const { kind } = cache;
    const resource = await cache.get(id, this.#call);
    if (!resource || kind.isStub?.(resource) || this.#slotOf(cache, resource) === slot) return resource;
    if (kind.markOf(resource)) {
      // The status was copied from the object that owns it.
      this.#owned.forget(slot);
      return undefined;
    }
    cache.expire(id);
    const mark = formatMark({ owner: this.#owned.owner, slot });
    throw new UserError(
      'NotOurs',
      `${kind.noun} ${id} has lost its mark, so it is left alone; restore "${mark}", or run: ${deleteCommand(kind.noun, id)}`,
    );
  }

  /** Where a twin may exist, the choice is stored before anything is built on it, or the next leader might choose the twin. */
  async #commit<R extends CloudResource>(slot: string, resource: R): Promise<R> {
    this.#owned.set(slot, resource.id);
    if (this.#owned.doubts().includes(slot)) await this.options.save();
    return resource;
  }

  #explainsOthers(slot: string, recorded: CloudResource | undefined): boolean {
    return recorded ? this.#owned.suspects(slot) : this.#owned.mayHaveReplaced(slot);
  }

  #slotOf<R extends CloudResource>({ kind }: ResourceCache<R>, resource: R): string | undefined {
    const mark = kind.markOf(resource);
    return mark?.owner === this.#owned.owner ? mark.slot : undefined;
  }

  #inSlot<R extends CloudResource>(cache: ResourceCache<R>, slot: string): R[] {
    return cache.known(this.#owned.owner).filter((resource) => this.#slotOf(cache, resource) === slot);
  }

  /** Whether a resource that has our mark, and is not recorded, comes from a create of ours. */
  #isOurs<R extends CloudResource>({ kind }: ResourceCache<R>, slot: string, resource: R): boolean {
    const origin = kind.originOf?.(resource) ?? 'original';
    return origin === 'original' || (origin === 'unknown' && this.#owned.mayHaveCreated(slot));
  }

  /** What is ours in a slot besides the recorded resource. */
  #unrecorded<R extends CloudResource>(cache: ResourceCache<R>, slot: string): R[] {
    const id = this.#owned.idOf(slot);
    return this.#inSlot(cache, slot).filter((one) => one.id !== id && this.#isOurs(cache, slot, one));
  }

  #recordedSlots<R extends CloudResource>(cache: ResourceCache<R>, slots: Slots): string[] {
    return this.#owned.slots().flatMap(([slot]) => (isOfKind(cache, slot) && slots(slot) ? slot : []));
  }

  async #slots<R extends CloudResource>(cache: ResourceCache<R>, slots: Slots): Promise<Set<string>> {
    await this.#look(cache, (slot) => isOfKind(cache, slot) && slots(slot));
    const marked = cache.known(this.#owned.owner).flatMap((resource) => this.#slotOf(cache, resource) ?? []);
    return new Set([...this.#recordedSlots(cache, slots), ...marked.filter(slots)]);
  }

  /** The look-up by mark: lists the kind if these slots may hold something that the ledger lacks. */
  async #look<R extends CloudResource>(cache: ResourceCache<R>, slots: Slots): Promise<void> {
    const since = this.#owned.listNeeded(slots);
    if (since !== undefined) await this.#list(cache, since);
  }

  async #list<R extends CloudResource>(cache: ResourceCache<R>, since: number): Promise<void> {
    try {
      await cache.marked(this.#owned.owner, since, this.#call);
    } catch (error) {
      // Where a service is absent or closed to us, nothing was created, and that must not hold up a deletion.
      const closed = error instanceof OpenStackError && ['noService', 'notFound', 'forbidden'].includes(error.kind);
      if (!closed || this.#owned.touches((slot) => isOfKind(cache, slot))) throw error;
    }
  }

  #reportOthers<R extends CloudResource>(cache: ResourceCache<R>, slot: string, id: string): void {
    for (const duplicate of this.#unrecorded(cache, slot)) this.options.tell('Duplicate', cache.kind, duplicate);
    this.#reportCopies(cache, slot, id);
  }

  #reportCopies<R extends CloudResource>(cache: ResourceCache<R>, slot: string, id: string | undefined): void {
    for (const one of this.#inSlot(cache, slot)) {
      if (one.id !== id && !this.#isOurs(cache, slot, one)) this.options.tell('Copy', cache.kind, one);
    }
  }

  async #destroy<R extends CloudResource>(cache: ResourceCache<R>, resources: R[]): Promise<R[]> {
    const { kind } = cache;
    const going: R[] = [];
    for (const known of resources) {
      const resource = await cache.get(known.id, this.#call);
      if (!resource) continue;
      const changes = kind.isStub?.(resource) ? {} : await kind.remove(resource, this.#call);
      if (changes) {
        cache.amend(resource.id, changes);
        going.push(resource);
      } else {
        cache.drop(resource.id);
        this.#owned.unused.delete(resource.id);
      }
      if (!changes || Object.keys(changes).length > 0) this.options.tell('Deleted', kind, resource);
    }
    return going;
  }
}

function isOfKind<R extends CloudResource>({ kind }: ResourceCache<R>, slot: string): boolean {
  return kindOfSlot(slot) === kind.name;
}

function byAge(a: CloudResource, b: CloudResource): number {
  return `${a.created_at ?? ''} ${a.id}` < `${b.created_at ?? ''} ${b.id}` ? -1 : 1;
}
