import type { ClusterSpec } from '../../api/index.js';
import { describe } from '../../cloud/blockers.js';
import { familyOf, normalCidr } from '../../cloud/ip.js';
import { Resolver } from '../../cloud/lookup/resolver.js';
import { UserError } from '../../cloud/user-error.js';
import type { Subnet } from '../../openstack/neutron.js';
import { done, type Result } from '../framework/result.js';
import { portSecurityField } from '../resources/server/port-request.js';
import { resolveNetwork } from './resolve.js';
import { desiredResourcesOf, lookUpAgainIfUnused, hasBootedMachines, summaryOf, type ClusterScope } from './scope.js';

type ManagedSubnet = NonNullable<ClusterSpec['managedSubnets']>[number];

export const NETWORK_READY = 'NetworkReady';
export const NO_NETWORK = 'the cluster has no network; set managedSubnets, network or subnets';

export const subnetSlot = (cidr: string) => `subnet.ipv${familyOf(cidr)}`;

/** Chosen once, so that a second external network that appears later breaks nothing. */
export async function findExternalNetwork(scope: ClusterScope): Promise<undefined> {
  const { context, project } = scope;
  const { status, object } = context;
  const { enableExternalNetwork, externalNetwork } = object.spec;
  lookUpAgainIfUnused(scope, 'externalNetwork');
  if (enableExternalNetwork === false || status.externalNetwork || (context.provisioned && !externalNetwork)) return;
  const network = await project.references.externalNetwork(externalNetwork ?? (await gatewayNetwork(scope)));
  status.externalNetwork = network && summaryOf(network);
  if (network && !project.caches.networks.has(network.id)) project.caches.networks.put(network);
}

/** After a move, our router still tells which one was chosen. */
async function gatewayNetwork({ resources, project }: ClusterScope): Promise<{ id: string } | undefined> {
  const id = (await resources.find(project.caches.routers, 'router'))?.external_gateway_info?.network_id;
  return id ? { id } : undefined;
}

export function networkInputs({ context, project, owned }: ClusterScope): unknown {
  const { networks, subnets } = project.caches;
  return [context.object.spec, networks.known(owned.owner), subnets.known(owned.owner)];
}

export async function reconcileNetwork(scope: ClusterScope): Promise<Result> {
  const { context, project } = scope;
  const { primarySubnet } = context.object.spec;
  const { subnets } = desiredResourcesOf(scope);
  lookUpAgainIfUnused(scope, 'network');
  await (subnets.length > 0 ? ensureNetwork(scope, subnets) : findNetwork(scope));
  if (primarySubnet) await project.references.subnet(primarySubnet, context.status.network?.id);
  return done;
}

async function ensureNetwork(scope: ClusterScope, specs: ManagedSubnet[]): Promise<void> {
  const { context, resources, project, names } = scope;
  const { managedNetwork = {}, router } = context.object.spec;
  const irreplaceable = () => hasBootedMachines(scope);
  const network = await resources.ensure(project.caches.networks, 'network', {
    irreplaceable,
    async body() {
      if (router) await project.references.router(router);
      const port_security_enabled = await portSecurityField(project, managedNetwork.enablePortSecurity);
      const mtu = managedNetwork.mtu === 0 ? undefined : managedNetwork.mtu;
      return { name: names.network, mtu, port_security_enabled };
    },
  });
  const subnets = [];
  for (const spec of specs) {
    const body = () => ({
      name: names.network,
      description: names.description,
      network_id: network.id,
      cidr: spec.cidr,
      ip_version: familyOf(spec.cidr),
      dns_nameservers: spec.dnsNameservers,
      allocation_pools: spec.allocationPools?.length ? spec.allocationPools : undefined,
      ipv6_address_mode: spec.ipv6Mode,
      ipv6_ra_mode: spec.ipv6Mode,
    });
    const subnet = await resources.ensure(project.caches.subnets, subnetSlot(spec.cidr), { irreplaceable, body });
    await syncNameservers(scope, subnet, spec.dnsNameservers ?? []);
    subnets.push(subnet);
  }
  context.status.network = networkStatus(network, subnets);
}

async function syncNameservers(
  { project, call, recordCorrection }: ClusterScope,
  subnet: Subnet,
  wanted: string[],
): Promise<void> {
  if (subnet.dns_nameservers.map(normalCidr).join() === wanted.map(normalCidr).join()) return;
  project.caches.subnets.put(await project.api.neutron.subnets.update(subnet.id, { dns_nameservers: wanted }, call));
  recordCorrection(NETWORK_READY, `${describe('Subnet', subnet)} had other DNS servers; set the spec's`);
}

async function findNetwork({ context: { object, status }, project }: ClusterScope): Promise<void> {
  const resolver = new Resolver();
  const found = await resolveNetwork(resolver, project.references, object.spec, status.network);
  resolver.throwFirstError();
  if (!found) throw new UserError('InvalidSpec', NO_NETWORK);
  status.network = networkStatus(found.network, found.subnets);
}

export function networkStatus(network: { id: string; name: string }, subnets: Pick<Subnet, 'id' | 'name' | 'cidr'>[]) {
  return { ...summaryOf(network), subnets: subnets.map((subnet) => ({ ...summaryOf(subnet), cidr: subnet.cidr })) };
}
