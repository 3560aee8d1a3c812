import { z } from 'zod';
import { ok, parse, type Call, type Routes } from '../call.js';
import { fail } from '../refusal.js';
import type { Region } from '../region.js';
import { contains, overlap } from './addresses.js';
import { collection, find, requireExtension, revise, standard, type Kind } from './collection.js';
import { allocate, release } from './fixed-ips.js';
import { fixedIPsInput, routesInput, text, type Port, type Route, type Router } from './model.js';
import { networks, subnets } from './network-kinds.js';
import { createPort, removePort } from './ports.js';

const gatewayInput = z
  .strictObject({ network_id: z.guid(), enable_snat: z.boolean(), external_fixed_ips: fixedIPsInput })
  .partial()
  .nullable();

const routerInput = z
  .strictObject({ name: text, description: text, admin_state_up: z.boolean(), external_gateway_info: gatewayInput })
  .partial();
const routerEdit = routerInput.extend({ routes: routesInput.optional() });

const routers: Kind<Router> = { name: 'router', title: 'Router', table: (region) => region.routers };

const interfaceInput = z.object({ subnet_id: z.guid(), port_id: z.guid() }).partial();

const badRequest = (reason: string): never => fail(400, `Bad router request: ${reason}.`, 'BadRequest');

function interfaceOn(region: Region, router: Router, subnetId: string | undefined): Port | undefined {
  return region.ports.by('device_id', router.id).find((port) => port.fixed_ips.some((ip) => ip.subnet_id === subnetId));
}

/** The router that joins a subnet to an external network. */
export function routerBetween(region: Region, subnet: { id: string; project_id: string }, externalId: string) {
  return region.routers
    .by('project_id', subnet.project_id)
    .find(
      (router) => router.external_gateway_info?.network_id === externalId && interfaceOn(region, router, subnet.id),
    );
}

function gateway(call: Call, input: z.infer<typeof gatewayInput>, router?: Router): Router['external_gateway_info'] {
  const { region } = call;
  const old = router?.external_gateway_info;
  const { network_id, enable_snat = true, external_fixed_ips: wanted } = input ?? {};
  if (old && old.network_id === network_id && !wanted) return old;
  if (old && old.network_id !== network_id && region.floatingIPs.count('router_id', router.id) > 0) {
    const reason = `a gateway to external network ${old.network_id} is required by one or more floating IPs`;
    const message = `Gateway cannot be updated for router ${router.id}, since ${reason}.`;
    fail(409, message, 'RouterExternalGatewayInUseByFloatingIp');
  }
  if (network_id && !find(call, networks, network_id)['router:external']) {
    badRequest(`Network ${network_id} is not an external network`);
  }
  release(region, old?.external_fixed_ips ?? []);
  return network_id ? { network_id, enable_snat, external_fixed_ips: allocate(region, network_id, wanted) } : null;
}

function checkRoutes(region: Region, router: Router, routes: Route[]): void {
  const addresses = [
    ...region.ports.by('device_id', router.id).flatMap((port) => port.fixed_ips),
    ...(router.external_gateway_info?.external_fixed_ips ?? []),
  ];
  const connected = addresses.flatMap((ip) => region.subnets.get(ip.subnet_id) ?? []);
  const invalid = (reason: string): never =>
    fail(400, `Invalid format for routes: ${JSON.stringify(routes)}, ${reason}`, 'InvalidRoutes');
  for (const { nexthop } of routes) {
    if (!connected.some((subnet) => contains(subnet.cidr, nexthop)))
      invalid('the nexthop is not connected with router');
    if (addresses.some((ip) => ip.ip_address === nexthop)) invalid('the nexthop is used by router');
  }
}

const without = (routes: Route[], unwanted: Route[]): Route[] =>
  routes.filter((a) => !unwanted.some((b) => a.destination === b.destination && a.nexthop === b.nexthop));

function editRoutes(edit: (held: Route[], given: Route[]) => Route[]): Routes[string] {
  return (call, id) => {
    const { region } = call;
    requireExtension(call, 'extraroute-atomic');
    const router = find(call, routers, id);
    const routes = edit(router.routes, parse(z.object({ routes: routesInput }), call.body, 'router').routes);
    checkRoutes(region, router, routes);
    return ok({ router: revise(region, region.routers, router, { routes }) });
  };
}

