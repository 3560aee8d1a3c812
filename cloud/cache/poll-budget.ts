import { Budget } from '../../runtime/budget.js';
import type { Clock } from '../../runtime/clock.js';

/** This many requests may go at once, which lets one project poll every kind without waiting. */
const BURST = 20;
/** Thousands of polls can be waiting, so they are put in order this often, and not before each start. */
const SORT_EVERY_MS = 1000;

export interface DuePoll {
  /** How many requests it is expected to take. */
  requests: number;
  /** It has to grow while the poll waits, so that every poll gets its turn. */
  urgency(): number;
  start(): void;
}

/** Keeps the polls of all the projects of one cloud within a rate of requests. When that is short, the most urgent goes first. */
export class PollBudget {
  readonly #budget: Budget;
  readonly #due = new Set<DuePoll>();
  /** The polls that were due at that time, with the most urgent last. */
  #sorted: { at: number; polls: DuePoll[] } = { at: -Infinity, polls: [] };
  #cancelTimer: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    requestsPerSecond: number,
  ) {
    this.#budget = new Budget(clock, { perSecond: requestsPerSecond, burst: BURST });
  }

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
    this.#cancelTimer = undefined;
    while (this.#due.size > 0) {
      const waitMs = this.#budget.waitMs();
      if (waitMs > 0) {
        this.#cancelTimer = this.clock.after(waitMs, () => this.#startPolls());
        return;
      }
      const poll = this.#mostUrgent();
      // It may have been cancelled since the sort.
      if (!poll || !this.#due.delete(poll)) continue;
      // A tenant's own server can make a list endless, and that must not hold up the other projects for long.
      this.#budget.take(Math.min(poll.requests, BURST));
      poll.start();
    }
  }

  #mostUrgent(): DuePoll | undefined {
    const now = this.clock.now();
    if (this.#sorted.polls.length === 0 || Math.abs(now - this.#sorted.at) >= SORT_EVERY_MS) {
      const ranked = [...this.#due].map((poll) => ({ poll, urgency: poll.urgency() }));
      ranked.sort((a, b) => b.urgency - a.urgency);
      this.#sorted = { at: now, polls: ranked.map(({ poll }) => poll).reverse() };
    }
    return this.#sorted.polls.pop();
  }
}
