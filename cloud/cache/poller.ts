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
    this.#cancel?.();
    this.#cancel = undefined;
    if (this.#isPolling || this.options.signal.aborted || !this.#isWanted) return;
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
      this.#began.last = clock.now();
      return this.schedule();
    }
    if (this.weight() === Infinity) return void this.#run();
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
    const failure = await this.#pollWithAnyLogin();
    this.#isPolling = false;
    this.failures = failure ? this.failures + 1 : 0;
    this.#report(failure);
    this.schedule();
  }

  /** It never throws. The client has logged each error. */
  async #pollWithAnyLogin(): Promise<SharedCache<R, K>['pollFailure']> {
    const caches = inOrderOfTurn([...this.caches.values()].filter(({ login }) => login.objects.size > 0));
    let failure;
    for (const [index, cache] of caches.entries()) {
      let requests = 0;
      try {
        await this.poll(cache, { signal: this.options.signal, onRequest: () => requests++ });
        this.requests = requests;
        return undefined;
      } catch (error) {
        failure = { error, login: cache.login };
        // An error that two logins get, and that is not about credentials, is the cloud's.
        if (!isAboutCredentials(error) && index > 0) break;
        // The polls go on without this login, so its objects have to find out by themselves.
        if (isAboutCredentials(error) && caches.length > 1) cache.login.queueObjects();
      }
    }
    return failure;
  }

  #report(failure: SharedCache<R, K>['pollFailure']): void {
    const { shared } = this;
    const isLoginRefused = failure?.error instanceof OpenStackError && failure.error.kind === 'authentication';
    if (failure && this.failures < FAILURES_BEFORE_REPORT && !isLoginRefused) return;
    // Only a change of kind is passed on. An outage often alternates between errors, and each would cost a write.
    const isSameLogin = !isAboutCredentials(failure?.error) || failure.login === shared.pollFailure?.login;
    if (kindOf(failure?.error) === kindOf(shared.pollFailure?.error) && isSameLogin) return;
    shared.pollFailure = failure;
    shared.notifyAll();
  }
}

let turns = 0;

/**
 * The logins take turns, which finds those that have been revoked at no cost in requests. If that one fails, the others
 * follow, beginning with the likeliest to work.
 */
function inOrderOfTurn<C extends Pick<ResourceCache<CloudResource>, 'login' | 'mayRead'>>(caches: C[]): C[] {
  const byRight = (a: C, b: C) => Number(b.mayRead) - Number(a.mayRead);
  const [first, ...others] = caches.sort((a, b) => byRight(a, b) || a.login.lastTurn - b.login.lastTurn);
  if (!first) return [];
  first.login.lastTurn = ++turns;
  return [first, ...others.sort((a, b) => byRight(a, b) || b.login.acceptedAt - a.login.acceptedAt)];
}

function kindOf(error: unknown): string | undefined {
  if (error === undefined) return undefined;
  return error instanceof OpenStackError ? error.kind : messageOf(error);
}
