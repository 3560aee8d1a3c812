// What each port of the load balancer should look like.
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { ClusterSpec, OpenStackCluster } from '../../api/index.js';
import { familyOf, normalCidr } from '../../cloud/ip.js';
import { apiPortOf, loadBalancerSpec } from '../resources/load-balancer.js';
import type { ReconcileContext } from '../framework/context.js';

/** Ends the name of a monitor that was created for `readyz`, even if the provider took only a TCP one. A stored format. */
export const READYZ_SUFFIX = '-readyz';

export const READYZ_PROBE = { http_method: 'GET', url_path: '/readyz', expected_codes: '200' };

export function listenerBody(name: string, port: number, spec: ClusterSpec) {
  const seconds = loadBalancerSpec(spec)?.idleTimeoutSeconds;
  return { name, protocol: 'TCP', protocol_port: port, ...(seconds && timeoutSettings(seconds)) };
}

/** Null stands for Octavia's default. */
export function timeoutSettings(seconds: number | undefined) {
  const ms = seconds === undefined ? null : seconds * 1000;
  return { timeout_client_data: ms, timeout_member_data: ms };
}

/** OVN is known to have no HTTPS monitor, so its TCP one is not given up to find that out. */
export function wantsReadyz(spec: ClusterSpec, provider: string, port: number): boolean {
  return loadBalancerSpec(spec)?.monitor?.readyz === true && provider !== 'ovn' && port === apiPortOf(spec);
}

export function poolBody(name: string, provider: string) {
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

function isAddressOrCidr(text: string): boolean {
  return isIP(text.split('/', 1).join()) !== 0 && ipaddr.isValidCIDR(normalCidr(text));
}

export function invalidCidrsOf(spec: ClusterSpec): string[] {
  return loadBalancerSpec(spec)?.allowedCIDRs?.filter((entry) => !isAddressOrCidr(entry)) ?? [];
}

/** Empty allows everybody. Otherwise the cluster's own addresses are added, or the nodes would be locked out. */
export function allowedCidrsOf({ object, status }: ReconcileContext<OpenStackCluster>, vip: string): string[] {
  const asked = loadBalancerSpec(object.spec)?.allowedCIDRs ?? [];
  if (asked.length === 0) return [];
  const own = [
    ...(status.network?.subnets?.map(({ cidr }) => cidr) ?? []),
    ...(status.router?.ips ?? []),
    ...[status.bastion?.floatingIP, status.bastion?.ip].flatMap((ip) => (ip === undefined || ip === '' ? [] : ip)),
  ];
  const usable = [...asked, ...own].filter((cidr) => isAddressOrCidr(cidr) && familyOf(cidr) === familyOf(vip));
  // Octavia takes only the VIP's family. If that leaves nothing, the VIP itself keeps the list from being empty.
  return [...new Set((usable.length > 0 ? usable : [vip]).map(normalCidr))].sort();
}
