// What Neutron refuses in the rules of the managed security groups.
import type { ClusterSpec, SecurityGroupRuleSpec } from '../../../api/index.js';
import type { Path } from '../../../api/json.js';
import { familyOf } from '../../../cloud/ip.js';
import { diffRules, type Rule } from '../../../cloud/security-rules.js';
import { isUuid } from '../../../cloud/uuid.js';
import { desiredResources, desiredRules } from '../../../controllers/cluster/desired-resources.js';
import { loadBalancerSpec } from '../../../controllers/resources/load-balancer.js';
import { isAddress, isCidr } from '../ip-ranges.js';
import { error, under, warning, type Problem } from '../problems.js';

/** Every name that Neutron knows. */
const PROTOCOLS = new Map(
  Object.entries({
    ...{ hopopt: 0, ip: 0, icmp: 1, igmp: 2, ipip: 4, tcp: 6, egp: 8, udp: 17, dccp: 33, rsvp: 46, gre: 47, esp: 50 },
    ...{ ah: 51, ospf: 89, vrrp: 112, pgm: 113, sctp: 132, udplite: 136, icmpv6: 58, 'ipv6-icmp': 58 },
    ...{ 'ipv6-encap': 41, 'ipv6-route': 43, 'ipv6-frag': 44, 'ipv6-nonxt': 59, 'ipv6-opts': 60 },
  }),
);
const numbersOf = (...names: string[]) => new Set(names.map((name) => PROTOCOLS.get(name)));
const WITH_PORTS = numbersOf('tcp', 'udp', 'udplite', 'sctp', 'dccp');
const ICMP = numbersOf('icmp', 'ipv6-icmp');
const IPV6_ONLY = numbersOf(...[...PROTOCOLS.keys()].filter((name) => name.startsWith('ipv6-')));

const LONGEST_DESCRIPTION = 255;

/** Each of the spec's own rules, as the controller would send it. It sends none that repeats a default rule. */
export function* ownRules(spec: ClusterSpec): Iterable<{ path: Path; rule: Rule }> {
  const ids = Object.fromEntries(desiredResources(spec, true).securityGroups.map((role) => [role, role]));
  const rulesWith = (workerNodesSecurityGroupRules: SecurityGroupRuleSpec[]) => {
    const allowAllInClusterTraffic = spec.managedSecurityGroups?.allowAllInClusterTraffic ?? false;
    const managedSecurityGroups = { allowAllInClusterTraffic, workerNodesSecurityGroupRules };
    return diffRules(desiredRules({ ...spec, managedSecurityGroups }, 'worker', { ids, subnetCidrs: [] }), []).add;
  };
  const defaults = rulesWith([]).length;
  for (const nodes of ['cluster', 'controlPlane', 'worker'] as const) {
    const key = `${nodes}NodesSecurityGroupRules` as const;
    for (const [index, written] of (spec.managedSecurityGroups?.[key] ?? []).entries()) {
      const rule = rulesWith([written])[defaults];
      const remote_group_id = written.remoteManagedGroups?.length ? undefined : rule?.remote_group_id;
      if (rule) yield { path: ['managedSecurityGroups', key, index], rule: { ...rule, remote_group_id } };
    }
  }
}

/** `isKnown` says whether a rule has no placeholder in it. */
export function* ruleProblems(spec: ClusterSpec, isKnown: (...path: Path) => boolean): Iterable<Problem> {
  for (const { path, rule } of ownRules(spec)) {
    if (!isKnown(...path)) continue;
    yield* under(path, protocolProblems(rule));
    yield* under(path, remoteProblems(rule));
    if (Array.from(rule.description ?? '').length > LONGEST_DESCRIPTION)
      yield error([...path, 'description'], `Neutron takes at most ${LONGEST_DESCRIPTION} characters; shorten it`);
  }
}

