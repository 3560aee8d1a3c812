import type { IdentityRef } from '../../api/index.js';
import type { Reason } from '../../cloud/reasons.js';
import { UserError } from '../../cloud/user-error.js';
import { OpenStackError, type ErrorKind } from '../../openstack/errors.js';
import { KubeError, messageOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/log.js';
import { needsAction, failed, type Result } from './result.js';

const USER_RETRY_MS = 2000;
const QUOTA_RETRY_MS = 15_000;
/** No watch tells us of a Secret that we have not labelled yet. */
const SECRET_POLL_MS = 3000;

/** `advice` is absent where there is nothing to do but wait. */
const CLOUD_FAILURES: Record<ErrorKind, { reason: Reason; advice?: string }> = {
  authentication: { reason: 'OpenStackAuthenticationFailed', advice: 'correct the credentials in {secret}' },
  forbidden: { reason: 'Forbidden', advice: "ask the cloud's operator for the right, or do without the setting" },
  quota: { reason: 'QuotaExceeded', advice: 'raise the quota or free some of it' },
  invalid: { reason: 'RequestRefused', advice: 'correct the setting that it names' },
  conflict: { reason: 'ResourceInUse', advice: 'free what it names' },
  notFound: { reason: 'RequestRefused', advice: 'check that what it names exists' },
  unsupported: { reason: 'NotSupported', advice: 'do without the setting on this cloud' },
  noService: { reason: 'ServiceMissing', advice: 'check the region and interface, or do without the service' },
  rateLimited: { reason: 'OpenStackError' },
  unavailable: { reason: 'OpenStackError' },
};

/** The reasons that say that we cannot log in, or that the cloud does not answer. */
export const UNREACHABLE: ReadonlySet<Reason> = new Set([
  'CredentialsNotFound',
  'CredentialsInvalid',
  'CredentialsNotAllowed',
  'OpenStackAuthenticationFailed',
  'ProjectMismatch',
  'OpenStackError',
]);

/** Doubts about who owns a resource say nothing of whether it works. */
const OWNERSHIP: ReadonlySet<Reason> = new Set(['NotOurs', 'InvalidOwnershipRecord']);

/** What a thrown error means to the user. `identityRef` names the credentials that the request was sent with. */
export function resultOfError(error: unknown, log: Logger, identityRef?: IdentityRef): Result {
  if (error instanceof UserError) return resultOfUserError(error);
  if (error instanceof OpenStackError) return resultOfCloudError(error, identityRef);
  const retried = { transient: true, ready: 'Unchanged' } as const;
  if (error instanceof KubeError) return { ...failed('KubernetesError', `${error.message}; trying again`), ...retried };
  log.error({ err: error }, 'a step failed unexpectedly');
  return { ...failed('InternalError', `${messageOf(error)}; please report this, with the log`), ...retried };
}

function resultOfUserError({ reason, message }: UserError): Result {
  const result =
    reason === 'CredentialsNotFound'
      ? needsAction(reason, message, SECRET_POLL_MS)
      : failed(reason, message, USER_RETRY_MS);
  return UNREACHABLE.has(reason) || OWNERSHIP.has(reason) ? { ...result, ready: 'Unchanged' } : result;
}

function resultOfCloudError(error: OpenStackError, identityRef: IdentityRef | undefined): Result {
  const { kind, write } = error;
  const { reason, advice } = CLOUD_FAILURES[kind];
  const nextStep = advice?.replace('{secret}', () => secretOf(identityRef)) ?? 'trying again';
  const [, noun, verb] = /^(\w+)_(create|update|delete)$/.exec(error.operation) ?? [];
  const attempt = noun ? `cannot ${verb} the ${noun.replaceAll('_', ' ')}: ` : '';
  const message = `${attempt}${error.message.replace(/\.?\s*$/, '')}; ${nextStep}`;
  const least = kind === 'quota' ? QUOTA_RETRY_MS : error.retryAfterMs;
  // A conflict or a 404 is often a race with the cloud, which the next look resolves.
  const transient = !advice || kind === 'conflict' || kind === 'notFound';
  return {
    ...failed(reason, message, least ?? (transient ? undefined : USER_RETRY_MS)),
    transient,
    cannotLook: !write && (UNREACHABLE.has(reason) || reason === 'Forbidden' || reason === 'ServiceMissing'),
    // Only the refusal of a change says that something is wrong with the object.
    ready: UNREACHABLE.has(reason) || !write ? 'Unchanged' : undefined,
  };
}

function secretOf(ref: IdentityRef | undefined): string {
  if (!ref) return 'the Secret';
  return ref.type === 'ClusterIdentity' ? `the Secret of OpenStackClusterIdentity ${ref.name}` : `Secret ${ref.name}`;
}
