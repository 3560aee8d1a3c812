// With `removeDeletingMembers`, a machine leaves the load balancer while its API server still answers. The Machine's
// deletion waits for that: see control-plane/deletion-hook.ts.
import type { OpenStackMachine } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import type { Member } from '../../openstack/octavia.js';
import { done, waiting, type Result } from '../framework/result.js';
import { clusterKeyOfMachine } from '../kubernetes/informers.js';
import { isDeleting } from '../kubernetes/metadata.js';
import {
  apiPortOf,
  isInService,
  partsOn,
  withBalancer,
  type BalancerWithParts,
  type EditBalancer,
} from '../resources/load-balancer.js';
import { INGRESS } from './ingress.js';
import { accessTo, isLeavingEarly, membersOf, projectOf, recordedBalancerId } from './members.js';
import type { MachineScope } from './scope.js';

/** Octavia tells nobody when a member's health changes. */
const HEALTH_POLL_MS = 3000;

export const hasLeftPools = (machine: OpenStackMachine) => conditionOf(machine, INGRESS)?.reason === 'MemberRemoved';

/** Whether the Machine's deletion has nothing more to wait for. */
export const isReadyToStop = (machine: OpenStackMachine) =>
  hasLeftPools(machine) || conditionOf(machine, INGRESS)?.reason === 'LastMember';

export async function leaveEarly(scope: MachineScope): Promise<Result | undefined> {
  if (!isLeavingEarly(scope)) return undefined;
  const removed = waiting(
    'MemberRemoved',
    'its Machine is being deleted, so it takes no more traffic from the load balancer',
  );
  if (hasLeftPools(scope.context.object)) return removed;
  const id = recordedBalancerId(scope);
  if (!id) return waiting('WaitingForLoadBalancer', "waiting for the cluster's status to name its load balancer");

  const { context, openStackCluster, call } = scope;
  const project = await projectOf(scope, openStackCluster);
  const leave = async (balancer: BalancerWithParts, edit: EditBalancer) => {
    const [member] = membersOf(context.object, balancer);
    if (!member) return undefined;
    const remove = () => project.api.octavia.members(member.poolId).remove(member.id, call);
    return whyStay(scope, balancer) ?? edit(`member ${member.name} to be removed`, remove);
  };
  return (await withBalancer(accessTo(openStackCluster, { project, id, call }), leave)) ?? removed;
}

function whyStay({ deps, machine, serverSpec }: MachineScope, balancer: BalancerWithParts): Result | undefined {
  const port = apiPortOf(serverSpec.cluster.spec);
  const members = partsOn(balancer, port).pool?.members ?? [];
  const own = members.find(({ name }) => name === serverSpec.names.member(port, serverSpec.name));
  if (!own) return undefined;
  const leaving = deps.informers.machines
    .byIndex('controlPlane', clusterKeyOfMachine(machine))
    .filter(isDeleting)
    .map(({ spec }) => serverSpec.names.member(port, spec.infrastructureRef.name ?? ''));
  const others = members.filter((each) => each !== own && isInService(each) && !leaving.includes(each.name));
  if (others.length === 0)
    return { ...done, reason: 'LastMember', message: 'it is the last member, so it stays until its server is deleted' };
  // A member that is not known to be healthy is no loss, and some providers never say.
  if (!isHealthy(own) || others.some(isHealthy)) return undefined;
  return waiting('WaitingForLoadBalancer', 'waiting for another member to pass its health check', HEALTH_POLL_MS);
}

const isHealthy = ({ operating_status }: Member) => operating_status === 'ONLINE';
