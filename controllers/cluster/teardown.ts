import type { OpenStackCluster } from '../../api/index.js';
import { openStackMachines } from '../../api/resources.js';
import { parseMark } from '../../cloud/mark.js';
import { few, Problem } from '../../cloud/problem.js';
import type { Network } from '../../openstack/neutron.js';
import type { KubeObject } from '../../runtime/objects.js';
import { awaitingBalancer, isImmutable, loadBalancerSpec } from '../balancer.js';
import { dropFloatingIp } from '../floating-ip.js';
import { CLUSTER_NAME_LABEL } from '../kubernetes.js';
import { waiting, type Outcome } from '../reconcile/outcome.js';
import type { Scope } from '../reconcile/pass.js';
import { API_ADDRESS_SLOT } from './api-address.js';
import { isRouterInterface } from './router.js';
import { machinesOf, nameOfCluster } from './scope.js';

type Teardown = Scope<OpenStackCluster>;

const UNSEEN_MACHINES_POLL_MS = 2000;
const MOST_NAMED = 3;

export async function awaitMachines(scope: Teardown): Promise<Outcome | undefined> {
  const { world, pass, call } = scope;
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
  const { pass, engine, project } = scope;
  const { spec } = pass.object;
  await dropFloatingIp(scope, API_ADDRESS_SLOT, spec.apiServer?.floatingIP);
  if (spec.apiServer?.managedVIP?.enabled) await engine.remove(project.inventories.ports);
  if (!loadBalancerSpec(spec)) return undefined;
  const deleting = awaitingBalancer('the load balancer to be deleted');
  try {
    return (await engine.remove(project.inventories.loadBalancers)).length > 0 ? deleting : undefined;
  } catch (error) {
    if (!isImmutable(error)) throw error;
    engine.distrust();
    return deleting;
  }
}

export async function removeGroups({ pass, engine, project }: Teardown): Promise<undefined> {
  const { managedServerGroups, managedSecurityGroups } = pass.object.spec;
  if (managedServerGroups) await engine.remove(project.inventories.serverGroups);
  if (managedSecurityGroups) await engine.remove(project.inventories.securityGroups);
}

export async function removeNetwork(scope: Teardown): Promise<undefined> {
  const { pass, engine, project } = scope;
  const { networks, subnets, routers } = project.inventories;
  if (!pass.object.spec.managedSubnets?.length) return;
  const network = await engine.find(networks, 'network');
  if (network) await vacate(scope, network);
  await engine.remove(routers);
  await engine.remove(subnets);
  await engine.remove(networks);
}

/** Detaches our routers, but only once nothing of anybody else's is left that depends on them. */
async function vacate({ pass, engine, ledger, project, call }: Teardown, network: Network): Promise<void> {
  const { neutron } = project.api;
  const ref = pass.object.spec.router;
  const ports = await neutron.ports.list({ network_id: network.id }, call);
  const interfaces = ports.filter(isRouterInterface);
  const router = ref
    ? interfaces.length > 0 && (pass.status.router ?? (await project.references.router(ref)))
    : await engine.find(project.inventories.routers, 'router');
  const ours = interfaces.filter(({ device_id }) => router && device_id === router.id);

  const label = (noun: string, { id, name }: { id: string; name: string }) =>
    `${noun} ${name ? `${name} (${id})` : id}`;
  const foreign = [
    ...ports
      .filter((port) => !ours.includes(port) && (isRouterInterface(port) || !port.device_owner.startsWith('network:')))
      .map((port) => label('port', port)),
    ...(await neutron.subnets.list({ network_id: network.id }, call))
      .filter(({ description }) => parseMark(description)?.owner !== ledger.owner)
      .map((subnet) => label('subnet', subnet)),
  ];
  if (foreign.length > 0) {
    throw new Problem(
      'ResourceInUse',
      `network ${network.id} still has ${few(foreign.sort())}, which this cluster did not create; delete that, or the load balancer or server that it belongs to`,
    );
  }
  for (const { device_id, fixed_ips } of ours) {
    for (const { subnet_id } of fixed_ips) await neutron.removeInterface(device_id, subnet_id, call);
  }
}
