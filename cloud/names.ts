// CAPO's names for cloud resources. People's scripts and dashboards know them, and a takeover checks them.

export type Role = 'controlplane' | 'worker' | 'bastion';

export interface ClusterNames {
  /** Of the Cluster, not of the OpenStackCluster. */
  cluster: string;
  network: string;
  description: string;
  portDescription: string;
  loadBalancer: string;
  bastion: string;
  virtualIp: string;
  securityGroup(role: Role): string;
  /** Also of its pool and its monitor. */
  listener(port: number): string;
  member(port: number, machine: string): string;
  serverGroup(name: string): string;
}

const CREATED_BY = 'Created by cluster-api-provider-openstack';

export function namesOf(namespace: string, cluster: string): ClusterNames {
  const qualified = `${namespace}-${cluster}`;
  const network = `k8s-clusterapi-cluster-${qualified}`;
  const loadBalancer = `${network}-kubeapi`;
  return {
    cluster,
    network,
    loadBalancer,
    description: `${CREATED_BY} cluster ${qualified}`,
    portDescription: `${CREATED_BY} cluster ${cluster}`,
    bastion: `${cluster}-bastion`,
    virtualIp: `${network}-vip`,
    securityGroup: (role) => `k8s-cluster-${qualified}-secgroup-${role}`,
    listener: (port) => `${loadBalancer}-${port}`,
    member: (port, machine) => `${loadBalancer}-${port}-${machine}`.slice(0, 255),
    serverGroup: (name) => `k8s-cluster-${qualified}-${name.replace('/', '-')}`,
  };
}

export const portName = (server: string, index: number, suffix?: string) => `${server}-${suffix ?? index}`;
export const volumeName = (server: string, device: string) => `${server}-${device}`;
export const volumeDescription = (server: string, root: boolean) =>
  `${root ? 'Root volume' : 'Additional block device'} for ${server}`;
export const claimName = (server: string) => `${server}-floating-ip-address`;
export const poolTag = (pool: string) => `cluster-api-provider-openstack-fip-pool-${pool}`;
export const poolDescription = (pool: string) => `${CREATED_BY} OpenStackFloatingIPPool ${pool}`;
