import { describe } from '../../cloud/blockers.js';
import { Resolver } from '../../cloud/lookup/resolver.js';
import { UserError } from '../../cloud/user-error.js';
import { isRouterInterface, type Port, type Router } from '../../openstack/neutron.js';
import { done, needsAction, type Result } from '../framework/result.js';
import { disabledOrInError } from '../resources/damage.js';
import { resolveGateway } from './resolve.js';
import { desiredResourcesOf, lookUpAgainIfUnused, summaryOf, type ClusterScope } from './scope.js';

export async function reconcileRouter(scope: ClusterScope): Promise<Result | undefined> {
  const { context, project } = scope;
  const { status } = context;
  const ref = context.object.spec.router;
  const desired = desiredResourcesOf(scope);
  lookUpAgainIfUnused(scope, 'router');
  if (!ref && !desired.router) return undefined;

  const router = ref
    ? ((await chosenRouter(scope)) ?? (await project.references.router(ref)))
    : await ensureRouter(scope);
  const ips = router.external_gateway_info?.external_fixed_ips.map(({ ip_address }) => ip_address);
  // The addresses of a gateway that has gone stay, to show that there was one.
  status.router = { ...summaryOf(router), ips: ips?.length ? ips : status.router?.ips };
  if (desired.subnets.length > 0) await attachSubnets(scope, router);
  return done;
}

/** Once a filter has led to a router, that one is kept, since the filter may come to match another. */
async function chosenRouter({ context, project, watches, call }: ClusterScope): Promise<Router | undefined> {
  const summary = context.status.router;
  const router = summary && (await watches.get(project.caches.routers, summary.id, call));
  if (!summary || router) return router;
  const message = `${describe('router', summary)}, which spec.router names, has been deleted; replace the cluster`;
  throw new UserError('ReferenceNotFound', message);
}

async function ensureRouter(scope: ClusterScope): Promise<Router> {
  const { context, resources, project, names, call } = scope;
  const resolver = new Resolver();
  async function gateway() {
    const networkId = context.status.externalNetwork?.id;
    const external_gateway_info = await resolveGateway(resolver, project.references, context.object.spec, networkId);
    resolver.throwFirstError();
    return { external_gateway_info };
  }
  try {
    const body = async () => ({ name: names.network, description: names.description, ...(await gateway()) });
    const router = await resources.ensure(project.caches.routers, 'router', { body });
    if (router.external_gateway_info?.network_id) return router;
    const repaired = await project.api.neutron.routers.update(router.id, await gateway(), call);
    project.caches.routers.put(repaired);
    context.event('Repaired', `${describe('Router', router)} had no gateway; set it again`);
    return repaired;
  } catch (error) {
    throw resolver.explain(error);
  }
}

async function attachSubnets(scope: ClusterScope, router: Router): Promise<void> {
  const { context, resources, project, call } = scope;
  for (const subnet of context.status.network?.subnets ?? []) {
    if (!resources.isNew(router) && (await findInterface(scope, router.id, subnet.id))) continue;
    await project.api.neutron.addInterface(router.id, subnet.id, call);
    const message = `${describe('Router', router)} had no interface on ${describe('subnet', subnet)}; added one`;
    if (context.provisioned) context.event('Repaired', message);
  }
}

function findInterface({ context, project, watches, call }: ClusterScope, routerId: string, subnetId: string) {
  const matches = (port: Port) =>
    isRouterInterface(port) && port.device_id === routerId && port.fixed_ips.some((ip) => ip.subnet_id === subnetId);
  const query = { device_id: routerId, network_id: context.status.network?.id };
  return watches.find(project.caches.ports, matches, () => project.api.neutron.ports.list(query, call), call);
}

/** Names the damage that `reconcileRouter` does not repair. */
export async function checkRouter(scope: ClusterScope): Promise<Result | undefined> {
  const { context, project, owned, watches, call } = scope;
  const { router: summary, network, externalNetwork } = context.status;
  const router = context.provisioned && summary && (await watches.get(project.caches.routers, summary.id, call));
  if (!router) return undefined;
  const faults = [disabledOrInError('router', router)];
  for (const { id } of desiredResourcesOf(scope).subnets.length > 0 ? (network?.subnets ?? []) : []) {
    const port = await findInterface(scope, router.id, id);
    faults.push(port && disabledOrInError('router interface', port, 'port'));
  }

  const gateway = router.external_gateway_info?.network_id;
  const isWrong = owned.hasId(router.id) ? gateway !== externalNetwork?.id : !gateway && summary.ips !== undefined;
  if (!isWrong) return faults.find(Boolean);
  return needsAction(
    'ResourceChanged',
    `${describe('router', router)} no longer has its gateway on the external network; to set it, run: openstack router set --external-gateway ${externalNetwork?.id ?? '<external network>'} ${router.id}`,
  );
}
