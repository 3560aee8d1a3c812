import { OpenStackError } from '../../openstack/errors.js';
import type { Call } from '../../openstack/session.js';
import type { Clock } from '../../runtime/clock.js';
import { deleteCommand } from '../blockers.js';
import type { Inventory } from '../cache/resource-cache.js';
import type { CloudResource, Kind } from '../kinds/kinds.js';
import type { Ledger } from './owned-resources.js';
import { formatMark, kindOfSlot } from './mark.js';
import { Problem } from '../user-error.js';
import type { Project } from '../project.js';

export interface EngineOptions {
  project: Project;
  ledger: Ledger;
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

export interface Wish<Body> {
  body: () => Body | Promise<Body>;
  /** Others depend on the very one that was made, so a missing one is reported and never made again. */
  irreplaceable?: () => boolean;
}

type Slots = (slot: string) => boolean;

/** Finds, creates and removes the cloud resources of one object, during one pass. */
export class Engine {
  readonly #ledger: Ledger;
  readonly #call: Call;
  readonly #created = new Set<string>();

  constructor(private readonly options: EngineOptions) {
    this.#ledger = options.ledger;
    this.#call = options.call;
  }

  /** The resource in a slot: by its recorded id, or else by its mark, among those that `fit`. */
  async find<R extends CloudResource>(
    inventory: Inventory<R>,
    slot: string,
    fits: (resource: R) => boolean | Promise<boolean> = (resource) => this.#isOurs(inventory, slot, resource),
  ): Promise<R | undefined> {
    const id = this.#ledger.idOf(slot);
    const recorded = id === undefined ? undefined : await this.#recorded(inventory, slot, id);
    // Even in place of one that has gone, we build on no resource that a recent create of ours does not explain.
    if (id !== undefined && this.#ledger.idOf(slot) && !this.#explainsOthers(slot, recorded)) {
      this.#reportOthers(inventory, slot, id);
      return recorded;
    }
    if (recorded) return this.#commit(slot, recorded);
    const oldest = async () => {
      for (const resource of this.#inSlot(inventory, slot).sort(byAge)) if (await fits(resource)) return resource;
      return undefined;
    };
    let found = await oldest();
    if (!found) {
      await this.#look(inventory, (each) => each === slot);
      found = await oldest();
    }
    this.#reportCopies(inventory, slot, found?.id);
    return found && this.#commit(slot, found);
  }

  /** Every resource of a kind that is ours, by slot. */
  async findAll<R extends CloudResource>(inventory: Inventory<R>, slots: Slots = () => true): Promise<Map<string, R>> {
    const found = new Map<string, R>();
    for (const slot of await this.#slots(inventory, slots)) {
      const resource = await this.find(inventory, slot);
      if (resource) found.set(slot, resource);
    }
    return found;
  }

  async ensure<R extends CloudResource, Body>(
    inventory: Inventory<R, Kind<R, Body>>,
    slot: string,
    { body, irreplaceable }: Wish<NoInfer<Body>>,
  ): Promise<R> {
    // We are about to create it, so an earlier attempt explains any that is not known to be a copy.
    const found = await this.find(inventory, slot, (resource) => inventory.kind.originOf?.(resource) !== 'copy');
    if (found) return found;
    if (!irreplaceable?.()) return this.create(inventory, slot, await body());
    const name = [inventory.kind.noun, this.#ledger.idOf(slot)].join(' ').trim();
    throw new Problem('ResourceDeleted', `${name} is gone, and machines depend on it; replace the cluster`);
  }

  /** Only for a slot in which `find` has just found nothing. */
  async create<R extends CloudResource, Body>(
    inventory: Inventory<R, Kind<R, Body>>,
    slot: string,
    body: NoInfer<Body>,
  ): Promise<R> {
    this.options.beforeCreate();
    const ledger = this.#ledger;
    const announce = ledger.mustAnnounce(slot);
    if (ledger.suspects(slot)) ledger.expectDuplicates(slot);
    const answered = ledger.doubt(slot);
    ledger.forget(slot);
    let resource;
    try {
      if (announce) await this.options.save();
      resource = await inventory.kind.create(body, { owner: ledger.owner, slot }, this.#call);
      answered();
    } catch (error) {
      if (error instanceof OpenStackError && error.unclear) {
        ledger.doubt(slot);
        ledger.expectDuplicates(slot);
      } else answered();
      throw error;
    }
    inventory.put(resource, {});
    ledger.unused.add(resource.id);
    this.#created.add(resource.id);
    this.options.tell('Created', inventory.kind, resource);
    return this.#commit(slot, resource);
  }

  /** Stores that a create for this slot may yet land, for whoever leads next. */
  async announce(slot: string): Promise<void> {
    this.#ledger.doubt(slot);
    await this.options.save();
  }

  /** Nobody else can have changed what was created in this very pass. */
  isNew({ id }: CloudResource): boolean {
    return this.#created.has(id);
  }

  /** All that is ours in these slots, duplicates included, each with its slot. */
  async findWithDuplicates<R extends CloudResource>(
    inventory: Inventory<R>,
    slots: Slots = () => true,
  ): Promise<{ slot: string; resource: R }[]> {
    if (this.#ledger.mayHoldDuplicates((slot) => isOfKind(inventory, slot) && slots(slot)))
      await this.#list(inventory, Infinity);
    const all = [];
    for (const slot of await this.#slots(inventory, slots)) {
      const id = this.#ledger.idOf(slot) ?? (await this.find(inventory, slot))?.id;
      const recorded = id === undefined ? undefined : await this.#recorded(inventory, slot, id);
      this.#reportCopies(inventory, slot, id);
      const resources = [...(recorded ? [recorded] : []), ...this.#unrecorded(inventory, slot)];
      all.push(...resources.map((resource) => ({ slot, resource })));
    }
    return all;
  }

  /** Removes all that is ours in these slots, and returns what is still on its way out. The ids stay in the ledger. */
  async remove<R extends CloudResource>(inventory: Inventory<R>, slots: Slots = () => true): Promise<R[]> {
    const resources = (await this.findWithDuplicates(inventory, slots)).map(({ resource }) => resource);
    return this.#destroy(inventory, resources);
  }

  /** Removes what a living object no longer wants, and frees the slots. */
  async prune<R extends CloudResource>(inventory: Inventory<R>, slots: Slots): Promise<R[]> {
    const going = await this.remove(inventory, slots);
    if (going.length === 0) for (const slot of this.#recordedSlots(inventory, slots)) this.#ledger.forget(slot);
    return going;
  }

  /** Gives up a resource without deleting it. */
  async release<R extends CloudResource>(inventory: Inventory<R>, slot: string, resource: R): Promise<void> {
    // Forgotten first: recorded but unmarked would read as somebody's tampering.
    this.#ledger.forget(slot);
    const answered = this.#ledger.doubt(slot);
    await this.options.save();
    await inventory.kind.setMark?.(resource, undefined, this.#call);
    answered();
    inventory.drop(resource.id);
    this.options.tell('LeftBehind', inventory.kind, resource);
  }

  /** Removes all that is ours in a slot but the recorded resource. Returns what is still on its way out. */
  removeRivals<R extends CloudResource>(inventory: Inventory<R>, slot: string): Promise<R[]> {
    return this.#destroy(inventory, this.#unrecorded(inventory, slot));
  }

  /** Clears up after requests that got no clear answer, and ends the doubts whose time is over. */
  async settle(): Promise<void> {
    const ledger = this.#ledger;
    const over = this.options.clock.now() >= ledger.settledAt;
    for (const slot of ledger.doubts()) {
      const inventory = this.options.project.inventoryOf(slot);
      let unresolved: CloudResource[] = [];
      if (inventory) {
        if (over) await this.#look(inventory, (each) => each === slot);
        // With no recorded id, it is for the step that fills the slot to choose.
        unresolved = ledger.idOf(slot) ? await this.removeRivals(inventory, slot) : this.#unrecorded(inventory, slot);
      }
      if (over && unresolved.length === 0) {
        ledger.dispel(slot);
        this.distrust();
      }
    }
  }

  /** Has the next look at each of our resources go to the cloud. */
  distrust(): void {
    this.#ledger.routines.clear();
    for (const [slot, id] of this.#ledger.slots()) this.options.project.inventoryOf(slot)?.expire(id);
  }

  /** Runs `work` unless it has reported itself finished for the same inputs since the last resync or failure. */
  async routine<T>(name: string, inputs: unknown, work: () => Promise<T | undefined>): Promise<T | undefined> {
    const fingerprint = JSON.stringify(inputs);
    if (this.#ledger.routines.get(name) === fingerprint) return undefined;
    this.#ledger.routines.delete(name);
    const unfinished = await work();
    if (unfinished === undefined) this.#ledger.routines.set(name, fingerprint);
    return unfinished;
  }

  async #recorded<R extends CloudResource>(inventory: Inventory<R>, slot: string, id: string): Promise<R | undefined> {
    const { kind } = inventory;
    const resource = await inventory.get(id, this.#call);
    if (!resource || kind.isStub?.(resource) || this.#slotOf(inventory, resource) === slot) return resource;
    if (kind.markOf(resource)) {
      // The status was copied from the object that owns it.
      this.#ledger.forget(slot);
      return undefined;
    }
    inventory.expire(id);
    const mark = formatMark({ owner: this.#ledger.owner, slot });
    throw new Problem(
      'NotOurs',
      `${kind.noun} ${id} has lost its mark, so it is left alone; restore "${mark}", or run: ${deleteCommand(kind.noun, id)}`,
    );
  }

  /** Where a twin may exist, the choice is stored before anything is built on it, or the next leader might choose the twin. */
  async #commit<R extends CloudResource>(slot: string, resource: R): Promise<R> {
    this.#ledger.set(slot, resource.id);
    if (this.#ledger.doubts().includes(slot)) await this.options.save();
    return resource;
  }

  #explainsOthers(slot: string, recorded: CloudResource | undefined): boolean {
    return recorded ? this.#ledger.suspects(slot) : this.#ledger.mayHaveReplaced(slot);
  }

  #slotOf<R extends CloudResource>({ kind }: Inventory<R>, resource: R): string | undefined {
    const mark = kind.markOf(resource);
    return mark?.owner === this.#ledger.owner ? mark.slot : undefined;
  }

  #inSlot<R extends CloudResource>(inventory: Inventory<R>, slot: string): R[] {
    return inventory.known(this.#ledger.owner).filter((resource) => this.#slotOf(inventory, resource) === slot);
  }

  /** Whether a resource that has our mark, and is not recorded, comes from a create of ours. */
  #isOurs<R extends CloudResource>({ kind }: Inventory<R>, slot: string, resource: R): boolean {
    const origin = kind.originOf?.(resource) ?? 'original';
    return origin === 'original' || (origin === 'unknown' && this.#ledger.mayHaveCreated(slot));
  }

  /** What is ours in a slot besides the recorded resource. */
  #unrecorded<R extends CloudResource>(inventory: Inventory<R>, slot: string): R[] {
    const id = this.#ledger.idOf(slot);
    return this.#inSlot(inventory, slot).filter((one) => one.id !== id && this.#isOurs(inventory, slot, one));
  }

  #recordedSlots<R extends CloudResource>(inventory: Inventory<R>, slots: Slots): string[] {
    return this.#ledger.slots().flatMap(([slot]) => (isOfKind(inventory, slot) && slots(slot) ? slot : []));
  }

  async #slots<R extends CloudResource>(inventory: Inventory<R>, slots: Slots): Promise<Set<string>> {
    await this.#look(inventory, (slot) => isOfKind(inventory, slot) && slots(slot));
    const marked = inventory.known(this.#ledger.owner).flatMap((resource) => this.#slotOf(inventory, resource) ?? []);
    return new Set([...this.#recordedSlots(inventory, slots), ...marked.filter(slots)]);
  }

  /** The look-up by mark: lists the kind if these slots may hold something that the ledger lacks. */
  async #look<R extends CloudResource>(inventory: Inventory<R>, slots: Slots): Promise<void> {
    const since = this.#ledger.listNeeded(slots);
    if (since !== undefined) await this.#list(inventory, since);
  }

  async #list<R extends CloudResource>(inventory: Inventory<R>, since: number): Promise<void> {
    try {
      await inventory.marked(this.#ledger.owner, since, this.#call);
    } catch (error) {
      // Where a service is absent or closed to us, nothing was created, and that must not hold up a deletion.
      const closed = error instanceof OpenStackError && ['noService', 'notFound', 'forbidden'].includes(error.kind);
      if (!closed || this.#ledger.touches((slot) => isOfKind(inventory, slot))) throw error;
    }
  }

  #reportOthers<R extends CloudResource>(inventory: Inventory<R>, slot: string, id: string): void {
    for (const duplicate of this.#unrecorded(inventory, slot))
      this.options.tell('Duplicate', inventory.kind, duplicate);
    this.#reportCopies(inventory, slot, id);
  }

  #reportCopies<R extends CloudResource>(inventory: Inventory<R>, slot: string, id: string | undefined): void {
    for (const one of this.#inSlot(inventory, slot)) {
      if (one.id !== id && !this.#isOurs(inventory, slot, one)) this.options.tell('Copy', inventory.kind, one);
    }
  }

  async #destroy<R extends CloudResource>(inventory: Inventory<R>, resources: R[]): Promise<R[]> {
    const { kind } = inventory;
    const going: R[] = [];
    for (const known of resources) {
      const resource = await inventory.get(known.id, this.#call);
      if (!resource) continue;
      const changes = kind.isStub?.(resource) ? {} : await kind.remove(resource, this.#call);
      if (changes) {
        inventory.amend(resource.id, changes);
        going.push(resource);
      } else {
        inventory.drop(resource.id);
        this.#ledger.unused.delete(resource.id);
      }
      if (!changes || Object.keys(changes).length > 0) this.options.tell('Deleted', kind, resource);
    }
    return going;
  }
}

function isOfKind<R extends CloudResource>({ kind }: Inventory<R>, slot: string): boolean {
  return kindOfSlot(slot) === kind.name;
}

function byAge(a: CloudResource, b: CloudResource): number {
  return `${a.created_at ?? ''} ${a.id}` < `${b.created_at ?? ''} ${b.id}` ? -1 : 1;
}
