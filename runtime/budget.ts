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

  take(): boolean {
    const now = this.clock.now();
    const earned = (Math.max(0, now - this.#filledAt) / 1000) * this.rate.perSecond;
    this.#tokens = Math.min(this.rate.burst, this.#tokens + earned);
    this.#filledAt = now;
    if (this.#tokens < 1) return false;
    this.#tokens--;
    return true;
  }
}
