// Puts the conditions of conditions.ts into the status of an object that owns cloud resources.
import { conditionOf } from '../../api/validation/evidence.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import { isDeleting } from '../kubernetes/metadata.js';
import {
  CLOUD_REACHABLE,
  conditionsOf,
  outdatedConditions,
  pausedCondition,
  reachableCondition,
  recordWarnings,
  stalledCondition,
} from './conditions.js';
import type { ReconcileContext } from './context.js';
import type { Result } from './result.js';
import type { StepReport } from './steps.js';

export const AUTHENTICATION = 'OpenStackAuthenticationSucceeded';

export function updateConditions(context: ReconcileContext<ManagedObject>, reports: StepReport[], hasServer = false) {
  const { object } = context;
  const previous = object.status?.conditions;
  const isLive = !isDeleting(object);
  const provisioned = isLive && context.provisioned;
  const all = withLoginFailures(reports);
  context.setConditions(conditionsOf(all, previous, { provisioned, hasServer: isLive && hasServer }));
  context.setConditions([pausedCondition(false)]);
  context.removeConditions(...outdatedConditions(all, previous));

  const stalled = stalledCondition(reports, provisioned);
  if (stalled) context.setConditions([stalled]);
  else context.removeConditions('Stalled');
  recordWarnings(context, reports);
}

/** A token can be refused in any step, and not only at the login. Whatever keeps us from logging in is a plain False. */
function withLoginFailures(reports: StepReport[]): StepReport[] {
  const login = { name: 'login', condition: AUTHENTICATION };
  const refusals = reports.filter(({ result }) => result?.reason === 'OpenStackAuthenticationFailed');
  return [...reports, ...refusals.map((report) => ({ ...report, step: login }))].map((report) =>
    report.step.condition === AUTHENTICATION && report.result
      ? { ...report, result: { ...report.result, cannotLook: false } }
      : report,
  );
}

/** `isLast` is false while some steps of the pass have yet to run. One of those may be why the condition is False. */
export function updateReachable(
  context: ReconcileContext<ManagedObject>,
  reports: StepReport[],
  { pollResult, isLast }: { pollResult: Result | undefined; isLast: boolean },
): void {
  const { object, deps } = context;
  const previous = conditionOf(object, CLOUD_REACHABLE);
  const hasTriedLogin = reports.some(
    ({ step, result }) => step.condition === AUTHENTICATION && result?.reason !== 'WaitingForClusterInfrastructure',
  );
  if (!hasTriedLogin || (!isLast && previous?.status === 'False')) return;
  const condition = reachableCondition(reports, pollResult, previous, deps.clock.now());
  if (!condition) return;
  context.setConditions([condition]);
  if (condition.status === 'False' && previous?.status !== 'False' && context.provisioned)
    deps.events.warning(object, 'CloudUnreachable', condition.message);
}
