/**
 * Gives milliseconds since the epoch, or NaN. OpenStack's times are in UTC, but Cinder and Octavia do not say so, and
 * neither does Keystone for the expiry of an application credential's token.
 */
export function parseTime(text: string | null | undefined): number {
  if (!text) return NaN;
  return Date.parse(/(Z|[+-]\d\d:?\d\d)$/.test(text) ? text : `${text}Z`);
}
