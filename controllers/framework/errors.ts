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
  authentication: { reason: 'OpenStackAuthenticationFailed', advice: 'correct the credentials in the Secret' },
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

/** What a thrown error means to the user. */
export function resultOfError(error: unknown, log: Logger): Result {
  if (error instanceof UserError) {
    const { reason, message } = error;
    return reason === 'CredentialsNotFound'
      ? needsAction(reason, message, SECRET_POLL_MS)
      : failed(reason, message, USER_RETRY_MS);
  }
  if (error instanceof OpenStackError) {
    const { reason, advice } = CLOUD_FAILURES[error.kind];
    const message = `${error.message.replace(/\.?\s*$/, '')}; ${advice ?? 'trying again'}`;
    const least = error.kind === 'quota' ? QUOTA_RETRY_MS : error.retryAfterMs;
    // A conflict or a 404 is often a race with the cloud, which the next look resolves.
    const transient = !advice || error.kind === 'conflict' || error.kind === 'notFound';
    return { ...failed(reason, message, least ?? (transient ? undefined : USER_RETRY_MS)), transient };
  }
  if (error instanceof KubeError)
    return { ...failed('KubernetesError', `${error.message}; trying again`), transient: true };
  log.error({ err: error }, 'a step failed unexpectedly');
  return { ...failed('InternalError', `${messageOf(error)}; please report this, with the log`), transient: true };
}
