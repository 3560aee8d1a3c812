import type { Reason } from '../../cloud/reasons.js';

/** What a step returns. */
export interface Result {
  state: 'done' | 'waiting' | 'failed';
  reason: Reason;
  message: string;
  /** When to run the step again. A wait without it ends with a watch event. A failure always backs off, at least this long. */
  requeueAfterMs?: number;
  /** Whether something is wrong, which is recorded in a Warning event. */
  warning?: boolean;
  /** Whether a failure is likely to pass by itself, as a 503 does. */
  transient?: boolean;
  /** Whether the step's condition is Unknown, and not False. */
  unknown?: boolean;
  /** Whether the step could not read the cloud, and so has learnt nothing. */
  cannotLook?: boolean;
  /** For a result that does not prove the object broken: `Ready` is Unknown, or keeps its value once provisioned. */
  ready?: 'Unknown' | 'Unchanged';
  /** For a wait on the cloud: whom to ask if it goes on too long. The step is run less often the longer it waits. */
  ifItLasts?: string;
}

/** A value, or else the reason why there is none yet. */
export type OrWait<T> = { value: T; wait?: undefined } | { value?: undefined; wait: Result };

export const done: Result = { state: 'done', reason: 'Ready', message: '' };

/** Nothing is wrong, but the step cannot finish yet. */
export function waiting(reason: Reason, message: string, requeueAfterMs?: number): Result {
  return { state: 'waiting', reason, message, requeueAfterMs };
}

/** A wait for the cloud to finish something. The message says what the cloud reports, and `service` does the work. */
export function waitingForCloud(reason: Reason, message: string, service: string, requeueAfterMs?: number): Result {
  return { ...waiting(reason, message, requeueAfterMs), ifItLasts: `ask the cloud's operator to look at ${service}` };
}

/** Something is wrong that a person has to put right, and trying again would change nothing. */
export function needsAction(reason: Reason, message: string, requeueAfterMs?: number): Result {
  return { ...waiting(reason, message, requeueAfterMs), warning: true };
}

/** Something is wrong, and the step is tried again with back-off. A step usually throws instead. */
export function failed(reason: Reason, message: string, requeueAfterMs?: number): Result {
  return { state: 'failed', reason, message, requeueAfterMs, warning: true };
}
