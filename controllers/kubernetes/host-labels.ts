/** The key that OpenStack's cloud controller sets on a Node, once. We keep it current. */
export const TOPOLOGY_HOST_LABEL = 'topology.openstack.org/host-id';

/** Cluster API copies keys under this prefix from a Machine to its Node. */
const SYNCED_HOST_LABEL = 'node.cluster.x-k8s.io/host-id';

export const HOST_LABELS = [TOPOLOGY_HOST_LABEL, SYNCED_HOST_LABEL];
export const HOST_CONDITION = 'HostAssigned';
export const HOST_SHARED = 'HostShared';
