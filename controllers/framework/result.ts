import type { Reason } from '../../cloud/user-error.js';

export interface Outcome {
  state: 'done' | 'waiting' | 'failed';
  reason: Reason;
  message: string;
  /** When to look again. A wait without it is ended by an event. A failure is always tried again, with back-off. */
  againMs?: number;
  /** The user should hear of it, in a Warning event. */
  alarming?: boolean;
  /** Part of every machine's life and soon over, so it goes unreported when there is too much to report. */
  brief?: boolean;
  /** A failure that is likely to pass by itself. */
  transient?: boolean;
}

export const done: Outcome = { state: 'done', reason: 'Ready', message: '' };

export function waiting(reason: Reason, message: string, againMs?: number): Outcome {
  return { state: 'waiting', reason, message, againMs };
}

export function briefly(outcome: Outcome): Outcome {
  return { ...outcome, brief: true };
}

/** Wrong, but trying again would change nothing. */
export function blocked(reason: Reason, message: string, againMs?: number): Outcome {
  return { ...waiting(reason, message, againMs), alarming: true };
}

export function failed(reason: Reason, message: string, againMs?: number): Outcome {
  return { state: 'failed', reason, message, againMs, alarming: true };
}

export function isOutcome(value: object): value is Outcome {
  return 'state' in value && 'reason' in value;
}

export interface Step<S> {
  /** The condition that reports on it. */
  condition?: string;
  /** Nothing, where the step does not apply or has nothing to report. */
  run: (scope: S) => Promise<Outcome | undefined> | Outcome | undefined;
  /** Holds up neither the steps after it nor `Ready`. */
  advisory?: boolean;
  /** Until it is done, the follow-ups do not run either. */
  blocksFollowUps?: boolean;
}
