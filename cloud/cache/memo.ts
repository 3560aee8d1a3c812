import { LRUCache } from 'lru-cache';
import type { Clock } from '../../runtime/clock.js';
import type { Tenant } from '../../runtime/tenant.js';
import { CacheSize, sizeOfAnswer } from './size.js';

/** A failure is kept just long enough to answer the other machines that have the same mistake. */
const FAILURE_MS = 2000;
/** A purge looks at every answer, and a project with many logins has thousands. */
const PURGE_EVERY_MS = 1000;

/** Shares look-ups that are in flight, and keeps their answers for a while. */
export class Memo<T> {
  readonly #answers: LRUCache<string, { answer: Promise<T>; bytes: number }>;
  readonly #size: CacheSize | undefined;
  #purgedAt = -Infinity;

  /** `tenant` is charged for the answers, if they come from a cloud. Its quota is what limits their number. */
  constructor(
    private readonly clock: Clock,
    private readonly keepMs: number,
    tenant?: Tenant,
  ) {
    this.#size = tenant && new CacheSize(tenant);
    this.#answers = new LRUCache({
      maxSize: Number.MAX_SAFE_INTEGER,
      ttlResolution: 0,
      perf: clock,
      dispose: ({ bytes }) => this.#size?.add(-bytes),
    });
  }

  get(question: unknown, lookUp: () => Promise<T>, keepMs = this.keepMs): Promise<T> {
    const key = JSON.stringify(question);
    const known = this.#answers.get(key);
    if (known) return known.answer;

    this.#purge();
    const charge = <V>(value: V): V => {
      const bytes = this.#size ? sizeOfAnswer(value) : 0;
      this.#size?.add(bytes);
      entry.bytes = bytes;
      return value;
    };
    const answer = lookUp().then(charge, (error: unknown) => {
      throw charge(error);
    });
    // An entry has no time limit until its look-up has ended.
    const entry = { answer, bytes: 0 };
    this.#answers.set(key, entry, { size: 1 });
    const keep = (ttl: number) => () =>
      ttl > 0 ? this.#answers.set(key, entry, { size: 1, ttl }) : this.#answers.delete(key);
    answer.then(keep(keepMs), keep(FAILURE_MS));
    return answer;
  }

  #purge(): void {
    const now = this.clock.now();
    if (Math.abs(now - this.#purgedAt) < PURGE_EVERY_MS) return;
    this.#purgedAt = now;
    this.#answers.purgeStale();
  }
}
