// The one place where the results of steps become conditions and Warning events.
import type { Condition } from '../../runtime/objects.js';
import { timestamp } from '../../runtime/status.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import type { NewCondition, ReconcileContext } from './context.js';
import { UNREACHABLE } from './errors.js';
import { done, type Result } from './result.js';
import { isDone, type StepReport } from './steps.js';

/** After a transient error, such as a 503, we retry three times before a True condition changes. */
const TRANSIENT_RETRIES = 3;

export const CLOUD_REACHABLE = 'CloudReachable';

interface History {
  /** Whether the object has come up, and is not being deleted. */
  provisioned?: boolean;
  /** Whether it is a machine that has booted. After a move, such a machine is not provisioned for a while. */
  hasServer?: boolean;
}

type Before = History & { conditions: Condition[]; provisioned: boolean };

const isRetrying = ({ result, failures }: StepReport) => result?.transient === true && failures <= TRANSIENT_RETRIES;

function conditionFrom(type: string, status: Condition['status'], { reason, message }: Result): NewCondition {
  return { type, status, reason, message };
}

/** The step with the most to say, among those that are not done. One that is only being retried must not hide another. */
function mostTelling(reports: StepReport[], provisioned: boolean): StepReport | undefined {
  const doubt = (report: StepReport) => {
    if (isRetrying(report)) return 3;
    if (report.result?.ready === 'Unchanged') return provisioned ? 2 : 0;
    return report.result?.ready === 'Unknown' ? 1 : 0;
  };
  return reports.filter((report) => report.reached && !isDone(report)).sort((a, b) => doubt(a) - doubt(b))[0];
}

/** Undefined leaves the condition as it is. */
function conditionOf(
  type: string,
  reports: StepReport[],
  { conditions, provisioned }: Before,
): NewCondition | undefined {
  const previous = conditions.find((condition) => condition.type === type);
  // A fault that we have reported stays for as long as we cannot see whether it is mended.
  const keepsFault = ({ cannotLook }: Result) => provisioned && cannotLook && previous?.status === 'False';
  const unfinished = mostTelling(reports, provisioned);
  if (unfinished?.result) {
    const { result } = unfinished;
    if ((isRetrying(unfinished) && previous?.status === 'True') || keepsFault(result)) return undefined;
    const isUnknown = result.unknown === true || (provisioned && result.cannotLook);
    return conditionFrom(type, isUnknown ? 'Unknown' : 'False', result);
  }
  const unreached = reports.find((report) => !report.reached);
  if (unreached?.result) {
    // A step that it needs has gone wrong, so we can no longer vouch for what this condition said.
    const isOutdated = previous && unreached.result.warning && !isRetrying(unreached) && !keepsFault(unreached.result);
    return isOutdated ? conditionFrom(type, 'Unknown', unreached.result) : undefined;
  }
  const results = reports.flatMap(({ result }) => result ?? []);
  const result = results.find(({ reason }) => reason !== done.reason) ?? results[0];
  return result && conditionFrom(type, 'True', result);
}

/**
 * A MachineHealthCheck deletes a machine whose `Ready` is False, and checks no machine of a cluster that is not Ready.
 * So once an object is provisioned, only evidence about its resources changes `Ready`. `others` are its other conditions.
 */
function readyCondition(reports: StepReport[], before: Before, others: NewCondition[]): NewCondition | undefined {
  const previous = before.conditions.find(({ type }) => type === 'Ready');
  const report = whyNotReady(reports, before.provisioned);
  if (!report?.result) return conditionFrom('Ready', 'True', done);
  const { result } = report;
  if (isRetrying(report) && previous?.status === 'True') return undefined;
  if (result.ready === 'Unchanged' && before.provisioned) {
    const isStillTrue = previous?.status === 'True' || others.some(({ message }) => message === previous?.message);
    return isStillTrue ? undefined : conditionFrom('Ready', 'Unknown', result);
  }
  const provesNothing = result.ready === 'Unchanged' || report.step.onlyProvisions;
  const cannotTell = before.hasServer && provesNothing && previous?.status !== 'False';
  return conditionFrom('Ready', result.ready === 'Unknown' || cannotTell ? 'Unknown' : 'False', result);
}

/** The step that keeps `Ready` from being True. */
function whyNotReady(reports: StepReport[], provisioned: boolean): StepReport | undefined {
  const blocking = reports.filter(({ step }) => step.blocksReady);
  return mostTelling(blocking, provisioned);
}

/** `Ready`, and the condition of each step. */
export function conditionsOf(
  reports: StepReport[],
  conditions: Condition[] = [],
  history: History = {},
): NewCondition[] {
  const before = { conditions, provisioned: false, ...history };
  const others = [...new Set(reports.flatMap(({ step }) => step.condition ?? []))].flatMap((type) => {
    const ofType = reports.filter(({ step }) => step.condition === type);
    return conditionOf(type, ofType, before) ?? [];
  });
  const kept = conditions.filter(
    ({ type }) => ![...others, { type: 'Ready' }, { type: 'Stalled' }].some((each) => each.type === type),
  );
  const ready = readyCondition(reports, before, [...others, ...kept]);
  return ready ? [ready, ...others] : others;
}

/** False while we cannot log in, or the cloud does not answer. `pollResult` is what the failure of a poll means. */
export function reachableCondition(
  reports: StepReport[],
  pollResult: Result | undefined,
  previous: Condition | undefined,
  now: number,
): NewCondition | undefined {
  const isOutOfReach = (result: Result) => result.cannotLook === true || UNREACHABLE.has(result.reason);
  const failures = reports.filter(({ reached, result }) => reached && result && isOutOfReach(result));
  const result = failures.find((report) => !isRetrying(report))?.result ?? pollResult;
  if (!result) return failures.length > 0 ? undefined : conditionFrom(CLOUD_REACHABLE, 'True', done);
  const since = previous?.status === 'False' ? previous.lastTransitionTime : timestamp(now);
  const message = `${result.message} (this has lasted since ${since}, so the other conditions may be out of date)`;
  return conditionFrom(CLOUD_REACHABLE, 'False', { ...result, message });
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
export function stalledCondition(reports: StepReport[], provisioned = false): NewCondition | undefined {
  const result = whyNotReady(reports, provisioned)?.result;
  const needsPerson = result?.warning && !result.transient && !result.ifItLasts;
  const isStalled = needsPerson && result.reason !== 'CredentialsNotFound';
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
    const isShown = object.status?.conditions?.some(({ message }) => message.startsWith(result.message));
    if (result.transient === true || !isShown) deps.events.warning(object, result.reason, result.message);
  }
}
