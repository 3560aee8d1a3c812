import { isClosedToUs } from '../../openstack/errors.js';
import type { Call } from '../../openstack/session.js';
import type { Clock } from '../../runtime/clock.js';
import type { ResourceCache } from '../cache/resource-cache.js';
import { FRESH_LIST } from '../cache/shared-list.js';
import type { CloudResource, Kind } from '../resource-kind.js';
import { UserError } from '../user-error.js';
import { everySlot, formatMark, kindOfSlot, MARK_KEY, type SlotFilter } from './mark.js';
import type { OwnedResources } from './owned-resources.js';

/** `Duplicate` is a second resource from a create of ours. `Copy` has our mark but is the user's, such as a restored volume. */
export type ResourceEvent = 'Created' | 'Recreated' | 'Deleted' | 'Duplicate' | 'Copy' | 'LeftBehind';

const MARK_PLACES: Record<string, string> = {
  server: `in its metadata, as ${MARK_KEY}`,
  volume: `in its metadata, as ${MARK_KEY}`,
};

export interface FinderOptions {
  owned: OwnedResources;
  call: Call;
  clock: Clock;
  /** Writes `owned` to the object's status now. */
  saveStatus: () => Promise<void>;
  report: (event: ResourceEvent, kind: Kind<CloudResource>, resource: CloudResource) => void;
}

type Accept<R> = (resource: R) => boolean | Promise<boolean>;

/** Finds the cloud resources that are provably one object's: by their recorded id, or else by their mark. */
export class ResourceFinder<Options extends FinderOptions> {
  protected readonly owned: OwnedResources;
  protected readonly call: Call;

  constructor(protected readonly options: Options) {
    this.owned = options.owned;
    this.call = options.call;
  }

  /** The resource in a slot. If none is recorded, the oldest one with our mark that `accept` takes is recorded. */
  async find<R extends CloudResource>(
    cache: ResourceCache<R>,
    slot: string,
    accept: Accept<R> = (resource) => this.#isOurs(cache, slot, resource),
  ): Promise<R | undefined> {
    const id = this.owned.idOf(slot);
    const recorded = await this.#getRecorded(cache, slot);
    // While a create is pending, `resolvePendingCreates` deletes any duplicate, so there is none to report.
    if (recorded && this.owned.pending.createMayBeApplied(slot)) return this.rememberId(slot, recorded);

    // If the recorded resource has gone, another with the mark takes its place only if we may have created it for that.
    const isGoneForGood = !recorded && this.owned.idOf(slot) !== undefined && !this.owned.mayHaveReplaced(slot);
    if (recorded === undefined && !isGoneForGood) return this.#findByMark(cache, slot, accept);
    for (const duplicate of this.unrecordedIn(cache, slot)) this.options.report('Duplicate', cache.kind, duplicate);
    this.#reportCopies(cache, slot, id);
    return recorded;
  }

  async #findByMark<R extends CloudResource>(cache: ResourceCache<R>, slot: string, accept: Accept<R>) {
    const oldestAccepted = async () => {
      for (const resource of this.#markedIn(cache, slot).sort(byAge)) if (await accept(resource)) return resource;
      return undefined;
    };
    let found = await oldestAccepted();
    if (!found) {
      await this.listIfNeeded(cache, (each) => each === slot);
      found = await oldestAccepted();
    }
    this.#reportCopies(cache, slot, found?.id);
    return found && this.rememberId(slot, found);
  }

  /** Every resource of a kind that is ours, by slot. */
  async findAll<R extends CloudResource>(cache: ResourceCache<R>, slots = everySlot): Promise<Map<string, R>> {
    const found = new Map<string, R>();
    for (const slot of await this.#slotsInUse(cache, slots)) {
      const resource = await this.find(cache, slot);
      if (resource) found.set(slot, resource);
    }
    return found;
  }

  /** As `findAll`, with the duplicates in each slot too. */
  async findWithDuplicates<R extends CloudResource>(
    cache: ResourceCache<R>,
    slots = everySlot,
  ): Promise<{ slot: string; resource: R }[]> {
    if (this.owned.pending.mayHaveDuplicate(ofKind(cache, slots))) await this.#list(cache, FRESH_LIST);
    const all = [];
    for (const slot of await this.#slotsInUse(cache, slots)) {
      const id = this.owned.idOf(slot) ?? (await this.find(cache, slot))?.id;
      const recorded = await this.#getRecorded(cache, slot);
      this.#reportCopies(cache, slot, id);
      const resources = [...(recorded ? [recorded] : []), ...this.unrecordedIn(cache, slot)];
      all.push(...resources.map((resource) => ({ slot, resource })));
    }
    return all;
  }

