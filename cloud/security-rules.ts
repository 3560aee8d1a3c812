// Compares security group rules as Neutron does, and puts them into words.
import type { SecurityGroupRule } from '../openstack/neutron.js';
import { normalCidr } from './ip.js';
import type { Role } from './names.js';
import { canonicalUuid } from './uuid.js';

export type Rule = Omit<SecurityGroupRule, 'id'> & { description?: string };

export function diffRules(wanted: Rule[], actual: SecurityGroupRule[]): { add: Rule[]; remove: SecurityGroupRule[] } {
  const byKey = new Map(wanted.toReversed().map((rule) => [keyOf(rule), rule]));
  const present = new Set(actual.map(keyOf));
  return {
    add: wanted.filter((rule) => byKey.get(keyOf(rule)) === rule && !present.has(keyOf(rule))),
    remove: actual.filter((rule) => !byKey.has(keyOf(rule))),
  };
}

const PROTOCOL_NUMBERS = new Map(
  Object.entries({ icmp: 1, igmp: 2, ipip: 4, tcp: 6, udp: 17, gre: 47, esp: 50, ah: 51, vrrp: 112, sctp: 132 }),
);
const ICMP_V6 = new Set(['1', 'icmpv6', 'ipv6-icmp']);

/** Equal for rules that Neutron holds to be the same. */
function keyOf(rule: Rule): string {
  const name = rule.protocol?.toLowerCase() ?? 'any';
  const number = String(PROTOCOL_NUMBERS.get(name) ?? name);
  const protocol = rule.ethertype === 'IPv6' && ICMP_V6.has(number) ? '58' : number;
  const ports = `${rule.port_range_min ?? ''}-${rule.port_range_max ?? ''}`.replace(/^1-65535$/, '-');
  const prefix = rule.remote_ip_prefix ? normalCidr(rule.remote_ip_prefix).replace(/.*\/0$/, '') : '';
  const remote = canonicalUuid(rule.remote_group_id ?? rule.remote_address_group_id ?? prefix);
  return [rule.direction, rule.ethertype, protocol, ports, remote].join(' ');
}

/** Such as `ingress IPv4 tcp 10250 from worker`. A managed group is called by its role. */
export function describeRule(rule: Rule, ids: Partial<Record<Role, string | undefined>>): string {
  const ports = [...new Set([rule.port_range_min, rule.port_range_max].filter(Boolean))].join('-');
  const role = Object.entries(ids).find(([, id]) => id && id === rule.remote_group_id)?.[0];
  const remote = role ?? rule.remote_group_id ?? rule.remote_ip_prefix;
  const peer = remote && `${rule.direction === 'egress' ? 'to' : 'from'} ${remote}`;
  return [rule.direction, rule.ethertype, rule.protocol, ports, peer].filter(Boolean).join(' ');
}
