import { Registry } from 'prom-client';

/** The process's one registry. Modules define their metrics on it at top level. */
export const registry = new Registry();
