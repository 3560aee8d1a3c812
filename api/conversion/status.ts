// Fields that only v1beta1 has are kept in `status.deprecated.v1beta1`. An annotation would not work: a status write
// does not change metadata, and `kubectl replace` would drop it.
import { isDeepStrictEqual } from 'node:util';
import { isList, isObject, type JsonObject, objectsIn, put, unlessEmpty, valueAt } from '../json.js';

/** The reason of a condition that was written without one, as Cluster API spells it. */
export const NO_REASON = 'NoReasonReported';

/** An external controller that uses v1beta1 may set only `ready`, but Cluster API reads `initialization`. */
function initializationFrom({ ready, initialization }: JsonObject): unknown {
  return ready === true && valueAt(initialization, 'provisioned') === undefined
    ? { provisioned: true }
    : initialization;
}

function readyFrom(initialization: unknown): boolean {
  return valueAt(initialization, 'provisioned') === true;
}

/** Returns the original fields if they cannot be derived from the result. */
function upgradeReadiness(status: JsonObject): JsonObject | undefined {
  const { ready, initialization } = status;
  put(status, 'initialization', initializationFrom(status));
  delete status.ready;
  if (status.initialization === initialization && ready === readyFrom(initialization)) return undefined;
  return unlessEmpty({ ready, initialization }) ?? {};
}

function downgradeReadiness(status: JsonObject, written: unknown): void {
  const current = isObject(written) && isDeepStrictEqual(initializationFrom(written), status.initialization);
  put(status, 'ready', current ? written.ready : readyFrom(status.initialization));
  if (current) put(status, 'initialization', written.initialization);
}

export function upgradeStatus(kind: unknown, status: JsonObject): void {
  const severities = new Map<string, unknown>();
  for (const condition of objectsIn(status.conditions)) {
    severities.set(String(condition.type), condition.severity);
    delete condition.severity;
    condition.reason ??= NO_REASON;
    condition.message ??= '';
  }
  if (isObject(status.failureDomains)) {
    status.failureDomains = Object.entries(status.failureDomains)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, domain]) => ({ ...(isObject(domain) && domain), name }));
  }
  const v1beta1 = unlessEmpty({
    severities: unlessEmpty(Object.fromEntries(severities)),
    readiness: kind === 'OpenStackMachineTemplate' ? undefined : upgradeReadiness(status),
    failureReason: status.failureReason,
    failureMessage: status.failureMessage,
  });
  delete status.failureReason;
  delete status.failureMessage;
  put(status, 'deprecated', v1beta1 && { v1beta1 });
}

export function downgradeStatus(kind: unknown, status: JsonObject): void {
  const kept = valueAt(status, 'deprecated', 'v1beta1');
  delete status.deprecated;
  for (const condition of objectsIn(status.conditions)) {
    const severity = valueAt(kept, 'severities', String(condition.type));
    if (typeof severity === 'string') condition.severity = severity;
    if (condition.reason === NO_REASON) delete condition.reason;
    if (condition.message === '') delete condition.message;
  }
  if (isList(status.failureDomains)) {
    status.failureDomains = Object.fromEntries(
      objectsIn(status.failureDomains).map(({ name, ...domain }) => [String(name), domain]),
    );
  }
  if (kind !== 'OpenStackMachineTemplate') downgradeReadiness(status, valueAt(kept, 'readiness'));
  put(status, 'failureReason', valueAt(kept, 'failureReason'));
  put(status, 'failureMessage', valueAt(kept, 'failureMessage'));
}
