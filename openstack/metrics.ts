import { counter, histogram, statusLabel } from '../runtime/metrics.js';
import type { Api } from './services.js';

// These three have CAPO's names and label, so that its dashboards and alerts go on working.
const duration = histogram(
  'capo_openstack_api_request_duration_seconds',
  'Time from sending an OpenStack request to the end of its reply.',
  ['request'],
  [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
);
const total = counter('capo_openstack_api_requests_total', 'OpenStack requests sent.', ['request']);
const errors = counter(
  'capo_openstack_api_request_errors_total',
  'OpenStack requests that failed, less the 404s, 409s and expired tokens of normal work.',
  ['request'],
);

const byStatus = counter(
  'capo_openstack_requests_total',
  'OpenStack requests by HTTP status, which is "none" when no answer came.',
  ['service', 'operation', 'status'],
);

export const logins = counter('capo_openstack_logins_total', 'Keystone logins by result: success, rejected or error.', [
  'result',
]);

export function countRequest(
  { service, operation }: { service: Api; operation: string },
  { status, latencyMs, failed }: { status?: number; latencyMs: number; failed: boolean },
): void {
  duration.observe({ request: operation }, latencyMs / 1000);
  total.inc({ request: operation });
  if (failed) errors.inc({ request: operation });
  byStatus.inc({ service, operation, status: status === undefined ? 'none' : statusLabel(status) });
}
