import type { Reason } from './reasons.js';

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
