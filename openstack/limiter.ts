import { onAbort } from '../runtime/abort.js';
import type { Clock } from '../runtime/clock.js';
import type { Priority } from '../runtime/priority.js';
import { RateLimiter } from './rate-limiter.js';

// The least keeps a cloud busy on which every request takes seconds.
const CONCURRENCY = { min: 8, initial: 16, max: 64 };

/** A request does not sit out a longer `Retry-After`: its caller is told, and can report what it waits for. */
export const MAX_PAUSE_MS = 30_000;

/** Leave to send one request. Call `release` once, whatever happens. */
export interface Slot {
  answered(operation: string, latencyMs: number): void;
  refused(waitMs: number): void;
  timedOut(): void;
  release(): void;
}

export type Rejection = { denied: 'hung' | 'aborted' } | { denied: 'paused'; waitMs: number };

type Waiter = (result: Slot | Rejection) => void;

/** Decides when the requests to one service leave: how many at once, by its latency, and how fast, by its 429s. */
export class Limiter {
  readonly #clock: Clock;
  readonly #rateLimiter: RateLimiter;
  readonly #waiting: Record<Priority, Set<Waiter>> = { normal: new Set(), background: new Set() };
  readonly #running: Record<Priority, number> = { normal: 0, background: 0 };
  readonly #baselineLatency = new Map<string, number>();
  #limit = CONCURRENCY.initial;
  #decreases = 0;
  #answers = 0;
  /** The end of the wait that the service asked for. */
  #pausedUntil = 0;
  #cancelTimer?: () => void;

  constructor(clock: Clock, rateLimiter = new RateLimiter()) {
    this.#clock = clock;
    this.#rateLimiter = rateLimiter;
  }

  acquire(priority: Priority, signal: AbortSignal): Promise<Slot | Rejection> {
    if (signal.aborted) return Promise.resolve({ denied: 'aborted' });
    return new Promise((resolve) => {
      const removeListener = onAbort(signal, () => {
        waiter({ denied: 'aborted' });
        this.#dispatch();
      });
      const waiter: Waiter = (result) => {
        this.#waiting[priority].delete(waiter);
        removeListener();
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
    if (waitMs > MAX_PAUSE_MS) this.#denyAll({ denied: 'paused', waitMs });

    while (this.#running.normal + this.#running.background < Math.floor(this.#limit)) {
      const priority = this.#waiting.normal.size > 0 ? 'normal' : 'background';
      const [waiter] = this.#waiting[priority];
      // Half is kept free, so that a create never waits for a retagging to be answered.
      if (!waiter || (priority === 'background' && this.#running.background >= this.#limit / 2)) return;
      const leftMs = Math.max(this.#rateLimiter.readyAt, this.#pausedUntil) - now;
      if (leftMs > 0) {
        // Whoever sent last wakes last, so services that share a pace take turns.
        const extraDelayMs =
          this.#rateLimiter.lastSender === this && this.#rateLimiter.readyAt > this.#pausedUntil ? 1 : 0;
        this.#cancelTimer = this.#clock.after(Math.ceil(leftMs) + extraDelayMs, () => this.#dispatch());
        return;
      }
      waiter(this.#slot(priority, now));
    }
  }

  #slot(priority: Priority, now: number): Slot {
    const round = this.#rateLimiter.sent(now, this);
    const decreases = this.#decreases;
    const answers = this.#answers;
    const slowDown = (): void => {
      // Requests that left before the last cut say nothing about its effect.
      if (decreases !== this.#decreases) return;
      this.#decreases++;
      this.#limit = Math.max(CONCURRENCY.min, this.#limit * 0.75);
    };
    this.#running[priority]++;
    return {
      answered: (operation, latencyMs) => {
        this.#answers++;
        if (this.#isSlow(operation, latencyMs)) slowDown();
        else if (this.#waiting.normal.size + this.#waiting.background.size > 0) {
          this.#limit = Math.min(CONCURRENCY.max, this.#limit + 2 / this.#limit);
        }
      },
      refused: (waitMs) => {
        this.#answers++;
        this.#pausedUntil = Math.max(this.#pausedUntil, this.#clock.now() + waitMs);
        this.#rateLimiter.refused(round, this.#clock.now(), waitMs);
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
  #isSlow(operation: string, latencyMs: number): boolean {
    const baseline = Math.min(latencyMs, this.#baselineLatency.get(operation) ?? latencyMs);
    const drift = this.#limit < CONCURRENCY.min + 1 ? 0.05 : 0;
    this.#baselineLatency.set(operation, baseline + (latencyMs - baseline) * drift);
    return latencyMs > 3 * baseline + 500;
  }

  #denyAll(limiterError: Rejection): void {
    for (const waiter of [...this.#waiting.normal, ...this.#waiting.background]) waiter(limiterError);
  }
}
