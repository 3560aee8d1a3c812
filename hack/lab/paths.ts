import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The root of the repository, seen from dist/hack/lab/. */
export const ROOT = resolve(import.meta.dirname, '../../..');

export const CACHE = resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'capo-ts');
export const TOOL_CACHE = join(CACHE, 'tools');
