// The rules that a cluster's managed security groups should have.
import { isIP } from 'node:net';
import type { ClusterSpec, SecurityGroupRuleSpec } from '../api/index.js';
import { familyOf, normalCidr } from './ip.js';
import type { Role } from './names.js';
import type { Rule } from './security-rules.js';

export interface RuleInputs {
  groups: NonNullable<ClusterSpec['managedSecurityGroups']>;
  /** The bastion's is there only while it is enabled. */
  ids: Partial<Record<Role, string>>;
  subnetCidrs: string[];
  apiPort: number;
  additionalPorts: number[];
  /** The API's address or name, once it has one. */
  apiHost?: string | undefined;
  /** The other addresses and ranges from which the cluster's own connections to its API arrive. */
  ownSources?: string[];
  nameservers?: string[];
  /** The URLs of OpenStack's APIs. */
  cloudUrls?: string[];
}

const ANYWHERE = 'anywhere';
const NODES: Role[] = ['controlplane', 'worker'];
const EVERY_ROLE: Role[] = [...NODES, 'bastion'];
const METADATA_ADDRESSES = ['169.254.169.254', 'fe80::a9fe:a9fe'];

type Peer = Role | typeof ANYWHERE | { cidr: string };
type Row = [description: string, roles: Role[], peers: Peer[], protocol?: string, first?: number, last?: number];

const ranges = (addressesOrCidrs: string[]): Peer[] => addressesOrCidrs.map((each) => ({ cidr: normalCidr(each) }));

function ingressRows(inputs: RuleInputs): Row[] {
  const { groups, subnetCidrs, apiPort, additionalPorts } = inputs;
  const inCluster = [...NODES, ...subnetCidrs.map((cidr) => ({ cidr }))];
  const clients = apiClientsOf(inputs);
  const betweenNodes: Row[] = groups.allowAllInClusterTraffic
    ? [['In-cluster Ingress', NODES, NODES]]
    : [
        ['Etcd', ['controlplane'], ['controlplane'], 'tcp', 2379, 2380],
        ['Kubelet API', NODES, NODES, 'tcp', 10250],
      ];
  return [
    ['Kubernetes API', ['controlplane'], clients, 'tcp', 6443],
    ['Kubernetes API', ['controlplane'], clients, 'tcp', apiPort],
    ...additionalPorts.map((port): Row => ['Additional port', ['controlplane'], clients, 'tcp', port]),
    ['Node Port Services', ['worker'], inCluster, 'tcp', 30000, 32767],
    ['Node Port Services', ['worker'], inCluster, 'udp', 30000, 32767],
    ...betweenNodes,
    ['SSH', NODES, ['bastion'], 'tcp', 22],
    ['SSH', ['bastion'], [ANYWHERE], 'tcp', 22],
  ];
}

/** A machine that has the API's floating IP reaches it from that same address. */
function apiClientsOf({ groups, subnetCidrs, apiHost = '', ownSources = [] }: RuleInputs): Peer[] {
  const { apiServerAllowedCIDRs: allowed = [] } = groups;
  if (allowed.length === 0) return [ANYWHERE];
  return [...EVERY_ROLE, ...ranges([...allowed, ...subnetCidrs, ...ownSources, ...(isIP(apiHost) ? [apiHost] : [])])];
}

/** Neutron lets DHCP and replies pass without a rule. What nodes take from each other is up to their ingress rules. */
function neededEgressRows(inputs: RuleInputs): Row[] {
  const { groups, subnetCidrs, apiHost, apiPort, additionalPorts, nameservers = [], cloudUrls = [] } = inputs;
  const unknown: Peer[] = groups.outboundCIDRs?.length ? ranges(groups.outboundCIDRs) : [ANYWHERE];
  const at = (host: string) => (isIP(host) ? ranges([host]) : unknown);
  const resolvers = nameservers.length > 0 ? ranges(nameservers) : [...ranges(subnetCidrs), ...unknown];
  const metadata = METADATA_ADDRESSES.filter((address) => familiesOf(inputs).includes(familyOf(address)));
  return [
    ['In-cluster Egress', NODES, NODES],
    ['SSH', ['bastion'], NODES, 'tcp', 22],
    ...[apiPort, ...additionalPorts].map((port): Row => [
      'Kubernetes API',
      EVERY_ROLE,
      apiHost ? at(apiHost) : [],
      'tcp',
      port,
    ]),
    ['Metadata', EVERY_ROLE, ranges(metadata), 'tcp', 80],
    ['DNS', EVERY_ROLE, resolvers, 'udp', 53],
    ['DNS', EVERY_ROLE, resolvers, 'tcp', 53],
    ['NTP', EVERY_ROLE, unknown, 'udp', 123],
    ...cloudUrls.map((url): Row => {
      const { hostname, port, protocol } = new URL(url);
      const defaultPort = protocol === 'https:' ? 443 : 80;
      return ['OpenStack API', NODES, at(hostname.replace(/^\[|]$/g, '')), 'tcp', Number(port) || defaultPort];
    }),
  ];
}

const familiesOf = ({ subnetCidrs }: RuleInputs) => [...new Set([4, ...subnetCidrs.map(familyOf)])];

function rulesOf(role: Role, direction: string, rows: Row[], inputs: RuleInputs): Rule[] {
  const { ids } = inputs;
  const remotes = (peer: Peer): Partial<Rule>[] => {
    if (typeof peer === 'object') return [{ ethertype: `IPv${familyOf(peer.cidr)}`, remote_ip_prefix: peer.cidr }];
    if (peer !== ANYWHERE && !ids[peer]) return [];
    const remote_group_id = peer === ANYWHERE ? undefined : ids[peer];
    return familiesOf(inputs).map((family) => ({ ethertype: `IPv${family}`, remote_group_id }));
  };
  return rows
    .filter(([, roles]) => roles.includes(role))
    .flatMap(([description, , peers, protocol, first, last = first]) =>
      peers.flatMap(remotes).map((remote) => {
        const ports = { port_range_min: first, port_range_max: last };
        return { direction, ethertype: 'IPv4', description, protocol, ...ports, ...remote };
      }),
    );
}

/** By default CAPO's rules, for IPv6 as well where the cluster has it, and then the user's. */
export function rulesFor(role: Role, inputs: RuleInputs): Rule[] {
  const { groups, ids } = inputs;
  const defaults = rulesOf(role, 'ingress', ingressRows(inputs), inputs);
  const egress =
    groups.allowAllOutboundTraffic === false
      ? rulesOf(role, 'egress', neededEgressRows(inputs), inputs)
      : ['IPv4', 'IPv6'].map((ethertype) => ({ direction: 'egress', ethertype, description: 'Full open' }));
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
