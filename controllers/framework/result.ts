import type { Reason } from '../../cloud/user-error.js';

export interface Result {
  state: 'done' | 'waiting' | 'failed';
  reason: Reason;
  message: string;
  /** When to look again. A wait without it is ended by an event. A failure is always tried again, with back-off. */
  requeueAfterMs?: number;
  /** The user should hear of it, in a Warning event. */
  warning?: boolean;
  /** Part of every machine's life and soon over, so it goes unreported when there is too much to report. */
  brief?: boolean;
  /** A failure that is likely to pass by itself. */
  transient?: boolean;
}

export const done: Result = { state: 'done', reason: 'Ready', message: '' };

export function waiting(reason: Reason, message: string, requeueAfterMs?: number): Result {
  return { state: 'waiting', reason, message, requeueAfterMs };
}

export function briefly(result: Result): Result {
  return { ...result, brief: true };
}

/** Wrong, but trying again would change nothing. */
export function blocked(reason: Reason, message: string, requeueAfterMs?: number): Result {
  return { ...waiting(reason, message, requeueAfterMs), warning: true };
}

export function failed(reason: Reason, message: string, requeueAfterMs?: number): Result {
  return { state: 'failed', reason, message, requeueAfterMs, warning: true };
}

export function isResult(value: object): value is Result {
  return 'state' in value && 'reason' in value;
}

export interface Step<S> {
  /** The condition that reports on it. */
  condition?: string;
  /** Nothing, where the step does not apply or has nothing to report. */
  run: (scope: S) => Promise<Result | undefined> | Result | undefined;
  /** Holds up neither the steps after it nor `Ready`. */
  advisory?: boolean;
  /** Until it is done, the follow-ups do not run either. */
  blocksFollowUps?: boolean;
}
