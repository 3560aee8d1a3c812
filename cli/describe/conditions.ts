// What the conditions of our own objects report.
import type { OpenStackCluster } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import { isExternallyManaged } from '../../controllers/cluster/scope.js';
import { PAUSED_ANNOTATION } from '../../controllers/kubernetes/other-kinds.js';
import { NODE_JOINED } from '../../controllers/machine/node-join/steps.js';
import type { Condition, KubeObject } from '../../runtime/objects.js';
import type { Finding } from './blockers.js';
import type { WithConditions } from './objects.js';

export const PAUSED = {
  reason: 'Paused',
  message: `nothing is done for it while it is paused; to resume, remove the Cluster's spec.paused and any annotation ${PAUSED_ANNOTATION}`,
};

export const titleOf = ({ kind, metadata }: KubeObject): string => `${kind}/${metadata.name}`;

export function fromCondition(
  object: KubeObject,
  { type, status, reason, message }: Condition,
  blocking = true,
): Finding {
  return { object: titleOf(object), blocking, reason, message, condition: { type, status } };
}

/** All but `Paused` and `Stalled` are True when all is well. */
function isFault({ type, status }: Condition): boolean {
  return type === 'Stalled' ? status === 'True' : type !== 'Paused' && status !== 'True';
}

/**
 * Each condition that shows a fault. It is blocking if it explains `Ready`, or `Stalled`, which can be True beside it, or
 * why a machine has no Node.
 */
export function findingsOf(object: WithConditions): Finding[] {
  const own = { object: titleOf(object), blocking: true };
  const ready = conditionOf(object, 'Ready');
  const all = object.status?.conditions?.filter(isFault) ?? [];
  const summaries = ['Ready', 'Stalled'].flatMap((type) => all.filter((each) => each.type === type));
  const faults = [...new Set([...summaries, ...all])].map((condition) => {
    const summary = summaries.find(({ message }) => message === condition.message);
    const blocking = summary !== undefined || condition.type === NODE_JOINED;
    return fromCondition(object, { ...condition, reason: (summary ?? condition).reason }, blocking);
  });
  if (conditionOf(object, 'Paused')?.status === 'True') return [{ ...own, ...PAUSED }, ...faults];
  const message = 'no manager has reported on it; check that one runs and watches this namespace';
  return ready ? faults : [{ ...own, reason: 'NotReconciled', message }, ...faults];
}

/** The manager reports nothing on a cluster that something else manages. */
export function findingsOfInfrastructure(cluster: OpenStackCluster): Finding[] {
  const findings = findingsOf(cluster);
  if (!isExternallyManaged(cluster)) return findings;
  const reported = findings.filter(({ reason }) => reason !== 'NotReconciled');
  if (cluster.status?.initialization?.provisioned) return reported;
  const message = 'waiting for what manages it to set status.initialization.provisioned';
  return [
    ...reported,
    { object: titleOf(cluster), blocking: true, reason: 'WaitingForClusterInfrastructure', message },
  ];
}
