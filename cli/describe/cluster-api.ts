// What keeps Cluster API's own objects from being ready. Their conditions repeat ours and each other's, so only the one
// nearest to each cause is taken.
import type { OpenStackMachine } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import { HOST_SHARED } from '../../controllers/kubernetes/host-labels.js';
import { hasAnnotation, isDeleting } from '../../controllers/kubernetes/metadata.js';
import { PAUSED_ANNOTATION, type Machine } from '../../controllers/kubernetes/other-kinds.js';
import { NODE_JOINED } from '../../controllers/machine/node-join/steps.js';
import type { Condition } from '../../runtime/objects.js';
import type { Finding } from './blockers.js';
import { fromCondition, PAUSED, titleOf } from './conditions.js';
import {
  infrastructureNameOf,
  type Cluster,
  type ClusterApiObjects,
  type ClusterObjects,
  type WithConditions,
} from './objects.js';

const NOT_RECONCILED = 'Cluster API has not reported on it; check that its manager runs';
const NO_NODE =
  'the server runs, but no Node has its providerID yet; if this lasts, read its boot log with: capo-ts console MACHINE, and check that the cloud controller manager runs';

const isReady = (object: WithConditions | undefined) => object && conditionOf(object, 'Ready')?.status === 'True';
const found = (object: WithConditions, reason: string, message: string): Finding[] => [
  { object: titleOf(object), blocking: true, reason, message },
];

/** The first of these conditions that has one of the statuses. */
function first(object: WithConditions, statuses: Condition['status'][], types: string[], blocking = true): Finding[] {
  const condition = types
    .map((type) => conditionOf(object, type))
    .find((each) => each && statuses.includes(each.status));
  if (!condition) return [];
  const { type, status, message } = condition;
  const advice = `${type} is ${status}; see: kubectl describe ${object.kind.toLowerCase()}`;
  return [fromCondition(object, { ...condition, message: message || advice }, blocking)];
}
const unlessTrue = (object: WithConditions, ...types: string[]) => first(object, ['False', 'Unknown'], types);
const ifTrue = (object: WithConditions, ...types: string[]) => first(object, ['True'], types);
const firstWithAny = (...lists: Finding[][]): Finding[] => lists.find((list) => list.length > 0) ?? [];

export function findingsOfClusterApi(theirs: ClusterApiObjects, ours: ClusterObjects | undefined): Finding[] {
  const { cluster, machines } = theirs;
  // Under a pause, the conditions are out of date.
  if (cluster.spec?.paused) return found(cluster, PAUSED.reason, PAUSED.message);
  const servers = new Map(ours?.machines.map((each) => [each.metadata.name, each]));
  const ofMachines = machines
    .filter((machine) => ours && infrastructureNameOf(machine) !== undefined)
    .flatMap((machine) => findingsOfMachine(machine, servers.get(infrastructureNameOf(machine) ?? '')));
  const below = [...findingsOfScaling(theirs), ...ofMachines];
  const isExplained = below.some(({ blocking }) => blocking) || !ours?.machines.every(isReady);
  return [...findingsOfCluster(cluster, ours, isExplained), ...below];
}

function notReconciled(object: WithConditions): Finding[] {
  if (hasAnnotation(object, PAUSED_ANNOTATION)) return found(object, PAUSED.reason, PAUSED.message);
  return object.status?.conditions?.length ? [] : found(object, 'NotReconciled', NOT_RECONCILED);
}

/** `isExplained` is whether something below the Cluster is blocking, which its summaries would only repeat. */
function findingsOfCluster(cluster: Cluster, ours: ClusterObjects | undefined, isExplained: boolean): Finding[] {
  const own = firstWithAny(
    notReconciled(cluster),
    ifTrue(cluster, 'Deleting'),
    unlessTrue(cluster, 'TopologyReconciled'),
  );
  if (own.length > 0) return own;
  if (!ours) {
    const name = cluster.spec?.infrastructureRef?.name;
    return name
      ? found(
          cluster,
          'DoesNotExist',
          `OpenStackCluster ${name} does not exist; apply it, or correct spec.infrastructureRef`,
        )
      : found(cluster, 'WaitingForClusterInfrastructure', 'waiting for Cluster API to create its OpenStackCluster');
  }
  if (!ours.infrastructure.status?.initialization?.provisioned) return [];
  // Without a control plane object, Cluster API never calls a Cluster available.
  const ifControlPlane = (...types: string[]) => (cluster.spec?.controlPlaneRef ? unlessTrue(cluster, ...types) : []);
  const hasHadApi = conditionOf(cluster, 'ControlPlaneInitialized')?.status === 'True';
  return firstWithAny(
    isReady(ours.infrastructure) ? unlessTrue(cluster, 'InfrastructureReady') : [],
    hasHadApi ? unlessTrue(cluster, 'RemoteConnectionProbe') : [],
    ifControlPlane('ControlPlaneAvailable'),
    isExplained || !isReady(ours.infrastructure)
      ? []
      : firstWithAny(ifTrue(cluster, 'ScalingUp'), ifControlPlane('Available')),
    first(cluster, ['True'], ['Remediating', 'RollingOut', 'ScalingDown'], false),
  );
}

/** Machines that are wanted, and do not exist. A MachineSet knows more of why than its MachineDeployment. */
function findingsOfScaling({ deployments, sets }: ClusterApiObjects): Finding[] {
  const scaling = sets.filter((set) => ifTrue(set, 'ScalingUp').length > 0);
  const owners = new Set(scaling.flatMap(({ metadata }) => metadata.ownerReferences?.map(({ uid }) => uid) ?? []));
  return [
    ...deployments.flatMap((deployment) => {
      if (conditionOf(deployment, 'Paused')?.status === 'True')
        return [{ object: titleOf(deployment), blocking: false, ...PAUSED }];
      return owners.has(deployment.metadata.uid) ? [] : ifTrue(deployment, 'ScalingUp');
    }),
    ...scaling.flatMap((set) => ifTrue(set, 'ScalingUp')),
  ];
}

function findingsOfMachine(machine: Machine, server: OpenStackMachine | undefined): Finding[] {
  const unseen = notReconciled(machine);
  if (unseen.length > 0) return unseen;
  if (isDeleting(machine)) return server && isDeleting(server) ? [] : ifTrue(machine, 'Deleting');
  const remediation = first(machine, ['False'], ['OwnerRemediated', 'ExternallyRemediated', 'HealthCheckSucceeded']);
  if (!server) return [...unlessTrue(machine, 'InfrastructureReady'), ...remediation];
  if (!isReady(server)) {
    const awaitsData = !machine.spec.bootstrap?.dataSecretName;
    return [...(awaitsData ? unlessTrue(machine, 'BootstrapConfigReady') : []), ...remediation];
  }
  // The OpenStackMachine's own finding says more than a wait for the Node, or the Node's health.
  if (conditionOf(server, NODE_JOINED)?.status === 'False') return remediation;
  return firstWithAny(
    remediation,
    unlessTrue(machine, 'InfrastructureReady'),
    machine.status?.nodeRef ? unlessTrue(machine, 'NodeHealthy', 'Ready') : found(machine, 'WaitingForNode', NO_NODE),
    first(machine, ['True'], [HOST_SHARED], false),
  );
}
