import type { Losses } from '../../cloud/tags/encode.js';
import type { ResourceCache } from '../../cloud/cache/resource-cache.js';
import type { TaggedKind } from '../../cloud/kinds/kinds.js';
import { tagNetworkResource } from '../../cloud/tags/apply.js';
import type { Described } from '../../openstack/collection.js';
import type { Result } from '../framework/result.js';
import { syncServerTags } from '../resources/server/tags.js';
import { tagsResult } from '../resources/tags.js';
import { generationIn } from './bastion-generation.js';
import { bastionServerSpec } from './bastion.js';
import type { ClusterScope } from './scope.js';
import { VIP_SLOT } from './virtual-ip.js';

/** Tags all that the cluster owns, apart from its load balancer. */
export async function syncTags(scope: ClusterScope): Promise<Result> {
  const { resources, owned, project, desiredTags } = scope;
  const { networks, subnets, routers, securityGroups, floatingIps, ports } = project.caches;
  const losses: Losses[] = [];
  const tagAll = async <R extends Described>(cache: ResourceCache<R, TaggedKind<R>>, only?: string) => {
    for (const slot of owned.slots()) {
      if (project.cacheOf(slot) !== cache || (only && slot !== only)) continue;
      const resource = await resources.find(cache, slot);
      if (resource) losses.push(await tagNetworkResource(scope, cache, resource, desiredTags));
    }
  };
  await tagAll(networks);
  await tagAll(subnets);
  await tagAll(routers);
  await tagAll(securityGroups);
  await tagAll(floatingIps);
  await tagAll(ports, VIP_SLOT);

  const serverSpec = await bastionServerSpec(scope);
  const hasBastion = serverSpec && owned.hasAny((slot) => generationIn(slot) === generationIn(serverSpec.slots.server));
  return hasBastion ? syncServerTags({ ...scope, serverSpec }, losses) : tagsResult(losses);
}
