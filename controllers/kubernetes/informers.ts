import { LRUCache } from 'lru-cache';
import type { IdentityRef, OpenStackCluster, OpenStackMachine } from '../../api/index.js';
import * as api from '../../api/resources.js';
import type { KubeClient } from '../../runtime/client.js';
import type { Clock } from '../../runtime/clock.js';
import { Informer } from '../../runtime/informer.js';
import type { Logger } from '../../runtime/log.js';
import { keyOf, type KubeObject } from '../../runtime/objects.js';
import { CREDENTIALS_LABEL, identityKeys } from './credential-users.js';
import * as core from './other-kinds.js';
import { HOST_CONDITION, HOST_SHARED } from './host-labels.js';
import { ETCD_HEALTHY, NODE_READY, notReadySince } from './machine-conditions.js';
import { clusterNameOf, hasAnnotation, ownerName, siblingKey } from './metadata.js';
import { isUnreleased, openStackServers, ownerUids, type OpenStackServer } from './capo.js';

export type Informers = ReturnType<typeof createInformers>;

export const CLONED_FROM = `${core.CLUSTER_GROUP}/cloned-from-name`;

export function createInformers(
  kube: KubeClient,
  options: { clock: Clock; log: Logger; namespace?: string; watchFilter?: string },
) {
  const { clock, log, namespace, watchFilter } = options;
  const everywhere = { clock, log };
  const watched = { clock, log, namespace };
  const sibling = (object: KubeObject, name: string | undefined) => (name ? [siblingKey(object, name)] : []);
  const cluster = (object: KubeObject) => sibling(object, clusterNameOf(object));
  const clusterOfClaim = (claim: core.IPAddressClaim) => sibling(claim, clusterNameOfClaim(claim));

  return {
    openStackClusters: new Informer(kube, api.openStackClusters, {
      ...watched,
      indexes: { cluster, identity: identityKeys },
    }),
    openStackMachines: new Informer(kube, api.openStackMachines, {
      ...watched,
      labelSelector: watchFilter ? `${core.WATCH_FILTER_LABEL}=${watchFilter}` : undefined,
      indexes: {
        cluster,
        identity: identityKeys,
        controlPlane: (machine) => (isControlPlane(machine) ? cluster(machine) : []),
        template: (machine) => sibling(machine, machine.metadata.annotations?.[CLONED_FROM]),
      },
    }),
    templates: new Informer(kube, api.openStackMachineTemplates, { ...watched, indexes: { cluster } }),
    pools: new Informer(kube, api.openStackFloatingIPPools, { ...watched, indexes: { identity: identityKeys } }),
    identities: new Informer(kube, api.openStackClusterIdentities, {
      ...everywhere,
      indexes: { secret: ({ spec }) => [keyOf(spec.secretRef)] },
    }),
    clusters: new Informer(kube, core.clusters, { ...watched, trim: trimCluster }),
    machines: new Informer(kube, core.machines, {
      ...watched,
      trim: trimMachine,
      indexes: {
        controlPlane: (machine) => (isControlPlaneOfOurs(machine) ? [clusterKeyOfMachine(machine)] : []),
        nodeNotReady: (machine) => (notReadySince(machine) === undefined ? [] : [clusterKeyOfMachine(machine)]),
      },
    }),
    claims: new Informer(kube, core.ipAddressClaims, {
      ...watched,
      indexes: { pool: poolKeyOf, cluster: clusterOfClaim },
    }),
    addresses: new Informer(kube, core.ipAddresses, { ...watched, indexes: { pool: poolKeyOf } }),
    openStackServers: new Informer(kube, openStackServers, {
      ...watched,
      optional: true,
      indexes: { owner: ownerUids, name: ({ metadata }) => [metadata.name] },
    }),
    // Only those that we have labelled. A ClusterIdentity may name one in any namespace.
    secrets: new Informer(kube, core.secrets, { ...everywhere, labelSelector: CREDENTIALS_LABEL, trim: shareBundle }),
    namespaces: new Informer(kube, core.namespaces, { ...everywhere, metadataOnly: true }),
  };
}

const bundles = new LRUCache<string, string>({ max: 4, memoMethod: (text) => text });

/** Hundreds of Secrets may hold the same CA bundle, of 300 KiB. They share one copy of it. */
function shareBundle(secret: core.Secret): core.Secret {
  const { cacert } = secret.data ?? {};
  return cacert ? { ...secret, data: { ...secret.data, cacert: bundles.memo(cacert) } } : secret;
}

