// What the clusters under check have in the project already. Without this, an edit to a running cluster would be
// refused for the quota that the cluster itself is using.
import { sum } from 'es-toolkit/math';
import { z } from 'zod';
import { withMark } from '../../../cloud/ownership/mark.js';
import { namesOf } from '../../../cloud/names.js';
import type { Project } from '../../../cloud/project.js';
import { unlessMissing } from '../../../openstack/collection.js';
import { call } from '../../shared/session.js';
import type { Amounts, Resource } from '../demand.js';
import type { ClusterPlan } from '../plan.js';
import { countBalancerParts } from './balancer-parts.js';

// At Nova's base version, a server names its flavor by id.
const sized = z.object({ id: z.string(), flavor: z.object({ id: z.string() }).optional() });

/** A mark does not name its cluster, so these go by the names and descriptions that a cluster gives. */
export async function holdingsOf(project: Project, clusters: ClusterPlan[], wanted: Set<Resource>): Promise<Amounts> {
  const { caches, api, session } = project;
  const names = clusters.map(({ namespace, name }) => namesOf(namespace, name));
  const described = ({ description }: { description: string }): boolean =>
    names.some((each) => [each.description, each.portDescription].includes(withMark(description, undefined)));
  const named = ({ name }: { name: string }): boolean =>
    names.some((each) => [each.network, each.loadBalancer].includes(name));

  const [allPorts, networks, subnets, routers, floatingIps, groups, serverGroups, balancers] = await Promise.all([
    caches.ports.kind.list(call),
    caches.networks.kind.list(call),
    caches.subnets.kind.list(call),
    caches.routers.kind.list(call),
    caches.floatingIps.kind.list(call),
    caches.securityGroups.kind.list(call),
    wanted.has('serverGroups') ? caches.serverGroups.kind.list(call) : [],
    wanted.has('loadBalancers') ? caches.loadBalancers.kind.list(call) : [],
  ]);
  const ownNetworks = new Set(networks.filter(named).map(({ id }) => id));
  const ownGroups = groups.filter(({ name }) =>
    names.some((each) =>
      (['controlplane', 'worker', 'bastion'] as const).some((role) => each.securityGroup(role) === name),
    ),
  );
  const devices = new Set(allPorts.filter(described).map(({ device_id }) => device_id));
  devices.delete('');
  const ports = allPorts.filter(
    (port) =>
      described(port) ||
      devices.has(port.device_id) ||
      (ownNetworks.has(port.network_id) && port.device_owner.startsWith('network:')),
  );
  const portIds = new Set(ports.map(({ id }) => id));

  const request = { service: 'compute', operation: 'server_list', path: ['servers', 'detail'] } as const;
  const [servers, flavors, volumes] = await Promise.all([
    devices.size > 0
      ? session.list(request, 'servers', sized, call).then(({ items }) => items.filter(({ id }) => devices.has(id)))
      : [],
    devices.size > 0 ? api.nova.flavors.list({}, call) : [],
    devices.size > 0 && wanted.has('volumes') ? caches.volumes.kind.list(call) : [],
  ]);
  const sizes = servers.flatMap((server) => flavors.find(({ id }) => id === server.flavor?.id) ?? []);
  const attached = volumes.filter(
    (volume) =>
      caches.volumes.kind.markOf(volume) && volume.attachments.some(({ server_id }) => devices.has(server_id)),
  );
  const trunks = wanted.has('trunks') ? await unlessMissing(caches.trunks.kind.list(call)) : [];
  const isOwnPart = (name: string): boolean => names.some((each) => name.startsWith(`${each.loadBalancer}-`));
  const parts = wanted.has('loadBalancers') ? await countBalancerParts(project, isOwnPart) : {};
  const members = ({ members }: { members: string[] }): boolean => members.some((id) => devices.has(id));
  return {
    instances: servers.length,
    cores: sum(sizes.map(({ vcpus }) => vcpus)),
    ram: sum(sizes.map(({ ram }) => ram)),
    serverGroups: serverGroups.filter((group) => caches.serverGroups.kind.markOf(group) && members(group)).length,
    volumes: attached.length,
    gigabytes: sum(attached.map(({ size }) => size)),
    networks: ownNetworks.size,
    subnets: subnets.filter(({ network_id }) => ownNetworks.has(network_id)).length,
    routers: routers.filter(named).length,
    ports: ports.length + balancers.filter(named).length,
    trunks: trunks?.filter(({ port_id }) => portIds.has(port_id)).length,
    floatingIPs: floatingIps.filter((address) => described(address) || portIds.has(address.port_id)).length,
    securityGroups: ownGroups.length,
    securityGroupRules: sum(ownGroups.map((group) => group.security_group_rules.length)),
    loadBalancers: balancers.filter(named).length,
    ...parts,
  };
}
