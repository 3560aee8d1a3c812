// A reconciler is a list of steps. The runner here decides which of them run, in what order, and when to try again.
import { backoffMs } from '../../runtime/backoff.js';
import type { Clock } from '../../runtime/clock.js';
import { MAX_BACKOFF_MS, type QueueResult } from '../../runtime/queue.js';
import { sameJson } from '../../runtime/status.js';
import type { Result } from './result.js';

/** After this long, a wait on the cloud becomes a warning. */
const LONG_WAIT_MINUTES = 10;
/** The pause between looks at such a wait is the time waited so far divided by this. */
const SLOWDOWN = 10;

export interface Step<Scope> {
  name: string;
  /** The names of earlier steps. This one runs only if they are all done in this pass. */
  needs?: string[];
  /** The condition that reports its result. Several steps may share one. */
  condition?: string;
  /** Whether `Ready` is False until it is done. These steps run first, so they cannot need a step that does not block `Ready`. */
  blocksReady?: boolean;
  /** Whether it blocks `Ready` only until the object is provisioned, and so never shows that the object is broken. */
  onlyProvisions?: boolean;
  /**
   * For a step that sends requests to check its work: all that the work depends on. Once the step is done, it is
   * skipped until these change or `StepHistory.invalidate` is called.
   */
  inputs?: (scope: Scope) => unknown;
  /** It never sleeps. Undefined counts as done, but does not make the condition True: it only removes a False one. */
  run: (scope: Scope) => Promise<Result | undefined> | Result | undefined;
}

/** Sets `blocksReady` on each of the steps. */
export function requiredForReady<Scope>(steps: Step<Scope>[]): Step<Scope>[] {
  return steps.map((step) => ({ ...step, blocksReady: true }));
}

/** What became of a step in this pass. */
export interface StepReport {
  step: Pick<Step<never>, 'name' | 'condition' | 'blocksReady' | 'onlyProvisions'>;
  /** False if a step that it needs is not done. `result` and `failures` are then that step's. */
  reached: boolean;
  result: Result | undefined;
  /** How many times in a row the step has failed, counting this pass. */
  failures: number;
}

export const isDone = ({ result }: StepReport) => (result?.state ?? 'done') === 'done';

/** What is remembered of one object's steps between passes, by step name. */
export class StepHistory {
  readonly finished = new Map<string, { inputs: unknown; result: Result | undefined }>();
  readonly failed = new Map<string, { failures: number; retryAt: number; result: Result }>();
  readonly waiting = new Map<string, { message: string; since: number }>();

  /** Finished steps run again, although their inputs are the same. A failed step still keeps its back-off. */
  invalidate(): void {
    this.finished.clear();
  }
}

interface Options {
  clock: Clock;
  /** Whether only a timer started this pass. A change makes a failed step run at once, and a timer does not. */
  startedByTimer: boolean;
  /** Turns what a step has thrown into its result, or throws to end the pass. */
  onError: (error: unknown) => Result;
}

/** Runs steps for one pass over one object. */
export class StepRunner {
  readonly #reports = new Map<string, StepReport>();

  constructor(
    private readonly history: StepHistory,
    private readonly options: Options,
  ) {}

  /** In the order in which the steps ran. */
  get reports(): StepReport[] {
    return [...this.#reports.values()];
  }

  /** Whether every step so far that blocks `Ready` is done. */
  get blockingStepsDone(): boolean {
    return this.reports.every((report) => !report.step.blocksReady || isDone(report));
  }

  /** Runs the steps that block `Ready`, then `afterBlockingSteps`, and then the others. Each group keeps its order. */
  async runAll<Scope>(steps: Step<Scope>[], scope: Scope, afterBlockingSteps?: () => Promise<void>): Promise<void> {
    for (const step of steps) if (step.blocksReady) await this.run(step, scope);
    await afterBlockingSteps?.();
    for (const step of steps) if (!step.blocksReady) await this.run(step, scope);
  }

  async run<Scope>(step: Step<Scope>, scope: Scope): Promise<void> {
    const unmet = step.needs?.map((name) => this.#reportOf(name, step.name)).find((report) => !isDone(report));
    if (unmet) {
      this.history.finished.delete(step.name);
      this.#reports.set(step.name, { ...unmet, step, reached: false });
      return;
    }
    const result = await this.#resultOf(step, scope);
    const failures = this.history.failed.get(step.name)?.failures ?? 0;
    this.#reports.set(step.name, { step, reached: true, result, failures });
  }

  /** The soonest requeue wins: those of the steps, and `otherDelays`. */
  requeue(...otherDelays: (number | undefined)[]): QueueResult {
    const reached = this.reports.filter((report) => report.reached);
    const delays = reached.map(({ step, result }) => {
      const retryAt = this.history.failed.get(step.name)?.retryAt;
      return retryAt === undefined ? result?.requeueAfterMs : Math.max(0, retryAt - this.options.clock.now());
    });
    const soonest = Math.min(...[...delays, ...otherDelays].filter((ms) => ms !== undefined));
    return {
      failed: reached.some(({ result }) => result?.state === 'failed'),
      requeueAfterMs: soonest === Infinity ? undefined : soonest,
    };
  }

  async #resultOf<Scope>({ name, inputs, run }: Step<Scope>, scope: Scope): Promise<Result | undefined> {
    const { clock, startedByTimer, onError } = this.options;
    const { finished, failed } = this.history;
    const lastFailure = failed.get(name);
    if (lastFailure && startedByTimer && clock.now() < lastFailure.retryAt) return lastFailure.result;

    let currentInputs, result;
    try {
      currentInputs = inputs?.(scope);
      const last = finished.get(name);
      if (last && inputs && sameJson(last.inputs, currentInputs)) return last.result;
      finished.delete(name);
      result = await run(scope);
    } catch (error) {
      result = onError(error);
    }

    if (result?.state === 'failed') {
      const failures = (lastFailure?.failures ?? 0) + 1;
      const delayMs = Math.max(result.requeueAfterMs ?? 0, backoffMs(failures, MAX_BACKOFF_MS));
      failed.set(name, { failures, retryAt: clock.now() + delayMs, result });
      return result;
    }
    failed.delete(name);
    if (result?.ifItLasts) return this.#slowDown(name, result);
    this.history.waiting.delete(name);
    const isFinished = result?.state !== 'waiting' && result?.requeueAfterMs === undefined;
    if (isFinished && inputs) finished.set(name, { inputs: currentInputs, result });
    return result;
  }

  /** A wait on the cloud begins anew whenever its message changes. */
  #slowDown(name: string, result: Result): Result {
    const { message, ifItLasts, requeueAfterMs = Infinity } = result;
    const now = this.options.clock.now();
    const last = this.history.waiting.get(name);
    const since = last?.message === message ? last.since : now;
    this.history.waiting.set(name, { message, since });

    const pauseMs = Math.max(requeueAfterMs, Math.min((now - since) / SLOWDOWN, MAX_BACKOFF_MS));
    const leftMs = since + LONG_WAIT_MINUTES * 60_000 - now;
    if (leftMs > 0) return { ...result, requeueAfterMs: Math.min(pauseMs, leftMs) };
    return {
      ...result,
      warning: true,
      message: `${message}; that has taken over ${LONG_WAIT_MINUTES} minutes, so ${ifItLasts}`,
      requeueAfterMs: pauseMs === Infinity ? undefined : pauseMs,
    };
  }

  #reportOf(needed: string, by: string): StepReport {
    const report = this.#reports.get(needed);
    if (!report) throw new Error(`step "${by}" needs "${needed}", which does not run before it`);
    return report;
  }
}
