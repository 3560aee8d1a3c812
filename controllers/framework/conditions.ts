// The one place where outcomes become conditions.
import type { Condition } from '../../runtime/objects.js';
import type { QueueResult } from '../../runtime/queue.js';
import { done, type Result } from './result.js';

/** A passing fault is tried this many times before it is allowed to turn a healthy object unhealthy. */
const QUIET_FAILURES = 3;

export interface StepReport {
  condition?: string | undefined;
  result: Result;
  advisory?: boolean | undefined;
}

type NewCondition = Omit<Condition, 'lastTransitionTime'>;

export function blockerOf(reports: readonly StepReport[]): Result | undefined {
  return reports.find(({ result, advisory }) => !advisory && result.state !== 'done')?.result;
}

export function isQuiet({ transient }: Result, failures: number): boolean {
  return transient === true && failures < QUIET_FAILURES;
}

/** `Ready` is the first thing in the way. Every other condition is the first unfinished step that reports to it. */
export function conditionsOf(reports: readonly StepReport[], previous: Condition[] = [], failures = 0): NewCondition[] {
  const results = new Map<string, Result>([['Ready', blockerOf(reports) ?? done]]);
  for (const { condition, result } of reports) {
    if (condition && (results.get(condition)?.state ?? 'done') === 'done') results.set(condition, result);
  }
  const wasTrue = (type: string) => previous.some((each) => each.type === type && each.status === 'True');
  return [...results]
    .filter(([type, result]) => !(isQuiet(result, failures) && wasTrue(type)))
    .map(([type, { state, reason, message }]) => ({
      type,
      status: state === 'done' ? 'True' : 'False',
      reason,
      message,
    }));
}

/** kstatus reads this as failed, rather than in progress. A missing Secret may simply be applied next. */
export function stalledCondition(reports: readonly StepReport[]): NewCondition[] {
  const { warning, transient, reason = '', message = '' } = blockerOf(reports) ?? {};
  const stalled = warning && !transient && reason !== 'CredentialsNotFound';
  return stalled ? [{ type: 'Stalled', status: 'True', reason, message }] : [];
}

export function pausedCondition(paused: boolean): NewCondition {
  return { type: 'Paused', status: paused ? 'True' : 'False', reason: paused ? 'Paused' : 'NotPaused', message: '' };
}

export function scheduleOf(results: readonly Pick<Result, 'state' | 'requeueAfterMs'>[]): QueueResult {
  const failures = results.filter(({ state }) => state === 'failed');
  const delays =
    failures.length > 0
      ? failures.map(({ requeueAfterMs = 0 }) => requeueAfterMs)
      : results.flatMap(({ requeueAfterMs }) => requeueAfterMs ?? []);
  return { failed: failures.length > 0, requeueAfterMs: delays.length > 0 ? Math.min(...delays) : undefined };
}
