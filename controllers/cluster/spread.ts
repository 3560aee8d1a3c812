import {
  describeStates,
  NEXT_STEP,
  quorumOf,
  SMALLEST_REDUNDANT_CONTROL_PLANE,
  type Quorum,
} from '../../cloud/spread.js';
import { keyOf } from '../../runtime/objects.js';
import { needsAction, done, waiting, type Result } from '../framework/result.js';
import { controlPlaneOf } from './machine-health.js';
import type { ClusterScope } from './scope.js';

export function reportSpread({ deps, cluster }: ClusterScope): Result {
  const quorum = quorumOf(controlPlaneOf(deps.informers, keyOf(cluster.metadata)));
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
