import { onAbort } from '../runtime/abort.js';
import type { Clock } from '../runtime/clock.js';
import type { Priority } from '../runtime/priority.js';
import { Pace } from './pace.js';

// The least keeps a cloud busy on which every request takes seconds.
const CONCURRENCY = { least: 8, first: 16, most: 64 };

/** A request does not sit out a longer `Retry-After`: its caller is told, and can report what it waits for. */
export const LONGEST_PAUSE_MS = 30_000;

/** Leave to send one request. Call `release` once, whatever happens. */
export interface Slot {
  answered(operation: string, latencyMs: number): void;
  refused(waitMs: number): void;
  timedOut(): void;
  release(): void;
}

export type Denial = { denied: 'hung' | 'aborted' } | { denied: 'paused'; waitMs: number };

type Waiter = (result: Slot | Denial) => void;

/** Decides when the requests to one service leave: how many at once, by its latency, and how fast, by its 429s. */
export class Limiter {
  readonly #clock: Clock;
  readonly #pace: Pace;
  readonly #waiting: Record<Priority, Set<Waiter>> = { normal: new Set(), background: new Set() };
  readonly #running: Record<Priority, number> = { normal: 0, background: 0 };
  readonly #usualLatency = new Map<string, number>();
  #limit = CONCURRENCY.first;
  #cuts = 0;
  #answers = 0;
  /** The end of the wait that the service asked for. */
  #pausedUntil = 0;
  #cancelTimer?: () => void;

  constructor(clock: Clock, pace = new Pace()) {
    this.#clock = clock;
    this.#pace = pace;
  }

  acquire(priority: Priority, signal: AbortSignal): Promise<Slot | Denial> {
    if (signal.aborted) return Promise.resolve({ denied: 'aborted' });
    return new Promise((resolve) => {
      const forget = onAbort(signal, () => {
        waiter({ denied: 'aborted' });
        this.#dispatch();
      });
      const waiter: Waiter = (result) => {
        this.#waiting[priority].delete(waiter);
        forget();
        resolve(result);
      };
      this.#waiting[priority].add(waiter);
      this.#dispatch();
    });
  }

  #dispatch(): void {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    const now = this.#clock.now();
    const waitMs = this.#pausedUntil - now;
    if (waitMs > LONGEST_PAUSE_MS) this.#denyAll({ denied: 'paused', waitMs });

    while (this.#running.normal + this.#running.background < Math.floor(this.#limit)) {
      const priority = this.#waiting.normal.size > 0 ? 'normal' : 'background';
      const [waiter] = this.#waiting[priority];
      // Half is kept free, so that a create never waits for a retagging to be answered.
      if (!waiter || (priority === 'background' && this.#running.background >= this.#limit / 2)) return;
      const leftMs = Math.max(this.#pace.readyAt, this.#pausedUntil) - now;
      if (leftMs > 0) {
        // Whoever sent last wakes last, so services that share a pace take turns.
        const courtesyMs = this.#pace.lastSender === this && this.#pace.readyAt > this.#pausedUntil ? 1 : 0;
        this.#cancelTimer = this.#clock.after(Math.ceil(leftMs) + courtesyMs, () => this.#dispatch());
        return;
      }
      waiter(this.#slot(priority, now));
    }
  }

  #slot(priority: Priority, now: number): Slot {
    const round = this.#pace.sent(now, this);
    const cuts = this.#cuts;
    const answers = this.#answers;
    const slowDown = (): void => {
      // Requests that left before the last cut say nothing about its effect.
      if (cuts !== this.#cuts) return;
      this.#cuts++;
      this.#limit = Math.max(CONCURRENCY.least, this.#limit * 0.75);
    };
    this.#running[priority]++;
    return {
      answered: (operation, latencyMs) => {
        this.#answers++;
        if (this.#isUnusual(operation, latencyMs)) slowDown();
        else if (this.#waiting.normal.size + this.#waiting.background.size > 0) {
          this.#limit = Math.min(CONCURRENCY.most, this.#limit + 2 / this.#limit);
        }
      },
      refused: (waitMs) => {
        this.#answers++;
        this.#pausedUntil = Math.max(this.#pausedUntil, this.#clock.now() + waitMs);
        this.#pace.refused(round, this.#clock.now(), waitMs);
      },
      timedOut: () => {
        slowDown();
        // Nothing was answered for a whole deadline, so the queue would only time out batch by batch.
        if (answers === this.#answers) this.#denyAll({ denied: 'hung' });
      },
      release: () => {
        this.#running[priority]--;
        this.#dispatch();
      },
    };
  }

  // The usual latency rises only while we are at our gentlest: then the cloud is simply slow, and it is not our doing.
  #isUnusual(operation: string, latencyMs: number): boolean {
    const usual = Math.min(latencyMs, this.#usualLatency.get(operation) ?? latencyMs);
    const drift = this.#limit < CONCURRENCY.least + 1 ? 0.05 : 0;
    this.#usualLatency.set(operation, usual + (latencyMs - usual) * drift);
    return latencyMs > 3 * usual + 500;
  }

  #denyAll(denial: Denial): void {
    for (const waiter of [...this.#waiting.normal, ...this.#waiting.background]) waiter(denial);
  }
}
