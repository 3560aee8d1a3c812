export function messageOf(error: unknown): string {
  // A refused connection to a name with several addresses has no message of its own.
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join(', ');
  return error instanceof Error ? error.message : String(error);
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

export class KubeError extends Error {
  override readonly name = 'KubeError';

  /** Without a `status` there was no answer, and a write may or may not have been applied. */
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubeError {
  return error instanceof KubeError && error.status !== undefined && statuses.includes(error.status);
}

export class KubeconfigError extends Error {
  override readonly name = 'KubeconfigError';
}
