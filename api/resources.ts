import type { KubeObject, Resource } from '../runtime/objects.js';
import type {
  OpenStackCluster,
  OpenStackClusterIdentity,
  OpenStackClusterTemplate,
  OpenStackFloatingIPPool,
  OpenStackMachine,
  OpenStackMachineTemplate,
} from './index.js';

export const GROUP = 'infrastructure.cluster.x-k8s.io';
export const V1ALPHA1 = `${GROUP}/v1alpha1`;
export const V1BETA1 = `${GROUP}/v1beta1`;
export const V1BETA2 = `${GROUP}/v1beta2`;

function resource<T extends KubeObject>(apiVersion: string, kind: string, plural: string): Resource<T> {
  return { apiVersion, kind, plural, namespaced: true };
}

export const openStackClusters = resource<OpenStackCluster>(V1BETA2, 'OpenStackCluster', 'openstackclusters');
export const openStackClusterTemplates = resource<OpenStackClusterTemplate>(
  V1BETA2,
  'OpenStackClusterTemplate',
  'openstackclustertemplates',
);
export const openStackMachines = resource<OpenStackMachine>(V1BETA2, 'OpenStackMachine', 'openstackmachines');
export const openStackMachineTemplates = resource<OpenStackMachineTemplate>(
  V1BETA2,
  'OpenStackMachineTemplate',
  'openstackmachinetemplates',
);
export const openStackFloatingIPPools = resource<OpenStackFloatingIPPool>(
  V1ALPHA1,
  'OpenStackFloatingIPPool',
  'openstackfloatingippools',
);
export const openStackClusterIdentities = {
  ...resource<OpenStackClusterIdentity>(V1ALPHA1, 'OpenStackClusterIdentity', 'openstackclusteridentities'),
  namespaced: false,
};
