import type { OpenStackCluster } from '../../api/index.js';
import type { ResourceCache } from '../../cloud/cache/resource-cache.js';
import { normalCidr } from '../../cloud/ip.js';
import { isPending } from '../../cloud/kinds/kinds.js';
import type { CloudResource } from '../../cloud/resource-kind.js';
import { withMark } from '../../cloud/ownership/mark.js';
import { namesOf, type ClusterNames } from '../../cloud/names.js';
import type { Collection } from '../../openstack/collection.js';
import type { FloatingIp } from '../../openstack/neutron.js';
import type { LoadBalancer } from '../../openstack/octavia.js';
import { BALANCER_SLOT, loadBalancerSpec } from '../resources/load-balancer.js';
import { API_ADDRESS_SLOT } from '../cluster/api-address.js';
import { wantsFloatingIp } from '../cluster/desired-resources.js';
import { BASTION_ADDRESS_SLOT } from '../cluster/bastion.js';
import { subnetSlot } from '../cluster/network.js';
import { nameOfCluster } from '../cluster/scope.js';
import { groupSlot } from '../cluster/security-groups.js';
import type { Cluster } from '../kubernetes/other-kinds.js';
import type { OpenStackServer } from '../kubernetes/capo.js';
import { clusterOf, openStackServerOf, type Informers } from '../kubernetes/informers.js';
import { siblingKey } from '../kubernetes/metadata.js';
import type { Blocker, AdoptionPlan } from './adoption-plan.js';

/**
 * A copy under another name keeps the original's finalizer and cluster name, and CAPO's names follow from that name.
 * Once the Cluster has gone, only a status that CAPO wrote shows that an object is no copy.
 */
function isCopy({ metadata, status }: OpenStackCluster, owner: Cluster | undefined): boolean {
  return owner ? owner.spec?.infrastructureRef?.name !== metadata.name : !status?.network;
}

/** All but the bastion's server. The spec says what CAPO would have created: the rest is the user's. */
export async function planCluster(plan: AdoptionPlan, cluster: OpenStackCluster, informers: Informers): Promise<void> {
  if (isCopy(cluster, clusterOf(informers, cluster))) return;
  // After a move, the servers are older than the object, and so is everything else.
  const machines = informers.openStackMachines.byIndex('cluster', siblingKey(cluster, nameOfCluster(cluster)));
  const hasMachines = machines.some((machine) => machine.spec.providerID);
  const { metadata, spec, status = {} } = cluster;
  const { caches, api, id: project_id } = plan.project;
  const { neutron, octavia } = api;
  const names = namesOf(metadata.namespace ?? '', nameOfCluster(cluster));

  async function find<R extends CloudResource>(
    cache: ResourceCache<R>,
    collection: Collection<R>,
    id: string | undefined,
    name: string,
  ) {
    if (id) return plan.recorded(cache, id, name);
    const listed = await collection.list({ name, project_id }, plan.call);
    return plan.sole(
      cache,
      listed.filter((each) => each.name === name),
      hasMachines ? undefined : cluster,
    );
  }

  if (spec.managedSubnets?.length) {
    const network = await find(caches.networks, neutron.networks, status.network?.id, names.network);
    plan.adopt(caches.networks, 'network', network);
    const subnets = network ? await neutron.subnets.list({ network_id: network.id }, plan.call) : [];
    for (const { cidr } of spec.managedSubnets) {
      const id = subnets.find((subnet) => normalCidr(subnet.cidr) === normalCidr(cidr))?.id;
      if (id) plan.adopt(caches.subnets, subnetSlot(cidr), await plan.recorded(caches.subnets, id, names.network));
    }
    if (!spec.router)
      plan.adopt(
        caches.routers,
        'router',
        await find(caches.routers, neutron.routers, status.router?.id, names.network),
      );
  }

  if (spec.managedSecurityGroups) {
    const groups = [
      ['controlplane', status.controlPlaneSecurityGroup],
      ['worker', status.workerSecurityGroup],
      ['bastion', status.bastionSecurityGroup],
    ] as const;
    for (const [role, recorded] of groups) {
      if (role === 'bastion' && !recorded && !spec.bastion) continue;
      const group = await find(caches.securityGroups, neutron.securityGroups, recorded?.id, names.securityGroup(role));
      plan.adopt(caches.securityGroups, groupSlot(role), group);
    }
  }

  const balancer =
    loadBalancerSpec(spec) &&
    (await find(
      caches.loadBalancers,
      octavia.loadBalancers,
      status.apiServerManagedLoadBalancer?.id,
      names.loadBalancer,
    ));
  await planAddresses(plan, cluster, openStackServerOf(informers, cluster), names, balancer);
  // Last, since one that cannot be marked may be deleted, and its floating IP is found through it.
  plan.adopt(caches.loadBalancers, BALANCER_SLOT, balancer, balancer && blockerOf(balancer));
}

function blockerOf(balancer: LoadBalancer): Blocker | undefined {
  const status = balancer.provisioning_status;
  if (isPending(balancer)) return { why: `it is busy (${status})` };
  if (status === 'ACTIVE') return undefined;
  return {
    why: `it is in ${status}, and Octavia takes no edit in that state; ask the cloud's operator to fail it over`,
    lasting: true,
    removable: true,
  };
}

/** A floating IP has no name, but CAPO describes those that it allocates. It never releases one that the spec names. */
async function planAddresses(
  plan: AdoptionPlan,
  cluster: OpenStackCluster,
  bastion: OpenStackServer | undefined,
  names: ClusterNames,
  balancer: LoadBalancer | undefined,
): Promise<void> {
  const { spec, status = {} } = cluster;
  if (spec.enableExternalNetwork === false) return;
  const { floatingIps } = plan.project.caches;
  const all = await floatingIps.kind.list(plan.call);
  const named = [spec.apiServer?.floatingIP, spec.bastion?.floatingIP];
  const isCapos = ({ description, floating_ip_address }: FloatingIp) =>
    withMark(description, undefined) === names.description && !named.includes(floating_ip_address);
  const at = (address: string | undefined) => all.find(({ floating_ip_address }) => floating_ip_address === address);
  const on = (ports: string[]) => all.find(({ port_id }) => port_id && ports.includes(port_id));

  const uses = [
    {
      slot: API_ADDRESS_SLOT,
      wanted: wantsFloatingIp(spec) && !spec.controlPlaneEndpoint?.host,
      address:
        at(named[0]) ??
        on([balancer?.vip_port_id ?? '']) ??
        at(status.apiServerManagedLoadBalancer?.ip) ??
        at(spec.controlPlaneEndpoint?.host),
    },
    {
      slot: BASTION_ADDRESS_SLOT,
      wanted: bastion !== undefined,
      address:
        at(named[1]) ??
        at(status.bastion?.floatingIP) ??
        on(bastion?.status?.resources?.ports?.map(({ id }) => id) ?? []),
    },
  ];
  // Allocated, and then CAPO stopped before it could attach or record them.
  const loose = all.filter((each) => isCapos(each) && !each.port_id && !uses.some(({ address }) => address === each));
  const spare = plan.plausible(floatingIps, loose, cluster);
  for (const { slot, wanted, address: known } of uses) {
    const address = known ?? (wanted ? spare.shift() : undefined);
    if (!address) continue;
    if (isCapos(address) && !plan.isOthers(floatingIps, address)) plan.adopt(floatingIps, slot, address);
    else plan.addFinding('left', floatingIps, address, 'it stays in use, and is never released');
  }
  for (const address of spare)
    plan.addFinding('left', floatingIps, address, 'CAPO allocated it, but the cluster has no use for it');
}
