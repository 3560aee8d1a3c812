import { z } from 'zod';
import { cidr, ipAddress, text } from '../neutron/model.js';

const port = z.int().min(1).max(65_535);
const protocol = z.enum(['TCP', 'UDP', 'HTTP', 'HTTPS', 'SCTP']);
const algorithm = z.enum(['ROUND_ROBIN', 'LEAST_CONNECTIONS', 'SOURCE_IP', 'SOURCE_IP_PORT']);
const retries = z.int().min(1).max(10);

const common = z.strictObject({ name: text, admin_state_up: z.boolean(), tags: z.array(text) }).partial();
const described = common.extend({ description: text.optional() });
const monitorTiming = { delay: z.int().min(0), timeout: z.int().min(0), max_retries: retries };

export const memberEdit = common.extend({ weight: z.int().optional() });
export const memberInput = memberEdit.extend({
  address: ipAddress,
  protocol_port: port,
  subnet_id: z.guid().nullish(),
});

const httpProbe = { http_method: text, url_path: text, expected_codes: text };
export const monitorEdit = common.extend({ ...monitorTiming, ...httpProbe, max_retries_down: retries }).partial();
export const monitorInput = monitorEdit.extend({
  ...monitorTiming,
  type: z.enum(['TCP', 'PING', 'HTTP', 'HTTPS', 'TLS-HELLO', 'UDP-CONNECT']),
});

export const poolEdit = described.extend({ lb_algorithm: algorithm.optional() });
export const poolInput = poolEdit.extend({
  protocol,
  lb_algorithm: algorithm,
  healthmonitor: monitorInput.optional(),
  members: z.array(memberInput).optional(),
});

export const DEFAULT_DATA_TIMEOUT_MS = 50_000;
const dataTimeout = z
  .int()
  .nullable()
  .transform((ms) => ms ?? DEFAULT_DATA_TIMEOUT_MS);

export const listenerEdit = described.extend({
  allowed_cidrs: z.array(cidr).nullish(),
  default_pool_id: z.guid().nullish(),
  timeout_client_data: dataTimeout.optional(),
  timeout_member_data: dataTimeout.optional(),
  timeout_member_connect: z.int().optional(),
  timeout_tcp_inspect: z.int().optional(),
  connection_limit: z.int().optional(),
});
export const listenerInput = listenerEdit.extend({ protocol, protocol_port: port, default_pool: poolInput.optional() });

export const loadBalancerEdit = described;
export const loadBalancerInput = described.extend({
  project_id: z.string().optional(),
  vip_subnet_id: z.guid().optional(),
  vip_network_id: z.guid().optional(),
  vip_address: ipAddress.optional(),
  provider: text.optional(),
  flavor_id: z.guid().optional(),
  availability_zone: text.optional(),
  listeners: z.array(listenerInput).optional(),
});

/** What a load balancer and all its parts have. */
export interface Part {
  id: string;
  project_id: string;
  /** A load balancer's own id. */
  loadbalancer_id: string;
  name: string;
  tags: string[];
  admin_state_up: boolean;
  provisioning_status: string;
  operating_status: string;
  created_at: string;
  updated_at: string | null;
}

export interface LoadBalancer extends Part {
  description: string;
  provider: string;
  flavor_id: string | null;
  availability_zone: string | null;
  vip_address: string;
  vip_port_id: string;
  vip_subnet_id: string;
  vip_network_id: string;
}

export type Listener = Part & Required<Omit<z.infer<typeof listenerInput>, 'default_pool'>>;
export type Pool = Part & Required<Omit<z.infer<typeof poolInput>, 'healthmonitor' | 'members'>>;
export type Member = Part & Required<z.infer<typeof memberInput>> & { pool_id: string };
export type Monitor = Part & z.infer<typeof monitorInput> & { pool_id: string; max_retries_down: number };

/** OVN's record of the address from which it checks one member. */
export interface MonitorMapping {
  /** The member's. */
  id: string;
  project_id: string;
  loadbalancer_id: string;
  subnet_id: string;
  source: string;
}
