import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { http } from './node-http.js';

/** The process's one registry. Modules define their metrics on it at top level. */
export const registry = new Registry();

export const counter = (name: string, help: string, labelNames: string[]) =>
  new Counter({ name, help, labelNames, registers: [registry] });

export const gauge = (name: string, help: string, labelNames: string[], collect?: (this: Gauge) => void) =>
  new Gauge({ name, help, labelNames, collect, registers: [registry] });

export const histogram = (name: string, help: string, labelNames: string[], buckets?: number[]) =>
  new Histogram({ name, help, labelNames, ...(buckets && { buckets }), registers: [registry] });

/** A tenant's server may answer with any of 900 codes, and each label value adds a permanent time series. */
export function statusLabel(status: number): number | 'other' {
  // Some of OpenStack's rate limiters answer 498.
  return status in http.STATUS_CODES || status === 498 ? status : 'other';
}
