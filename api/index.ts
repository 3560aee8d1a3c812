// The package's public types. Objects are typed as the API server returns them, manifests as people write them.
import type { z } from 'zod';
import type { KubeObject } from '../runtime/objects.js';
import type { clusterStatus } from './schema/cluster-status.js';
import type { clusterSpec } from './schema/cluster.js';
import type { identitySpec } from './schema/identity.js';
import type { machineStatus, machineTemplateStatus } from './schema/machine-status.js';
import type { machineSpec } from './schema/machine.js';
import type { poolSpec, poolStatus } from './schema/pool.js';
import type { port } from './schema/port.js';
import type { flavorRef, identityRef, imageRef, neutronRef, serverGroupRef, subnetRef } from './schema/references.js';
import type { securityGroupRule } from './schema/security-groups.js';
import type { ownership } from './schema/status.js';
import type * as v1beta1 from './schema/v1beta1.js';

export type IdentityRef = z.output<typeof identityRef>;
export type NetworkRef = z.output<typeof neutronRef>;
export type RouterRef = z.output<typeof neutronRef>;
export type SecurityGroupRef = z.output<typeof neutronRef>;
export type SubnetRef = z.output<typeof subnetRef>;
export type ServerGroupRef = z.output<typeof serverGroupRef>;
export type ImageRef = z.output<typeof imageRef>;
export type FlavorRef = z.output<typeof flavorRef>;
export type PortSpec = z.output<typeof port>;
export type SecurityGroupRuleSpec = z.output<typeof securityGroupRule>;
export type Ownership = z.output<typeof ownership>;

export type ClusterSpec = z.output<typeof clusterSpec>;
export type ClusterStatus = z.output<typeof clusterStatus>;
export type MachineSpec = z.output<typeof machineSpec>;
export type MachineStatus = z.output<typeof machineStatus>;
export type MachineTemplateStatus = z.output<typeof machineTemplateStatus>;
export type PoolSpec = z.output<typeof poolSpec>;
export type PoolStatus = z.output<typeof poolStatus>;
export type IdentitySpec = z.output<typeof identitySpec>;

interface Labelled {
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

interface Template<Spec> {
  template: { metadata?: Labelled; spec: Spec };
}

export interface OpenStackCluster extends KubeObject {
  spec: ClusterSpec;
  status?: ClusterStatus;
}

export interface OpenStackClusterTemplate extends KubeObject {
  spec: Template<ClusterSpec>;
}

export interface OpenStackMachine extends KubeObject {
  spec: MachineSpec;
  status?: MachineStatus;
}

export interface OpenStackMachineTemplate extends KubeObject {
  spec: Template<MachineSpec>;
  status?: MachineTemplateStatus;
}

export interface OpenStackFloatingIPPool extends KubeObject {
  spec: PoolSpec;
  status?: PoolStatus;
}

export interface OpenStackClusterIdentity extends KubeObject {
  spec: IdentitySpec;
}

/** The spec of each kind in each version, with the fields that have defaults left optional. */
interface Specs {
  v1beta2: {
    OpenStackCluster: z.input<typeof clusterSpec>;
    OpenStackClusterTemplate: Template<z.input<typeof clusterSpec>>;
    OpenStackMachine: z.input<typeof machineSpec>;
    OpenStackMachineTemplate: Template<z.input<typeof machineSpec>>;
  };
  v1beta1: {
    OpenStackCluster: z.input<typeof v1beta1.clusterSpec>;
    OpenStackClusterTemplate: Template<z.input<typeof v1beta1.clusterSpec>>;
    OpenStackMachine: z.input<typeof v1beta1.machineSpec>;
    OpenStackMachineTemplate: Template<z.input<typeof v1beta1.machineSpec>>;
  };
  v1alpha1: {
    OpenStackFloatingIPPool: z.input<typeof poolSpec>;
    OpenStackClusterIdentity: z.input<typeof identitySpec>;
  };
}

/** An object to apply, such as `Manifest<'v1beta2', 'OpenStackCluster'>`. */
export interface Manifest<Version extends keyof Specs, Kind extends keyof Specs[Version]> {
  apiVersion: `infrastructure.cluster.x-k8s.io/${Version}`;
  kind: Kind;
  metadata: Labelled & { name: string; namespace?: string };
  spec: Specs[Version][Kind];
}
