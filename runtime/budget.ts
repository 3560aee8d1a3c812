import type { Clock } from './clock.js';

/** A token bucket. */
export class Budget {
  #tokens: number;
  #filledAt: number;

  constructor(
    private readonly clock: Clock,
    private readonly rate: { perSecond: number; burst: number },
  ) {
    this.#tokens = rate.burst;
    this.#filledAt = clock.now();
  }

  /** The time until there is a token, or 0 if there is one. */
  waitMs(): number {
    const now = this.clock.now();
    const earned = (Math.max(0, now - this.#filledAt) / 1000) * this.rate.perSecond;
    this.#tokens = Math.min(this.rate.burst, this.#tokens + earned);
    this.#filledAt = now;
    return Math.max(0, Math.ceil(((1 - this.#tokens) * 1000) / this.rate.perSecond));
  }

  /** Succeeds if there is at least one token. A higher cost is owed, and makes the next wait longer. */
  take(cost = 1): boolean {
    if (this.waitMs() > 0) return false;
    this.#tokens -= cost;
    return true;
  }
}
