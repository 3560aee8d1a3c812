import type { OpenStackCluster } from '../../api/index.js';
import { openStackMachines } from '../../api/resources.js';
import { few } from '../../cloud/user-error.js';
import type { KubeObject } from '../../runtime/objects.js';
import { awaitingBalancer, BALANCER_SLOT, isImmutable, loadBalancerSpec } from '../resources/load-balancer.js';
import { clusterOf } from '../kubernetes/informers.js';
import { dropFloatingIp } from '../resources/floating-ip.js';
import { CLUSTER_NAME_LABEL } from '../kubernetes/other-kinds.js';
import { waiting, type Result } from '../framework/result.js';
import type { Scope } from '../framework/context.js';
import { API_ADDRESS_SLOT } from './api-address.js';
import { machinesOf, nameOfCluster } from './scope.js';

const UNSEEN_MACHINES_POLL_MS = 2000;
const MOST_NAMED = 3;

export async function waitForMachines(scope: Scope<OpenStackCluster>): Promise<Result | undefined> {
  const { deps, context, owned, call } = scope;
  // A copy under another name has the original's cluster name, and those machines are not going anywhere.
  const named = clusterOf(deps.informers, context.object)?.spec?.infrastructureRef?.name;
  if (named && named !== context.object.metadata.name && !owned.hasAny()) return undefined;
  // The last few are named. To count down the rest would cost a write for each.
  const wait = (left: KubeObject[], requeueAfterMs?: number) => {
    const names = left.length <= MOST_NAMED ? `: ${few(left.map(({ metadata }) => metadata.name).sort())}` : '';
    return left.length > 0
      ? waiting('WaitingForMachines', `waiting for the cluster's machines to be deleted${names}`, requeueAfterMs)
      : undefined;
  };
  const cached = wait(machinesOf(scope));
  if (cached) return cached;
  // The cache may lag, and does not show the machines of another instance of the manager.
  const labelSelector = `${CLUSTER_NAME_LABEL}=${nameOfCluster(context.object).slice(0, 63)}`;
  const selection = { namespace: context.object.metadata.namespace, labelSelector, metadataOnly: true };
  return wait(await deps.kube.list(openStackMachines, selection, call.signal), UNSEEN_MACHINES_POLL_MS);
}

export async function deleteEndpoint(scope: Scope<OpenStackCluster>): Promise<Result | undefined> {
  const { context, resources, owned, project } = scope;
  const { spec } = context.object;
  await dropFloatingIp(scope, API_ADDRESS_SLOT, spec.apiServer?.floatingIP);
  await resources.delete(project.caches.ports);
  // A cloud may have no Octavia, so it is asked only where it can have been used.
  if (!loadBalancerSpec(spec) && !owned.hasAny((slot) => slot === BALANCER_SLOT)) return undefined;
  try {
    const [balancer] = await resources.delete(project.caches.loadBalancers);
    return balancer && awaitingBalancer(`load balancer ${balancer.id} to be deleted`);
  } catch (error) {
    if (!isImmutable(error)) throw error;
    resources.invalidate();
    return awaitingBalancer('the load balancer to finish a change, so that it can be deleted');
  }
}

export async function deleteGroups({ resources, project }: Scope<OpenStackCluster>): Promise<undefined> {
  await resources.delete(project.caches.serverGroups);
  await resources.delete(project.caches.securityGroups);
}
