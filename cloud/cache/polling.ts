// What the server cache and the pollers of the other kinds share.
import { OpenStackError } from '../../openstack/errors.js';
import type { Clock } from '../../runtime/clock.js';
import { messageOf } from '../../runtime/errors.js';
import type { Tenant } from '../../runtime/tenant.js';

export interface CacheOptions {
  clock: Clock;
  signal: AbortSignal;
  /** For the list of the servers that have changed. */
  pollIntervalMs: number;
  /** For the list of each kind. */
  resourcePollIntervalMs: number;
  /** Who is charged for what the caches and the look-ups keep. */
  tenant?: Tenant;
}

const FAILURES_BEFORE_REPORT = 3;

/** Counts the polls that fail in a row, and sets a cache's `pollError` once that is worth telling its watchers. */
export class PollFailures {
  count = 0;

  constructor(private readonly cache: { pollError: unknown; notifyAll(): void }) {}

  /** It never throws. The client has logged the error. */
  async track(poll: () => Promise<void>): Promise<void> {
    let lasting: unknown;
    try {
      await poll();
      this.count = 0;
    } catch (error) {
      const isLoginRefused = error instanceof OpenStackError && error.kind === 'authentication';
      if (++this.count < FAILURES_BEFORE_REPORT && !isLoginRefused) return;
      lasting = error;
    }
    // Only a change of kind is passed on. An outage often alternates between errors, and each would cost a write.
    if (kindOf(lasting) === kindOf(this.cache.pollError)) return;
    this.cache.pollError = lasting;
    this.cache.notifyAll();
  }
}

function kindOf(error: unknown): string | undefined {
  if (error === undefined) return undefined;
  return error instanceof OpenStackError ? error.kind : messageOf(error);
}

/** Stands in for a list that fails, by reading a few of the resources at each poll until all have had their turn. */
export class ReadsInTurn {
  #waiting: string[] = [];

  constructor(private readonly read: (id: string) => Promise<unknown>) {}

  /** It throws only if every read fails, since one resource may be out of reach while the others are not. */
  async next(ids: string[], most: number): Promise<void> {
    const wanted = new Set(ids);
    this.#waiting = this.#waiting.filter((id) => wanted.has(id));
    if (this.#waiting.length === 0) this.#waiting = [...ids];
    const results = await Promise.allSettled(this.#waiting.splice(0, most).map(this.read));
    const [first] = results;
    if (first?.status === 'rejected' && results.every(({ status }) => status === 'rejected')) throw first.reason;
  }
}
