// The one place where the results of steps become conditions and Warning events.
import type { Condition } from '../../runtime/objects.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import type { NewCondition, ReconcileContext } from './context.js';
import { done, type Result } from './result.js';
import { isDone, type StepReport } from './steps.js';

/** After a transient error, such as a 503, we retry three times before a True condition changes. */
const TRANSIENT_RETRIES = 3;

const isRetrying = ({ result, failures }: StepReport) => result?.transient === true && failures <= TRANSIENT_RETRIES;

function conditionFrom(type: string, status: Condition['status'], { reason, message }: Result): NewCondition {
  return { type, status, reason, message };
}

/** The first step that is not done. One that is only being retried must not hide another. */
function firstUnfinished(reports: StepReport[]): StepReport | undefined {
  const unfinished = reports.filter((report) => report.reached && !isDone(report));
  return unfinished.find((report) => !isRetrying(report)) ?? unfinished[0];
}

/** Undefined leaves the condition as it is. */
function conditionOf(type: string, reports: StepReport[], previous: Condition | undefined): NewCondition | undefined {
  const unfinished = firstUnfinished(reports);
  if (unfinished?.result) {
    const staysTrue = isRetrying(unfinished) && previous?.status === 'True';
    return staysTrue
      ? undefined
      : conditionFrom(type, unfinished.result.unknown ? 'Unknown' : 'False', unfinished.result);
  }
  const unreached = reports.find((report) => !report.reached);
  if (unreached?.result) {
    // A step that it needs has gone wrong, so we can no longer vouch for what this condition said.
    const isOutdated = previous && unreached.result.warning && !isRetrying(unreached);
    return isOutdated ? conditionFrom(type, 'Unknown', unreached.result) : undefined;
  }
  const results = reports.flatMap(({ result }) => result ?? []);
  const result = results.find(({ reason }) => reason !== done.reason) ?? results[0];
  return result && conditionFrom(type, 'True', result);
}

/** The first step that keeps `Ready` from being True. */
function whyNotReady(reports: StepReport[]): StepReport | undefined {
  return firstUnfinished(reports.filter(({ step }) => step.blocksReady));
}

/** `Ready`, and the condition of each step. */
export function conditionsOf(reports: StepReport[], previous: Condition[] = []): NewCondition[] {
  const before = (type: string) => previous.find((condition) => condition.type === type);
  const report = whyNotReady(reports);
  const ready = report ? conditionOf('Ready', [report], before('Ready')) : conditionFrom('Ready', 'True', done);
  const others = [...new Set(reports.flatMap(({ step }) => step.condition ?? []))].map((type) => {
    const ofType = reports.filter(({ step }) => step.condition === type);
    return conditionOf(type, ofType, before(type));
  });
  return [ready, ...others].filter((condition) => condition !== undefined);
}

/** The conditions that still show a fault, although their steps are done now and have nothing to say. */
export function outdatedConditions(reports: StepReport[], previous: Condition[] = []): string[] {
  const isOutdated = ({ type, status }: Condition) => {
    const ofType = reports.filter(({ step }) => step.condition === type);
    return status !== 'True' && ofType.length > 0 && ofType.every(({ result }) => result === undefined);
  };
  return previous.filter(isOutdated).map(({ type }) => type);
}

/** Tools that use kstatus read this as failed, and not as in progress. A missing Secret may simply be applied next. */
export function stalledCondition(reports: StepReport[]): NewCondition | undefined {
  const result = whyNotReady(reports)?.result;
  const isStalled = result?.warning && !result.transient && result.reason !== 'CredentialsNotFound';
  return isStalled ? conditionFrom('Stalled', 'True', result) : undefined;
}

export function pausedCondition(paused: boolean): NewCondition {
  return { type: 'Paused', status: paused ? 'True' : 'False', reason: paused ? 'Paused' : 'NotPaused', message: '' };
}

/** Records a Warning event for each step that has gone wrong in a way that the stored conditions do not show yet. */
export function recordWarnings<T extends ManagedObject>({ object, deps }: ReconcileContext<T>, reports: StepReport[]) {
  for (const report of reports) {
    const { result } = report;
    if (!report.reached || !result?.warning || isRetrying(report)) continue;
    const isShown = object.status?.conditions?.some(({ message }) => message === result.message);
    if (result.transient === true || !isShown) deps.events.warning(object, result.reason, result.message);
  }
}
