// What a cluster takes from its project's quotas. Pure.
import { sum } from 'es-toolkit/math';
import type { ClusterSpec } from '../../api/index.js';
import { diffRules } from '../../cloud/security-rules.js';
import { desiredResources, desiredRules, desiredServerGroup } from '../../controllers/cluster/desired-resources.js';
import { balancedPorts, loadBalancerSpec } from '../../controllers/resources/load-balancer.js';
import { hasTrunk, portSpecsOf, volumeSpecsOf } from '../../controllers/resources/server/spec.js';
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
  trunks: 'trunks',
  floatingIPs: 'floating IPs',
  securityGroups: 'security groups',
  securityGroupRules: 'security group rules',
  loadBalancers: 'load balancers',
  listeners: 'listeners',
  pools: 'pools',
  healthMonitors: 'health monitors',
  members: 'pool members',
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

export function machineDemand(group: Group, flavor: Flavor | undefined, cluster: ClusterSpec | undefined): Demand {
  const { machine, role, replicas, surge, where } = group;
  const { spec } = machine;
  const sizes = volumeSpecsOf(spec).map(({ sizeGiB }) => sizeGiB);
  const each = {
    instances: 1,
    cores: flavor?.vcpus,
    ram: flavor?.ram,
    ports: portSpecsOf(spec).length,
    trunks: portSpecsOf(spec).filter((port) => hasTrunk(spec, port)).length,
    members: cluster && role === 'controlPlane' ? listenerCount(cluster) : 0,
    floatingIPs: spec.floatingIPPoolRef ? 1 : 0,
    volumes: sizes.length,
    gigabytes: sum(sizes),
  };
  return { each, count: replicas, surge, where };
}

export function clusterDemand(
  cluster: Located<ClusterSpec>,
  groups: Group[],
  { hasExternalNetwork, cloudUrls }: { hasExternalNetwork: boolean; cloudUrls: string[] },
): Demand {
  const { spec } = cluster;
  const desired = desiredResources(spec, hasExternalNetwork);
  const subnets = desired.subnets.length;
  const routerPorts = desired.router || spec.router ? subnets : 0;
  const ids = Object.fromEntries(desired.securityGroups.map((role) => [role, role]));
  // An existing network is taken to have one subnet.
  const subnetCidrs = subnets > 0 ? desired.subnets.map(({ cidr }) => cidr) : ['10.0.0.0/24'];
  // Only the number of rules counts, so any addresses will do for the API and the router.
  const complete = { ...spec, controlPlaneEndpoint: { host: '203.0.113.1', ...spec.controlPlaneEndpoint } };
  const facts = { ids, subnetCidrs, cloudUrls, ownSources: desired.router || spec.router ? ['203.0.113.2'] : [] };
  const rules = desired.securityGroups.flatMap((role) => diffRules(desiredRules(complete, role, facts), []).add);
  const listeners = listenerCount(spec);
  const each = {
    networks: Number(subnets > 0),
    subnets,
    routers: Number(desired.router),
    // A network has one port for DHCP or OVN's metadata, and the API's address takes one.
    ports: Number(subnets > 0) + routerPorts + Number(desired.loadBalancer || desired.virtualIp),
    floatingIPs: Number(hasExternalNetwork && desired.apiFloatingIp) + Number(desired.bastionFloatingIp),
    securityGroups: desired.securityGroups.length,
    securityGroupRules: rules.length,
    serverGroups: new Set(groups.flatMap((group) => managedGroupOf(spec, group)?.name ?? [])).size,
    loadBalancers: Number(desired.loadBalancer),
    listeners,
    pools: listeners,
    healthMonitors: listeners,
  };
  return { each, count: 1, surge: 0, where: cluster.at() };
}

function listenerCount(spec: ClusterSpec): number {
  return loadBalancerSpec(spec) ? balancedPorts(spec).length : 0;
}

/** The server group that the cluster would make for these machines, if any. */
export function managedGroupOf(spec: ClusterSpec, { role, name, machine }: Group) {
  const deployment = role === 'deployment' ? name : undefined;
  return machine.spec.serverGroup
    ? undefined
    : desiredServerGroup(spec, { isControlPlane: role === 'controlPlane', deployment });
}
