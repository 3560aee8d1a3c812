import type { Port, Router } from '../../openstack/neutron.js';
import { done, type Outcome } from '../reconcile/outcome.js';
import { summaryOf, type ClusterScope } from './scope.js';

export function isRouterInterface({ device_owner }: Port): boolean {
  return /^network:(router_interface|ha_router_replicated_interface)/.test(device_owner);
}

export async function reconcileRouter(scope: ClusterScope): Promise<Outcome | undefined> {
  const { pass, engine, project } = scope;
  const { status } = pass;
  const { router: ref, managedSubnets } = pass.object.spec;
  const managed = Boolean(managedSubnets?.length);
  if (!ref && !(managed && status.externalNetwork)) return undefined;

  const ours = ref ? undefined : await ensureRouter(scope);
  await engine.routine('router', [ours?.id, status.network], async () => {
    const router = ours ?? (await project.references.router(status.router ? { id: status.router.id } : (ref ?? {})));
    const ips = router.external_gateway_info?.external_fixed_ips.map(({ ip_address }) => ip_address);
    status.router = { ...summaryOf(router), ips: ips?.length ? ips : undefined };
    if (managed) await attachSubnets(scope, router);
    return undefined;
  });
  return done;
}

function ensureRouter({ pass, engine, project, names }: ClusterScope): Promise<Router> {
  const network_id = pass.status.externalNetwork?.id;
  return engine.ensure(project.inventories.routers, 'router', {
    async body() {
      const addresses = await Promise.all(
        (pass.object.spec.managedRouter?.externalIPs ?? []).map(async ({ subnet, fixedIP }) => ({
          subnet_id: (await project.references.subnet(subnet, network_id)).id,
          ip_address: fixedIP === '' ? undefined : fixedIP,
        })),
      );
      const external_fixed_ips = addresses.length > 0 ? addresses : undefined;
      return {
        name: names.network,
        description: names.description,
        external_gateway_info: { network_id, external_fixed_ips },
      };
    },
  });
}

async function attachSubnets({ pass, engine, project, call }: ClusterScope, router: Router): Promise<void> {
  const { neutron } = project.api;
  const { network } = pass.status;
  const ports = engine.isNew(router)
    ? []
    : await neutron.ports.list({ device_id: router.id, network_id: network?.id }, call);
  const attached = ports
    .filter(isRouterInterface)
    .flatMap(({ fixed_ips }) => fixed_ips.map(({ subnet_id }) => subnet_id));
  for (const { id } of network?.subnets ?? [])
    if (!attached.includes(id)) await neutron.addInterface(router.id, id, call);
}
