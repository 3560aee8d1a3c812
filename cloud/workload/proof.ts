// Which of the resources that some workload cluster has created are provably this one's.
import type { FloatingIp } from '../../openstack/neutron.js';
import type { LoadBalancer } from '../../openstack/octavia.js';
import { ownerOfClusterName } from './cluster-name.js';
import { clusterOfFloatingIp, clusterOfService, creatorOfBalancer, isOfService } from './marks.js';

export interface Workload {
  /** As in `status.workloadClusterName`. */
  name: string;
  /** The networks that we created for it. */
  networkIds: string[];
}

type Balancer = Pick<LoadBalancer, 'name' | 'description' | 'tags' | 'vip_network_id' | 'vip_port_id'>;

/** `shared` is the cluster's, but another cluster's Service uses it too. */
export function claimOnBalancer(balancer: Balancer, { name, networkIds }: Workload): 'ours' | 'shared' | undefined {
  if (!isOfService(balancer.name)) return undefined;
  const named = clusterOfService(balancer.name);
  const isAnothers = (each: string | undefined) => each !== name && ownerOfClusterName(each) !== undefined;
  if (named !== name && (isAnothers(named) || !networkIds.includes(balancer.vip_network_id))) return undefined;
  const users = balancer.tags.filter(isOfService).map(clusterOfService);
  const isShared = isAnothers(creatorOfBalancer(balancer)) || users.some((each) => each !== named && each !== name);
  return isShared ? 'shared' : 'ours';
}

/**
 * `balancers` are those that are ours. An address that another cluster allocated, or that has since been put on
 * somebody else's port, was kept for a purpose.
 */
export function ownsFloatingIp(
  address: Pick<FloatingIp, 'description' | 'port_id'>,
  balancers: Balancer[],
  { name }: Pick<Workload, 'name'>,
): boolean {
  const allocator = clusterOfFloatingIp(address);
  if (allocator === undefined) return false;
  if (!address.port_id) return allocator === name;
  const balancer = balancers.find(({ vip_port_id }) => vip_port_id === address.port_id);
  return (
    balancer !== undefined && [name, clusterOfService(balancer.name), creatorOfBalancer(balancer)].includes(allocator)
  );
}
