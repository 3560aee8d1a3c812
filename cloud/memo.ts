import type { Clock } from '../runtime/clock.js';

/** A failure is kept just long enough to answer the other machines that have the same mistake. */
const FAILURE_MS = 2000;

/** Shares look-ups that are in flight, and keeps their answers for a while. */
export class Memo<T> {
  readonly #answers = new Map<string, { answer: Promise<T>; until: number }>();

  constructor(
    private readonly clock: Clock,
    private readonly keepMs: number,
  ) {}

  get(question: unknown, lookUp: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(question);
    const now = this.clock.now();
    const known = this.#answers.get(key);
    if (known && known.until > now) return known.answer;

    for (const [old, { until }] of this.#answers) if (until <= now) this.#answers.delete(old);
    const entry = { answer: lookUp(), until: Infinity };
    this.#answers.set(key, entry);
    entry.answer.then(
      () => (entry.until = this.clock.now() + this.keepMs),
      () => (entry.until = this.clock.now() + FAILURE_MS),
    );
    return entry.answer;
  }
}
