// What each port of the load balancer should look like.
import type { ClusterSpec, OpenStackCluster } from '../../api/index.js';
import { familyOf, normalCidr } from '../../cloud/ip.js';
import { loadBalancerSpec } from '../balancer.js';
import type { Pass } from '../reconcile/pass.js';

export const listenerBody = (name: string, port: number) => ({ name, protocol: 'TCP', protocol_port: port });

export function poolBody(name: string, provider: string | undefined) {
  return { name, protocol: 'TCP', lb_algorithm: provider === 'ovn' ? 'SOURCE_IP_PORT' : 'ROUND_ROBIN' };
}

export function monitorSettings(spec: ClusterSpec) {
  const { delay, timeout, maxRetries, maxRetriesDown } = loadBalancerSpec(spec)?.monitor ?? {};
  const or = (value: number | undefined, fallback: number) => (value === undefined || value === 0 ? fallback : value);
  return {
    delay: or(delay, 10),
    timeout: or(timeout, 5),
    max_retries: or(maxRetries, 5),
    max_retries_down: or(maxRetriesDown, 3),
  };
}

export const monitorBody = (name: string, spec: ClusterSpec) => ({ name, type: 'TCP', ...monitorSettings(spec) });

/** Empty allows everybody. Otherwise the cluster's own addresses are added, or the nodes would be locked out. */
export function allowedCidrsOf({ object, status }: Pass<OpenStackCluster>, family: 4 | 6): string[] {
  const asked = loadBalancerSpec(object.spec)?.allowedCIDRs ?? [];
  if (asked.length === 0) return [];
  const own = [
    ...(status.network?.subnets?.map(({ cidr }) => cidr) ?? []),
    ...(status.router?.ips ?? []),
    ...[status.bastion?.floatingIP, status.bastion?.ip].flatMap((ip) => (ip === undefined || ip === '' ? [] : ip)),
  ];
  return [...new Set([...asked, ...own].filter((cidr) => familyOf(cidr) === family).map(normalCidr))].sort();
}
