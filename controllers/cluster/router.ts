import { Resolver } from '../../cloud/lookup/resolver.js';
import { isRouterInterface, type Router } from '../../openstack/neutron.js';
import { done, type Result } from '../framework/result.js';
import { resolveGateway } from './resolve.js';
import { desiredResourcesOf, lookUpAgainIfUnused, summaryOf, type ClusterScope } from './scope.js';

export function routerInputs({ context: { object, status } }: ClusterScope): unknown {
  return [object.spec.router, status.externalNetwork, status.network];
}

export async function reconcileRouter(scope: ClusterScope): Promise<Result | undefined> {
  const { context, project } = scope;
  const { status } = context;
  const ref = context.object.spec.router;
  const desired = desiredResourcesOf(scope);
  lookUpAgainIfUnused(scope, 'router');
  if (!ref && !desired.router) return undefined;

  const router = ref
    ? await project.references.router(status.router ? { id: status.router.id } : ref)
    : await ensureRouter(scope);
  const ips = router.external_gateway_info?.external_fixed_ips.map(({ ip_address }) => ip_address);
  status.router = { ...summaryOf(router), ips: ips?.length ? ips : undefined };
  if (desired.subnets.length > 0) await attachSubnets(scope, router);
  return done;
}

async function ensureRouter({ context, resources, project, names }: ClusterScope): Promise<Router> {
  const resolver = new Resolver();
  async function body() {
    const gateway = await resolveGateway(
      resolver,
      project.references,
      context.object.spec,
      context.status.externalNetwork?.id,
    );
    resolver.throwFirstError();
    return { name: names.network, description: names.description, external_gateway_info: gateway };
  }
  try {
    return await resources.ensure(project.caches.routers, 'router', { body });
  } catch (error) {
    throw resolver.explain(error);
  }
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
