/** Every ownership mark on a cloud resource starts with this, so users' input may not contain it. */
export const MARK_PREFIX = 'capo-ts:';
