/** Every reason that a condition can have. docs/tasks/troubleshooting.md explains each. */
export const REASONS = [
  'Ready',
  'Paused',
  'NotPaused',
  'Deleting',
  'WaitingForOwner',
  'WaitingForClusterInfrastructure',
  'WaitingForBootstrapData',
  'WaitingForEndpoint',
  'WaitingForImage',
  'WaitingForIPAMProvider',
  'WaitingForLoadBalancer',
  'WaitingForMachines',
  'WaitingForClaims',
  'WaitingForServerGroup',
  'WaitingForVolume',
  'WaitingForServer',
  'WaitingToSettle',
  'CredentialsNotFound',
  'CredentialsInvalid',
  'CredentialsNotAllowed',
  'OpenStackAuthenticationFailed',
  'ProjectMismatch',
  'InvalidOwnershipRecord',
  'ReferenceNotFound',
  'ReferenceAmbiguous',
  'InvalidBootstrapData',
  'InvalidSpec',
  'QuotaExceeded',
  'Forbidden',
  'RequestRefused',
  'ServiceMissing',
  'NotSupported',
  'OpenStackError',
  'KubernetesError',
  'InternalError',
  'TakingOver',
  'TakeoverBlocked',
  'NotOurs',
  'ResourceDeleted',
  'ResourceInUse',
  'InstanceNotReady',
  'InstanceStateError',
  'InstanceDeleted',
  'VolumeError',
  'LoadBalancerError',
  'LoadBalancerMemberError',
  'FloatingIPError',
  'ServerGroupFull',
  'NoHostInServerGroup',
  'MaxIPsReached',
  'TagsShortened',
  'TagsOmitted',
  'QuorumOnOneHost',
  'TooFewMachines',
  'HostAssigned',
] as const;
export type Reason = (typeof REASONS)[number];

/** Something that only a person can put right. The message says what is wrong, with what, and what to do. */
export class UserError extends Error {
  constructor(
    readonly reason: Reason,
    message: string,
  ) {
    super(message);
  }
}

/** Names a few of many, for a message of bounded length. */
export function few(names: readonly string[], most = 5): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}