function interfaceView(router: Router, port: Port): object {
  const subnet_ids = port.fixed_ips.map((ip) => ip.subnet_id);
  const { id, tenant_id } = router;
  return { id, tenant_id, port_id: port.id, network_id: port.network_id, subnet_id: subnet_ids[0], subnet_ids };
}

export const routerRoutes: Routes = {
  ...collection(routers, {
    createInput: routerInput,
    updateInput: routerEdit,
    create: (call, { external_gateway_info = null, ...input }) =>
      call.region.routers.add({
        ...standard(call),
        name: '',
        status: 'ACTIVE',
        admin_state_up: true,
        routes: [],
        ...input,
        external_gateway_info: gateway(call, external_gateway_info),
      }),
    update(call, router, { external_gateway_info: info, ...input }) {
      checkRoutes(call.region, router, input.routes ?? []);
      return info === undefined ? input : { ...input, external_gateway_info: gateway(call, info, router) };
    },
    remove({ region }, router) {
      const attached = region.ports.by('device_id', router.id).map((port) => port.id);
      if (attached.length > 0) {
        fail(409, `Router ${router.id} has ports still attached: ${attached.join()}`, 'RouterInUse');
      }
      release(region, router.external_gateway_info?.external_fixed_ips ?? []);
      region.routers.remove(router);
    },
  }),
  'PUT /routers/:id/add_extraroutes': editRoutes((held, given) => [...without(held, given), ...given]),
  'PUT /routers/:id/remove_extraroutes': editRoutes(without),
  'PUT /routers/:id/add_router_interface'(call, id) {
    const { region } = call;
    const router = find(call, routers, id);
    const subnet = find(call, subnets, parse(z.guid(), call.body, 'subnet_id'));
    if (!region.settings.repeatedInterfaceOverlaps && interfaceOn(region, router, subnet.id)) {
      badRequest(`Router already has a port on subnet ${subnet.id}`);
    }
    for (const { subnet_id } of region.ports.by('device_id', id).flatMap((port) => port.fixed_ips)) {
      const other = region.subnets.get(subnet_id);
      if (other && overlap(other.cidr, subnet.cidr)) {
        badRequest(`Cidr ${subnet.cidr} of subnet ${subnet.id} overlaps with cidr ${other.cidr} of subnet ${other.id}`);
      }
    }
    const ip_address = subnet.gateway_ip ?? badRequest('Subnet for router interface must have a gateway IP');
    const port = createPort(call, {
      network_id: subnet.network_id,
      fixed_ips: [{ subnet_id: subnet.id, ip_address }],
      device_id: id,
      device_owner: 'network:router_interface',
      port_security_enabled: false,
    });
    return ok(interfaceView(router, port));
  },
  'PUT /routers/:id/remove_router_interface'(call, id) {
    const { region } = call;
    const router = find(call, routers, id);
    const { subnet_id, port_id } = parse(interfaceInput, { interface: call.body }, 'interface');
    if (subnet_id) find(call, subnets, subnet_id);
    const port = port_id ? region.ports.get(port_id) : interfaceOn(region, router, subnet_id);
    if (port?.device_id !== id) {
      if (port_id) fail(404, `Router ${id} does not have an interface with id ${port_id}`, 'RouterInterfaceNotFound');
      fail(404, `Router ${id} has no interface on subnet ${subnet_id ?? ''}`, 'RouterInterfaceNotFoundForSubnet');
    }
    const subnetId = port.fixed_ips[0]?.subnet_id ?? '';
    const needed = region.floatingIPs.by('router_id', id).some(({ port_id: target, fixed_ip_address }) => {
      const addresses = region.ports.get(target ?? '')?.fixed_ips ?? [];
      return addresses.some((ip) => ip.subnet_id === subnetId && ip.ip_address === fixed_ip_address);
    });
    const required = `Router interface for subnet ${subnetId} on router ${id} cannot be deleted, as it is required by`;
    if (needed) fail(409, `${required} one or more floating IPs.`, 'RouterInterfaceInUseByFloatingIP');
    const subnet = region.subnets.get(subnetId);
    if (subnet && router.routes.some(({ nexthop }) => contains(subnet.cidr, nexthop))) {
      fail(409, `${required} one or more routes.`, 'RouterInterfaceInUseByRoute');
    }
    removePort(region, port);
    return ok(interfaceView(router, port));
  },
};
