// The parts of other people's kinds that we read.
import type { Condition, KubeObject, Resource } from '../../runtime/objects.js';

export const CLUSTER_GROUP = 'cluster.x-k8s.io';
export const CLUSTER_NAME_LABEL = `${CLUSTER_GROUP}/cluster-name`;
export const CONTROL_PLANE_LABEL = `${CLUSTER_GROUP}/control-plane`;
export const DEPLOYMENT_LABEL = `${CLUSTER_GROUP}/deployment-name`;
/** The one label of Cluster API's that has no prefix. */
export const TEMPLATE_HASH_LABEL = 'machine-template-hash';
export const WATCH_FILTER_LABEL = `${CLUSTER_GROUP}/watch-filter`;
export const PAUSED_ANNOTATION = `${CLUSTER_GROUP}/paused`;
export const MEMBER_HOOK_ANNOTATION = `pre-terminate.delete.hook.machine.${CLUSTER_GROUP}/capo-ts-load-balancer`;
export const MANAGED_BY = `${CLUSTER_GROUP}/managed-by`;
export const MOVE_LABEL = `clusterctl.${CLUSTER_GROUP}/move`;
export const DELETE_FOR_MOVE_ANNOTATION = `clusterctl.${CLUSTER_GROUP}/delete-for-move`;

export interface TypedRef {
  apiGroup?: string;
  kind?: string;
  name?: string;
}

export interface Cluster extends KubeObject {
  spec?: {
    paused?: boolean;
    infrastructureRef?: TypedRef;
    controlPlaneRef?: TypedRef;
    controlPlaneEndpoint?: { host?: string; port?: number };
  };
  status?: { conditions?: Condition[]; controlPlane?: { desiredReplicas?: number } };
}

export interface Machine extends KubeObject {
  spec: {
    clusterName: string;
    failureDomain?: string;
    bootstrap?: { dataSecretName?: string };
    infrastructureRef: TypedRef;
  };
  status?: { nodeRef?: { name: string }; conditions?: Condition[] };
}

export interface Secret extends KubeObject {
  data?: Record<string, string>;
}

export interface IPAddressClaim extends KubeObject {
  spec: { clusterName?: string; poolRef: TypedRef };
  status?: { addressRef?: { name?: string }; conditions?: Condition[] };
}

export interface IPAddress extends KubeObject {
  spec: { address: string; claimRef: { name: string }; poolRef: TypedRef };
}

export interface OrcImage extends KubeObject {
  status?: { id?: string; conditions?: Condition[] };
}

function kind<T extends KubeObject>(apiVersion: string, kind: string, plural: string, namespaced = true): Resource<T> {
  return { apiVersion, kind, plural, namespaced };
}

export const clusters = kind<Cluster>(`${CLUSTER_GROUP}/v1beta2`, 'Cluster', 'clusters');
export const machines = kind<Machine>(`${CLUSTER_GROUP}/v1beta2`, 'Machine', 'machines');
export const ipAddressClaims = kind<IPAddressClaim>(
  `ipam.${CLUSTER_GROUP}/v1beta2`,
  'IPAddressClaim',
  'ipaddressclaims',
);
export const ipAddresses = kind<IPAddress>(`ipam.${CLUSTER_GROUP}/v1beta2`, 'IPAddress', 'ipaddresses');
export const orcImages = kind<OrcImage>('openstack.k-orc.cloud/v1alpha1', 'Image', 'images');
export const secrets = kind<Secret>('v1', 'Secret', 'secrets');
export const namespaces = kind('v1', 'Namespace', 'namespaces', false);
export const nodes = kind('v1', 'Node', 'nodes', false);
export const daemonSets = kind('apps/v1', 'DaemonSet', 'daemonsets');
export const deployments = kind('apps/v1', 'Deployment', 'deployments');

export function secretValue({ data }: Secret, key: string): Buffer | undefined {
  const value = data?.[key];
  return value === undefined ? undefined : Buffer.from(value, 'base64');
}
