import { z } from 'zod';

/** What every Neutron resource has. */
export interface Standard {
  id: string;
  project_id: string;
  tenant_id: string;
  description: string;
  tags: string[];
  revision_number: number;
  created_at: string;
  updated_at: string;
}

export const text = z.string().max(255);
export const ipAddress = z.union([z.ipv4(), z.ipv6()]);
export const cidr = z.union([z.cidrv4(), z.cidrv6()]);

export const networkEdit = z
  .strictObject({
    name: text,
    description: text,
    admin_state_up: z.boolean(),
    port_security_enabled: z.boolean(),
    mtu: z.int().min(68),
    dns_domain: text,
  })
  .partial();

export const networkInput = networkEdit.extend({
  shared: z.boolean().optional(),
  'router:external': z.boolean().optional(),
});

export type Network = Standard & Required<z.infer<typeof networkInput>> & { status: string; subnets: string[] };

export const subnetEdit = z
  .strictObject({
    name: text,
    description: text,
    enable_dhcp: z.boolean(),
    dns_nameservers: z.array(ipAddress).max(5),
    host_routes: z.array(z.object({ destination: cidr, nexthop: ipAddress })),
  })
  .partial();

const ipv6Mode = z.enum(['slaac', 'dhcpv6-stateless', 'dhcpv6-stateful']).nullish();

export const subnetInput = subnetEdit.extend({
  network_id: z.guid(),
  ip_version: z.literal([4, 6]),
  cidr,
  gateway_ip: ipAddress.nullish(),
  allocation_pools: z.array(z.strictObject({ start: ipAddress, end: ipAddress })).optional(),
  ipv6_address_mode: ipv6Mode,
  ipv6_ra_mode: ipv6Mode,
});

export type Subnet = Standard & Required<z.infer<typeof subnetInput>>;

export interface FixedIP {
  subnet_id: string;
  ip_address: string;
}

export const fixedIPsInput = z.array(z.strictObject({ subnet_id: z.guid(), ip_address: ipAddress }).partial());

const VNIC_TYPES = 'normal direct direct-physical macvtap baremetal virtio-forwarder smart-nic vdpa'.split(' ');

const mac = z.string().regex(/^([0-9a-f]{2}:){5}[0-9a-f]{2}$/i);

export const portEdit = z
  .strictObject({
    name: text,
    description: text,
    admin_state_up: z.boolean(),
    device_id: text,
    device_owner: text,
    fixed_ips: fixedIPsInput,
    security_groups: z.array(z.guid()),
    port_security_enabled: z.boolean(),
    allowed_address_pairs: z
      .array(z.strictObject({ ip_address: z.union([ipAddress, cidr]), mac_address: mac.optional() }))
      .max(10),
    'binding:host_id': text,
    'binding:profile': z.record(z.string(), z.unknown()),
    'binding:vnic_type': z.enum(VNIC_TYPES),
    trusted: z.boolean().nullable(),
    dns_name: text,
    dns_domain: text,
    extra_dhcp_opts: z.array(z.looseObject({ opt_name: text })),
  })
  .partial();

export const portInput = portEdit.extend({
  network_id: z.guid(),
  mac_address: mac.optional(),
  propagate_uplink_status: z.boolean().optional(),
  tags: z.array(z.string()).optional(),
});

export type PortInput = z.infer<typeof portInput>;
export type Port = Standard & Required<Omit<PortInput, 'fixed_ips'>> & { status: string; fixed_ips: FixedIP[] };

export const routesInput = z.array(z.strictObject({ destination: cidr, nexthop: ipAddress }));

export type Route = z.infer<typeof routesInput>[number];

export interface Router extends Standard {
  name: string;
  status: string;
  admin_state_up: boolean;
  routes: Route[];
  external_gateway_info: { network_id: string; enable_snat: boolean; external_fixed_ips: FixedIP[] } | null;
}

export const groupInput = z.strictObject({ name: text, description: text, stateful: z.boolean() }).partial();

export type SecurityGroup = Standard & Required<z.infer<typeof groupInput>>;

const port = z.int().min(0).max(65_535).nullish();
export const ruleInput = z.strictObject({
  security_group_id: z.guid(),
  direction: z.enum(['ingress', 'egress']),
  ethertype: z.enum(['IPv4', 'IPv6']).optional(),
  description: text.optional(),
  protocol: z.union([z.string().toLowerCase(), z.int().transform(String)]).nullish(),
  port_range_min: port,
  port_range_max: port,
  remote_group_id: z.guid().nullish(),
  remote_ip_prefix: z.union([cidr, ipAddress]).nullish(),
});

export type Rule = Standard & Required<z.infer<typeof ruleInput>>;

export const subports = z.array(
  z.object({ port_id: z.guid(), segmentation_type: text.optional(), segmentation_id: z.int().optional() }),
);
export const trunkEdit = z.strictObject({ name: text, description: text, admin_state_up: z.boolean() }).partial();
export const trunkInput = trunkEdit.extend({ port_id: z.guid(), sub_ports: subports.optional() });

export type Trunk = Standard & Required<z.infer<typeof trunkInput>> & { status: string };

export interface Association {
  port_id: string | null;
  fixed_ip_address: string | null;
  router_id: string | null;
  status: string;
}

export const UNBOUND: Association = { port_id: null, fixed_ip_address: null, router_id: null, status: 'DOWN' };

export interface FloatingIP extends Standard, Association {
  floating_network_id: string;
  floating_ip_address: string;
}
