import type { Clock } from '../../runtime/clock.js';

/** This many requests may go at once, which lets one project poll every kind without waiting. */
const BURST = 20;

export interface DuePoll {
  /** How many requests it is expected to take. */
  requests: number;
  /** It has to grow while the poll waits, so that every poll gets its turn. */
  urgency(): number;
  start(): void;
}

/** Keeps the polls of all the projects of one cloud within a rate of requests. When that is short, the most urgent goes first. */
export class PollBudget {
  readonly #due = new Set<DuePoll>();
  /** By then the budget will have made up for the requests that were sent so far. */
  #paidAt = -Infinity;
  #cancelTimer: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly requestsPerSecond: number,
  ) {}

  /** Starts the poll as soon as the budget allows. Returns a function that cancels the wait. */
  add(poll: DuePoll): () => void {
    this.#due.add(poll);
    if (!this.#cancelTimer) this.#startPolls();
    return () => {
      this.#due.delete(poll);
      if (this.#due.size > 0) return;
      this.#cancelTimer?.();
      this.#cancelTimer = undefined;
    };
  }

  #startPolls(): void {
    const msEach = 1000 / this.requestsPerSecond;
    this.#cancelTimer = undefined;
    while (this.#due.size > 0) {
      const now = this.clock.now();
      const waitMs = this.#paidAt - (BURST - 1) * msEach - now;
      if (waitMs > 0) {
        this.#cancelTimer = this.clock.after(Math.ceil(waitMs), () => this.#startPolls());
        return;
      }
      const poll = this.#mostUrgent();
      if (!poll) return;
      this.#due.delete(poll);
      // A tenant's own server can make a list endless, and that must not hold up the other projects for long.
      this.#paidAt = Math.max(this.#paidAt, now) + Math.min(poll.requests, BURST) * msEach;
      poll.start();
    }
  }

  #mostUrgent(): DuePoll | undefined {
    let most: { poll?: DuePoll; urgency: number } = { urgency: -Infinity };
    for (const poll of this.#due) {
      const urgency = poll.urgency();
      if (urgency > most.urgency) most = { poll, urgency };
    }
    return most.poll;
  }
}
