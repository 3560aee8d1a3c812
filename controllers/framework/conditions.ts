// The one place where outcomes become conditions.
import type { Condition } from '../../runtime/objects.js';
import type { PassOutcome } from '../../runtime/queue.js';
import { done, type Outcome } from './result.js';

/** A passing fault is tried this many times before it is allowed to turn a healthy object unhealthy. */
const QUIET_FAILURES = 3;

export interface Result {
  condition?: string | undefined;
  outcome: Outcome;
  advisory?: boolean | undefined;
}

type NewCondition = Omit<Condition, 'lastTransitionTime'>;

export function blockerOf(results: readonly Result[]): Outcome | undefined {
  return results.find(({ outcome, advisory }) => !advisory && outcome.state !== 'done')?.outcome;
}

export function isQuiet({ transient }: Outcome, failures: number): boolean {
  return transient === true && failures < QUIET_FAILURES;
}

/** `Ready` is the first thing in the way. Every other condition is the first unfinished step that reports to it. */
export function conditionsOf(results: readonly Result[], previous: Condition[] = [], failures = 0): NewCondition[] {
  const outcomes = new Map<string, Outcome>([['Ready', blockerOf(results) ?? done]]);
  for (const { condition, outcome } of results) {
    if (condition && (outcomes.get(condition)?.state ?? 'done') === 'done') outcomes.set(condition, outcome);
  }
  const wasTrue = (type: string) => previous.some((each) => each.type === type && each.status === 'True');
  return [...outcomes]
    .filter(([type, outcome]) => !(isQuiet(outcome, failures) && wasTrue(type)))
    .map(([type, { state, reason, message }]) => ({
      type,
      status: state === 'done' ? 'True' : 'False',
      reason,
      message,
    }));
}

/** kstatus reads this as failed, rather than in progress. A missing Secret may simply be applied next. */
export function stalledCondition(results: readonly Result[]): NewCondition[] {
  const { alarming, transient, reason = '', message = '' } = blockerOf(results) ?? {};
  const stalled = alarming && !transient && reason !== 'CredentialsNotFound';
  return stalled ? [{ type: 'Stalled', status: 'True', reason, message }] : [];
}

export function pausedCondition(paused: boolean): NewCondition {
  return { type: 'Paused', status: paused ? 'True' : 'False', reason: paused ? 'Paused' : 'NotPaused', message: '' };
}

export function scheduleOf(outcomes: readonly Pick<Outcome, 'state' | 'againMs'>[]): PassOutcome {
  const failures = outcomes.filter(({ state }) => state === 'failed');
  const delays =
    failures.length > 0 ? failures.map(({ againMs = 0 }) => againMs) : outcomes.flatMap(({ againMs }) => againMs ?? []);
  return { failed: failures.length > 0, againMs: delays.length > 0 ? Math.min(...delays) : undefined };
}
