import type { Ownership } from '../../api/index.js';
import type { Clock } from '../../runtime/clock.js';
import { timestamp } from '../../runtime/status.js';
import { kindOfSlot } from './mark.js';
import type { OwnershipRecord } from './record.js';

/** The slot that stands for writes that create nothing: tags, rules, members and the like. */
export const EDITS = 'edits';

export interface OwnedResourcesOptions {
  clock: Clock;
  /** How long a request that got no clear answer may still take effect. */
  settleMs: number;
  /** False only where this process has just made the record, and so knows of every create under it. */
  inherited: boolean;
  /** Whether its stored status says that it has come up. */
  provisioned: boolean;
}

/**
 * What one object owns, and which of its creates are in doubt. It is read from status once and then lives in memory,
 * so that neither a stale cache nor a failed status write makes us forget a create.
 *
 * Until an object is provisioned, its creates are not announced in status, which saves writes; so whoever inherits it
 * suspects every empty slot for one settle time. Afterwards each create is announced first.
 */
export class OwnedResources {
  readonly #ids: Map<string, string>;
  /** Until when a request for each slot may still land. */
  readonly #doubted: Map<string, number>;
  /** Slots that may hold a duplicate which no list has shown yet. A create can land after the settle time too. */
  readonly #mayHoldDuplicates: Set<string>;
  #suspectUntil = 0;
  #provisioned: boolean;
  /** Ids that this process created and has never named in a request with no clear answer. */
  readonly unused = new Set<string>();
  /** Work that need not be repeated while its inputs stay the same. */
  readonly routines = new Map<string, string>();

  constructor(
    readonly owner: string,
    readonly record: OwnershipRecord & Pick<Ownership, 'resources' | 'unsettled'>,
    private readonly options: OwnedResourcesOptions,
  ) {
    const settledAt = options.clock.now() + options.settleMs;
    this.#ids = new Map(Object.entries(record.resources ?? {}));
    this.#doubted = new Map(record.unsettled?.slots?.map((slot) => [slot, settledAt]));
    this.#mayHoldDuplicates = new Set(this.#doubted.keys());
    this.#provisioned = options.provisioned;
    if (options.inherited && !options.provisioned) this.#suspectUntil = settledAt;
  }

  idOf(slot: string): string | undefined {
    return this.#ids.get(slot);
  }

  slots(): [slot: string, id: string][] {
    return [...this.#ids];
  }

  /** Whether we know for certain that nothing was ever created under this record, nor relies on its project. */
  get isBlank(): boolean {
    return !this.options.inherited && !this.#provisioned && !this.touches(() => true);
  }

  /** Whether any such slot is filled or in doubt. */
  touches(concerns: (slot: string) => boolean): boolean {
    return [...this.#ids.keys(), ...this.#doubted.keys()].some(concerns);
  }

  set(slot: string, id: string): void {
    this.#ids.set(slot, id);
  }

  forget(slot: string): void {
    this.#ids.delete(slot);
  }

  /** Call once `provisioned` is stored. */
  markProvisioned(): void {
    this.#provisioned = true;
    this.#suspectUntil = 0;
  }

  /** The result takes this doubt back, and leaves any earlier one. */
  doubt(slot: string): () => void {
    const earlier = this.suspects(slot) ? (this.#doubted.get(slot) ?? this.#suspectUntil) : undefined;
    this.#doubted.set(slot, this.options.clock.now() + this.options.settleMs);
    return () => (earlier === undefined ? this.dispel(slot) : void this.#doubted.set(slot, earlier));
  }

  expectDuplicates(slot: string): void {
    this.#mayHoldDuplicates.add(slot);
  }

  mayHoldDuplicates(concerns: (slot: string) => boolean): boolean {
    return [...this.#mayHoldDuplicates].some(concerns);
  }

  dispel(slot: string): void {
    this.#doubted.delete(slot);
  }

  doubts(): string[] {
    return [...this.#doubted.keys()].sort();
  }

  /** Whether a create that we cannot account for may have filled this slot, or may yet. */
  suspects(slot: string): boolean {
    return this.#doubted.has(slot) || this.options.clock.now() < this.#suspectUntil;
  }

  /** Whether a recorded resource that has gone may have a successor that we made and never recorded. */
  mayHaveReplaced(slot: string): boolean {
    return this.suspects(slot) || (this.options.inherited && !this.#provisioned);
  }

  /**
   * Whether a create of ours explains a volume in this slot that is not recorded. Until there has been a server, no
   * volume has held data, and so none has a backup.
   */
  mayHaveCreated(slot: string): boolean {
    const hasHadServer = this.#provisioned || [...this.#ids.keys()].some((each) => kindOfSlot(each) === 'server');
    return this.#doubted.has(slot) || !hasHadServer;
  }

  /** Whether the next leader would miss a create for this slot, were it not written to status first. */
  mustAnnounce(slot: string): boolean {
    return this.#provisioned || this.suspects(slot);
  }

  /** When the last request in doubt can no longer land. */
  get settledAt(): number {
    return Math.max(this.#suspectUntil, ...this.#doubted.values());
  }

  /** How recent a list must be to show all that has our mark in these slots. Undefined: we know without one. */
  listNeeded(concerns: (slot: string) => boolean): number | undefined {
    const deadlines = [...this.#doubted].flatMap(([slot, until]) => (concerns(slot) ? until : []));
    if (deadlines.length === 0 && !this.options.inherited) return undefined;
    const since = Math.max(this.#suspectUntil, ...deadlines);
    return since > this.options.clock.now() ? Infinity : since;
  }

  toStatus(): Ownership {
    const { nonce, projectID, projectName, region } = this.record;
    return {
      nonce,
      projectID,
      projectName,
      region,
      resources: this.#ids.size > 0 ? Object.fromEntries(this.#ids) : undefined,
      unsettled: this.#doubted.size > 0 ? { until: timestamp(this.settledAt), slots: this.doubts() } : undefined,
    };
  }
}
