import { OpenStackError } from '../../openstack/errors.js';
import type { ResourceCache } from '../cache/resource-cache.js';
import type { CloudResource, Kind } from '../resource-kind.js';
import { UserError } from '../user-error.js';
import { everySlot, type SlotFilter } from './mark.js';
import { ofKind, ResourceFinder, type FinderOptions } from './resource-finder.js';

interface Options extends FinderOptions {
  /** The cache of the kind that a slot holds. */
  cacheOf: (slot: string) => ResourceCache<CloudResource> | undefined;
  /** It throws to stop the create. */
  beforeCreate: () => void;
}

interface DesiredResource<Body> {
  /** The body of the create request. It is called only if the resource does not exist. */
  body: () => Body | Promise<Body>;
  /** Whether others depend on the very one that was made, so that a missing one is reported and not made again. */
  irreplaceable?: () => boolean;
}

/** Creates and deletes one object's cloud resources during one pass, so that none is made twice or left behind. */
export class ResourceManager extends ResourceFinder<Options> {
  readonly #createdIds = new Set<string>();

  /** Finds the resource in a slot, or else creates it. */
  async ensure<R extends CloudResource, Body>(
    cache: ResourceCache<R, Kind<R, Body>>,
    slot: string,
    { body, irreplaceable }: DesiredResource<NoInfer<Body>>,
  ): Promise<R> {
    // We would create it now, so an earlier attempt explains any with our mark that is not known to be a copy.
    const found = await this.find(cache, slot, (resource) => cache.kind.originOf?.(resource) !== 'copy');
    if (found) return found;
    if (!irreplaceable?.()) return this.create(cache, slot, await body());
    const name = [cache.kind.noun, this.owned.idOf(slot)].join(' ').trim();
    throw new UserError(
      'ResourceDeleted',
      `${name} has been deleted, and is not made again because machines depend on it; replace the cluster`,
    );
  }

  /** Only for a slot in which `find` has just found nothing. */
  async create<R extends CloudResource, Body>(
    cache: ResourceCache<R, Kind<R, Body>>,
    slot: string,
    body: NoInfer<Body>,
  ): Promise<R> {
    const { owned, options } = this;
    options.beforeCreate();
    const mustPersistIntent = owned.mustPersistIntent(slot);
    const wasDeleted = owned.idOf(slot) !== undefined;
    owned.forget(slot);
    owned.pending.apply(slot, 'send');
    let resource;
    try {
      if (mustPersistIntent) await options.saveStatus();
      resource = await cache.kind.create(body, { owner: owned.owner, slot }, this.call);
      owned.pending.apply(slot, 'answer');
    } catch (error) {
      owned.pending.apply(slot, error instanceof OpenStackError && error.ambiguous ? 'noAnswer' : 'answer');
      throw error;
    }
    cache.put(resource, {});
    owned.hasCreated = true;
    this.#createdIds.add(resource.id);
    options.report(wasDeleted ? 'Recreated' : 'Created', cache.kind, resource);
    return this.rememberId(slot, resource);
  }

  /** Whether it was created in this pass, so that nobody else can have changed it. */
  isNew({ id }: CloudResource): boolean {
    return this.#createdIds.has(id);
  }

  /**
   * Call before creating a resource of which two must never work at once. If an earlier create may still be applied,
   * `deleteDependencies` is called to delete what that one would use. Returns the duplicates that are being deleted.
   */
  async supersede<R extends CloudResource>(
    cache: ResourceCache<R>,
    slot: string,
    deleteDependencies: (() => Promise<void>) | undefined,
  ): Promise<R[]> {
    const { pending } = this.owned;
    if (deleteDependencies && ['Unknown', 'Pending'].includes(pending.stateOf(slot).name)) {
      pending.apply(slot, 'assumeSent');
      await this.options.saveStatus();
      await deleteDependencies();
      await this.listIfNeeded(cache, (each) => each === slot);
    }
    pending.apply(slot, 'supersede');
    return this.deleteEach(cache, this.unrecordedIn(cache, slot));
  }

  /** Deletes all that is ours in these slots, and returns what the cloud is still deleting. The ids stay recorded. */
  async delete<R extends CloudResource>(cache: ResourceCache<R>, slots = everySlot): Promise<R[]> {
    const resources = (await this.findWithDuplicates(cache, slots)).map(({ resource }) => resource);
    return this.deleteEach(cache, resources);
  }

  /** As `delete`, for an object that stays. Once the resources are gone, the slots can be used again. */
  async deleteAndForget<R extends CloudResource>(cache: ResourceCache<R>, slots: SlotFilter): Promise<R[]> {
    const deleting = await this.delete(cache, slots);
    if (deleting.length === 0)
      for (const slot of this.owned.slots().filter(ofKind(cache, slots))) this.owned.forget(slot);
    return deleting;
  }

  /** Takes our mark off a resource, which leaves it to the user. */
  async release<R extends CloudResource>(cache: ResourceCache<R>, slot: string, resource: R): Promise<void> {
    const { owned, options } = this;
    // The id goes first, because a recorded resource without its mark is reported as an error.
    owned.forget(slot);
    // Until the mark is off, the slot holds an unrecorded resource, just as it does during a create.
    owned.pending.apply(slot, 'send');
    try {
      await options.saveStatus();
      await cache.kind.setMark?.(resource, undefined, this.call);
      owned.pending.apply(slot, 'answer');
    } catch (error) {
      owned.pending.apply(slot, 'noAnswer');
      throw error;
    }
    cache.drop(resource.id);
    options.report('LeftBehind', cache.kind, resource);
  }

  /** Deletes the duplicates that pending creates have made, and expires those creates. Says whether any expired. */
  async resolvePendingCreates(): Promise<boolean> {
    const { pending } = this.owned;
    const isDue = this.options.clock.now() >= pending.deadline;
    let expired = isDue && pending.hasEdits;
    for (const slot of pending.slots()) {
      const cache = this.options.cacheOf(slot);
      if (cache && isDue) await this.listIfNeeded(cache, (each) => each === slot);
      let unresolved = cache ? this.unrecordedIn(cache, slot) : [];
      // If no id is recorded, they are not duplicates yet: the step that fills the slot chooses one.
      if (cache && this.owned.idOf(slot)) unresolved = await this.deleteEach(cache, unresolved);
      if (!isDue || unresolved.length > 0) continue;
      pending.apply(slot, 'expire');
      expired = true;
    }
    if (isDue) pending.clearEdits();
    return expired;
  }

  /** Makes the next look at each of our resources go to the cloud, and has refused changes tried again. */
  invalidate(): void {
    this.owned.unsupported.clear();
    for (const slot of this.owned.slots()) this.options.cacheOf(slot)?.expire(this.owned.idOf(slot) ?? '');
  }

  /** Only for resources that this has found. Returns those that the cloud is still deleting. */
  async deleteEach<R extends CloudResource>(cache: ResourceCache<R>, resources: R[]): Promise<R[]> {
    const { kind } = cache;
    const deleting: R[] = [];
    for (const { id } of resources) {
      const resource = await cache.get(id, this.call);
      if (!resource) continue;
      // A stub, such as a server in a cell that is down, cannot be deleted now. It counts as still being deleted.
      const changes = kind.isStub?.(resource) ? {} : await kind.remove(resource, this.call);
      if (changes) {
        cache.amend(id, changes);
        deleting.push(resource);
      } else {
        cache.drop(id);
      }
      if (!changes || Object.keys(changes).length > 0) this.options.report('Deleted', kind, resource);
    }
    return deleting;
  }
}
