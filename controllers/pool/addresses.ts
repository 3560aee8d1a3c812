import type { OpenStackFloatingIPPool } from '../../api/index.js';
import { poolDescription, poolTag } from '../../cloud/names.js';
import { Problem } from '../../cloud/user-error.js';
import { tagNetworkResource } from '../../cloud/tags/apply.js';
import type { FloatingIp } from '../../openstack/neutron.js';
import { keyOf } from '../../runtime/objects.js';
import { clusterOf, openStackClusterOf } from '../kubernetes/informers.js';
import { dropFloatingIp, findAddress, releaseIfNamed } from '../resources/floating-ip.js';
import { siblingKey } from '../kubernetes/metadata.js';
import { done, type Outcome } from '../framework/result.js';
import type { Pass, Scope } from '../framework/context.js';
import { labellingOf, tagsOutcome } from '../resources/tags.js';

export type PoolScope = Scope<OpenStackFloatingIPPool>;

/** The addresses that the pool has allocated, by slot. */
export const allocated = ({ engine, project }: PoolScope) => engine.findAll(project.inventories.floatingIps);

export const handedOut = ({ world, pass }: PoolScope) =>
  world.caches.addresses.byIndex('pool', keyOf(pass.object.metadata));

export function nextSlot({ ledger }: PoolScope): string {
  let index = 0;
  while (ledger.idOf(`floatingip.${index}`)) index++;
  return `floatingip.${index}`;
}

/** Before anything can fail: a pass that stops early still reports the new generation as observed. */
export function forgetEditedNetwork({ object, status }: Pass<OpenStackFloatingIPPool>): void {
  if (status.ownership && status.observedGeneration !== object.metadata.generation)
    status.floatingIPNetwork = undefined;
}

export async function findNetwork({ pass, project }: PoolScope): Promise<undefined> {
  const ref = pass.object.spec.floatingIPNetwork;
  if (pass.status.floatingIPNetwork && pass.object.status?.observedGeneration === pass.object.metadata.generation)
    return;
  pass.status.floatingIPNetwork = undefined;
  const network = await project.references.externalNetwork(ref);
  if (!network)
    throw new Problem(
      'ReferenceNotFound',
      `project ${project.name} has no external network to allocate from; ask the cloud's operator for one`,
    );
  pass.status.floatingIPNetwork = { id: network.id, name: network.name };
}

/** An address that `preAllocatedFloatingIPs` has come to name is the user's from now on, even if it leaves the list. */
export async function releaseNamed(scope: PoolScope): Promise<undefined> {
  const { preAllocatedFloatingIPs = [] } = scope.pass.object.spec;
  if (preAllocatedFloatingIPs.length === 0) return;
  for (const [slot, { floating_ip_address: address }] of await allocated(scope))
    if (preAllocatedFloatingIPs.includes(address)) await releaseIfNamed(scope, slot, address);
}

/** An address that nobody has: one of the user's, one that was given back, or else a new one. */
export async function takeAddress(scope: PoolScope, taken: Set<string>): Promise<string> {
  const { pass, engine, project } = scope;
  const { preAllocatedFloatingIPs = [], maxIPs } = pass.object.spec;
  const ours = [...(await allocated(scope)).values()].map(({ floating_ip_address }) => floating_ip_address);
  for (const address of [...preAllocatedFloatingIPs, ...ours].filter((each) => !taken.has(each))) {
    // After a move, one may be attached whose IPAddress has yet to arrive.
    const found = await findAddress(scope, address);
    const failed = new Set(pass.status.failedIPs);
    if (found) failed.delete(address);
    else failed.add(address);
    pass.status.failedIPs = failed.size > 0 ? [...failed] : undefined;
    if (found && !found.port_id) return address;
  }
  if (maxIPs !== undefined && ours.length >= maxIPs) {
    throw new Problem(
      'MaxIPsReached',
      `all ${maxIPs} addresses that pool ${pass.object.metadata.name} may allocate are taken; raise maxIPs`,
    );
  }
  const body = {
    floating_network_id: pass.status.floatingIPNetwork?.id,
    description: poolDescription(pass.object.metadata.name),
  };
  return (await engine.create(project.inventories.floatingIps, nextSlot(scope), body)).floating_ip_address;
}

export async function releaseWhere(
  scope: PoolScope,
  chosen: (address: FloatingIp, slot: string) => boolean,
): Promise<undefined> {
  const { preAllocatedFloatingIPs = [] } = scope.pass.object.spec;
  for (const [slot, address] of await allocated(scope)) {
    if (chosen(address, slot))
      await dropFloatingIp(
        scope,
        slot,
        preAllocatedFloatingIPs.find((each) => each === address.floating_ip_address),
      );
  }
}

export async function reportStock(scope: PoolScope): Promise<Outcome> {
  const { status, object } = scope.pass;
  const ours = [...(await allocated(scope)).values()].map(({ floating_ip_address }) => floating_ip_address);
  const claimed = handedOut(scope).map(({ spec }) => spec.address);
  const unusable = new Set([...claimed, ...(status.failedIPs ?? [])]);
  status.claimedIPs = claimed.sort();
  status.availableIPs = [...new Set([...(object.spec.preAllocatedFloatingIPs ?? []), ...ours])]
    .filter((each) => !unusable.has(each))
    .sort();
  return done;
}

/** Each address has the pool's tag, and while it is claimed, the labels of the claim's cluster. */
export async function syncTags(scope: PoolScope): Promise<Outcome> {
  const { world, pass, project } = scope;
  const { caches } = world;
  const claims = new Map(
    handedOut(scope).map((each) => [each.spec.address, caches.claims.get(siblingKey(each, each.spec.claimRef.name))]),
  );
  const losses = [];
  for (const address of (await allocated(scope)).values()) {
    const claim = claims.get(address.floating_ip_address);
    const cluster = claim && clusterOf(caches, claim);
    const infrastructure = claim && openStackClusterOf(caches, claim);
    const { labels, tags } =
      cluster && infrastructure ? labellingOf(cluster, infrastructure) : { labels: {}, tags: [] };
    const labelling = { labels, tags: [poolTag(pass.object.metadata.name), ...tags] };
    losses.push(await tagNetworkResource(scope, project.inventories.floatingIps, address, labelling));
  }
  return tagsOutcome(losses);
}
