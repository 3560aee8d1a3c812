// Whether the networks and subnets that a cluster is built on still work, be they its own or somebody else's.
import { describe } from '../../cloud/blockers.js';
import { unlessForbidden } from '../../cloud/lookup/failures.js';
import { needsAction, type Result } from '../framework/result.js';
import { disabledOrInError } from '../resources/damage.js';
import type { ClusterScope } from './scope.js';

export async function checkNetworks(scope: ClusterScope): Promise<Result | undefined> {
  // A look-up that policy forbids says nothing about what was looked for.
  return scope.context.provisioned ? unlessForbidden(firstFault(scope)) : undefined;
}

async function firstFault({ context, project, owned, watches, call }: ClusterScope): Promise<Result | undefined> {
  const { network, externalNetwork } = context.status;
  const { networks, subnets } = project.caches;
  for (const summary of [network, externalNetwork].filter((each) => each !== undefined)) {
    const found = await watches.get(networks, summary.id, call);
    const fault = found ? disabledOrInError('network', found) : gone(describe('network', summary));
    if (fault) return fault;
  }
  for (const summary of network?.subnets ?? []) {
    const found = await watches.get(subnets, summary.id, call);
    if (!found) return gone(describe('subnet', summary));
    if (found.enable_dhcp !== false || !owned.hasId(found.id)) continue;
    return needsAction(
      'ResourceChanged',
      `${describe('subnet', found)} has had DHCP turned off, so servers lose their addresses; to turn it on, run: openstack subnet set --dhcp ${found.id}`,
    );
  }
  return undefined;
}

function gone(subject: string): Result {
  return needsAction(
    'ReferenceNotFound',
    `${subject} has been deleted, or is no longer shared with this project; have it shared again, or replace the cluster`,
  );
}
