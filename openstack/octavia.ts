import { z } from 'zod';
import { collection, described, listOf, text } from './collection.js';
import type { Session } from './session.js';

const provisioned = described.extend({ provisioning_status: z.string(), operating_status: text });

const loadBalancer = provisioned.extend({
  provider: text,
  /** It also moves when a listener, pool, health monitor or member is changed. */
  updated_at: text,
  vip_address: text,
  vip_port_id: text,
  vip_network_id: text,
  vip_subnet_id: text,
});
export type LoadBalancer = z.infer<typeof loadBalancer>;

const listener = provisioned.extend({
  protocol_port: z.number(),
  default_pool_id: text,
  allowed_cidrs: listOf(z.string()),
  timeout_client_data: z.number().nullish(),
  timeout_member_data: z.number().nullish(),
});
export type Listener = z.infer<typeof listener>;

const pool = provisioned.extend({ healthmonitor_id: text });
export type Pool = z.infer<typeof pool>;

const monitor = provisioned.extend({
  type: text,
  delay: z.number(),
  timeout: z.number(),
  max_retries: z.number(),
  max_retries_down: z.number().nullish(),
  http_method: text,
  url_path: text,
  expected_codes: text,
});
export type Monitor = z.infer<typeof monitor>;

const member = provisioned.extend({
  address: z.string(),
  protocol_port: z.number(),
  subnet_id: text,
  weight: z.number().nullish(),
  operating_status: text,
});
export type Member = z.infer<typeof member>;

const named = z.object({ id: text, name: text, enabled: z.boolean().nullish() });

export function octavia(session: Session) {
  const resources = <R>(singular: string, schema: z.ZodType<R>, path = [`${singular}s`]) =>
    collection(session, { service: 'load-balancer', path: ['lbaas', ...path], singular, schema });
  return {
    loadBalancers: resources('loadbalancer', loadBalancer),
    listeners: resources('listener', listener),
    pools: resources('pool', pool),
    monitors: resources('healthmonitor', monitor),
    members: (poolId: string) => resources('member', member, ['pools', poolId, 'members']),
    providers: resources('provider', named),
    flavors: resources('flavor', named),
    zones: resources('availability_zone', named, ['availabilityzones']),
  };
}
