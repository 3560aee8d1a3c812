// Members whose machine has gone without removing them: its finalizer was taken off, or a backup was restored.
import { unlessForbidden } from '../../cloud/lookup/failures.js';
import { few } from '../../cloud/user-error.js';
import { isServerPort, type Port } from '../../openstack/neutron.js';
import type { LoadBalancer, Member } from '../../openstack/octavia.js';
import { ownBalancer, withBalancer } from '../resources/load-balancer.js';
import { isDeleting } from '../kubernetes/metadata.js';
import { needsAction, type Result } from '../framework/result.js';
import { ourListeners } from './load-balancer-changes.js';
import { findLoadBalancer } from './load-balancer.js';
import { machinesOf, type ClusterScope } from './scope.js';

/** No event tells us that a server without a machine has been deleted. */
const RECHECK_MS = 30_000;

export async function removeStaleMembers(scope: ClusterScope): Promise<Result | undefined> {
  const { context, project, call, cluster } = scope;
  const balancer = await findLoadBalancer(scope);
  // When the whole cluster is deleted, the members go with the load balancer.
  if (!balancer || isDeleting(cluster)) return undefined;
  const serving = [];
  for (const { poolId, member } of await membersWithoutMachine(scope, balancer)) {
    if (await mayBeServing(scope, balancer, member)) {
      serving.push({ poolId, member });
      continue;
    }
    return withBalancer(ownBalancer(scope, balancer), (_, edit) =>
      edit(`member ${member.name} to be removed`, async () => {
        await project.api.octavia.members(poolId).remove(member.id, call);
        context.event('Deleted', `Deleted member ${member.name} (${member.id}), whose machine and server have gone`);
      }),
    );
  }
  const [first] = serving;
  if (!first) return undefined;
  const names = few(serving.map(({ member }) => `${member.name} (${member.address})`).sort());
  return needsAction(
    'WaitingForMachines',
    `member ${names} has no machine, but its server still exists; restore the machine, delete the server, or run: openstack loadbalancer member delete ${first.poolId} ${first.member.id}`,
    RECHECK_MS,
  );
}

/** Only members whose names start as ours do, and only in our own pools. */
async function membersWithoutMachine(scope: ClusterScope, balancer: LoadBalancer) {
  const { project, call, names } = scope;
  const parts = await project.loadBalancerParts.get(balancer, call);
  const found = [];
  for (const { listener, pool } of ourListeners(scope, { ...balancer, ...parts })) {
    const { protocol_port: port, default_pool_id: poolId } = listener;
    const wanted = new Set(machinesOf(scope).map(({ metadata }) => names.member(port, metadata.name)));
    for (const member of pool?.members ?? []) {
      if (member.name.startsWith(names.member(port, '')) && !wanted.has(member.name)) found.push({ poolId, member });
    }
  }
  return found;
}

/** Just after a move or a restore, machines have yet to arrive, so it is the cloud that must show the server gone. */
async function mayBeServing(scope: ClusterScope, balancer: LoadBalancer, member: Member): Promise<boolean> {
  const { context, project, call } = scope;
  const ports = await unlessForbidden(
    project.api.neutron.ports.list({ fixed_ips: `ip_address=${member.address}` }, call),
  );
  if (!ports) return true;
  // Other networks of the project may use the same addresses.
  const isInReach = ({ network_id, fixed_ips }: Port) =>
    [balancer.vip_network_id, context.status.network?.id].includes(network_id) ||
    fixed_ips.some(({ subnet_id }) => subnet_id === member.subnet_id);
  const holders = ports.filter(isInReach);
  // On a network that is not ours we do not see other projects' ports, but the health monitor reaches them.
  if (holders.length === 0) return !context.object.spec.managedSubnets?.length && member.operating_status === 'ONLINE';
  // Neutron may have given the address to another of the cluster's machines since.
  const known = new Set(machinesOf(scope).map(({ status }) => status?.instanceID));
  return holders.some((port) => isServerPort(port) && !known.has(port.device_id));
}
