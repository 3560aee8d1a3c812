import { apiPortOf, loadBalancerSpec } from '../resources/load-balancer.js';
import { done, waiting, type Result } from '../framework/result.js';
import { ensureApiFloatingIp } from './api-floating-ip.js';
import { ensureLoadBalancer } from './load-balancer.js';
import type { ClusterScope } from './scope.js';
import { ensureVirtualIp } from './virtual-ip.js';

/** Provides the API's address, and publishes it unless somebody else has. */
export async function reconcileEndpoint(scope: ClusterScope): Promise<Result> {
  const { context, cluster } = scope;
  const { spec } = context.object;
  const provided = loadBalancerSpec(spec)
    ? await ensureLoadBalancer(scope)
    : spec.apiServer?.managedVIP?.enabled
      ? await ensureVirtualIp(scope)
      : await ensureApiFloatingIp(scope);
  if (typeof provided === 'object') return provided;

  const fromCluster = cluster.spec?.controlPlaneEndpoint;
  const host = [spec.controlPlaneEndpoint?.host, provided, spec.apiServer?.fixedIP].find(Boolean);
  if (!host) {
    if (fromCluster?.host) return done;
    return waiting(
      'WaitingForEndpoint',
      'waiting for spec.controlPlaneEndpoint to be set, since the API has no load balancer, floating IP or fixed IP',
    );
  }
  if (!spec.controlPlaneEndpoint?.host || !spec.controlPlaneEndpoint.port) {
    await context.edit({ spec: { controlPlaneEndpoint: { host, port: apiPortOf(spec) } } });
  }
  return done;
}
