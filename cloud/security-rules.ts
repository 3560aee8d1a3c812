import type { ClusterSpec, SecurityGroupRuleSpec } from '../api/index.js';
import type { SecurityGroupRule } from '../openstack/neutron.js';
import { familyOf, normalCidr } from './ip.js';
import type { Role } from './names.js';
import { canonicalUuid } from './uuid.js';

export type Rule = Omit<SecurityGroupRule, 'id'> & { description?: string };

export interface RuleInputs {
  groups: NonNullable<ClusterSpec['managedSecurityGroups']>;
  /** The bastion's is there only while it is enabled. */
  ids: Partial<Record<Role, string>>;
  subnetCidrs: string[];
  apiPort: number;
  additionalPorts: number[];
}

const ANYWHERE = 'anywhere';
const NODES: Role[] = ['controlplane', 'worker'];

type Source = Role | typeof ANYWHERE | { cidr: string };
type Row = [description: string, to: Role[], from: Source[], protocol?: string, first?: number, last?: number];

function defaultRows({ groups, subnetCidrs, apiPort, additionalPorts }: RuleInputs): Row[] {
  const inCluster = [...NODES, ...subnetCidrs.map((cidr) => ({ cidr }))];
  const betweenNodes: Row[] = groups.allowAllInClusterTraffic
    ? [['In-cluster Ingress', NODES, NODES]]
    : [
        ['Etcd', ['controlplane'], ['controlplane'], 'tcp', 2379, 2380],
        ['Kubelet API', NODES, NODES, 'tcp', 10250],
      ];
  return [
    ['Kubernetes API', ['controlplane'], [ANYWHERE], 'tcp', 6443],
    ['Kubernetes API', ['controlplane'], [ANYWHERE], 'tcp', apiPort],
    ...additionalPorts.map((port): Row => ['Additional port', ['controlplane'], [ANYWHERE], 'tcp', port]),
    ['Node Port Services', ['worker'], inCluster, 'tcp', 30000, 32767],
    ['Node Port Services', ['worker'], inCluster, 'udp', 30000, 32767],
    ...betweenNodes,
    ['SSH', NODES, ['bastion'], 'tcp', 22],
    ['SSH', ['bastion'], [ANYWHERE], 'tcp', 22],
  ];
}

/** CAPO's default rules, for IPv6 as well where the cluster has it, and then the user's. */
export function rulesFor(role: Role, inputs: RuleInputs): Rule[] {
  const { groups, ids, subnetCidrs } = inputs;
  const families = [...new Set([4, ...subnetCidrs.map(familyOf)])];
  const remotes = (source: Source): Partial<Rule>[] => {
    if (typeof source === 'object')
      return [{ ethertype: `IPv${familyOf(source.cidr)}`, remote_ip_prefix: source.cidr }];
    if (source !== ANYWHERE && !ids[source]) return [];
    const remote_group_id = source === ANYWHERE ? undefined : ids[source];
    return families.map((family) => ({ ethertype: `IPv${family}`, remote_group_id }));
  };
  const defaults = defaultRows(inputs)
    .filter(([, to]) => to.includes(role))
    .flatMap(([description, , from, protocol, first, last = first]) =>
      from.flatMap(remotes).map((remote) => {
        const ports = { port_range_min: first, port_range_max: last };
        return { direction: 'ingress', ethertype: 'IPv4', description, protocol, ...ports, ...remote };
      }),
    );
  const egress = ['IPv4', 'IPv6'].map((ethertype) => ({ direction: 'egress', ethertype, description: 'Full open' }));
  const own = {
    controlplane: groups.controlPlaneNodesSecurityGroupRules,
    worker: groups.workerNodesSecurityGroupRules,
  };
  const added = role === 'bastion' ? [] : [...(own[role] ?? []), ...(groups.clusterNodesSecurityGroupRules ?? [])];
  return [...egress, ...defaults, ...added.flatMap((rule) => fromSpec(rule, ids))];
}

function fromSpec(spec: SecurityGroupRuleSpec, ids: RuleInputs['ids']): Rule[] {
  const rule: Rule = {
    description: spec.description,
    direction: spec.direction,
    ethertype: spec.etherType ?? `IPv${familyOf(spec.remoteIPPrefix ?? '')}`,
    protocol: spec.protocol === '' ? undefined : spec.protocol,
    port_range_min: spec.portRangeMin === 0 ? undefined : spec.portRangeMin,
    port_range_max: spec.portRangeMax === 0 ? undefined : spec.portRangeMax,
    remote_group_id: spec.remoteGroupID === '' ? undefined : spec.remoteGroupID,
    remote_ip_prefix: spec.remoteIPPrefix === '' ? undefined : spec.remoteIPPrefix,
  };
  if (!spec.remoteManagedGroups?.length) return [rule];
  return spec.remoteManagedGroups.flatMap((role) => (ids[role] ? { ...rule, remote_group_id: ids[role] } : []));
}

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
