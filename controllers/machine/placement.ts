import { conditionOf } from '../../api/validation/evidence.js';
import { UserError } from '../../cloud/user-error.js';
import { OpenStackError } from '../../openstack/errors.js';
import type { Server } from '../../openstack/nova.js';
import { wantedGroupOf } from '../cluster/server-groups.js';
import { needsAction, waiting, type OrWait, type Result } from '../framework/result.js';
import { hasNoValidHost } from '../resources/server/state.js';
import type { MachineScope } from './scope.js';

/** The cluster's managed server group for this machine, if it is to have one. */
export function managedGroup({ context, project, openStackCluster }: MachineScope): OrWait<{ id?: string }> {
  const { spec, status } = openStackCluster;
  const wanted = wantedGroupOf(spec, context.object);
  // A server group cannot be shared with another project or region, and an externally managed cluster has none.
  if (!wanted || status?.ownership?.projectID !== project.id || status.ownership.region !== project.region)
    return { value: {} };
  const group = status.serverGroups?.find(({ name, policy }) => name === wanted.name && policy === wanted.policy);
  if (group) return { value: group };
  const why = conditionOf(openStackCluster, 'ServerGroupsReady')?.message;
  const message = `waiting for the cluster's server group ${wanted.name}${why ? `: ${why}` : ''}`;
  return { wait: waiting('WaitingForServerGroup', message) };
}

export function explainFullGroup(error: unknown, { context }: MachineScope): unknown {
  if (!(error instanceof OpenStackError) || !/servers in group|server_group_members/i.test(error.message)) return error;
  return new UserError(
    'ServerGroupFull',
    `server group ${context.status.resolved?.serverGroupID ?? ''} is full; raise the project's server_group_members quota, spread the machines over more MachineDeployments, or remove managedServerGroups.workers from the OpenStackCluster`,
  );
}

/** Nova says only "No valid host", whether hard anti-affinity has run out of hypervisors or a flavor fits on none. */
export async function explainNoHost(
  { context, project, call }: MachineScope,
  server: Server,
  fault: string,
): Promise<Result | undefined> {
  if (!hasNoValidHost(server)) return undefined;
  const { serverGroupID: groupId, failedFlavors } = context.status.resolved ?? {};
  const group = groupId ? await project.api.nova.serverGroups.get(groupId, call) : undefined;
  if (group?.policies.includes('anti-affinity')) {
    return needsAction(
      'NoHostInServerGroup',
      `server ${server.id} is in ERROR: ${fault}. Server group ${group.id} has the policy anti-affinity, so each member needs a hypervisor of its own, and a rollout needs a spare one; use fewer replicas, maxSurge 0 or soft-anti-affinity, and replace the machine`,
    );
  }
  if (!failedFlavors || context.provisioned) return undefined;
  return needsAction(
    'InstanceStateError',
    `server ${server.id} is in ERROR: ${fault}. Nova has found no host for any of ${failedFlavors.join(', ')}; add another to fallbackFlavors, or replace the machine once there is room`,
  );
}
