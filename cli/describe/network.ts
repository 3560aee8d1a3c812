// What is wrong with a cluster's router and security groups, and with the networks that the user supplied.
import type { OpenStackCluster } from '../../api/index.js';
import type { Role } from '../../cloud/names.js';
import type { Project } from '../../cloud/project.js';
import { diffRules, type Rule } from '../../cloud/security-rules.js';
import { desiredRules } from '../../controllers/cluster/desired-resources.js';
import type { Collection } from '../../openstack/collection.js';
import { isRouterInterface, type Router, type SecurityGroup } from '../../openstack/neutron.js';
import { call } from '../shared/session.js';
import { MANAGER_REPAIRS, markIfDisabled, missing, nodeOf, NOT_OURS, type Node } from './node.js';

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
export function checkGroup(node: Node, group: SecurityGroup, role: Role, { spec, status }: OpenStackCluster): Node {
  const ids = {
    controlplane: status?.controlPlaneSecurityGroup?.id,
    worker: status?.workerSecurityGroup?.id,
    bastion: status?.bastionSecurityGroup?.id,
  };
  const cidrs = status?.network?.subnets?.map(({ cidr }) => cidr) ?? [];
  const { add } = diffRules(desiredRules(spec, role, ids, cidrs), group.security_group_rules);
  const children = add.map((rule) =>
    missing({ kind: 'rule', name: nameOfRule(rule, ids) }, MANAGER_REPAIRS, `security group ${group.id}`),
  );
  return { ...node, children };
}

function nameOfRule(rule: Rule, ids: Record<Role, string | undefined>): string {
  const ports = [...new Set([rule.port_range_min, rule.port_range_max].filter(Boolean))].join('-');
  const role = Object.entries(ids).find(([, id]) => id && id === rule.remote_group_id)?.[0];
  const remote = role ?? rule.remote_group_id ?? rule.remote_ip_prefix;
  const peer = remote && `${rule.direction === 'egress' ? 'to' : 'from'} ${remote}`;
  return [rule.direction, rule.ethertype, rule.protocol, ports, peer].filter(Boolean).join(' ');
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
        check('subnet', subnet, neutron?.subnets),
      ),
    ),
    check('router', status?.router, neutron?.routers, (node, found) =>
      project ? checkRouter(project, node, found, cluster) : node,
    ),
  ]);
  return [...external, ...(network ? [{ ...network, children: subnets.flat() }] : []), ...router];
}

export function checkNetwork(node: Node, network: { id: string }): Node {
  return markIfDisabled(node, network, `network set --enable ${network.id}`);
}
