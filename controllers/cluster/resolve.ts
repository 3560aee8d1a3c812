// Looks up what a cluster's spec refers to. The steps and `capo-ts check` both use these.
import type { ClusterSpec, ClusterStatus } from '../../api/index.js';
import { chooseFlavor, chooseProvider } from '../../cloud/lookup/load-balancer-options.js';
import type { References } from '../../cloud/lookup/references.js';
import type { Resolver } from '../../cloud/lookup/resolver.js';
import { loadBalancerSpec } from '../resources/load-balancer.js';

/** A zone may only be down for now, so an unknown one is no more than a warning. */
export async function resolveZones(resolver: Resolver, references: References, spec: ClusterSpec): Promise<void> {
  for (const [index, name] of (spec.controlPlaneAvailabilityZones ?? []).entries())
    await resolver.at('controlPlaneAvailabilityZones', index).unconfirmed(references.zone(name));
}

/**
 * The existing network and subnets that the spec names. Once they have been `found`, they are looked up by their ids,
 * since a filter may come to match something else.
 */
export async function resolveNetwork(
  resolver: Resolver,
  references: References,
  spec: ClusterSpec,
  found?: ClusterStatus['network'],
) {
  const networkRef = found ? { id: found.id } : spec.network;
  // The status lists them in the order of the spec, before those that only `failureDomainSubnets` names.
  const subnetRefs =
    found?.subnets?.slice(0, spec.subnets?.length ?? 0).map(({ id }) => ({ id })) ?? spec.subnets ?? [];
  let network = networkRef && (await resolver.at('network').required(references.network(networkRef)));
  const subnets = [];
  for (const [index, ref] of subnetRefs.entries()) {
    const field = resolver.at('subnets', index);
    const subnet = await field.required(references.subnet(ref, network?.id));
    if (!subnet) continue;
    network ??= await field.required(references.network({ id: subnet.network_id }));
    subnets.push(subnet);
  }
  const [ofZone] = networkRef || subnetRefs.length > 0 ? [] : (spec.failureDomainSubnets ?? []);
  if (ofZone) {
    const field = resolver.at('failureDomainSubnets', 0, 'subnet');
    const subnet = await field.required(references.subnet(ofZone.subnet));
    network = subnet && (await field.required(references.network({ id: subnet.network_id })));
  }
  if (!network || subnetRefs.length > 0) return network && { network, subnets };
  const all = (await resolver.at('network').required(references.subnetsOf(network.id))) ?? [];
  return { network, subnets: all.toSorted((a, b) => a.ip_version - b.ip_version || (a.id < b.id ? -1 : 1)) };
}

/** The gateway of the cluster's own router. Older releases of Neutron hide the subnets of an external network. */
export async function resolveGateway(
  resolver: Resolver,
  references: References,
  spec: ClusterSpec,
  networkId: string | undefined,
) {
  const addresses = [];
  for (const [index, { subnet, fixedIP }] of (spec.managedRouter?.externalIPs ?? []).entries()) {
    const field = resolver.at('managedRouter', 'externalIPs', index, 'subnet');
    const subnetId = await field.unconfirmedId(subnet, (ref) => references.subnet(ref, networkId));
    addresses.push({ subnet_id: subnetId, ip_address: fixedIP === '' ? undefined : fixedIP });
  }
  return { network_id: networkId, external_fixed_ips: addresses.length > 0 ? addresses : undefined };
}

export async function resolveLoadBalancer(parent: Resolver, references: References, spec: ClusterSpec) {
  const resolver = parent.at('apiServer', 'managedLoadBalancer');
  const { provider, flavor, network, subnets: [subnet] = [], availabilityZone: zone } = loadBalancerSpec(spec) ?? {};
  const providerName = provider ? await chooseProvider(resolver.at('provider'), references, provider) : undefined;
  const flavorId = flavor ? await chooseFlavor(resolver.at('flavor'), references, flavor) : undefined;
  if (zone) await resolver.at('availabilityZone').unconfirmed(references.loadBalancerZone(zone), 'availability');
  const networkId = network && (await resolver.at('network').unconfirmedId(network, references.network));
  const subnetId =
    subnet && (await resolver.at('subnets', 0).unconfirmedId(subnet, (ref) => references.subnet(ref, networkId)));
  return {
    // A flavor implies its provider, and Octavia refuses any other name for that one.
    provider: flavorId && providerName !== provider ? undefined : providerName,
    flavor_id: flavorId,
    availability_zone: zone === '' ? undefined : zone,
    vip_network_id: networkId,
    vip_subnet_id: subnetId,
  };
}
