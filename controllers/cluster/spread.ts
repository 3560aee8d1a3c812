import {
  describeStates,
  NEXT_STEP,
  quorumOf,
  SMALLEST_REDUNDANT_CONTROL_PLANE,
  type Placed,
  type Quorum,
} from '../../cloud/spread.js';
import { keyOf } from '../../runtime/objects.js';
import { machineOf, openStackMachineOf } from '../kubernetes/informers.js';
import { needsAction, done, waiting, type Result } from '../framework/result.js';
import { healthOf } from './machine-health.js';
import { machinesOf, type ClusterScope } from './scope.js';

export function reportSpread(scope: ClusterScope): Result {
  const quorum = quorumOf(controlPlaneOf(scope));
  if (quorum.members < SMALLEST_REDUNDANT_CONTROL_PLANE) {
    const message = 'fewer than three machines cannot survive the loss of one, so the spread is not checked';
    return { ...done, reason: 'TooFewMachines', message };
  }
  const { verdict, members, needed, down, unknown } = quorum;
  const need = `etcd needs ${needed} of the ${members} control plane machines`;
  switch (verdict) {
    case 'safe':
      return done;
    case 'lost':
      return needsAction(
        'QuorumLost',
        `${need}, but ${describeStates(down)}, so it has lost its quorum; ${NEXT_STEP.lost}`,
      );
    case 'atRisk':
      return down.length > 0
        ? needsAction(
            'QuorumAtRisk',
            `${need}, and ${describeStates(down)}, so the loss of one host would cost its quorum; ${NEXT_STEP.down}`,
          )
        : sharedHosts(quorum);
    case 'unknown': {
      const names = unknown.map(({ name }) => name).join(', ');
      const message = `${need}, and Nova does not report the state of ${names}; ${NEXT_STEP.unknown}`;
      return { ...waiting('QuorumUnknown', message), unknown: true };
    }
  }
}

function sharedHosts({ hosts }: Quorum): Result {
  const fatal = hosts
    .filter(({ quorum }) => quorum === 'lost')
    .map(({ hostId, machines }) => `${machines.join(', ')} share host ${hostId}`);
  return needsAction(
    'QuorumOnOneHost',
    `${fatal.join('; ')}, whose loss would cost etcd its quorum; migrate or replace one of them`,
  );
}

/** The label may be on either object, and a Machine has its vote even if its OpenStackMachine has gone. */
function controlPlaneOf(scope: ClusterScope): Placed[] {
  const { informers } = scope.deps;
  const machines = new Set([
    ...informers.machines.byIndex('controlPlane', keyOf(scope.cluster.metadata)),
    ...machinesOf(scope, 'controlPlane').flatMap((each) => machineOf(informers, each) ?? []),
  ]);
  return [...machines].map((machine) => {
    const infrastructure = openStackMachineOf(informers, machine);
    const { name } = machine.metadata;
    return { name, hostId: infrastructure?.status?.hostID, ...healthOf(machine, infrastructure) };
  });
}
