import type { Losses } from '../../cloud/tags/encode.js';
import type { Inventory } from '../../cloud/cache/resource-cache.js';
import type { TaggedKind } from '../../cloud/kinds/kinds.js';
import { tagNetworkResource } from '../../cloud/tags/apply.js';
import type { Described } from '../../openstack/collection.js';
import type { Outcome } from '../framework/result.js';
import { labelServer } from '../resources/server/tags.js';
import { tagsOutcome } from '../resources/tags.js';
import { bastionBlueprint } from './bastion.js';
import type { ClusterScope } from './scope.js';
import { VIP_SLOT } from './virtual-ip.js';

/** The load balancer's tags are changes like its others, and are made with them. */
export async function syncTags(scope: ClusterScope): Promise<Outcome> {
  const { engine, ledger, project, labelling } = scope;
  const { networks, subnets, routers, securityGroups, floatingIps, ports } = project.inventories;
  const losses: Losses[] = [];
  const tagAll = async <R extends Described>(inventory: Inventory<R, TaggedKind<R>>, only?: string) => {
    for (const [slot] of ledger.slots()) {
      if (project.inventoryOf(slot) !== inventory || (only && slot !== only)) continue;
      const resource = await engine.find(inventory, slot);
      if (resource) losses.push(await tagNetworkResource(scope, inventory, resource, labelling));
    }
  };
  await tagAll(networks);
  await tagAll(subnets);
  await tagAll(routers);
  await tagAll(securityGroups);
  await tagAll(floatingIps);
  await tagAll(ports, VIP_SLOT);

  const blueprint = await bastionBlueprint(scope);
  const bastion = blueprint && ledger.idOf(blueprint.slots.server) ? await labelServer(scope, blueprint) : undefined;
  return bastion?.wait ?? tagsOutcome([...losses, ...(bastion?.losses ?? [])]);
}
