// Writes on a cluster's control plane Machines what Cluster API acts on: the condition HostShared, and our deletion hook.
// It reads only Kubernetes, so that both are taken back even while the cloud cannot be reached.
import type { OpenStackCluster } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import { keyOf, namespaceOfKey } from '../../runtime/objects.js';
import { WorkQueue, type QueueResult } from '../../runtime/queue.js';
import { controlPlaneOf, type ControlPlaneMachine } from '../cluster/machine-health.js';
import { findSharedHosts, formatAttempts } from '../cluster/shared-hosts.js';
import { isOurs, type Controller, type Dependencies } from '../framework/dependencies.js';
import { watchFields } from '../framework/watches.js';
import { HOST_SHARED } from '../kubernetes/host-labels.js';
import { clusterKeyOfMachine, isControlPlane, isPaused, openStackMachineOf } from '../kubernetes/informers.js';
import { clusterKeyOf, editorOf, isDeleting } from '../kubernetes/metadata.js';
import { applyMachineCondition } from '../machine/machine-condition.js';
import { DeletionHooks } from './deletion-hook.js';
import { chooseMachine, hostSharedCondition, REPLACEMENTS_ANNOTATION } from './host-shared.js';

/** The machine's own controller applies another condition, and an apply removes what its field manager leaves out. */
const FIELD_MANAGER = 'capo-ts-control-plane';

export function controlPlaneController(deps: Dependencies): Controller {
  const { informers, clock, log } = deps;
  const hooks = new DeletionHooks(deps);
  const queue = new WorkQueue({
    name: 'controlplane',
    clock,
    log,
    workersPerGroup: 4,
    groupOf: namespaceOfKey,
    work: (key, { signal }) => reconcile(deps, hooks, key, signal),
  });

  watchFields(
    informers.clusters,
    ({ metadata, spec, status }) => [metadata.deletionTimestamp, spec, status],
    ({ metadata }) => queue.add(keyOf(metadata)),
  );
  watchFields(
    informers.openStackClusters,
    ({ metadata }) => [metadata.generation, metadata.annotations, metadata.labels],
    (cluster) => queue.add(clusterKeyOf(cluster)),
  );
  informers.openStackMachines.onChange((before, after) => {
    const machine = after ?? before;
    if (machine && isControlPlane(machine)) queue.add(clusterKeyOf(machine));
  });
  informers.machines.onChange((before, after) => {
    const machine = after ?? before;
    if (machine && [machine, openStackMachineOf(informers, machine)].some((each) => each && isControlPlane(each)))
      queue.add(clusterKeyOfMachine(machine));
  });

  return {
    queue,
    resync() {
      for (const { metadata } of informers.clusters.all()) queue.add(keyOf(metadata), 'background');
    },
  };
}

async function reconcile(
  deps: Dependencies,
  hooks: DeletionHooks,
  clusterKey: string,
  signal: AbortSignal,
): Promise<QueueResult> {
  const { informers } = deps;
  const [cluster] = informers.openStackClusters.byIndex('cluster', clusterKey);
  if (!cluster || !isOurs(deps, cluster) || isPaused(informers, cluster)) return {};
  const machines = controlPlaneOf(informers, clusterKey);
  const delays = [];
  for (const machine of machines) delays.push((await hooks.sync({ ...machine, cluster }, signal)) ?? Infinity);
  await publishHostShared(deps, cluster, machines, signal);
  const soonest = Math.min(...delays);
  return { requeueAfterMs: soonest === Infinity ? undefined : soonest };
}

async function publishHostShared(
  deps: Dependencies,
  cluster: OpenStackCluster,
  machines: ControlPlaneMachine[],
  signal: AbortSignal,
) {
  const { kube, informers, events } = deps;
  const controlPlane = findSharedHosts(
    machines,
    informers.clusters.get(clusterKeyOf(cluster)),
    cluster,
    REPLACEMENTS_ANNOTATION,
  );
  const choice = chooseMachine(controlPlane, cluster);
  const publish = (machine: ControlPlaneMachine) =>
    applyMachineCondition(deps, machine.machine, hostSharedCondition(machine, controlPlane, choice), {
      signal,
      fieldManager: FIELD_MANAGER,
    });

  // In this order the condition is never True twice, nor on a machine whose replacement would not be counted.
  for (const machine of machines) if (machine !== choice.chosen && !hasNoUseForIt(machine)) await publish(machine);
  const attempts = formatAttempts(choice.attempts);
  if (cluster.metadata.annotations?.[REPLACEMENTS_ANNOTATION] !== attempts) {
    const annotations = { [REPLACEMENTS_ANNOTATION]: attempts ?? null };
    await editorOf(kube, informers.openStackClusters, signal).patch(cluster, { metadata: { annotations } });
  }
  if (choice.chosen) await publish(choice.chosen);
  else if (choice.reason === 'TooFewHosts') events.warning(cluster, 'TooFewHosts', choice.message);
}

/** A Machine that is being deleted may be gone at any moment, so all that it gets is that True is taken back. */
function hasNoUseForIt({ machine }: ControlPlaneMachine): boolean {
  return isDeleting(machine) && conditionOf(machine, HOST_SHARED)?.status !== 'True';
}
