import { hostsHoldingQuorum, SMALLEST_REDUNDANT_CONTROL_PLANE } from '../../cloud/spread.js';
import { isDeleting } from '../kubernetes/metadata.js';
import { needsAction, done, type Result } from '../framework/result.js';
import { machinesOf, type ClusterScope } from './scope.js';

export function reportSpread(scope: ClusterScope): Result {
  const members = machinesOf(scope, 'controlPlane')
    .filter((machine) => !isDeleting(machine) && machine.spec.providerID)
    .map(({ metadata, status }) => ({ name: metadata.name, hostId: status?.hostID }));
  if (members.length < SMALLEST_REDUNDANT_CONTROL_PLANE) {
    const message = 'fewer than three machines cannot survive the loss of one, so the spread is not checked';
    return { ...done, reason: 'TooFewMachines', message };
  }
  const fatal = hostsHoldingQuorum(members).map(
    ({ hostId, machines }) => `${machines.join(', ')} share host ${hostId}`,
  );
  if (fatal.length === 0) return done;
  return needsAction(
    'QuorumOnOneHost',
    `${fatal.join('; ')}, whose loss would cost etcd its quorum; migrate or replace one of them`,
  );
}
