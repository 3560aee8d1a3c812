// Deletes what the cloud controller has created for Services of type LoadBalancer.
import type { Blocker } from '../../../cloud/blockers.js';
import { findServiceBalancers, listIfServed } from '../../../cloud/workload/leftovers.js';
import { clusterOfGroup, isOfService } from '../../../cloud/workload/marks.js';
import { ownsFloatingIp } from '../../../cloud/workload/proof.js';
import type { LoadBalancer } from '../../../openstack/octavia.js';
import type { Result } from '../../framework/result.js';
import { awaitingBalancer, isImmutable } from '../../resources/load-balancer.js';
import { deleteLeftovers, deletes, reportKept, type CleanupScope } from './cleanup.js';
import { workloadNameOf } from './name.js';

/** The floating IPs go first. Deleting a load balancer detaches its address, and that link may be the only proof. */
export async function deleteServiceBalancers(scope: CleanupScope): Promise<Result | undefined> {
  const { project, resources, call } = scope;
  const { networks, loadBalancers } = project.caches;
  if (!deletes(scope, 'loadBalancers') && !deletes(scope, 'floatingIPs')) return undefined;
  const networkIds = (await resources.findWithDuplicates(networks)).map(({ resource }) => resource.id);
  const { ours, shared } = await findServiceBalancers(project, { name: workloadNameOf(scope), networkIds }, call);
  await releaseAddresses(scope, ours);
  if (!deletes(scope, 'loadBalancers')) return undefined;

  for (const each of shared) reportKept(scope, loadBalancers.kind, each, "another cluster's Service uses it");
  try {
    const [busy] = await deleteLeftovers(scope, 'loadBalancers', loadBalancers.kind, ours);
    return busy && awaitingBalancer(`load balancer ${busy.name} (${busy.id}) to be deleted`);
  } catch (error) {
    if (!isImmutable(error)) throw error;
    return awaitingBalancer("a Service's load balancer to finish a change, so that it can be deleted");
  }
}

async function releaseAddresses(scope: CleanupScope, balancers: LoadBalancer[]): Promise<void> {
  const { kind } = scope.project.caches.floatingIps;
  const isAsked = deletes(scope, 'floatingIPs');
  if (!isAsked && balancers.length === 0) return;
  const workload = { name: workloadNameOf(scope) };
  const addresses = (await listIfServed(kind, scope.call)).filter((each) => ownsFloatingIp(each, balancers, workload));
  if (isAsked) await deleteLeftovers(scope, 'floatingIPs', kind, addresses);
  else for (const each of addresses) reportKept(scope, kind, each, 'spec.workloadCleanup.floatingIPs is Retain');
}

/** Only their description tells whose they are, now that the ports which had them have gone. */
export async function deleteServiceGroups(scope: CleanupScope): Promise<undefined> {
  if (!deletes(scope, 'loadBalancers')) return;
  const { kind } = scope.project.caches.securityGroups;
  const name = workloadNameOf(scope);
  const groups = (await listIfServed(kind, scope.call)).filter((group) => clusterOfGroup(group) === name);
  await deleteLeftovers(scope, 'loadBalancers', kind, groups);
}

/** What to say if a Service's load balancer is among the things that keep the network from being deleted. */
export function cleanupAdvice(scope: CleanupScope, blockers: Blocker[]): string | undefined {
  if (!blockers.some(({ balancerName = '' }) => isOfService(balancerName))) return undefined;
  return deletes(scope, 'loadBalancers')
    ? 'spec.workloadCleanup spares a load balancer that another cluster may be using, so remove that cluster or its Service'
    : `set spec.workloadCleanup.loadBalancers of OpenStackCluster ${scope.context.object.metadata.name} to Delete, to have the load balancers of its Services deleted`;
}
