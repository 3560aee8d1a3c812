import type { Ownership } from '../../api/index.js';
import type { Clock } from '../../runtime/clock.js';
import { timestamp } from '../../runtime/status.js';
import {
  isUnsettled,
  createMayBeApplied,
  mayHaveDuplicate,
  SETTLED,
  transition,
  type CreateEvent,
  type CreateState,
} from './create-states.js';
import { everySlot, type SlotFilter } from './mark.js';

/** In `status.ownership.unsettled.slots`, this stands for writes that create nothing. A stored format. */
const EDITS = 'edits';

/** The state of the creates for each of one object's slots. */
export class PendingCreates {
  readonly #states = new Map<string, CreateState>();
  /** Until then, a slot that is not in `#states` is Unknown. Afterwards it is Settled. */
  #unknownUntil: number;
  #editsDeadline: number | undefined;

  /** The stored deadline was on another process's clock, so the settle time starts again. */
  constructor(
    private readonly clock: Clock,
    private readonly settleMs: number,
    { stored, unknown }: { stored: Ownership['unsettled']; unknown: boolean },
  ) {
    const deadline = clock.now() + settleMs;
    this.#unknownUntil = unknown ? deadline : 0;
    for (const slot of stored?.slots ?? []) {
      if (slot === EDITS) this.#editsDeadline = deadline;
      else this.#states.set(slot, { name: 'Pending', deadline });
    }
  }

  stateOf(slot: string): CreateState {
    const isUnknown = this.clock.now() < this.#unknownUntil;
    return this.#states.get(slot) ?? (isUnknown ? { name: 'Unknown', deadline: this.#unknownUntil } : SETTLED);
  }

  apply(slot: string, event: CreateEvent): void {
    const state = transition(this.stateOf(slot), event, this.clock.now(), this.settleMs);
    if (state.name === 'Settled' || state.name === 'Unknown') this.#states.delete(slot);
    else this.#states.set(slot, state);
  }

  /** Ends the state Unknown for all slots. */
  clearUnknown(): void {
    this.#unknownUntil = 0;
  }

  /** Whether the slot is InFlight, Pending or Superseded. Status calls these `unsettled`. */
  has(slot: string): boolean {
    return isUnsettled(this.stateOf(slot));
  }

  slots(): string[] {
    return [...this.#states.keys()].filter((slot) => this.has(slot)).sort();
  }

  createMayBeApplied(slot: string): boolean {
    return createMayBeApplied(this.stateOf(slot));
  }

  mayHaveDuplicate(slots: SlotFilter): boolean {
    return [...this.#states].some(([slot, state]) => slots(slot) && mayHaveDuplicate(state));
  }

  /** Records that a write that creates nothing in the cloud, such as of a tag or a finalizer, got no clear answer. */
  addUnansweredEdit(): void {
    this.#editsDeadline = this.clock.now() + this.settleMs;
  }

  clearEdits(): void {
    this.#editsDeadline = undefined;
  }

  get hasEdits(): boolean {
    return this.#editsDeadline !== undefined;
  }

  get isEmpty(): boolean {
    return !this.hasEdits && this.slots().length === 0;
  }

  /** When no create for these slots can be applied any more. */
  deadlineOf(slots: SlotFilter): number {
    const deadlines = this.slots().flatMap((slot) => (slots(slot) ? this.stateOf(slot).deadline : []));
    return Math.max(this.#unknownUntil, ...deadlines);
  }

  /** When no request at all can be applied any more. */
  get deadline(): number {
    return Math.max(this.deadlineOf(everySlot), this.#editsDeadline ?? 0);
  }

  toStatus(): Ownership['unsettled'] {
    const slots = [...this.slots(), ...(this.hasEdits ? [EDITS] : [])].sort();
    return slots.length > 0 ? { until: timestamp(this.deadline), slots } : undefined;
  }
}
