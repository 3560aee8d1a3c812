// The OpenStackCluster's part of the tree.
import { partition } from 'es-toolkit/array';
import { kindOfSlot } from '../../cloud/ownership/mark.js';
import type { Project } from '../../cloud/project.js';
import { API_ADDRESS_SLOT } from '../../controllers/cluster/api-address.js';
import { desiredResources, wantsFloatingIp } from '../../controllers/cluster/desired-resources.js';
import { groupSlot } from '../../controllers/cluster/security-groups.js';
import { isCredentialSlot } from '../../controllers/cluster/workload/application-credential.js';
import { BALANCER_SLOT, balancedPorts } from '../../controllers/resources/load-balancer.js';
import { call } from '../shared/session.js';
import { checkBastion, isOfBastion, REPLACE_BASTION } from './bastion.js';
import { expectedOfCluster, shouldBeComplete } from './expected.js';
import { withFloatingIp, type ExpectedAddress } from './floating-ip.js';
import { checkBalancer } from './load-balancer.js';
import { checkGroup, checkNetwork, checkRouter, unownedNetworksOf } from './network.js';
import { asWarning, MANAGER_REPAIRS, missing, NOT_OURS, REPLACE_CLUSTER, withoutProblems, type Node } from './node.js';
import type { ClusterObjects } from './objects.js';
import type { ProjectView } from './project-view.js';
import { entriesOf, entryOf, nest, resourceOf, type Entry } from './tree.js';
import { withoutCredentials, workloadOf } from './workload.js';

const IRREPLACEABLE = new Set(['network', 'subnet', 'loadbalancer', 'port']);

function adviceFor(slot: string): string {
  if (isOfBastion(slot)) return REPLACE_BASTION;
  return IRREPLACEABLE.has(kindOfSlot(slot)) ? REPLACE_CLUSTER : MANAGER_REPAIRS;
}

export async function resourcesOfCluster(objects: ClusterObjects, view: ProjectView): Promise<Node[]> {
  const { infrastructure: cluster, names } = objects;
  const { project } = view;
  const isComplete = shouldBeComplete(cluster);
  const expected = isComplete ? expectedOfCluster(cluster, names) : [];
  const [credentials, found] = partition(
    await entriesOf(withoutCredentials(cluster), view, expected, adviceFor),
    ({ slot }) => isCredentialSlot(slot),
  );
  const [bastion, rest] = partition(found, ({ slot }) => isOfBastion(slot));
  const all = [...rest, ...(await unownedBalancer(project, rest, objects))];
  let entries = await Promise.all(all.map(async (each) => ({ ...each, node: await check(project, each, objects) })));
  const address = isComplete ? apiAddressOf(project, entries, objects) : undefined;
  if (address) entries = await withFloatingIp(view, entries, address);

  const own = nest([...entries, ...(await checkBastion(view, bastion, objects))]);
  const nodes = [
    ...(await unownedNetworksOf(cluster, own, project)),
    ...own,
    ...(await workloadOf(cluster, project, credentials)),
  ];
  return isComplete ? nodes : nodes.map(withoutProblems);
}

async function check(project: Project, entry: Entry, objects: ClusterObjects): Promise<Node> {
  const { infrastructure: cluster, controlPlane, names } = objects;
  const { caches } = project;
  const { slot, node } = entry;
  const isComplete = shouldBeComplete(cluster);
  const balancer = resourceOf(entry, caches.loadBalancers);
  if (balancer) {
    const ports = isComplete ? balancedPorts(cluster.spec) : [];
    return checkBalancer(project, node, balancer, { ports, controlPlane, names });
  }
  if (!isComplete) return node;
  const [network, router] = [resourceOf(entry, caches.networks), resourceOf(entry, caches.routers)];
  if (network) return checkNetwork(node, network);
  if (router) return checkRouter(project, node, router, cluster);
  const group = resourceOf(entry, caches.securityGroups);
  const role = desiredResources(cluster.spec, true).securityGroups.find((each) => groupSlot(each) === slot);
  const checked = group && role ? await checkGroup(project, node, group, role, cluster) : node;
  return role === 'bastion' || kindOfSlot(slot) === 'servergroup' ? asWarning(checked) : checked;
}

/** That of a cluster which something else manages, or which is still CAPO's. */
async function unownedBalancer(
  { caches }: Project,
  own: Entry[],
  { infrastructure }: ClusterObjects,
): Promise<Entry[]> {
  const used = infrastructure.status?.apiServerManagedLoadBalancer;
  if (!used?.id || own.some(({ slot }) => slot === BALANCER_SLOT)) return [];
  const { kind } = caches.loadBalancers;
  const balancer = await kind.get(used.id, call);
  if (!balancer) {
    const node = missing({ kind: kind.noun, name: used.name, id: used.id }, 'ask whoever manages the cluster');
    return [{ slot: BALANCER_SLOT, node }];
  }
  const entry = entryOf(BALANCER_SLOT, kind, balancer);
  return [{ ...entry, node: { ...entry.node, state: NOT_OURS } }];
}

function apiAddressOf(
  { caches }: Project,
  entries: Entry[],
  { infrastructure: { spec, status = {} }, controlPlane }: ClusterObjects,
): ExpectedAddress | undefined {
  if (!wantsFloatingIp(spec)) return undefined;
  const { apiServerManagedLoadBalancer: balancer, apiServerVIP: vip, apiServerFloatingIP: moving } = status;
  const address = [balancer?.ip, vip?.floatingIP, moving?.ip, spec.apiServer?.floatingIP].find(Boolean);
  if (!address && !entries.some(({ slot }) => slot === API_ADDRESS_SLOT)) return undefined;
  const wanted = { slot: API_ADDRESS_SLOT, address, networkId: status.externalNetwork?.id };
  if (balancer) {
    const portIds = entries.flatMap((entry) => resourceOf(entry, caches.loadBalancers)?.vip_port_id ?? []);
    return { ...wanted, portIds, target: 'the load balancer' };
  }
  if (vip) return { ...wanted, portIds: [vip.portID], target: "the API's reserved port" };
  const portIds = controlPlane.some(shouldBeComplete)
    ? controlPlane.flatMap((machine) => machine.status?.resources?.ports?.map(({ id }) => id) ?? [])
    : [];
  return { ...wanted, portIds, target: 'a control plane machine' };
}
