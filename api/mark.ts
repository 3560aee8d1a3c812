/** Starts everything that we write on a cloud resource to record ownership, so users' input may not contain it. */
export const MARK_PREFIX = 'capo-ts:';
