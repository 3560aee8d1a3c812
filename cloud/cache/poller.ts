import { OpenStackError } from '../../openstack/errors.js';
import type { Call } from '../../openstack/session.js';
import type { Clock } from '../../runtime/clock.js';
import { messageOf } from '../../runtime/errors.js';
import type { CloudResource, Kind } from '../resource-kind.js';
import { isAboutCredentials, type Login } from './login.js';
import type { PollBudget } from './poll-budget.js';
import type { ResourceCache } from './resource-cache.js';
import type { SharedCache } from './shared-cache.js';

const FAILURES_BEFORE_REPORT = 3;

export interface PollOptions {
  clock: Clock;
  signal: AbortSignal;
  /** For the list of the servers that have changed. */
  pollIntervalMs: number;
  /** For the list of each kind. */
  resourcePollIntervalMs: number;
}

export interface PollerOptions extends PollOptions {
  budget: PollBudget;
  /** The project's claim on the budget, where an ordinary project at rest has 1. */
  weight: () => number;
}

/** Runs the polls of one kind in one project: within the cloud's budget, and with each of the project's logins in turn. */
export abstract class Poller<R extends CloudResource, K extends Kind<R>> {
  readonly caches = new Map<Login, ResourceCache<R, K>>();
  /** How many requests the last poll that worked took. */
  requests = 0;
  /** How many polls in a row have failed. */
  protected failures = 0;
  #isPolling = false;
  #began: { last: number; pauseMs: number };
  #cancel: (() => void) | undefined;

  constructor(
    private readonly shared: SharedCache<R, K>,
    protected readonly options: PollerOptions,
    /** The interval that the flags ask for. */
    private readonly intervalMs: number,
  ) {
    this.#began = { last: options.clock.now(), pauseMs: intervalMs };
  }

  /** The time from one poll to the next as it really is, or undefined while there is nothing to poll. */
  get actualIntervalMs(): number | undefined {
    const { last, pauseMs } = this.#began;
    return this.#isWanted && this.hasWork() ? Math.max(pauseMs, this.options.clock.now() - last) : undefined;
  }

  /** Sets the time of the next poll. */
  schedule(ms?: number): void {
    const wasIdle = this.#cancel === undefined;
    this.#cancel?.();
    if (this.#isPolling) return;
    this.#cancel = undefined;
    if (this.options.signal.aborted || !this.#isWanted) return;
    if (wasIdle) this.#began.last = this.options.clock.now();
    this.#cancel = this.options.clock.after(ms ?? this.pauseMs(), () => this.#startWhenAllowed());
  }

  /** Polls go on for as long as this holds. */
  get #isWanted(): boolean {
    return this.caches.size > 0 && !this.shared.watchers.isEmpty;
  }

  /** Whether a poll would send anything now. */
  protected abstract hasWork(): boolean;
  protected abstract pauseMs(): number;
  protected abstract poll(cache: ResourceCache<R, K>, call: Call): Promise<void>;

  /** The poll's claim on the budget. One that is infinite does not wait for the budget, and does not count. */
  protected weight(): number {
    return this.options.weight();
  }

  #startWhenAllowed(): void {
    const { budget, clock, signal } = this.options;
    if (signal.aborted) return;
    if (!this.hasWork()) {
      this.requests = 0;
      this.#began.last = clock.now();
      this.schedule();
      return;
    }
    if (this.weight() === Infinity) {
      void this.#run();
      return;
    }
    const requests = Math.max(1, this.requests);
    this.#cancel = budget.add({
      requests,
      // All intervals stretch by the same factor, except that a poll of many requests waits that much longer.
      urgency: () => (this.weight() * (clock.now() - this.#began.last)) / this.intervalMs / requests,
      start: () => void this.#run(),
    });
  }

  async #run(): Promise<void> {
    const { clock, signal } = this.options;
    if (signal.aborted) return;
    this.#began = { last: clock.now(), pauseMs: clock.now() - this.#began.last };
    this.#isPolling = true;
    const error = await this.#pollWithAnyLogin();
    this.#isPolling = false;
    this.failures = error === undefined ? 0 : this.failures + 1;
    this.#report(error);
    this.schedule();
  }

  /** Gives the error if none has worked. The client has logged each. */
  async #pollWithAnyLogin(): Promise<unknown> {
    const watching = [...this.caches.values()].filter(({ login }) => login.objects.size > 0);
    let lastError: unknown;
    for (const cache of inOrderOfTurn(watching)) {
      let requests = 0;
      try {
        await this.poll(cache, { signal: this.options.signal, onRequest: () => requests++ });
        this.requests = requests;
        cache.pollRefusal = undefined;
        return undefined;
      } catch (error) {
        const isFirstError = lastError === undefined;
        lastError = error;
        if (isAboutCredentials(error)) {
          // The polls go on without this login, so its objects have to find out by themselves.
          if (watching.length > 1 && !cache.pollRefusal) cache.login.queueObjects();
          cache.pollRefusal = error;
        } else if (!isFirstError) {
          // An error that a second login gets too is the cloud's.
          break;
        }
      }
    }
    return lastError;
  }

  #report(error: unknown): void {
    const isLoginRefused = error instanceof OpenStackError && error.kind === 'authentication';
    if (error !== undefined && this.failures < FAILURES_BEFORE_REPORT && !isLoginRefused) return;
    // Only a change of kind is passed on. An outage often alternates between errors, and each would cost a write.
    if (kindOf(error) === kindOf(this.shared.pollError)) return;
    this.shared.pollError = error;
    this.shared.notifyAll();
  }
}

let turns = 0;

/**
 * The logins take turns, which finds those that have been revoked at no cost in requests. If that one fails, the others
 * follow, beginning with the likeliest to work. One that has been refused is tried again only when it is its turn.
 */
function* inOrderOfTurn<C extends Pick<ResourceCache<CloudResource>, 'login' | 'mayRead' | 'pollRefusal'>>(
  caches: C[],
): Generator<C> {
  const readers = caches.filter(({ mayRead }) => mayRead);
  const candidates = readers.length > 0 ? readers : caches;
  if (candidates.length === 0) return;
  const first = candidates.reduce((best, each) => (each.login.lastTurn < best.login.lastTurn ? each : best));
  first.login.lastTurn = ++turns;
  yield first;
  const likely = caches.filter((each) => each !== first && !each.pollRefusal);
  yield* likely.sort((a, b) => Number(b.mayRead) - Number(a.mayRead) || b.login.acceptedAt - a.login.acceptedAt);
}

function kindOf(error: unknown): string | undefined {
  if (error === undefined) return undefined;
  return error instanceof OpenStackError ? error.kind : messageOf(error);
}
