// A control plane machine's members in the API's load balancer. Each is added and removed by itself: a batch update
// would empty the pool just after a move, when the other machines have yet to arrive.
import type { OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import { FRESH_LIST } from '../../cloud/cache/resource-cache.js';
import { familyOf, isSameAddress } from '../../cloud/ip.js';
import { parseMark } from '../../cloud/ownership/mark.js';
import { namesOf } from '../../cloud/names.js';
import { UserError } from '../../cloud/user-error.js';
import type { Project } from '../../cloud/project.js';
import { assertSameProject, ownerOf, recordOf } from '../../cloud/ownership/record.js';
import type { Collection } from '../../openstack/collection.js';
import type { LoadBalancer, Member } from '../../openstack/octavia.js';
import {
  awaitingBalancer,
  balancedPorts,
  balancerInError,
  loadBalancerSpec,
  unlessMarked,
  withBalancer,
  type BalancerAccess,
  type EditBalancer,
} from '../resources/load-balancer.js';
import { clusterOf, isControlPlane, openStackClusterOf } from '../kubernetes/informers.js';
import { isExternallyManaged } from '../cluster/scope.js';
import { clusterNameOf, isDeleting } from '../kubernetes/metadata.js';
import { needsAction, done, waiting, type Result } from '../framework/result.js';
import type { Scope } from '../framework/context.js';
import { findPorts, mainPort } from '../resources/server/ports.js';
import { isBeingTakenOver } from '../kubernetes/capo.js';
import type { MachineScope } from './scope.js';

export function memberInputs({ serverSpec: { cluster } }: MachineScope): unknown {
  return [cluster.status.apiServerManagedLoadBalancer?.id, balancedPorts(cluster.spec)];
}

export async function joinBalancer(scope: MachineScope): Promise<Result | undefined> {
  const { serverSpec, openStackCluster, call } = scope;
  const { spec, status } = serverSpec.cluster;
  if (serverSpec.role !== 'controlplane' || !loadBalancerSpec(spec)) return undefined;
  const id = status.apiServerManagedLoadBalancer?.id;
  if (!id) return awaitingBalancer("the cluster's load balancer");
  const ports = balancedPorts(spec);

  const whenGone = needsAction('ResourceDeleted', `load balancer ${id} is gone; replace the cluster`);
  const project = await projectOf(scope, openStackCluster);
  const { octavia } = project.api;
  const join = async (balancer: LoadBalancer, edit: EditBalancer) => {
    const listeners = await octavia.listeners.list({ loadbalancer_id: id }, call);
    for (const port of ports) {
      const poolId = listeners.find(({ protocol_port }) => protocol_port === port)?.default_pool_id;
      if (!poolId) return awaitingBalancer(`the load balancer's pool for port ${port}`);
      const wait = await joinPool(scope, { balancer, edit, port, members: octavia.members(poolId) });
      if (wait) return wait;
    }
    return undefined;
  };
  return (await withBalancer(accessTo(openStackCluster, { project, id, call, whenGone }), join)) ?? done;
}

interface PoolAccess {
  balancer: LoadBalancer;
  edit: EditBalancer;
  port: number;
  members: Collection<Member>;
}

async function joinPool(scope: MachineScope, pool: PoolAccess): Promise<Result | undefined> {
  const { context, serverSpec, call } = scope;
  const { balancer, edit, port, members } = pool;
  const name = serverSpec.names.member(port, serverSpec.name);
  const all = await members.list({}, call);
  const member = all.find((each) => each.name === name);
  const active = `member ${name} to be ACTIVE`;

  if (member?.provisioning_status === 'ERROR') {
    return edit(active, async () => {
      await members.remove(member.id, call);
      throw new UserError(
        'LoadBalancerMemberError',
        `member ${name} went into ERROR and will be made again; if this lasts, ask the cloud's operator`,
      );
    });
  }
  if (member && member.provisioning_status !== 'ACTIVE') return awaitingBalancer(active);
  if (member && (await hasAddress(scope, member.address))) return undefined;

  const wanted = await memberAddress(scope, balancer);
  // Octavia takes each address once in a pool, and ours may have been an earlier machine's.
  const stale =
    member ?? all.find((each) => each.protocol_port === port && isSameAddress(each.address, wanted.address));
  if (!stale) return edit(active, () => members.create({ name, protocol_port: port, ...wanted }, call));
  // Somebody has added this machine under a name of their own.
  if (!stale.name.startsWith(serverSpec.names.member(port, ''))) return undefined;
  return edit(`member ${stale.name} to be replaced`, async () => {
    await members.remove(stale.id, call);
    context.event('Deleted', `Deleted member ${stale.name} at ${stale.address}, to make way for this machine's`);
  });
}

export function recordedBalancerId({ deps, context }: Scope<OpenStackMachine>): string | undefined {
  return openStackClusterOf(deps.informers, context.object)?.status?.apiServerManagedLoadBalancer?.id;
}

export async function leaveBalancer(scope: Scope<OpenStackMachine>): Promise<Result | undefined> {
  const { context, deps, call } = scope;
  const { object } = context;
  const cluster = openStackClusterOf(deps.informers, object);
  // When the whole cluster goes, the members go with the load balancer.
  const ending = [cluster, clusterOf(deps.informers, object)].some((each) => each && isDeleting(each));
  if (!isControlPlane(object) || !cluster || !loadBalancerSpec(cluster.spec) || ending) return undefined;
  const recordedId = recordedBalancerId(scope);
  if (!recordedId && !object.spec.providerID) return undefined;

  const names = namesOf(object.metadata.namespace ?? '', clusterNameOf(object) ?? '');
  const leave = async ({ api: { octavia } }: Project, balancer: LoadBalancer, edit: EditBalancer) => {
    const listeners = await octavia.listeners.list({ loadbalancer_id: balancer.id }, call);
    for (const { protocol_port, default_pool_id } of listeners) {
      if (!default_pool_id) continue;
      const name = names.member(protocol_port, object.metadata.name);
      const members = octavia.members(default_pool_id);
      const member = (await members.list({}, call)).find((each) => each.name === name);
      if (!member) continue;
      // The deletion must not depend on a load balancer that is closed to us. The cluster clears up once it may.
      if (balancer.provisioning_status === 'ERROR') {
        const { message } = balancerInError(balancer);
        deps.events.warning(object, 'LoadBalancerError', `member ${name} stays for now: ${message}`);
        continue;
      }
      const result = await edit(`member ${name} to be removed`, () => members.remove(member.id, call));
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

function accessTo(cluster: OpenStackCluster, where: Omit<BalancerAccess, 'whyNotOurs'>): BalancerAccess {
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
async function projectOf({ deps, call }: Scope, cluster: OpenStackCluster): Promise<Project> {
  const { project } = await deps.credentials.open(cluster, cluster.spec.identityRef, call);
  const record = recordOf(cluster);
  if (record) assertSameProject(record, project);
  return project;
}

/** Any of the server's will do, since CAPO may have chosen another than we would. */
async function hasAddress(scope: MachineScope, address: string): Promise<boolean> {
  const ports = await findPorts(scope, scope.serverSpec);
  const own = [
    ...ports.flatMap((port) => port?.fixed_ips.map(({ ip_address }) => ip_address) ?? []),
    ...(scope.context.status.addresses?.map((each) => each.address) ?? []),
  ];
  return own.some((each) => isSameAddress(each, address));
}

async function memberAddress(scope: MachineScope, balancer: LoadBalancer) {
  const { serverSpec, project } = scope;
  const { primarySubnet } = serverSpec.cluster.spec;
  const port = mainPort(await findPorts(scope, serverSpec), serverSpec);
  const addresses = port?.fixed_ips ?? [];
  const primary =
    primarySubnet && (await project.references.subnet(primarySubnet, serverSpec.cluster.status.network?.id));
  const chosen =
    addresses.find(({ subnet_id }) => subnet_id === primary?.id) ??
    addresses.find(({ subnet_id }) => subnet_id === balancer.vip_subnet_id) ??
    addresses.find(({ ip_address }) => familyOf(ip_address) === familyOf(balancer.vip_address)) ??
    addresses[0];
  if (!chosen)
    throw new UserError(
      'LoadBalancerMemberError',
      'the server has no fixed IP for the load balancer to reach; give it a port with one',
    );
  return {
    address: chosen.ip_address,
    // Without one, Octavia looks for the member in the VIP's subnet.
    subnet_id: chosen.subnet_id === balancer.vip_subnet_id ? undefined : chosen.subnet_id,
  };
}
