// What a cluster takes from its project's quotas. Pure.
import { sum } from 'es-toolkit/math';
import type { ClusterSpec } from '../../api/index.js';
import type { Role } from '../../cloud/names.js';
import { diffRules, rulesFor } from '../../cloud/security-rules.js';
import { portSpecsOf, volumeSpecsOf } from '../../controllers/resources/server/spec.js';
import type { Flavor } from '../../openstack/nova.js';
import type { Located } from './admission.js';
import type { Where } from './findings.js';
import type { Group } from './plan.js';

export const RESOURCES = {
  instances: 'instances',
  cores: 'cores',
  ram: 'RAM (MiB)',
  serverGroups: 'server groups',
  volumes: 'volumes',
  gigabytes: 'volume space (GiB)',
  networks: 'networks',
  subnets: 'subnets',
  routers: 'routers',
  ports: 'ports',
  floatingIPs: 'floating IPs',
  securityGroups: 'security groups',
  securityGroupRules: 'security group rules',
  loadBalancers: 'load balancers',
} as const;

export type Resource = keyof typeof RESOURCES;
export type Amounts = Partial<Record<Resource, number>>;

/** So much, `count` times at rest and `surge` times more during a rollout. */
export interface Demand {
  each: Amounts;
  count: number;
  surge: number;
  where: Where;
}

export function machineDemand(
  { machine: { spec }, replicas, surge, where }: Group,
  flavor: Flavor | undefined,
): Demand {
  const sizes = volumeSpecsOf(spec).map(({ sizeGiB }) => sizeGiB);
  const each = {
    instances: 1,
    cores: flavor?.vcpus,
    ram: flavor?.ram,
    ports: portSpecsOf(spec).length,
    floatingIPs: spec.floatingIPPoolRef ? 1 : 0,
    volumes: sizes.length,
    gigabytes: sum(sizes),
  };
  return { each, count: replicas, surge, where };
}

export function clusterDemand(cluster: Located<ClusterSpec>, groups: Group[]): Demand {
  const { spec } = cluster;
  const { apiServer, bastion } = spec;
  const subnets = spec.managedSubnets?.length ?? 0;
  const external = spec.enableExternalNetwork !== false;
  const balanced = Boolean(apiServer?.managedLoadBalancer?.enabled);
  const reserved = balanced || Boolean(apiServer?.managedVIP?.enabled);
  const apiAddress =
    apiServer?.enableFloatingIP !== false && !apiServer?.floatingIP && (reserved || !spec.controlPlaneEndpoint?.host);
  const routed = subnets > 0 && (external || Boolean(spec.router));
  const roles: Role[] = spec.managedSecurityGroups
    ? ['controlplane', 'worker', ...(bastion?.enabled ? (['bastion'] as const) : [])]
    : [];
  const each = {
    networks: Number(subnets > 0),
    subnets,
    routers: Number(routed && !spec.router),
    // The port for DHCP or OVN's metadata, the router's on each subnet, and the API's address.
    ports: Number(subnets > 0) + (routed ? subnets : 0) + Number(reserved),
    floatingIPs: external ? Number(apiAddress) + Number(Boolean(bastion?.enabled && !bastion.floatingIP)) : 0,
    securityGroups: roles.length,
    securityGroupRules: ruleCount(spec, roles),
    serverGroups: managedServerGroups(spec, groups).length,
    loadBalancers: Number(balanced),
  };
  return { each, count: 1, surge: 0, where: cluster.at() };
}

/** The members of each server group that the cluster would make. */
export function managedServerGroups({ managedServerGroups: wanted }: ClusterSpec, groups: Group[]): Group[][] {
  const joining = (role: Group['role']): Group[] =>
    groups.filter((group) => group.role === role && !group.machine.spec.serverGroup);
  return [
    ...(wanted?.controlPlane ? [joining('controlPlane')] : []),
    ...(wanted?.workers ? joining('deployment').map((group) => [group]) : []),
  ];
}

function ruleCount({ managedSecurityGroups: groups, managedSubnets, apiServer }: ClusterSpec, roles: Role[]): number {
  if (!groups) return 0;
  const inputs = {
    groups,
    ids: Object.fromEntries(roles.map((role) => [role, role])),
    // An existing network is taken to have one subnet.
    subnetCidrs: managedSubnets?.map(({ cidr }) => cidr) ?? ['10.0.0.0/24'],
    apiPort: apiServer?.port || 6443,
    additionalPorts: apiServer?.managedLoadBalancer?.additionalPorts ?? [],
  };
  return sum(roles.map((role) => diffRules(rulesFor(role, inputs), []).add.length));
}
