// A control plane machine's members in the API's load balancer. Each is added and removed by itself: a batch update
// would empty the pool just after a move, when the other machines have yet to arrive.
import type { OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import { familyOf } from '../../cloud/ip.js';
import { namesOf } from '../../cloud/names.js';
import { Problem } from '../../cloud/problem.js';
import type { Project } from '../../cloud/project.js';
import { assertSameProject, recordOf } from '../../cloud/record.js';
import type { LoadBalancer } from '../../openstack/octavia.js';
import { awaitingBalancer, balancedPorts, balancerInError, loadBalancerSpec, withBalancer } from '../balancer.js';
import { clusterOf, isControlPlane, openStackClusterOf } from '../caches.js';
import { clusterNameOf, isDeleting } from '../metadata.js';
import { blocked, done, type Outcome } from '../reconcile/outcome.js';
import type { Scope } from '../reconcile/pass.js';
import { findPorts, mainPort } from '../server/ports.js';
import type { MachineScope } from './scope.js';

export async function joinBalancer(scope: MachineScope): Promise<Outcome | undefined> {
  const { blueprint, openStackCluster, engine, call } = scope;
  const { spec, status } = blueprint.cluster;
  if (blueprint.role !== 'controlplane' || !loadBalancerSpec(spec)) return undefined;
  const id = status.apiServerManagedLoadBalancer?.id;
  if (!id) return awaitingBalancer("the cluster's load balancer");
  const ports = balancedPorts(spec);

  const join = async (project: Project, balancer: LoadBalancer) => {
    const { octavia } = project.api;
    const listeners = await octavia.listeners.list({ loadbalancer_id: id }, call);
    for (const port of ports) {
      const poolId = listeners.find(({ protocol_port }) => protocol_port === port)?.default_pool_id;
      if (!poolId) return awaitingBalancer(`the load balancer's pool for port ${port}`);
      const name = blueprint.names.member(port, blueprint.name);
      const members = octavia.members(poolId);
      const member = (await members.list({}, call)).find((each) => each.name === name);
      if (member?.provisioning_status === 'ACTIVE') continue;
      if (balancer.provisioning_status === 'ERROR') throw balancerInError(balancer);
      if (member?.provisioning_status === 'ERROR') {
        await members.remove(member.id, call);
        throw new Problem(
          'LoadBalancerMemberError',
          `member ${name} went into ERROR and will be made again; if this lasts, ask the cloud's operator`,
        );
      }
      if (!member) await members.create({ name, protocol_port: port, ...(await memberAddress(scope, balancer)) }, call);
      return awaitingBalancer(`member ${name} to be ACTIVE`);
    }
    return undefined;
  };
  const gone = blocked('ResourceDeleted', `load balancer ${id} is gone; replace the cluster`);
  const unfinished = await engine.routine('members', [id, ports], async () => {
    const project = await projectOf(scope, openStackCluster);
    return withBalancer(project, id, call, (balancer) => join(project, balancer), gone);
  });
  return unfinished ?? done;
}

export async function leaveBalancer(scope: Scope<OpenStackMachine>): Promise<Outcome | undefined> {
  const { pass, world, call, engine } = scope;
  const { object } = pass;
  const cluster = openStackClusterOf(world.caches, object);
  // When the whole cluster goes, the members go with the load balancer.
  const ending = [cluster, clusterOf(world.caches, object)].some((each) => each && isDeleting(each));
  if (!isControlPlane(object) || !cluster || !loadBalancerSpec(cluster.spec) || ending) return undefined;
  const id = cluster.status?.apiServerManagedLoadBalancer?.id;
  if (!id)
    return object.spec.providerID ? awaitingBalancer("the cluster's status to name its load balancer") : undefined;

  const names = namesOf(object.metadata.namespace ?? '', clusterNameOf(object) ?? '');
  const leave = async ({ api: { octavia } }: Project, balancer: LoadBalancer) => {
    for (const { protocol_port, default_pool_id } of await octavia.listeners.list({ loadbalancer_id: id }, call)) {
      if (!default_pool_id) continue;
      const name = names.member(protocol_port, object.metadata.name);
      const member = (await octavia.members(default_pool_id).list({}, call)).find((each) => each.name === name);
      if (!member) continue;
      if (balancer.provisioning_status === 'ERROR') throw balancerInError(balancer);
      await octavia.members(default_pool_id).remove(member.id, call);
      return awaitingBalancer(`member ${name} to be removed`);
    }
    return undefined;
  };
  return engine.routine('members-removed', id, async () => {
    const project = await projectOf(scope, cluster);
    return withBalancer(project, id, call, (balancer) => leave(project, balancer));
  });
}

/** The load balancer is the cluster's, and the machine may have credentials of its own. */
async function projectOf({ world, call }: Scope, cluster: OpenStackCluster): Promise<Project> {
  const { project } = await world.credentials.open(cluster, cluster.spec.identityRef, call);
  const record = recordOf(cluster);
  if (record) assertSameProject(record, project);
  return project;
}

async function memberAddress(scope: MachineScope, balancer: LoadBalancer) {
  const { blueprint, project } = scope;
  const { primarySubnet } = blueprint.cluster.spec;
  const port = mainPort(await findPorts(scope, blueprint), blueprint);
  const addresses = port?.fixed_ips ?? [];
  const primary =
    primarySubnet && (await project.references.subnet(primarySubnet, blueprint.cluster.status.network?.id));
  const chosen =
    addresses.find(({ subnet_id }) => subnet_id === primary?.id) ??
    addresses.find(({ ip_address }) => familyOf(ip_address) === familyOf(balancer.vip_address)) ??
    addresses[0];
  if (!chosen)
    throw new Problem(
      'LoadBalancerMemberError',
      'the server has no fixed IP for the load balancer to reach; give it a port with one',
    );
  return {
    address: chosen.ip_address,
    subnet_id: port?.network_id === balancer.vip_network_id ? undefined : chosen.subnet_id,
  };
}