/** Settings that do less, or cut off more, than they seem to. */
export function* restrictionProblems(spec: ClusterSpec): Iterable<Problem> {
  const { allowAllOutboundTraffic = true, outboundCIDRs, apiServerAllowedCIDRs } = spec.managedSecurityGroups ?? {};
  const balancer = loadBalancerSpec(spec);
  const warn = (field: string, message: string) => warning(['managedSecurityGroups', field], message);
  if (allowAllOutboundTraffic && outboundCIDRs?.length)
    yield warn(
      'outboundCIDRs',
      'has no effect while all outbound traffic is allowed; set allowAllOutboundTraffic to false',
    );
  if (!allowAllOutboundTraffic && ![...ownRules(spec)].some(({ rule }) => rule.direction === 'egress'))
    yield warn(
      'allowAllOutboundTraffic',
      'no rule lets the nodes reach a registry; add an egress rule, unless their image holds every container image',
    );
  if (apiServerAllowedCIDRs?.length && balancer && !balancer.allowedCIDRs?.length && balancer.provider !== 'ovn')
    yield warn(
      'apiServerAllowedCIDRs',
      "anyone can still connect through an amphora load balancer; set the load balancer's allowedCIDRs too",
    );
}

function* protocolProblems(rule: Rule): Iterable<Problem> {
  const name = rule.protocol?.toLowerCase() ?? 'any';
  const number = /^\s*\+?\d+\s*$/.test(name) ? Number(name) : PROTOCOLS.get(name);
  if (name !== 'any' && (number === undefined || number > 255)) {
    const advice = 'give a name such as tcp, udp or icmp, or a number up to 255, or remove it to allow all';
    yield error(['protocol'], `Neutron knows no protocol ${JSON.stringify(rule.protocol)}; ${advice}`);
    return;
  }
  if (IPV6_ONLY.has(number) && rule.ethertype === 'IPv4')
    yield error(['protocol'], `protocol ${name} is for IPv6, but the rule is for IPv4; set etherType to IPv6`);
  const problem = portsProblem(rule, name, number);
  if (problem) yield error([typeof rule.port_range_min === 'number' ? 'portRangeMin' : 'portRangeMax'], problem);
}

function portsProblem(rule: Rule, name: string, protocol: number | undefined): string | undefined {
  const [min, max] = [rule.port_range_min ?? undefined, rule.port_range_max ?? undefined];
  const given = [min, max].filter((port) => port !== undefined);
  if (given.length === 0) return undefined;
  if (protocol === undefined) return 'a range of ports needs a protocol; set protocol, such as tcp';
  if (ICMP.has(protocol)) {
    if (min === undefined) return 'an ICMP code needs a type; set portRangeMin to the type, or remove portRangeMax';
    const valid = given.every((value) => value >= 0 && value <= 255);
    return valid ? undefined : 'an ICMP type or code goes from 0 to 255; remove the range to allow all';
  }
  if (!WITH_PORTS.has(protocol)) return `protocol ${name} has no ports; remove portRangeMin and portRangeMax`;
  if (min === undefined || max === undefined)
    return 'a range of ports needs both ends; set portRangeMin and portRangeMax, each from 1 to 65535';
  if (min > max) return `the range from ${min} to ${max} ends before it starts; swap the two`;
  return min < 1 || max > 65_535 ? `ports go from 1 to 65535; correct the range from ${min} to ${max}` : undefined;
}

function* remoteProblems({ remote_ip_prefix: prefix, remote_group_id: group, ethertype }: Rule): Iterable<Problem> {
  if (group && !isUuid(group)) {
    const advice = "give the group's id, or use remoteManagedGroups";
    yield error(['remoteGroupID'], `${JSON.stringify(group)} is not the id of a security group; ${advice}`);
  }
  if (!prefix) return;
  // Neutron also takes a netmask, and older releases a shortened address such as 10/8.
  const isOldStyle = /^\d+(\.\d+){3}\/\d+(\.\d+){3}$|^\d+(\.\d+){0,2}(\/\d+)?$/.test(prefix);
  if (!isAddress(prefix) && !isCidr(prefix) && !isOldStyle) {
    yield error(['remoteIPPrefix'], `${JSON.stringify(prefix)} is not a CIDR; give one range, such as 192.0.2.0/24`);
  } else if (ethertype !== `IPv${familyOf(prefix)}`) {
    yield error(['etherType'], `${ethertype} is not the family of remoteIPPrefix ${prefix}; remove etherType`);
  }
}
