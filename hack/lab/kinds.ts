import type { KubeObject, Resource } from '../../runtime/objects.js';

const API_VERSIONS = {
  v1: ['ConfigMap', 'Event', 'Namespace', 'Node', 'Secret'],
  'cluster.x-k8s.io/v1beta2': ['Cluster', 'ClusterClass', 'Machine', 'MachineDeployment', 'MachineHealthCheck', 'MachineSet'],
  'controlplane.cluster.x-k8s.io/v1beta2': ['KubeadmControlPlane'],
  'ipam.cluster.x-k8s.io/v1beta2': ['IPAddress', 'IPAddressClaim'],
  'infrastructure.cluster.x-k8s.io/v1alpha1': ['OpenStackClusterIdentity', 'OpenStackFloatingIPPool'],
  'infrastructure.cluster.x-k8s.io/v1beta2': [
    'OpenStackCluster',
    'OpenStackClusterTemplate',
    'OpenStackMachine',
    'OpenStackMachineTemplate',
  ],
};

const CLUSTER_SCOPED = ['CustomResourceDefinition', 'Namespace', 'Node', 'OpenStackClusterIdentity'];

/** Where a kind is served. The usual kinds need no `apiVersion`. */
export function resourceOf<T extends KubeObject = KubeObject>(
  kind: string,
  apiVersion = Object.entries(API_VERSIONS).find(([, kinds]) => kinds.includes(kind))?.[0],
): Resource<T> {
  if (!apiVersion) throw new Error(`the apiVersion of ${kind} is not known; give it`);
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie').replace(/s$/, 'se')}s`;
  return { apiVersion, kind, plural, namespaced: !CLUSTER_SCOPED.includes(kind) };
}
