import type { Api } from './services.js';

export type ErrorKind =
  | 'authentication'
  | 'forbidden'
  | 'quota'
  | 'notFound'
  | 'conflict'
  | 'invalid'
  | 'unsupported'
  | 'rateLimited'
  | 'unavailable'
  | 'noService';

export interface ErrorDetails {
  service: Api;
  operation: string;
  kind: ErrorKind;
  status?: number;
  type?: string;
  requestId?: string;
  retryAfterMs?: number;
  write?: boolean;
  ambiguous?: boolean;
}

/** A failed call. Its message holds no secret and no request id, so it can go into a condition as it is. */
export class OpenStackError extends Error {
  override readonly name = 'OpenStackError';
  readonly service: Api;
  readonly operation: string;
  readonly kind: ErrorKind;
  /** Absent when no answer came. */
  readonly status?: number;
  /** Neutron's name for the error, such as `PortInUse`. */
  readonly type?: string;
  readonly requestId?: string;
  readonly retryAfterMs?: number;
  /** Whether the request was to change something. */
  readonly write: boolean;
  /** A write that may have been applied, or may yet be. */
  readonly ambiguous: boolean;

  constructor(message: string, details: ErrorDetails) {
    super(message);
    this.service = details.service;
    this.operation = details.operation;
    this.kind = details.kind;
    this.status = details.status;
    this.type = details.type;
    this.requestId = details.requestId;
    this.retryAfterMs = details.retryAfterMs;
    this.write = details.write ?? false;
    this.ambiguous = details.ambiguous ?? false;
  }
}

/** For the error of a list: whether the cloud lacks the service, or does not let the project use it. */
export function isClosedToUs(error: unknown): error is OpenStackError {
  return error instanceof OpenStackError && ['noService', 'notFound', 'forbidden'].includes(error.kind);
}

/** A `clouds.yaml` that cannot be used. The message names the line or key, and never a secret. */
export class CloudConfigError extends Error {
  override readonly name = 'CloudConfigError';
}
