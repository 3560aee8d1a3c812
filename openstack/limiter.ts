import { onAbort } from '../runtime/abort.js';
import type { Clock } from '../runtime/clock.js';
import type { Priority } from '../runtime/priority.js';
import { RateLimiter } from './rate-limiter.js';

// The minimum is high enough to keep a cloud busy even if every request takes seconds.
const CONCURRENCY = { min: 8, initial: 16, max: 64 };

/** A request does not wait for a longer `Retry-After`. It fails, so that its caller can report the wait. */
export const MAX_PAUSE_MS = 30_000;

/** Permission to send one request. Call `release` once, whatever happens. */
export interface Slot {
  answered(operation: string, latencyMs: number): void;
  refused(waitMs: number): void;
  timedOut(): void;
  release(): void;
}

export type Rejection = { denied: 'hung' | 'aborted' } | { denied: 'paused'; waitMs: number };

type Waiter = (result: Slot | Rejection) => void;

/** Limits the requests to one service. Its latency sets their concurrency, and its 429s set their rate. */
export class Limiter {
  readonly #waiting: Record<Priority, Set<Waiter>> = { normal: new Set(), background: new Set() };
  readonly #running: Record<Priority, number> = { normal: 0, background: 0 };
  readonly #baselineLatency = new Map<string, number>();
  #limit = CONCURRENCY.initial;
  #decreases = 0;
  #answers = 0;
  /** The end of the wait that the service asked for. */
  #pausedUntil = 0;
  #cancelTimer?: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly rateLimiter = new RateLimiter(),
  ) {}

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
    const now = this.clock.now();
    const waitMs = this.#pausedUntil - now;
    if (waitMs > MAX_PAUSE_MS) this.#denyAll({ denied: 'paused', waitMs });

    while (this.#running.normal + this.#running.background < Math.floor(this.#limit)) {
      const priority = this.#waiting.normal.size > 0 ? 'normal' : 'background';
      const [waiter] = this.#waiting[priority];
      // Background requests get at most half of the slots, so that a create never waits behind them.
      if (!waiter || (priority === 'background' && this.#running.background >= this.#limit / 2)) return;
      const leftMs = Math.max(this.rateLimiter.readyAt, this.#pausedUntil) - now;
      if (leftMs > 0) {
        // The service that sent last wakes last, so that services which share a rate limiter alternate.
        const extraDelayMs =
          this.rateLimiter.lastSender === this && this.rateLimiter.readyAt > this.#pausedUntil ? 1 : 0;
        this.#cancelTimer = this.clock.after(Math.ceil(leftMs) + extraDelayMs, () => this.#dispatch());
        return;
      }
      waiter(this.#slot(priority, now));
    }
  }

  #slot(priority: Priority, now: number): Slot {
    const round = this.rateLimiter.sent(now, this);
    const decreases = this.#decreases;
    const answers = this.#answers;
    const slowDown = (): void => {
      // Requests that were sent before the last decrease say nothing about its effect.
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
        this.#pausedUntil = Math.max(this.#pausedUntil, this.clock.now() + waitMs);
        this.rateLimiter.refused(round, this.clock.now(), waitMs);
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

  // The baseline rises only at the minimum concurrency, where our own load cannot be why the cloud is slow.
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
