import { OpenStackError } from '../../openstack/errors.js';
import type { Call } from '../../openstack/session.js';
import type { Clock } from '../../runtime/clock.js';

/** As a `since`: only a list that begins after the call will do. */
export const FRESH_LIST = Infinity;

/** How long urgent work waits for a list before it reads by id. */
const PATIENCE_MS = 5000;
/** How long after a failed list `tryList` sends no other. */
const PAUSE_AFTER_FAILURE_MS = 10_000;

export type ListOutcome = 'listed' | 'slow' | 'failed';

/** Sends one list of a kind at a time, for all who need one. */
export class SharedList {
  /** When the last list that succeeded began. */
  listedAt = -Infinity;
  #failedAt = -Infinity;
  #running: { beganAt: number; finished: Promise<void> } | undefined;
  #next: Promise<void> | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly send: (call: Call) => Promise<void>,
  ) {}

  /** Resolves after a list that began at `since` or later. */
  async list(since: number, call: Call): Promise<void> {
    if (this.listedAt < since && since !== FRESH_LIST) await this.#running?.finished;
    if (this.listedAt < since) await this.#listAgain(call);
  }

  /**
   * As `list`, for a caller that can read by id instead. A list can fail or hang while such reads work: a gateway gives
   * up on a large project, or Nova waits for a cell that is silent. A call in the background is never told `slow`.
   */
  async tryList(since: number, call: Call): Promise<ListOutcome> {
    if (this.listedAt >= since) return 'listed';
    const now = this.clock.now();
    if (now < this.#failedAt + PAUSE_AFTER_FAILURE_MS) return 'failed';
    const leftMs = (this.#running?.beganAt ?? now) + PATIENCE_MS - now;
    const isUrgent = call.priority !== 'background';
    if (isUrgent && leftMs <= 0) return this.#failedAt > this.listedAt ? 'failed' : 'slow';

    const outcome = this.list(since, call).then(
      () => 'listed' as const,
      (error: unknown) => {
        if (error instanceof OpenStackError && error.kind === 'unavailable') return 'failed' as const;
        throw error;
      },
    );
    if (!isUrgent) return outcome;
    return new Promise((resolve, reject) => {
      const cancel = this.clock.after(leftMs, () => resolve('slow'));
      outcome.then(resolve, reject).finally(cancel);
    });
  }

  #listAgain(call: Call): Promise<void> {
    if (!this.#running) {
      const beganAt = this.clock.now();
      this.#running = { beganAt, finished: this.#run(beganAt, call).finally(() => (this.#running = undefined)) };
      return this.#running.finished;
    }
    const again = () => {
      this.#next = undefined;
      return this.#listAgain(call);
    };
    return (this.#next ??= this.#running.finished.then(again, again));
  }

  async #run(beganAt: number, call: Call): Promise<void> {
    try {
      await this.send(call);
    } catch (error) {
      if (error instanceof OpenStackError && error.kind === 'unavailable') this.#failedAt = this.clock.now();
      throw error;
    }
    this.listedAt = beganAt;
    this.#failedAt = -Infinity;
  }
}
