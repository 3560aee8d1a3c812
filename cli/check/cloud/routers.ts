// Whether a cluster's subnets can join its router, and whether a router leads from them to the external network.
import type { Path } from '../../../api/json.js';
import { familyOf } from '../../../cloud/ip.js';
import { unlessForbidden, userErrorOf } from '../../../cloud/lookup/failures.js';
import type { Project } from '../../../cloud/project.js';
import { isRouterInterface, type Router } from '../../../openstack/neutron.js';
import { call } from '../../shared/session.js';
import { cidrsOverlap } from '../ip-ranges.js';
import { error, type Problem } from '../problems.js';
import type { Context } from '../references.js';
import type { KnownNetwork } from './networks.js';

/** For a cluster that has yet to create `network`. `router` is the existing one that it names, if any. */
export async function overlapProblems(
  { project, readNetwork }: Context,
  network: KnownNetwork,
  router: Router | undefined,
  gatewayNetworkId: string | undefined,
): Promise<Problem[]> {
  const ports = router && (await unlessForbidden(project.api.neutron.ports.list({ device_id: router.id }, call)));
  const interfaces = ports?.filter(isRouterInterface) ?? [];
  const attached = interfaces.flatMap(({ fixed_ips }) => fixed_ips.map(({ subnet_id }) => subnet_id));
  const problems = [];
  for (const id of new Set([...interfaces.map(({ network_id }) => network_id), gatewayNetworkId])) {
    const other = id ? await readNetwork(id) : undefined;
    const subnets = other?.subnets?.filter((subnet) => id === gatewayNetworkId || attached.includes(subnet.id ?? ''));
    for (const [index, { cidr }] of (network.subnets ?? []).entries()) {
      const clash = subnets?.find((subnet) => cidrsOverlap(subnet.cidr, cidr));
      if (!other || !clash) continue;
      const message = `${cidr} overlaps ${clash.cidr} of ${other.title}, which is on the same router; choose another range`;
      problems.push(error(['managedSubnets', index, 'cidr'], message));
    }
  }
  return problems;
}

/** Whether a floating IP from `external` can reach a port on `network`. `router` is one that a new cluster will join. */
export async function routeProblems(
  project: Project,
  path: Path,
  { network, external, router }: { network: KnownNetwork; external: KnownNetwork; router: Router | undefined },
): Promise<Problem[]> {
  const subject = `a floating IP from ${external.title} cannot reach ${network.title}`;
  if (network.subnets?.length && !network.subnets.some(({ cidr }) => familyOf(cidr) === 4))
    return [error(path, `${subject}, which has no IPv4 subnet; add one, or do without the floating IP`)];
  const leadsOut = ({ external_gateway_info: gateway }: Router): boolean => gateway?.network_id === external.id;
  const routers = network.id ? await routersOn(project, network) : router && [router];
  if (!routers || routers.some(leadsOut)) return [];
  const advice = 'give a router that gateway and an interface on the subnet, or do without the floating IP';
  return [error(path, `${subject}, since no router joins the two; ${advice}`)];
}

/** Undefined if the project may not see them all. */
async function routersOn({ api, references }: Project, network: KnownNetwork): Promise<Router[] | undefined> {
  const ports = network.own
    ? await unlessForbidden(api.neutron.ports.list({ network_id: network.id }, call))
    : undefined;
  if (!ports) return undefined;
  const routers = [];
  for (const id of new Set(ports.filter(isRouterInterface).map(({ device_id }) => device_id))) {
    const lookUp = unlessForbidden(references.router({ id }));
    const router = (await userErrorOf(lookUp)) ? undefined : await lookUp;
    if (!router) return undefined;
    routers.push(router);
  }
  return routers;
}
