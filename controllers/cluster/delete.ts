import type { OpenStackCluster } from '../../api/index.js';
import { openStackMachines } from '../../api/resources.js';
import { few } from '../../cloud/user-error.js';
import type { KubeObject } from '../../runtime/objects.js';
import { awaitingBalancer, BALANCER_SLOT, isImmutable, loadBalancerSpec } from '../resources/load-balancer.js';
import { clusterOf } from '../kubernetes/informers.js';
import { dropFloatingIp } from '../resources/floating-ip.js';
import { CLUSTER_NAME_LABEL } from '../kubernetes/other-kinds.js';
import { waiting, type Outcome } from '../framework/result.js';
import type { Scope } from '../framework/context.js';
import { API_ADDRESS_SLOT } from './api-address.js';
import { machinesOf, nameOfCluster } from './scope.js';

type Teardown = Scope<OpenStackCluster>;

const UNSEEN_MACHINES_POLL_MS = 2000;
const MOST_NAMED = 3;

export async function awaitMachines(scope: Teardown): Promise<Outcome | undefined> {
  const { world, pass, ledger, call } = scope;
  // A copy under another name has the original's cluster name, and those machines are not going anywhere.
  const named = clusterOf(world.caches, pass.object)?.spec?.infrastructureRef?.name;
  if (named && named !== pass.object.metadata.name && !ledger.touches(() => true)) return undefined;
  // The last few are named. To count down the rest would cost a write for each.
  const wait = (left: KubeObject[], againMs?: number) => {
    const names = left.length <= MOST_NAMED ? `: ${few(left.map(({ metadata }) => metadata.name).sort())}` : '';
    return left.length > 0
      ? waiting('WaitingForMachines', `waiting for the cluster's machines to be deleted${names}`, againMs)
      : undefined;
  };
  const cached = wait(machinesOf(scope));
  if (cached) return cached;
  // The cache may lag, and does not show the machines of another instance of the manager.
  const labelSelector = `${CLUSTER_NAME_LABEL}=${nameOfCluster(pass.object).slice(0, 63)}`;
  const selection = { namespace: pass.object.metadata.namespace, labelSelector, metadataOnly: true };
  return wait(await world.kube.list(openStackMachines, selection, call.signal), UNSEEN_MACHINES_POLL_MS);
}

export async function removeEndpoint(scope: Teardown): Promise<Outcome | undefined> {
  const { pass, engine, ledger, project } = scope;
  const { spec } = pass.object;
  await dropFloatingIp(scope, API_ADDRESS_SLOT, spec.apiServer?.floatingIP);
  await engine.remove(project.inventories.ports);
  // A cloud may have no Octavia, so it is asked only where it can have been used.
  if (!loadBalancerSpec(spec) && !ledger.touches((slot) => slot === BALANCER_SLOT)) return undefined;
  try {
    const [balancer] = await engine.remove(project.inventories.loadBalancers);
    return balancer && awaitingBalancer(`load balancer ${balancer.id} to be deleted`);
  } catch (error) {
    if (!isImmutable(error)) throw error;
    engine.distrust();
    return awaitingBalancer('the load balancer to finish a change, so that it can be deleted');
  }
}

export async function removeGroups({ engine, project }: Teardown): Promise<undefined> {
  await engine.remove(project.inventories.serverGroups);
  await engine.remove(project.inventories.securityGroups);
}
