// Decides the condition HostShared of each control plane Machine. A MachineHealthCheck may delete the Machine on which
// it is True, so it is True on at most one, and only while the control plane can spare that one.
import type { OpenStackCluster } from '../../api/index.js';
import { GROUP } from '../../api/resources.js';
import { conditionOf } from '../../api/validation/evidence.js';
import type { Reason } from '../../cloud/reasons.js';
import type { ControlPlaneMachine } from '../cluster/machine-health.js';
import { isExternallyManaged } from '../cluster/scope.js';
import {
  howToTryAgain,
  isTooSmall,
  MOST_ATTEMPTS,
  whyUnsettled,
  type Attempts,
  type ControlPlane,
} from '../cluster/shared-hosts.js';
import type { NewCondition } from '../framework/context.js';
import { HOST_SHARED } from '../kubernetes/host-labels.js';
import { ETCD_HEALTHY, hasReadyNode } from '../kubernetes/machine-conditions.js';

export const REPLACEMENTS_ANNOTATION = `${GROUP}/host-replacements`;

/** The machine to replace, or else why there is none. */
export type Choice =
  | { chosen: ControlPlaneMachine; attempts: Attempts }
  | { chosen?: undefined; attempts: Attempts; reason: Reason; message: string };

export function chooseMachine(controlPlane: ControlPlane, cluster: OpenStackCluster): Choice {
  const { machines, sharing, attempts } = controlPlane;
  const none = (reason: Reason, message: string) => ({ attempts, reason, message });
  const [first] = sharing;
  if (!first) return none('HostNotShared', '');
  if (isExternallyManaged(cluster))
    return none('NotSupported', 'the attempts cannot be counted on an externally managed OpenStackCluster');
  if (isTooSmall(controlPlane)) return none('TooFewMachines', 'fewer than three machines cannot spare one');
  const why = whyUnsettled(controlPlane) ?? whyUnhealthy(machines);
  if (why) return none('WaitingForMachines', `no machine can be spared while ${why}`);

  // A choice counts as an attempt only if the machine has gone, as nothing may be acting on the condition.
  const replaced = attempts.tried.filter((name) => !machines.some((each) => each.name === name));
  if (replaced.length >= MOST_ATTEMPTS) {
    const advice = howToTryAgain(cluster, REPLACEMENTS_ANNOTATION);
    return none(
      'TooFewHosts',
      `${MOST_ATTEMPTS} replacements have gained the control plane no host, so the cloud may have too few that fit; ${advice}`,
    );
  }
  const chosen = sharing.find(({ machine }) => conditionOf(machine, HOST_SHARED)?.status === 'True') ?? first;
  return { chosen, attempts: { ...attempts, tried: [...replaced, chosen.name] } };
}

function whyUnhealthy(machines: ControlPlaneMachine[]): string | undefined {
  for (const { name, machine } of machines) {
    if (!hasReadyNode(machine)) return `the Node of ${name} is not Ready`;
    if ((conditionOf(machine, ETCD_HEALTHY)?.status ?? 'True') !== 'True')
      return `the etcd member of ${name} is not healthy`;
  }
  return undefined;
}

export function hostSharedCondition(
  machine: ControlPlaneMachine,
  { sharing }: ControlPlane,
  choice: Choice,
): NewCondition {
  const condition = (status: 'True' | 'False', reason: Reason, message: string) => ({
    type: HOST_SHARED,
    status,
    reason,
    message,
  });
  if (!sharing.includes(machine)) return condition('False', 'HostNotShared', '');
  const others = sharing.filter((each) => each !== machine && each.hostId === machine.hostId).map(({ name }) => name);
  const fact = `it shares host ${machine.hostId ?? ''} with ${others.sort().join(', ')}`;
  if (!choice.chosen) return condition('False', choice.reason, `${fact}, but ${choice.message}`);
  return choice.chosen === machine
    ? condition('True', 'HostShared', fact)
    : condition('False', 'AnotherMachineChosen', `${fact}, but ${choice.chosen.name} is the one to replace`);
}
