import type { Clock } from '../../runtime/clock.js';
import type { Tenant } from '../../runtime/tenant.js';
import { CacheSize, sizeOfAnswer } from './size.js';

/** A failure is kept just long enough to answer the other machines that have the same mistake. */
const FAILURE_MS = 2000;

/** Shares look-ups that are in flight, and keeps their answers for a while. */
export class Memo<T> {
  readonly #answers = new Map<string, { answer: Promise<T>; until: number; bytes: number }>();
  readonly #size: CacheSize | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly keepMs: number,
    /** Who is charged for the answers, if they come from a cloud. */
    tenant?: Tenant,
  ) {
    this.#size = tenant && new CacheSize(tenant);
  }

  get(question: unknown, lookUp: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(question);
    const now = this.clock.now();
    const known = this.#answers.get(key);
    if (known && known.until > now) return known.answer;

    for (const [old, { until, bytes }] of this.#answers) {
      if (until > now) continue;
      this.#answers.delete(old);
      this.#size?.add(-bytes);
    }
    const charged = <V>(value: V): V => {
      const bytes = this.#size ? sizeOfAnswer(value) : 0;
      this.#size?.add(bytes);
      entry.bytes = bytes;
      return value;
    };
    const answer = lookUp().then(charged, (error: unknown) => {
      throw charged(error);
    });
    const entry = { answer, until: Infinity, bytes: 0 };
    this.#answers.set(key, entry);
    entry.answer.then(
      () => (entry.until = this.clock.now() + this.keepMs),
      () => (entry.until = this.clock.now() + FAILURE_MS),
    );
    return entry.answer;
  }
}
