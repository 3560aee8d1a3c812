import { done, waiting, type Result } from '../framework/result.js';
import { apiPortOf } from '../resources/load-balancer.js';
import type { ClusterScope } from './scope.js';

/** Sets `spec.controlPlaneEndpoint` to the address that the earlier steps have provided, unless it is set already. */
export async function publishEndpoint({ context, cluster }: ClusterScope): Promise<Result> {
  const { spec } = context.object;
  const { apiServerManagedLoadBalancer: balancer, apiServerVIP: vip, apiServerFloatingIP } = context.status;
  const provided = [balancer?.ip, balancer?.internalIP, vip?.floatingIP, vip?.ip, apiServerFloatingIP?.ip];
  const fromCluster = cluster.spec?.controlPlaneEndpoint;
  const host = [spec.controlPlaneEndpoint?.host, ...provided, spec.apiServer?.fixedIP].find(Boolean);
  if (!host) {
    if (fromCluster?.host) return done;
    return waiting(
      'WaitingForEndpoint',
      'waiting for spec.controlPlaneEndpoint to be set, since the API has no load balancer, floating IP or fixed IP',
    );
  }
  if (!spec.controlPlaneEndpoint?.host || !spec.controlPlaneEndpoint.port) {
    await context.patch({ spec: { controlPlaneEndpoint: { host, port: apiPortOf(spec) } } });
  }
  return done;
}
