// A control plane machine's members in the API's load balancer. Each is added and removed by itself: a batch update
// would empty the pool just after a move, when the other machines have yet to arrive.
import type { OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import { FRESH_LIST } from '../../cloud/cache/shared-list.js';
import { parseMark } from '../../cloud/ownership/mark.js';
import { namesOf } from '../../cloud/names.js';
import type { Project } from '../../cloud/project.js';
import { assertSameProject, ownerOf, recordOf } from '../../cloud/ownership/record.js';
import type { LoadBalancer } from '../../openstack/octavia.js';
import {
  balancedPorts,
  balancerInError,
  loadBalancerSpec,
  partsOn,
  syncBalancer,
  unlessMarked,
  withBalancer,
  type BalancerAccess,
  type BalancerWithParts,
  type EditBalancer,
} from '../resources/load-balancer.js';
import { clusterOf, isControlPlane, openStackClusterOf } from '../kubernetes/informers.js';
import { isExternallyManaged } from '../cluster/scope.js';
import { clusterNameOf, isDeleting } from '../kubernetes/metadata.js';
import { needsAction, done, waiting, type Result } from '../framework/result.js';
import type { Scope } from '../framework/context.js';
import { isBeingTakenOver } from '../kubernetes/capo.js';
import { joinPool } from './member.js';
import type { MachineScope } from './scope.js';

export async function joinBalancer(scope: MachineScope): Promise<Result | undefined> {
  const { serverSpec, openStackCluster, call } = scope;
  const { spec, status } = serverSpec.cluster;
  if (serverSpec.role !== 'controlplane' || !loadBalancerSpec(spec) || isLeavingEarly(scope)) return undefined;
  const id = status.apiServerManagedLoadBalancer?.id;
  if (!id) {
    const message = `waiting for OpenStackCluster ${openStackCluster.metadata.name} to have its load balancer; see its APIEndpointReady`;
    return waiting('WaitingForLoadBalancer', message);
  }
  const ports = balancedPorts(spec);

  const whenGone = needsAction('ResourceDeleted', `load balancer ${id} has been deleted; replace the cluster`);
  const project = await projectOf(scope, openStackCluster);
  const join = async (balancer: BalancerWithParts, edit: EditBalancer) => {
    for (const port of ports) {
      const { pool } = partsOn(balancer, port);
      if (!pool) {
        const message = `waiting for load balancer ${id} to have a pool for port ${port}; see the conditions of OpenStackCluster ${openStackCluster.metadata.name}`;
        return waiting('WaitingForLoadBalancer', message);
      }
      const members = project.api.octavia.members(pool.id);
      const wait = await joinPool(scope, { balancer, edit, port, pool, members });
      if (wait) return wait;
    }
    return undefined;
  };
  return (await syncBalancer(scope, accessTo(openStackCluster, { project, id, call, whenGone }), join)) ?? done;
}

export function isLeavingEarly(scope: MachineScope): boolean {
  const { role, cluster } = scope.serverSpec;
  if (role !== 'controlplane' || !loadBalancerSpec(cluster.spec)?.removeDeletingMembers) return false;
  return isDeleting(scope.machine) && !isClusterEnding(scope);
}

export function recordedBalancerId({ deps, context }: Scope<OpenStackMachine>): string | undefined {
  return openStackClusterOf(deps.informers, context.object)?.status?.apiServerManagedLoadBalancer?.id;
}

/** When the whole cluster goes, the members go with the load balancer. */
function isClusterEnding({ deps: { informers }, context: { object } }: Scope<OpenStackMachine>): boolean {
  return [openStackClusterOf(informers, object), clusterOf(informers, object)].some((each) => each && isDeleting(each));
}

/** A machine's member in each pool that has one. */
export function membersOf(machine: OpenStackMachine, balancer: BalancerWithParts) {
  const names = namesOf(machine.metadata.namespace ?? '', clusterNameOf(machine) ?? '');
  return balancer.listeners.flatMap(({ protocol_port, default_pool_id: poolId }) => {
    const name = names.member(protocol_port, machine.metadata.name);
    const member = balancer.pools.find(({ id }) => id === poolId)?.members.find((each) => each.name === name);
    return member ? [{ ...member, poolId }] : [];
  });
}

export async function leaveBalancer(scope: Scope<OpenStackMachine>): Promise<Result | undefined> {
  const { context, deps, call } = scope;
  const { object } = context;
  const cluster = openStackClusterOf(deps.informers, object);
  if (!isControlPlane(object) || !cluster || !loadBalancerSpec(cluster.spec) || isClusterEnding(scope))
    return undefined;
  const recordedId = recordedBalancerId(scope);
  if (!recordedId && !object.spec.providerID) return undefined;

  const leave = async ({ api: { octavia } }: Project, balancer: BalancerWithParts, edit: EditBalancer) => {
    for (const { id, name, poolId } of membersOf(object, balancer)) {
      // The deletion must not depend on a load balancer that is closed to us. The cluster clears up once it may.
      if (balancer.provisioning_status === 'ERROR') {
        const { message } = balancerInError(balancer);
        deps.events.warning(object, 'LoadBalancerError', `member ${name} stays for now: ${message}`);
        continue;
      }
      const result = await edit(`member ${name} to be removed`, () => octavia.members(poolId).remove(id, call));
      if (result.reason === 'WaitingForLoadBalancer') return result;
      deps.events.warning(object, 'NotOurs', `member ${name} stays for now: ${result.message}`);
    }
    return undefined;
  };
  const project = await projectOf(scope, cluster);
  const id = recordedId ?? (await findByMark(scope, project, cluster));
  if (!id) return undefined;
  return withBalancer(accessTo(cluster, { project, id, call }), (balancer, edit) => leave(project, balancer, edit));
}

/** After a move, the cluster's status may not name its load balancer yet, or ever again. */
async function findByMark({ call }: Scope, project: Project, cluster: OpenStackCluster): Promise<string | undefined> {
  const record = recordOf(cluster);
  if (!record) return undefined;
  const [balancer] = await project.caches.loadBalancers.marked(ownerOf(cluster, record), FRESH_LIST, call);
  return balancer?.id;
}

export function accessTo(cluster: OpenStackCluster, where: Omit<BalancerAccess, 'whyNotOurs'>): BalancerAccess {
  const whyNotOurs = (balancer: LoadBalancer) => {
    // Nothing of such a cluster's is marked. Its status is how its manager tells us where members belong.
    if (isExternallyManaged(cluster) && !parseMark(balancer.description)) return undefined;
    const record = recordOf(cluster);
    if (record && !isBeingTakenOver(cluster)) return unlessMarked(balancer, ownerOf(cluster, record));
    return waiting(
      'WaitingForClusterInfrastructure',
      `waiting for OpenStackCluster ${cluster.metadata.name} to take over load balancer ${balancer.id}`,
    );
  };
  return { ...where, whyNotOurs };
}

/** The load balancer is the cluster's, and the machine may have credentials of its own. */
export async function projectOf({ deps, call }: Scope, cluster: OpenStackCluster): Promise<Project> {
  const { project } = await deps.credentials.open(cluster, cluster.spec.identityRef, call);
  const record = recordOf(cluster);
  if (record) assertSameProject(record, project);
  return project;
}
