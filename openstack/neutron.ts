import { z } from 'zod';
import { collection, described, listOf, text, unlessMissing, wrapped } from './collection.js';
import type { Call, Session } from './session.js';

const fixedIp = z.object({ subnet_id: text, ip_address: text });

const network = described.extend({ port_security_enabled: z.boolean().nullish() });
export type Network = z.infer<typeof network>;

const subnet = described.extend({
  network_id: z.string(),
  cidr: z.string(),
  ip_version: z.number(),
  dns_nameservers: listOf(z.string()),
  enable_dhcp: z.boolean().nullish(),
});
export type Subnet = z.infer<typeof subnet>;

const router = described.extend({
  external_gateway_info: z.object({ network_id: text, external_fixed_ips: listOf(fixedIp) }).nullish(),
  routes: listOf(z.object({ destination: z.string(), nexthop: z.string() })),
});
export type Router = z.infer<typeof router>;

const port = described.extend({
  network_id: z.string(),
  mac_address: text,
  device_id: text,
  device_owner: text,
  fixed_ips: listOf(fixedIp),
  port_security_enabled: z.boolean().nullish(),
  security_groups: listOf(z.string()),
  allowed_address_pairs: listOf(z.object({ ip_address: z.string(), mac_address: text })),
});
export type Port = z.infer<typeof port>;

export const isServerPort = ({ device_owner }: Port) => device_owner.startsWith('compute:');

export function isRouterInterface({ device_owner }: Port): boolean {
  return /^network:(router_interface|ha_router_replicated_interface)/.test(device_owner);
}

/**
 * Octavia's OVN provider sends a subnet's health checks from this port. It often outlives the last load balancer, and
 * Neutron does not delete it with the subnet.
 */
export function isMonitorPort({ device_owner, device_id }: Port, subnet: Subnet): boolean {
  return device_owner === 'ovn-lb-hm:distributed' && device_id === `ovn-lb-hm-${subnet.id}`;
}

/** Asking for only these keeps a list of thousands of ports quick for Neutron and small for us. */
export const PORT_FIELDS = Object.keys(port.shape);

const trunk = described.extend({ port_id: z.string(), sub_ports: listOf(z.object({ port_id: z.string() })) });
export type Trunk = z.infer<typeof trunk>;

const rule = z.object({
  id: z.string(),
  direction: z.string(),
  ethertype: z.string(),
  protocol: z.union([z.string(), z.number().transform(String)]).nullish(),
  port_range_min: z.number().nullish(),
  port_range_max: z.number().nullish(),
  remote_group_id: z.string().nullish(),
  remote_ip_prefix: z.string().nullish(),
  remote_address_group_id: z.string().nullish(),
});
export type SecurityGroupRule = z.infer<typeof rule>;

/** Like tags, rules come in no fixed order. */
export const sortRules = (rules: SecurityGroupRule[]) => rules.toSorted((a, b) => a.id.localeCompare(b.id));

const securityGroup = described.extend({ security_group_rules: listOf(rule).transform(sortRules) });
export type SecurityGroup = z.infer<typeof securityGroup>;

const floatingIp = described.extend({
  floating_ip_address: z.string(),
  floating_network_id: z.string(),
  port_id: text,
});
export type FloatingIp = z.infer<typeof floatingIp>;

const extension = z.object({ alias: z.string() });
const rules = wrapped('security_group_rules', z.array(rule));
const quotaUsage = wrapped('quota', z.record(z.string(), z.object({ limit: z.number(), used: z.number() })));

export function neutron(session: Session) {
  const service = 'network';
  const resources = <R>(path: string, singular: string, schema: z.ZodType<R>) => ({
    ...collection(session, { service, path: [path], singular, schema }),
    /** Replaces the whole set. */
    setTags(id: string, tags: string[], call: Call) {
      const request = { service, operation: 'attributes_tags_replace_all', method: 'PUT' } as const;
      return session.send({ ...request, path: [path, id, 'tags'], body: { tags } }, call);
    },
  });
  const rulesPath = ['security-group-rules'];
  const routerAction = (action: string, routerId: string, body: object, call: Call) =>
    session.send({ service, operation: action, method: 'PUT', path: ['routers', routerId, action], body }, call);

  return {
    networks: resources('networks', 'network', network),
    subnets: resources('subnets', 'subnet', subnet),
    routers: resources('routers', 'router', router),
    ports: resources('ports', 'port', port),
    trunks: resources('trunks', 'trunk', trunk),
    floatingIps: resources('floatingips', 'floatingip', floatingIp),
    securityGroups: resources('security-groups', 'security_group', securityGroup),
    rules: collection(session, { service, path: rulesPath, singular: 'security_group_rule', schema: rule }),
    /** Creates all of the rules or none. They must belong to one group. */
    createRules(list: object[], call: Call) {
      const request = { service, operation: 'security_group_rule_create', method: 'POST', path: rulesPath } as const;
      return session.fetch({ ...request, body: { security_group_rules: list } }, rules, call);
    },
    addInterface: (routerId: string, subnetId: string, call: Call) =>
      routerAction('add_router_interface', routerId, { subnet_id: subnetId }, call),
    removeInterface: (routerId: string, subnetId: string, call: Call) =>
      unlessMissing(routerAction('remove_router_interface', routerId, { subnet_id: subnetId }, call)),
    removeRoutes: (routerId: string, routes: Router['routes'], call: Call) =>
      routerAction('remove_extraroutes', routerId, { router: { routes } }, call),
    async extensions(call: Call): Promise<string[]> {
      const request = { service, operation: 'network_extension_list', path: ['extensions'] } as const;
      return (await session.list(request, 'extensions', extension, call)).items.map(({ alias }) => alias);
    },
    quotaUsage: (projectId: string, call: Call) =>
      session.fetch({ service, operation: 'quota_get', path: ['quotas', projectId, 'details'] }, quotaUsage, call),
  };
}
