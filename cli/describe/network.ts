// What is wrong with a cluster's router and security groups, and with the networks that the user supplied.
import { mapValues } from 'es-toolkit/object';
import type { OpenStackCluster } from '../../api/index.js';
import type { Role } from '../../cloud/names.js';
import type { Project } from '../../cloud/project.js';
import { describeRule, diffRules } from '../../cloud/security-rules.js';
import { addressesIn, desiredRules, usesExternalNetwork } from '../../controllers/cluster/desired-resources.js';
import { GROUP_OF } from '../../controllers/resources/server/port-request.js';
import type { Collection } from '../../openstack/collection.js';
import { isRouterInterface, type Router, type SecurityGroup } from '../../openstack/neutron.js';
import { call } from '../shared/session.js';
import {
  MANAGER_REPAIRS,
  markIfDisabled,
  missing,
  MISSING,
  nodeOf,
  NOT_OURS,
  withoutProblems,
  type Node,
} from './node.js';

/** Its gateway, and an interface on each managed subnet. The gateway of a user's router is the user's choice. */
export async function checkRouter(
  { api }: Project,
  node: Node,
  router: Router,
  cluster: OpenStackCluster,
): Promise<Node> {
  const { spec, status: { network, externalNetwork } = {} } = cluster;
  const from = `router ${router.id}`;
  const gatewayId = router.external_gateway_info?.network_id;
  const children: Node[] = [];
  if (!spec.router && externalNetwork) {
    const gateway = { kind: 'gateway', name: externalNetwork.name };
    const advice = `run: openstack router set --external-gateway ${externalNetwork.id} ${router.id}`;
    children.push(
      gatewayId === externalNetwork.id ? { ...gateway, state: '', children: [] } : missing(gateway, advice, from),
    );
  }
  if (spec.managedSubnets?.length && network) {
    const ports = await api.neutron.ports.list({ device_id: router.id, network_id: network.id }, call);
    for (const { id, cidr } of network.subnets ?? []) {
      const port = ports.find((each) => isRouterInterface(each) && each.fixed_ips.some((ip) => ip.subnet_id === id));
      children.push(
        port
          ? markIfDisabled(nodeOf('interface', cidr, port), port, `port set --enable ${port.id}`)
          : missing({ kind: 'interface', name: cidr }, MANAGER_REPAIRS, from),
      );
    }
  }
  return markIfDisabled({ ...node, children }, router, `router set --enable ${router.id}`);
}

/** Only the rules that are missing are shown. */
export async function checkGroup(
  { session }: Project,
  node: Node,
  group: SecurityGroup,
  role: Role,
  { spec, status }: OpenStackCluster,
): Promise<Node> {
  const ids = mapValues(GROUP_OF, (field) => status?.[field]?.id);
  const facts = { ids, ...addressesIn(status), cloudUrls: await session.workloadUrls(call) };
  const { add } = diffRules(desiredRules(spec, role, facts), group.security_group_rules);
  const children = add.map((rule) =>
    missing({ kind: 'rule', name: describeRule(rule, ids) }, MANAGER_REPAIRS, `security group ${group.id}`),
  );
  return { ...node, children };
}

/** The resources that the cluster uses but does not own. Without a project, they are only named. */
export async function unownedNetworksOf(cluster: OpenStackCluster, own: Node[], project?: Project): Promise<Node[]> {
  const { status } = cluster;
  const neutron = project?.api.neutron;
  async function check<R extends object>(
    kind: string,
    used: { id: string; name: string } | undefined,
    collection: Collection<R> | undefined,
    inspect: (node: Node, resource: R) => Node | Promise<Node> = (node) => node,
  ): Promise<Node[]> {
    if (!used || own.some(({ id }) => id === used.id)) return [];
    const node = { kind, name: used.name, id: used.id, state: NOT_OURS, children: [] };
    if (!collection) return [node];
    const found = await collection.get(used.id, call);
    const advice = 'have it shared with the project again, or replace the cluster if it was deleted';
    return [found ? await inspect(node, found) : missing(node, advice)];
  }
  const [external, [network], subnets, router] = await Promise.all([
    check('external network', status?.externalNetwork, neutron?.networks, checkNetwork),
    check('network', status?.network, neutron?.networks, checkNetwork),
    Promise.all(
      (cluster.spec.managedSubnets?.length && own.length > 0 ? [] : (status?.network?.subnets ?? [])).map((subnet) =>
        check('subnet', { ...subnet, name: nameWithZone(subnet) }, neutron?.subnets),
      ),
    ),
    check('router', status?.router, neutron?.routers, (node, found) =>
      project ? checkRouter(project, node, found, cluster) : node,
    ),
  ]);
  const ownsRouter = own.some(({ kind }) => kind === 'router');
  const shown = usesExternalNetwork(cluster.spec, ownsRouter)
    ? external
    : external.filter(({ state }) => state !== MISSING).map(withoutProblems);
  return [...shown, ...(network ? [{ ...network, children: subnets.flat() }] : []), ...router];
}

function nameWithZone({ name, failureDomain }: { name: string; failureDomain?: string | undefined }): string {
  return failureDomain ? `${name} (${failureDomain})` : name;
}

export function checkNetwork(node: Node, network: { id: string }): Node {
  return markIfDisabled(node, network, `network set --enable ${network.id}`);
}
