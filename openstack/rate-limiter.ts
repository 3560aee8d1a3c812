const WINDOW_MS = 1000;
const RECOVERY_MS = 15_000;
const RESET_MS = 120_000;
const INITIAL_RATE = 10;
const MIN_RATE = 2;

/**
 * Learns an origin's rate limit from its 429s, and limits nothing until the first. After a 429, the rate starts just
 * under the accepted rate, stays near it for a while and then rises ever faster, so that a single 429 costs little.
 * Services at one origin share a rate limiter, since the limit is then usually their gateway's.
 */
export class RateLimiter {
  #recent: number[] = [];
  #accepted = 0;
  #minRate = MIN_RATE;
  #refusedAt = -Infinity;
  #round = 0;
  /** When the next request may leave. */
  readyAt = 0;
  /** Who sent the last request. */
  lastSender: object | undefined;

  /** Records that a request was sent. If it is refused, pass the result to `refused`. */
  sent(now: number, sender: object): number {
    this.lastSender = sender;
    this.#expire(now);
    this.#recent.push(now);
    const gap = 1000 / this.#perSecond(now);
    // Timers fire late, and without this allowance the delays would add up.
    this.readyAt = Math.max(this.readyAt, now - gap / 2) + gap;
    return this.#round;
  }

  refused(round: number, now: number, waitMs: number): void {
    // A longer wait may concern only the service that asked for it.
    this.readyAt = Math.max(this.readyAt, now + Math.min(waitMs, WINDOW_MS));
    // Requests that were in flight together lower the rate only once.
    if (round === this.#round) {
      this.#expire(now);
      const before = Math.min(this.#perSecond(now), this.#ceiling);
      const nearLimit = this.#recent.length > before / 2;
      this.#minRate =
        now - this.#refusedAt > RESET_MS ? INITIAL_RATE : Math.max(MIN_RATE, before * (nearLimit ? 0.6 : 1));
      this.#accepted = this.#recent.length;
      this.#refusedAt = now;
      this.#round++;
    }
    this.#accepted--;
  }

  get #ceiling(): number {
    return Math.max(this.#accepted, this.#minRate);
  }

  #perSecond(now: number): number {
    const age = now - this.#refusedAt;
    return age > RESET_MS ? Infinity : this.#ceiling * (1 + 0.08 * (Math.max(age, 0) / RECOVERY_MS - 1) ** 3);
  }

  #expire(now: number): void {
    while ((this.#recent[0] ?? now) <= now - WINDOW_MS) this.#recent.shift();
  }
}
