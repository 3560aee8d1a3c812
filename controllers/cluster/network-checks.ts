// Whether the networks and subnets that a cluster is built on still work, be they its own or somebody else's.
import { describe } from '../../cloud/blockers.js';
import { unlessForbidden } from '../../cloud/lookup/failures.js';
import { needsAction, type Result } from '../framework/result.js';
import { disabledOrInError } from '../resources/damage.js';
import { usesExternalNetwork } from './desired-resources.js';
import type { ClusterScope } from './scope.js';

const RECHECK_MS = 60_000;

export async function checkNetworks(scope: ClusterScope): Promise<Result | undefined> {
  // A look-up that policy forbids says nothing about what was looked for.
  return scope.context.provisioned ? unlessForbidden(firstFault(scope)) : undefined;
}

async function firstFault(scope: ClusterScope): Promise<Result | undefined> {
  const { context, project, owned, watches, call } = scope;
  const { spec } = context.object;
  const { network, externalNetwork, router } = context.status;
  const { networks, subnets } = project.caches;
  const usesExternal = usesExternalNetwork(spec, owned.hasId(router?.id));
  for (const summary of [network, usesExternal ? externalNetwork : undefined].filter((each) => each !== undefined)) {
    // One that is no longer shared may be shared again, so its absence is not taken from the cache.
    const found = (await watches.get(networks, summary.id, call)) ?? (await networks.read(summary.id, call));
    const fault = found ? disabledOrInError('network', found) : gone(describe('network', summary));
    if (fault) return fault;
  }
  for (const summary of network?.subnets ?? []) {
    const found = (await watches.get(subnets, summary.id, call)) ?? (await readUnlessUnused(scope, summary.id));
    if (found === 'unused') continue;
    if (!found) return gone(describe('subnet', summary));
    if (found.enable_dhcp !== false || !owned.hasId(found.id)) continue;
    return needsAction(
      'ResourceChanged',
      `${describe('subnet', found)} has had DHCP turned off, so servers lose their addresses; to turn it on, run: openstack subnet set --dhcp ${found.id}`,
    );
  }
  return undefined;
}

/** A spec that names only a network takes whatever subnets that has, and Neutron deletes none that is in use. */
async function readUnlessUnused({ context, project, call }: ClusterScope, id: string) {
  const { network } = context.status;
  const { subnets, managedSubnets } = context.object.spec;
  const others = network?.subnets?.filter((each) => each.id !== id);
  const isOfZone = network?.subnets?.some((each) => each.id === id && each.failureDomain);
  if (!network || !others?.length || isOfZone || subnets?.length || managedSubnets?.length)
    return project.caches.subnets.read(id, call);
  context.status.network = { ...network, subnets: others };
  return 'unused';
}

function gone(subject: string): Result {
  return needsAction(
    'ReferenceNotFound',
    `${subject} has been deleted, or is no longer shared with this project; have it shared again, or replace the cluster`,
    RECHECK_MS,
  );
}
