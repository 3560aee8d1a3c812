import { resource } from '../runtime/objects.js';
import type * as api from './index.js';

export const GROUP = 'infrastructure.cluster.x-k8s.io';
export const V1ALPHA1 = `${GROUP}/v1alpha1`;
export const V1BETA1 = `${GROUP}/v1beta1`;
export const V1BETA2 = `${GROUP}/v1beta2`;

export const openStackClusters = resource<api.OpenStackCluster>(V1BETA2, 'OpenStackCluster');
export const openStackClusterTemplates = resource<api.OpenStackClusterTemplate>(V1BETA2, 'OpenStackClusterTemplate');
export const openStackMachines = resource<api.OpenStackMachine>(V1BETA2, 'OpenStackMachine');
export const openStackMachineTemplates = resource<api.OpenStackMachineTemplate>(V1BETA2, 'OpenStackMachineTemplate');
export const openStackFloatingIPPools = resource<api.OpenStackFloatingIPPool>(V1ALPHA1, 'OpenStackFloatingIPPool');
export const openStackClusterIdentities = resource<api.OpenStackClusterIdentity>(
  V1ALPHA1,
  'OpenStackClusterIdentity',
  false,
);

/** An object of any of our kinds in its stored version, which `kind` tells apart. */
export type StoredObject =
  | (api.OpenStackCluster & { kind: 'OpenStackCluster' })
  | (api.OpenStackClusterTemplate & { kind: 'OpenStackClusterTemplate' })
  | (api.OpenStackMachine & { kind: 'OpenStackMachine' })
  | (api.OpenStackMachineTemplate & { kind: 'OpenStackMachineTemplate' })
  | (api.OpenStackFloatingIPPool & { kind: 'OpenStackFloatingIPPool' })
  | (api.OpenStackClusterIdentity & { kind: 'OpenStackClusterIdentity' });
