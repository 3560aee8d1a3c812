import type { z } from 'zod';
import type { KubeObject, Resource } from '../runtime/objects.js';
import * as resources from './resources.js';
import { clusterStatus } from './schema/cluster-status.js';
import { clusterSpec } from './schema/cluster.js';
import { identitySpec } from './schema/identity.js';
import { machineStatus, machineTemplateStatus } from './schema/machine-status.js';
import { machineSpec } from './schema/machine.js';
import { poolSpec, poolStatus } from './schema/pool.js';
import { templateOf } from './schema/template.js';
import * as v1beta1 from './schema/v1beta1.js';

export interface Version {
  name: string;
  spec: z.ZodType;
  status?: z.ZodType;
}

export interface Kind extends Resource<KubeObject> {
  description: string;
  shortName?: string;
  /** The first is the one stored. */
  versions: Version[];
}

export const kinds: Kind[] = [
  {
    ...resources.openStackClusters,
    description: "A cluster's network, security groups, API endpoint and bastion.",
    shortName: 'osc',
    versions: [
      { name: 'v1beta2', spec: clusterSpec, status: clusterStatus },
      { name: 'v1beta1', spec: v1beta1.clusterSpec, status: v1beta1.clusterStatus },
    ],
  },
  {
    ...resources.openStackMachines,
    description: 'One server, with its ports and volumes.',
    shortName: 'osm',
    versions: [
      { name: 'v1beta2', spec: machineSpec, status: machineStatus },
      { name: 'v1beta1', spec: v1beta1.machineSpec, status: v1beta1.machineStatus },
    ],
  },
  {
    ...resources.openStackClusterTemplates,
    description: 'What a ClusterClass makes OpenStackClusters from.',
    shortName: 'osct',
    versions: [
      { name: 'v1beta2', spec: templateOf(clusterSpec) },
      { name: 'v1beta1', spec: templateOf(v1beta1.clusterSpec) },
    ],
  },
  {
    ...resources.openStackMachineTemplates,
    description: 'What a control plane or a MachineDeployment makes OpenStackMachines from.',
    shortName: 'osmt',
    versions: [
      { name: 'v1beta2', spec: templateOf(machineSpec), status: machineTemplateStatus },
      { name: 'v1beta1', spec: templateOf(v1beta1.machineSpec), status: v1beta1.machineTemplateStatus },
    ],
  },
  {
    ...resources.openStackFloatingIPPools,
    description: "Floating IPs for machines to claim, through Cluster API's IPAM.",
    versions: [{ name: 'v1alpha1', spec: poolSpec, status: poolStatus }],
  },
  {
    ...resources.openStackClusterIdentities,
    description: 'Credentials that several namespaces may use.',
    shortName: 'osci',
    versions: [{ name: 'v1alpha1', spec: identitySpec }],
  },
];
