import { z } from 'zod';
import type { Call, Routes } from '../call.js';
import { fail } from '../refusal.js';
import { collection, find, standard, type Kind } from './collection.js';
import { allocate, release } from './fixed-ips.js';
import { text, UNBOUND, type Association, type FloatingIP } from './model.js';
import { networks } from './network-kinds.js';
import { ports } from './ports.js';
import { routerBetween } from './routers.js';

const floatingIPs: Kind<FloatingIP> = {
  name: 'floatingip',
  title: 'FloatingIP',
  table: (region) => region.floatingIPs,
};

const edit = z
  .strictObject({ description: text, port_id: z.guid().nullable(), fixed_ip_address: z.ipv4().nullable() })
  .partial();

const createInput = edit.extend({
  floating_network_id: z.guid(),
  floating_ip_address: z.ipv4().optional(),
  subnet_id: z.guid().optional(),
});

const badRequest = (reason: string): never => fail(400, `Bad floatingip request: ${reason}.`, 'BadRequest');

function association(call: Call, externalId: string, input: z.infer<typeof edit>, self?: FloatingIP): Association {
  const { region } = call;
  if (!input.port_id) return UNBOUND;
  const port = find(call, ports, input.port_id);
  const candidates = port.fixed_ips.filter(
    ({ ip_address }) => !ip_address.includes(':') && ip_address === (input.fixed_ip_address ?? ip_address),
  );
  if (candidates.length > 1)
    badRequest(`Port ${port.id} has multiple fixed IPv4 addresses.  Must provide a specific one`);
  const { subnet_id, ip_address } =
    candidates[0] ??
    badRequest(
      input.fixed_ip_address
        ? `Port ${port.id} does not have fixed ip ${input.fixed_ip_address}`
        : `Cannot add floating IP to port ${port.id} that has no fixed IPv4 addresses`,
    );
  const subnet = region.subnets.get(subnet_id);
  const router = subnet && routerBetween(region, subnet, externalId);
  if (!router) {
    const message = `External network ${externalId} is not reachable from subnet ${subnet_id}.  Therefore, cannot associate Port ${port.id} with a Floating IP.`;
    fail(404, message, 'ExternalGatewayForFloatingIPNotFound');
  }
  const rivals = region.floatingIPs.by('port_id', port.id).filter((other) => other !== self);
  if (rivals.some((other) => other.fixed_ip_address === ip_address && other.floating_network_id === externalId)) {
    const message = `Cannot associate floating IP with port ${port.id} using fixed IP ${ip_address}, as that fixed IP already has a floating IP on external network ${externalId}.`;
    fail(409, message, 'FloatingIPPortAlreadyAssociated');
  }
  return { port_id: port.id, fixed_ip_address: ip_address, router_id: router.id, status: 'ACTIVE' };
}

export const floatingIPRoutes: Routes = collection(floatingIPs, {
  createInput,
  updateInput: edit,
  filters: ['router_id'],
  create(call, { floating_network_id, floating_ip_address, subnet_id, description = '', ...input }) {
    const { region } = call;
    if (!find(call, networks, floating_network_id)['router:external']) {
      badRequest(`Network ${floating_network_id} is not a valid external network`);
    }
    const bound = association(call, floating_network_id, input);
    const ipv4 = region.subnets.by('network_id', floating_network_id).find(({ ip_version }) => ip_version === 4);
    const wanted = {
      ip_address: floating_ip_address,
      subnet_id: subnet_id ?? (floating_ip_address ? undefined : ipv4?.id),
    };
    const [taken] = allocate(region, floating_network_id, [wanted]);
    const address = { floating_network_id, floating_ip_address: taken?.ip_address ?? '' };
    return region.floatingIPs.add({ ...standard(call), description, ...address, ...bound });
  },
  update: (call, address, input) =>
    // An empty update unbinds too.
    input.description !== undefined && input.port_id === undefined
      ? input
      : { ...input, ...association(call, address.floating_network_id, input, address) },
  remove({ region }, address) {
    const subnets = region.subnets.by('network_id', address.floating_network_id);
    const held = subnets.map(({ id }) => ({ subnet_id: id, ip_address: address.floating_ip_address }));
    release(region, held);
    region.floatingIPs.remove(address);
  },
});
