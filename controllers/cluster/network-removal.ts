import type { OpenStackCluster } from '../../api/index.js';
import { deleteCommand, describe, inUse, portBlockers, type Blocker } from '../../cloud/blockers.js';
import { parseMark } from '../../cloud/ownership/mark.js';
import { detachSubnet } from './detach-subnet.js';
import { isMonitorPort, isRouterInterface, type Network, type Port } from '../../openstack/neutron.js';
import { BALANCER_SLOT } from '../resources/load-balancer.js';
import type { Scope } from '../framework/context.js';
import { cleanupAdvice } from './workload/service-cleanup.js';

export async function deleteNetwork(scope: Scope<OpenStackCluster>): Promise<undefined> {
  const { resources, project } = scope;
  const { networks, subnets, routers } = project.caches;
  for (const { resource } of await resources.findWithDuplicates(networks)) await removePorts(scope, resource);
  await resources.delete(routers);
  await resources.delete(subnets);
  await resources.delete(networks);
}

/** Removes the last ports of a network, but only once nothing of anybody else's is left that depends on them. */
async function removePorts(scope: Scope<OpenStackCluster>, network: Network): Promise<void> {
  const { owned, project, call } = scope;
  const { neutron } = project.api;
  const ports = await neutron.ports.list({ network_id: network.id }, call);
  const subnets = await neutron.subnets.list({ network_id: network.id }, call);
  const routerIds = ports.some(isRouterInterface) ? await routersOf(scope) : [];
  const interfaces = ports.filter((port) => isRouterInterface(port) && routerIds.includes(port.device_id));
  const monitorPorts = ports.filter((port) => subnets.some((subnet) => isMonitorPort(port, subnet)));

  const othersPorts = ports.filter(
    (port) => !interfaces.includes(port) && !monitorPorts.includes(port) && !goesWithNetwork(port),
  );
  const othersSubnets = subnets.filter(({ description }) => parseMark(description)?.owner !== owned.owner);
  if (othersPorts.length + othersSubnets.length > 0) {
    // A load balancer's port has no mark, so it may be that of a create of ours that was applied late.
    owned.pending.apply(BALANCER_SLOT, 'suspectDuplicate');
    const blockers: Blocker[] = [
      ...(await portBlockers(project.api, othersPorts, call)),
      ...othersSubnets.map((each) => ({
        what: describe('subnet', each),
        command: deleteCommand('subnet', each.id),
      })),
    ];
    throw inUse(`network ${network.id}`, blockers, cleanupAdvice(scope, blockers));
  }

  for (const { id } of monitorPorts) await neutron.ports.remove(id, call);
  for (const { device_id, fixed_ips } of interfaces) {
    for (const subnet of subnets.filter(({ id }) => fixed_ips.some(({ subnet_id }) => subnet_id === id)))
      await detachSubnet(project, device_id, subnet, call);
  }
}

/** Our own, or the one that the spec names. */
async function routersOf({ context, resources, project }: Scope<OpenStackCluster>): Promise<string[]> {
  const ref = context.object.spec.router;
  if (ref) return [(context.status.router ?? (await project.references.router(ref))).id];
  return (await resources.findWithDuplicates(project.caches.routers)).map(({ resource }) => resource.id);
}

/** Neutron deletes its own ports, such as those for DHCP and metadata. */
function goesWithNetwork(port: Port): boolean {
  return port.device_owner.startsWith('network:') && !isRouterInterface(port);
}