  /** While a duplicate is possible, the id is saved at once. Otherwise the next leader might choose the duplicate. */
  protected async rememberId<R extends CloudResource>(slot: string, resource: R): Promise<R> {
    this.owned.set(slot, resource.id);
    if (this.owned.pending.has(slot)) await this.options.saveStatus();
    return resource;
  }

  /** What the cache has in a slot that is ours, other than the recorded resource. */
  protected unrecordedIn<R extends CloudResource>(cache: ResourceCache<R>, slot: string): R[] {
    const id = this.owned.idOf(slot);
    return this.#markedIn(cache, slot).filter((resource) => resource.id !== id && this.#isOurs(cache, slot, resource));
  }

  /** Makes sure that the cache has all that carries our mark in these slots. */
  protected async listIfNeeded<R extends CloudResource>(cache: ResourceCache<R>, slots: SlotFilter): Promise<void> {
    if (!this.owned.needsList(slots)) return;
    // A list that began after the deadline shows all that there will be. Before the deadline, only a new one will do.
    const deadline = this.owned.pending.deadlineOf(slots);
    await this.#list(cache, deadline > this.options.clock.now() ? FRESH_LIST : deadline);
  }

  async #list<R extends CloudResource>(cache: ResourceCache<R>, since: number): Promise<void> {
    try {
      await cache.marked(this.owned.owner, since, this.call);
    } catch (error) {
      // Nothing was created in a service that is absent or closed to us, so that must not block a deletion.
      if (!isClosedToUs(error) || this.owned.hasAny(ofKind(cache))) throw error;
    }
  }

  async #getRecorded<R extends CloudResource>(cache: ResourceCache<R>, slot: string): Promise<R | undefined> {
    const { kind } = cache;
    const id = this.owned.idOf(slot);
    const resource = id === undefined ? undefined : await cache.get(id, this.call);
    if (!resource || kind.isStub?.(resource) || this.#slotOf(cache, resource) === slot) return resource;
    if (kind.markOf(resource)) {
      // It has another object's mark, so our status was copied from that object.
      this.owned.forget(slot);
      return undefined;
    }
    cache.expire(resource.id);
    const mark = formatMark({ owner: this.owned.owner, slot });
    throw new UserError(
      'NotOurs',
      `${kind.noun} ${resource.id} has lost the mark that shows its owner, so it is left alone; put "${mark}" back ${MARK_PLACES[kind.name] ?? 'at the end of its description'}`,
    );
  }

  async #slotsInUse<R extends CloudResource>(cache: ResourceCache<R>, slots: SlotFilter): Promise<Set<string>> {
    await this.listIfNeeded(cache, ofKind(cache, slots));
    const marked = cache.known(this.owned.owner).flatMap((resource) => this.#slotOf(cache, resource) ?? []);
    return new Set([...this.owned.slots().filter(ofKind(cache, slots)), ...marked.filter(slots)]);
  }

  #slotOf<R extends CloudResource>({ kind }: ResourceCache<R>, resource: R): string | undefined {
    const mark = kind.markOf(resource);
    return mark?.owner === this.owned.owner ? mark.slot : undefined;
  }

  #markedIn<R extends CloudResource>(cache: ResourceCache<R>, slot: string): R[] {
    return cache.known(this.owned.owner).filter((resource) => this.#slotOf(cache, resource) === slot);
  }

  /** Whether a resource that has our mark, and is not recorded, comes from a create of ours. */
  #isOurs<R extends CloudResource>({ kind }: ResourceCache<R>, slot: string, resource: R): boolean {
    const origin = kind.originOf?.(resource) ?? 'original';
    return origin === 'original' || (origin === 'unknown' && this.owned.isUnrecordedVolumeOurs(slot));
  }

  #reportCopies<R extends CloudResource>(cache: ResourceCache<R>, slot: string, recordedId: string | undefined): void {
    for (const resource of this.#markedIn(cache, slot)) {
      if (resource.id !== recordedId && !this.#isOurs(cache, slot, resource))
        this.options.report('Copy', cache.kind, resource);
    }
  }
}

/** Narrows `slots` to those that hold this cache's kind of resource. */
export function ofKind<R extends CloudResource>({ kind }: ResourceCache<R>, slots = everySlot): SlotFilter {
  return (slot) => kindOfSlot(slot) === kind.name && slots(slot);
}

function byAge(a: CloudResource, b: CloudResource): number {
  return `${a.created_at ?? ''} ${a.id}` < `${b.created_at ?? ''} ${b.id}` ? -1 : 1;
}
