import type { Ownership } from '../../api/index.js';
import type { Clock } from '../../runtime/clock.js';
import { everySlot, kindOfSlot, type SlotFilter } from './mark.js';
import { PendingCreates } from './pending-creates.js';
import type { OwnershipRecord } from './record.js';

interface Options {
  clock: Clock;
  /** How long a request that got no clear answer may still be applied. */
  settleMs: number;
  /** Whether the record was there before this process saw the object: after a restart, a change of leader or a move. */
  inherited: boolean;
  /** Whether the stored status says that the object is provisioned. */
  provisioned: boolean;
}

/**
 * The ids of one object's cloud resources, by slot, and its pending creates. They are read from status once and then
 * kept in memory, so that neither a stale informer nor a failed status write makes us forget a create.
 *
 * Once an object is provisioned, we save the intent to create a resource in status before we send the request. Before
 * that we do not, which saves a write for each resource. A new leader that finds an object unprovisioned therefore
 * treats every slot as Unknown for one settle time.
 */
export class OwnedResources {
  readonly pending: PendingCreates;
  /** Whether this process has created anything for the object. */
  hasCreated = false;
  /** By resource id: a hash of the desired tags that it was last seen to have. */
  readonly taggedWith = new Map<string, string>();
  /** The changes to its resources that the cloud does not support, with the object's generation when each was refused. */
  readonly unsupported = new Map<string, number>();
  readonly #ids: Map<string, string>;
  readonly #inherited: boolean;
  #provisioned: boolean;

  constructor(
    /** What the marks of this object's resources contain. */
    readonly owner: string,
    readonly record: OwnershipRecord & Pick<Ownership, 'resources' | 'unsettled'>,
    { clock, settleMs, inherited, provisioned }: Options,
  ) {
    this.#ids = new Map(Object.entries(record.resources ?? {}));
    this.#inherited = inherited;
    this.#provisioned = provisioned;
    this.pending = new PendingCreates(clock, settleMs, {
      stored: record.unsettled,
      unknown: inherited && !provisioned,
    });
  }

  idOf(slot: string): string | undefined {
    return this.#ids.get(slot);
  }

  hasId(id: string | undefined): boolean {
    return id !== undefined && [...this.#ids.values()].includes(id);
  }

  /** The slots that have an id. */
  slots(): string[] {
    return [...this.#ids.keys()];
  }

  set(slot: string, id: string): void {
    this.#ids.set(slot, id);
  }

  forget(slot: string): void {
    this.taggedWith.delete(this.idOf(slot) ?? '');
    this.#ids.delete(slot);
  }

  /** Whether any of these slots has an id or a pending create. */
  hasAny(slots = everySlot): boolean {
    return [...this.slots(), ...this.pending.slots()].some(slots);
  }

  /** Whether we know for certain that nothing was ever written to the project under this record. */
  get isUnused(): boolean {
    return !this.#inherited && !this.#provisioned && !this.hasAny() && !this.pending.hasEdits;
  }

  /** Call once `provisioned` is stored. */
  markProvisioned(): void {
    this.#provisioned = true;
    this.pending.clearUnknown();
  }

  /** Whether the next leader would miss a create for this slot, unless it is recorded in status first. */
  mustPersistIntent(slot: string): boolean {
    return this.#provisioned || this.pending.createMayBeApplied(slot);
  }

  /** Whether we may have replaced a recorded resource that has gone, without recording the new one. */
  mayHaveReplaced(slot: string): boolean {
    return this.pending.createMayBeApplied(slot) || (this.#inherited && !this.#provisioned);
  }

  /**
   * Whether a create of ours explains a volume in this slot that is not recorded. Until there has been a server, no
   * volume has held data, so such a volume cannot be a restored backup.
   */
  isUnrecordedVolumeOurs(slot: string): boolean {
    const hasHadServer = this.#provisioned || this.slots().some((each) => kindOfSlot(each) === 'server');
    return this.pending.has(slot) || !hasHadServer;
  }

  /** Whether these slots may hold something with our mark that only a list would show. */
  needsList(slots: SlotFilter): boolean {
    return this.#inherited || this.pending.slots().some(slots);
  }

  toStatus(): Ownership {
    const { nonce, projectID, projectName, region } = this.record;
    const resources = this.#ids.size > 0 ? Object.fromEntries(this.#ids) : undefined;
    return { nonce, projectID, projectName, region, resources, unsettled: this.pending.toStatus() };
  }
}
