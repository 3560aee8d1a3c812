// What a cluster takes from its project's quotas. Pure.
import { groupBy } from 'es-toolkit/array';
import { sum } from 'es-toolkit/math';
import type { ClusterSpec } from '../../api/index.js';
import { diffRules } from '../../cloud/security-rules.js';
import { desiredResources, desiredRules, desiredServerGroup } from '../../controllers/cluster/desired-resources.js';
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

export function machineDemand({ machine, replicas, surge, where }: Group, flavor: Flavor | undefined): Demand {
  const { spec } = machine;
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

export function clusterDemand(cluster: Located<ClusterSpec>, groups: Group[], hasExternalNetwork: boolean): Demand {
  const { spec } = cluster;
  const desired = desiredResources(spec, hasExternalNetwork);
  const subnets = desired.subnets.length;
  const routerPorts = desired.router || spec.router ? subnets : 0;
  const ids = Object.fromEntries(desired.securityGroups.map((role) => [role, role]));
  // An existing network is taken to have one subnet.
  const cidrs = subnets > 0 ? desired.subnets.map(({ cidr }) => cidr) : ['10.0.0.0/24'];
  const rules = desired.securityGroups.flatMap((role) => diffRules(desiredRules(spec, role, ids, cidrs), []).add);
  const each = {
    networks: Number(subnets > 0),
    subnets,
    routers: Number(desired.router),
    // A network has one port for DHCP or OVN's metadata, and the API's address takes one.
    ports: Number(subnets > 0) + routerPorts + Number(desired.loadBalancer || desired.virtualIp),
    floatingIPs: Number(hasExternalNetwork && desired.apiFloatingIp) + Number(desired.bastionFloatingIp),
    securityGroups: desired.securityGroups.length,
    securityGroupRules: rules.length,
    serverGroups: managedServerGroups(spec, groups).length,
    loadBalancers: Number(desired.loadBalancer),
  };
  return { each, count: 1, surge: 0, where: cluster.at() };
}

/** The members of each server group that the cluster would make. */
export function managedServerGroups(spec: ClusterSpec, groups: Group[]): Group[][] {
  const nameOf = ({ role, name, machine }: Group) => {
    const deployment = role === 'deployment' ? name : undefined;
    const group = desiredServerGroup(spec, { isControlPlane: role === 'controlPlane', deployment });
    return group && !machine.spec.serverGroup ? group.name : '';
  };
  return Object.values(groupBy(groups.filter(nameOf), nameOf));
}
