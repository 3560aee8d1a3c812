import { isObject } from '../runtime/json.js';
import type { CloudEntry } from './clouds-yaml.js';
import { CloudConfigError } from './errors.js';

/** Reads the values of one cloud entry, and reports errors in them. */
export interface Settings {
  /** The first of `keys` that is set, under `auth` or beside it, exactly as typed. */
  secret(...keys: string[]): string | undefined;
  /** The same, without the spaces around it. */
  text(...keys: string[]): string | undefined;
  /** Whether the cloud's certificate is to be checked. */
  verifies(): boolean;
  fail(problem: string): never;
}

export function settingsOf(entry: CloudEntry, where: string): Settings {
  const fail = (problem: string): never => {
    throw new CloudConfigError(`${where}: ${problem}`);
  };
  const auth = entry.auth ?? {};
  if (!isObject(auth)) return fail('"auth" must be a mapping, with auth_url and the credentials indented under it');

  const secret = (...keys: string[]): string | undefined => {
    for (const key of keys) {
      const value = auth[key] ?? entry[key];
      if (typeof value === 'string') return value;
      if (value !== undefined) fail(`${key} must be text; put it in single quotes if it starts with "{" or "["`);
    }
    return undefined;
  };
  const text = (...keys: string[]): string | undefined => secret(...keys)?.trim() || undefined;
  const flag = (key: string): boolean | undefined => {
    const value = text(key);
    if (value === undefined) return undefined;
    if (/^(true|yes|on|1)$/i.test(value)) return true;
    if (/^(false|no|off|0)$/i.test(value)) return false;
    return fail(`${key} must be true or false; a CA certificate goes in the Secret's "cacert" key`);
  };
  return { secret, text, verifies: () => flag('verify') !== false && flag('insecure') !== true, fail };
}