function trimCluster({ apiVersion, kind, metadata, spec = {}, status }: core.Cluster): core.Cluster {
  const { paused, infrastructureRef, controlPlaneEndpoint } = spec;
  // Without a control plane object, this only counts the machines that exist.
  const controlPlane = spec.controlPlaneRef && { desiredReplicas: status?.controlPlane?.desiredReplicas };
  return {
    apiVersion,
    kind,
    metadata,
    spec: { paused, infrastructureRef, controlPlaneEndpoint },
    status: { controlPlane },
  };
}

const MACHINE_CONDITIONS = [HOST_CONDITION, HOST_SHARED, NODE_READY, ETCD_HEALTHY];

function trimMachine({ apiVersion, kind, metadata, spec, status }: core.Machine): core.Machine {
  const { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp, labels } = metadata;
  const { clusterName, failureDomain, bootstrap, infrastructureRef } = spec;
  const hook = metadata.annotations?.[core.MEMBER_HOOK_ANNOTATION];
  const annotations = hook === undefined ? undefined : { [core.MEMBER_HOOK_ANNOTATION]: hook };
  const conditions = status?.conditions?.filter(({ type }) => MACHINE_CONDITIONS.includes(type));
  return {
    apiVersion,
    kind,
    metadata: { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp, labels, annotations },
    spec: { clusterName, failureDomain, infrastructureRef, bootstrap: { dataSecretName: bootstrap?.dataSecretName } },
    status: { nodeRef: status?.nodeRef, conditions },
  };
}

export function clusterKeyOfMachine(machine: core.Machine): string {
  return siblingKey(machine, machine.spec.clusterName);
}

function isControlPlaneOfOurs(machine: core.Machine): boolean {
  return isControlPlane(machine) && machine.spec.infrastructureRef.kind === api.openStackMachines.kind;
}

/** Empty for another provider's pool. */
export function poolKeyOf(object: core.IPAddressClaim | core.IPAddress): string[] {
  const { apiGroup, kind, name } = object.spec.poolRef;
  const isOurs = apiGroup === api.GROUP && kind === api.openStackFloatingIPPools.kind;
  return isOurs && name ? [siblingKey(object, name)] : [];
}

export function clusterNameOfClaim(claim: core.IPAddressClaim): string | undefined {
  return claim.spec.clusterName ?? clusterNameOf(claim);
}

export function isControlPlane({ metadata }: KubeObject): boolean {
  return metadata.labels?.[core.CONTROL_PLANE_LABEL] !== undefined;
}

export function clusterOf(informers: Informers, object: KubeObject): core.Cluster | undefined {
  return informers.clusters.get(siblingKey(object, clusterNameOf(object)));
}

export function machineOf(informers: Informers, object: OpenStackMachine): core.Machine | undefined {
  return informers.machines.get(siblingKey(object, ownerName(object, 'Machine')));
}

export function openStackMachineOf(informers: Informers, machine: core.Machine): OpenStackMachine | undefined {
  const { kind, name } = machine.spec.infrastructureRef;
  return kind === api.openStackMachines.kind ? informers.openStackMachines.get(siblingKey(machine, name)) : undefined;
}

/** The OpenStackCluster of the object's cluster, which may outlast the Cluster. */
export function openStackClusterOf(informers: Informers, object: KubeObject): OpenStackCluster | undefined {
  const ref = clusterOf(informers, object)?.spec?.infrastructureRef;
  if (!ref) return informers.openStackClusters.byIndex('cluster', siblingKey(object, clusterNameOf(object)))[0];
  return ref.kind === api.openStackClusters.kind
    ? informers.openStackClusters.get(siblingKey(object, ref.name))
    : undefined;
}

/** CAPO's record of a machine's server or a cluster's bastion, until we have taken that over. */
export function openStackServerOf({ openStackServers }: Informers, owner: KubeObject): OpenStackServer | undefined {
  return openStackServers.byIndex('owner', owner.metadata.uid).find(isUnreleased);
}

/** A machine's own credentials, or else its cluster's, or else those that it last used. */
export function identityOfMachine(informers: Informers, machine: OpenStackMachine): IdentityRef | undefined {
  return (
    machine.spec.identityRef ??
    openStackClusterOf(informers, machine)?.spec.identityRef ??
    machine.status?.ownership?.identityRef
  );
}

export function isPaused(informers: Informers, object: KubeObject): boolean {
  return hasAnnotation(object, core.PAUSED_ANNOTATION) || clusterOf(informers, object)?.spec?.paused === true;
}
