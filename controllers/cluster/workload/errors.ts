import { redact } from '../../../openstack/redact.js';
import { KubeError } from '../../../runtime/errors.js';

/** The framework would take a KubeError for news about our own object, such as that it is stale or gone. */
export class WorkloadError extends Error {
  override readonly name = 'WorkloadError';
}

/** Awaits a request to a workload cluster. `secrets` are kept out of its error, in which a policy may quote them. */
export async function inWorkload<T>(request: Promise<T>, secrets: string[] = []): Promise<T> {
  try {
    return await request;
  } catch (error) {
    throw error instanceof KubeError ? new WorkloadError(redact(error.message, secrets)) : error;
  }
}
