// Reads a cluster's objects from the management cluster.
import type { OpenStackCluster, OpenStackFloatingIPPool, OpenStackMachine } from '../../api/index.js';
import { openStackClusters, openStackFloatingIPPools, openStackMachines } from '../../api/resources.js';
import { exactlyOne } from '../../cloud/lookup/choice.js';
import { namesOf, type ClusterNames } from '../../cloud/names.js';
import { isControlPlane } from '../../controllers/kubernetes/informers.js';
import * as capi from '../../controllers/kubernetes/other-kinds.js';
import { hasStatus, messageOf } from '../../runtime/errors.js';
import type { Condition, KubeObject, Resource } from '../../runtime/objects.js';
import { scopeOf, type Management } from '../shared/management.js';
import { progress } from '../shared/output.js';
import { call } from '../shared/session.js';

export type WithConditions = KubeObject & { status?: { conditions?: Condition[] } };

export interface Cluster extends capi.Cluster {
  spec?: capi.Cluster['spec'] & { topology?: object };
}

export interface ClusterApiObjects {
  cluster: Cluster;
  deployments: WithConditions[];
  sets: WithConditions[];
  machines: capi.Machine[];
}

export interface ClusterObjects {
  infrastructure: OpenStackCluster;
  names: ClusterNames;
  pools: OpenStackFloatingIPPool[];
  machines: OpenStackMachine[];
  controlPlane: OpenStackMachine[];
  /** What the pools have handed out, by the name of the claim. */
  addresses: Map<string, string>;
}

const clusters: Resource<Cluster> = capi.clusters;
const machineSets: Resource<WithConditions> = { ...capi.clusters, kind: 'MachineSet', plural: 'machinesets' };
const deployments: Resource<WithConditions> = {
  ...capi.clusters,
  kind: 'MachineDeployment',
  plural: 'machinedeployments',
};

/** `ours` is undefined while the Cluster's OpenStackCluster does not exist. */
export async function readObjects(
  management: Management,
  name: string,
): Promise<{ theirs: ClusterApiObjects; ours?: ClusterObjects }> {
  const { kube } = management;
  const cluster = await findCluster(management, name);
  const { namespace = '' } = cluster.metadata;
  const reference = cluster.spec?.infrastructureRef;
  if (reference ? reference.kind !== openStackClusters.kind : !cluster.spec?.topology)
    throw new Error(`Cluster ${name} has no OpenStackCluster; check its spec.infrastructureRef`);

  const ofCluster = { namespace, labelSelector: `${capi.CLUSTER_NAME_LABEL}=${name}` };
  const listIfAllowed = <T extends KubeObject>(resource: Resource<T>, selection: object = ofCluster): Promise<T[]> =>
    kube.list(resource, selection, call.signal).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      progress(`warning: ${resource.kind} objects are not checked: ${messageOf(error)}`);
      return [];
    });
  const theirs = {
    cluster,
    deployments: await listIfAllowed(deployments),
    sets: await listIfAllowed(machineSets),
    machines: await listIfAllowed(capi.machines),
  };
  const infrastructure =
    reference?.name && (await kube.get(openStackClusters, { namespace, name: reference.name }, call.signal));
  if (!infrastructure) return { theirs };

  // An OpenStackMachine has no label until Cluster API has seen its Machine.
  const owners = new Map(theirs.machines.map((machine) => [infrastructureNameOf(machine), machine]));
  const machines = (await kube.list(openStackMachines, { namespace }, call.signal)).filter(
    ({ metadata }) => metadata.labels?.[capi.CLUSTER_NAME_LABEL] === name || owners.has(metadata.name),
  );
  const controlPlane = machines.filter(
    (machine) => isControlPlane(machine) || isControlPlane(owners.get(machine.metadata.name) ?? machine),
  );
  const specs = [infrastructure.spec.bastion?.spec, ...machines.map(({ spec }) => spec)];
  const wanted = new Set(specs.flatMap((spec) => spec?.floatingIPPoolRef?.name ?? []));
  const pools = (await kube.list(openStackFloatingIPPools, { namespace }, call.signal)).filter(({ metadata }) =>
    wanted.has(metadata.name),
  );
  const handedOut = wanted.size > 0 ? await listIfAllowed(capi.ipAddresses, { namespace }) : [];
  const addresses = new Map(handedOut.map(({ spec }) => [spec.claimRef.name, spec.address]));
  const names = namesOf(namespace, name);
  return { theirs, ours: { infrastructure, names, pools, machines, controlPlane, addresses } };
}

/** Undefined for another provider's machine. */
export function infrastructureNameOf({ spec: { infrastructureRef } }: capi.Machine): string | undefined {
  return infrastructureRef.kind === openStackMachines.kind ? infrastructureRef.name : undefined;
}

async function findCluster(management: Management, name: string): Promise<Cluster> {
  const all = await management.kube.list(clusters, { namespace: management.namespace }, call.signal);
  const matches = all.filter(({ metadata }) => metadata.name === name);
  const { cluster } = await exactlyOne(
    matches.map((cluster) => ({ cluster, name, id: cluster.metadata.namespace })),
    { noun: 'Cluster', wanted: name, where: scopeOf(management), names: () => all.map((each) => each.metadata.name) },
  );
  return cluster;
}
