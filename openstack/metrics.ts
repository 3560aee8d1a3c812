import { Counter, Histogram } from 'prom-client';
import { registry, statusLabel } from '../runtime/metrics.js';
import type { Api } from './services.js';

const registers = [registry];

// These three have CAPO's names and label, so that its dashboards and alerts go on working.
const duration = new Histogram({
  name: 'capo_openstack_api_request_duration_seconds',
  help: 'Time from sending an OpenStack request to the end of its reply.',
  labelNames: ['request'],
  buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
  registers,
});
const total = new Counter({
  name: 'capo_openstack_api_requests_total',
  help: 'OpenStack requests sent.',
  labelNames: ['request'],
  registers,
});
const errors = new Counter({
  name: 'capo_openstack_api_request_errors_total',
  help: 'OpenStack requests that failed, less the 404s, 409s and expired tokens of normal work.',
  labelNames: ['request'],
  registers,
});

const byStatus = new Counter({
  name: 'capo_openstack_requests_total',
  help: 'OpenStack requests by HTTP status, which is "none" when no answer came.',
  labelNames: ['service', 'operation', 'status'],
  registers,
});

export const logins = new Counter({
  name: 'capo_openstack_logins_total',
  help: 'Keystone logins by result: success, rejected or error.',
  labelNames: ['result'],
  registers,
});

export function countRequest(
  { service, operation }: { service: Api; operation: string },
  { status, latencyMs, failed }: { status?: number; latencyMs: number; failed: boolean },
): void {
  duration.observe({ request: operation }, latencyMs / 1000);
  total.inc({ request: operation });
  if (failed) errors.inc({ request: operation });
  byStatus.inc({ service, operation, status: status === undefined ? 'none' : statusLabel(status) });
}
