import ipaddr from 'ipaddr.js';
import type { Subnet } from '../../openstack/neutron.js';
import type { Call } from '../../openstack/session.js';
import { familyOf } from '../../cloud/ip.js';
import type { Project } from '../../cloud/project.js';

/**
 * Takes a subnet that is about to be deleted off a router. Neutron refuses that while a route leads into the subnet,
 * as those do that the cloud controller adds for pods. The router's other routes stay.
 */
export async function detachSubnet(project: Project, routerId: string, subnet: Subnet, call: Call): Promise<void> {
  const { neutron } = project.api;
  const { routes = [] } = (await neutron.routers.get(routerId, call)) ?? {};
  const inward = routes.filter(
    ({ nexthop }) =>
      familyOf(nexthop) === familyOf(subnet.cidr) && ipaddr.parse(nexthop).match(ipaddr.parseCIDR(subnet.cidr)),
  );
  if (inward.length > 0) {
    // Replacing the whole list could lose a route that another cluster adds at this moment.
    if ((await project.references.extensions()).has('extraroute-atomic'))
      await neutron.removeRoutes(routerId, inward, call);
    else await neutron.routers.update(routerId, { routes: routes.filter((route) => !inward.includes(route)) }, call);
  }
  await neutron.removeInterface(routerId, subnet.id, call);
}
