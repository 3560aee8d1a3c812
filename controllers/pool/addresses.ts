import type { OpenStackFloatingIPPool } from '../../api/index.js';
import { poolDescription, poolTag } from '../../cloud/names.js';
import { UserError } from '../../cloud/user-error.js';
import { tagNetworkResource } from '../../cloud/tags/apply.js';
import type { FloatingIp } from '../../openstack/neutron.js';
import { keyOf } from '../../runtime/objects.js';
import { clusterOf, openStackClusterOf } from '../kubernetes/informers.js';
import { dropFloatingIp, findAddress, releaseIfNamed } from '../resources/floating-ip.js';
import { siblingKey } from '../kubernetes/metadata.js';
import { done, type Result } from '../framework/result.js';
import type { ReconcileContext, Scope } from '../framework/context.js';
import { desiredTagsOf, tagsResult } from '../resources/tags.js';

export type PoolScope = Scope<OpenStackFloatingIPPool>;

/** The addresses that the pool has allocated, by slot. */
export const allocated = ({ resources, project }: PoolScope) => resources.findAll(project.caches.floatingIps);

export const handedOut = ({ deps, context }: PoolScope) =>
  deps.informers.addresses.byIndex('pool', keyOf(context.object.metadata));

export function nextSlot({ owned }: PoolScope): string {
  let index = 0;
  while (owned.idOf(`floatingip.${index}`)) index++;
  return `floatingip.${index}`;
}

/**
 * The network is chosen once for each generation. It is dropped before any step can fail, because a pass that fails
 * reports the new generation as observed too.
 */
export function forgetEditedNetwork({ object, status }: ReconcileContext<OpenStackFloatingIPPool>): void {
  if (status.observedGeneration !== object.metadata.generation) status.floatingIPNetwork = undefined;
}

export async function findNetwork({ context, project }: PoolScope): Promise<undefined> {
  if (context.status.floatingIPNetwork) return;
  const network = await project.references.externalNetwork(context.object.spec.floatingIPNetwork);
  if (!network)
    throw new UserError(
      'ReferenceNotFound',
      `project ${project.name} has no external network to allocate from; ask the cloud's operator for one`,
    );
  context.status.floatingIPNetwork = { id: network.id, name: network.name };
}

/** An address that `preAllocatedFloatingIPs` has come to name is the user's from now on, even if it leaves the list. */
export async function releaseNamed(scope: PoolScope): Promise<undefined> {
  const { preAllocatedFloatingIPs = [] } = scope.context.object.spec;
  if (preAllocatedFloatingIPs.length === 0) return;
  for (const [slot, { floating_ip_address: address }] of await allocated(scope))
    if (preAllocatedFloatingIPs.includes(address)) await releaseIfNamed(scope, slot, address);
}

/** An address that nobody has: one of the user's, one that was given back, or else a new one. */
export async function takeAddress(scope: PoolScope, taken: Set<string>): Promise<string> {
  const { context, resources, project } = scope;
  const { preAllocatedFloatingIPs = [], maxIPs } = context.object.spec;
  const ours = [...(await allocated(scope)).values()].map(({ floating_ip_address }) => floating_ip_address);
  for (const address of [...preAllocatedFloatingIPs, ...ours].filter((each) => !taken.has(each))) {
    // After a move, one may be attached whose IPAddress has yet to arrive.
    const found = await findAddress(scope, address);
    const failed = new Set(context.status.failedIPs);
    if (found) failed.delete(address);
    else failed.add(address);
    context.status.failedIPs = failed.size > 0 ? [...failed] : undefined;
    if (found && !found.port_id) return address;
  }
  if (maxIPs !== undefined && ours.length >= maxIPs) {
    throw new UserError(
      'MaxIPsReached',
      `all ${maxIPs} addresses that pool ${context.object.metadata.name} may allocate are taken; raise maxIPs`,
    );
  }
  const body = {
    floating_network_id: context.status.floatingIPNetwork?.id,
    description: poolDescription(context.object.metadata.name),
  };
  return (await resources.create(project.caches.floatingIps, nextSlot(scope), body)).floating_ip_address;
}

export async function releaseWhere(
  scope: PoolScope,
  chosen: (address: FloatingIp, slot: string) => boolean,
): Promise<undefined> {
  const { preAllocatedFloatingIPs = [] } = scope.context.object.spec;
  for (const [slot, address] of await allocated(scope)) {
    if (chosen(address, slot))
      await dropFloatingIp(
        scope,
        slot,
        preAllocatedFloatingIPs.find((each) => each === address.floating_ip_address),
      );
  }
}

/** A machine that had claimed such an address says so in its own conditions. */
export async function forgetDeletedAddresses(scope: PoolScope): Promise<undefined> {
  const { context, owned } = scope;
  const existing = await allocated(scope);
  for (const slot of owned.slots().filter((each) => !existing.has(each))) {
    context.event('Repaired', `Floating IP ${owned.idOf(slot)} had been deleted; took it out of the pool`);
    owned.forget(slot);
  }
}

export async function reportAddresses(scope: PoolScope): Promise<Result> {
  const { status, object } = scope.context;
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
export async function syncTags(scope: PoolScope): Promise<Result> {
  const { deps, context, project } = scope;
  const { informers } = deps;
  const claims = new Map(
    handedOut(scope).map((each) => [
      each.spec.address,
      informers.claims.get(siblingKey(each, each.spec.claimRef.name)),
    ]),
  );
  const losses = [];
  for (const address of (await allocated(scope)).values()) {
    const claim = claims.get(address.floating_ip_address);
    const cluster = claim && clusterOf(informers, claim);
    const infrastructure = claim && openStackClusterOf(informers, claim);
    const { labels, tags } =
      cluster && infrastructure ? desiredTagsOf(cluster, infrastructure) : { labels: {}, tags: [] };
    const desiredTags = { labels, tags: [poolTag(context.object.metadata.name), ...tags] };
    losses.push(await tagNetworkResource(scope, project.caches.floatingIps, address, desiredTags));
  }
  return tagsResult(losses);
}
