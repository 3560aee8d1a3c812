import { UnconfirmedReferences } from '../../cloud/lookup/unconfirmed.js';
import { isRouterInterface, type Router } from '../../openstack/neutron.js';
import { done, type Result } from '../framework/result.js';
import { forgetIfCorrectable } from './corrections.js';
import { summaryOf, type ClusterScope } from './scope.js';

export function routerInputs({ context: { object, status } }: ClusterScope): unknown {
  return [object.spec.router, status.externalNetwork, status.network];
}

export async function reconcileRouter(scope: ClusterScope): Promise<Result | undefined> {
  const { context, project } = scope;
  const { status } = context;
  const { router: ref, managedSubnets } = context.object.spec;
  const managed = Boolean(managedSubnets?.length);
  forgetIfCorrectable(scope, 'router');
  if (!ref && !(managed && status.externalNetwork)) return undefined;

  const router = ref
    ? await project.references.router(status.router ? { id: status.router.id } : ref)
    : await ensureRouter(scope);
  const ips = router.external_gateway_info?.external_fixed_ips.map(({ ip_address }) => ip_address);
  status.router = { ...summaryOf(router), ips: ips?.length ? ips : undefined };
  if (managed) await attachSubnets(scope, router);
  return done;
}

async function ensureRouter(scope: ClusterScope): Promise<Router> {
  const { resources, project, names } = scope;
  // Older releases of Neutron hide the subnets of an external network.
  const unconfirmed = new UnconfirmedReferences();
  const body = async () => ({
    name: names.network,
    description: names.description,
    external_gateway_info: await gatewayOf(scope, unconfirmed),
  });
  try {
    return await resources.ensure(project.caches.routers, 'router', { body });
  } catch (error) {
    throw unconfirmed.explain(error);
  }
}

async function gatewayOf({ context, project }: ClusterScope, unconfirmed: UnconfirmedReferences) {
  const network_id = context.status.externalNetwork?.id;
  const addresses = await Promise.all(
    (context.object.spec.managedRouter?.externalIPs ?? []).map(async ({ subnet, fixedIP }) => ({
      subnet_id: await unconfirmed.idOf(subnet, (ref) => project.references.subnet(ref, network_id)),
      ip_address: fixedIP === '' ? undefined : fixedIP,
    })),
  );
  return { network_id, external_fixed_ips: addresses.length > 0 ? addresses : undefined };
}

async function attachSubnets({ context, resources, project, call }: ClusterScope, router: Router): Promise<void> {
  const { neutron } = project.api;
  const { network } = context.status;
  const ports = resources.isNew(router)
    ? []
    : await neutron.ports.list({ device_id: router.id, network_id: network?.id }, call);
  const attached = ports
    .filter(isRouterInterface)
    .flatMap(({ fixed_ips }) => fixed_ips.map(({ subnet_id }) => subnet_id));
  for (const { id } of network?.subnets ?? [])
    if (!attached.includes(id)) await neutron.addInterface(router.id, id, call);
}
