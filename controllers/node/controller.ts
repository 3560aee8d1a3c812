// Keeps topology.openstack.org/host-id true on the Nodes of each workload cluster. It has a queue of its own, with a
// group for each cluster, so that one which cannot be reached holds up nothing else.
import type { OpenStackMachine } from '../../api/index.js';
import { messageOf } from '../../runtime/errors.js';
import { keyOf } from '../../runtime/objects.js';
import { WorkQueue } from '../../runtime/queue.js';
import { watchClusters } from '../cluster/watches.js';
import { watchFields } from '../framework/watches.js';
import { clusterKeyOfMachine, isPaused, machineOf } from '../kubernetes/informers.js';
import { nodeNameOf } from '../kubernetes/machine-conditions.js';
import { PAUSED_ANNOTATION, type Machine } from '../kubernetes/other-kinds.js';
import { clusterKeyOf, hasAnnotation, isDeleting } from '../kubernetes/metadata.js';
import { isUninitialized } from '../kubernetes/nodes.js';
import { isOurs, type Controller, type Dependencies } from '../framework/dependencies.js';
import { readHosts, writeHost, type Hosts } from './hosts.js';

const FAILURES_BEFORE_WARNING = 2;

export function nodeController(deps: Dependencies): Controller {
  const { informers, clock, log } = deps;
  const seen = new Map<string, Hosts>();
  /** By cluster, the names that may now be another Node's. They are kept apart, since a pass may be under way. */
  const replaced = new Map<string, Set<string>>();

  function wantedIn(cluster: string): Hosts {
    const wanted: Hosts = new Map();
    for (const machine of informers.openStackMachines.byIndex('cluster', cluster)) {
      const owner = machineOf(informers, machine);
      const node = owner && nodeNameOf(owner);
      const known = machine.status?.ownership && machine.status.instanceState;
      if (node && known && isOurs(deps, machine) && !isDeleting(machine) && !isPaused(informers, machine)) {
        wanted.set(node, machine.status?.hostID);
      }
    }
    return wanted;
  }

  async function label(cluster: string, wanted: Hosts, signal: AbortSignal): Promise<void> {
    const workload = await deps.workloads.connect(cluster, signal);
    try {
      const actual = seen.get(cluster) ?? (await readHosts(workload, wanted, signal));
      seen.set(cluster, actual);
      for (const [name, hostId] of wanted) {
        if (actual.get(name) === hostId) continue;
        const node = await writeHost(workload, name, hostId, signal);
        if (isUninitialized(node)) deps.uninitializedNodes.add(`${cluster}/${name}`);
        actual.set(name, hostId);
      }
    } finally {
      await workload.close();
    }
  }

  const queue = new WorkQueue({
    name: 'node',
    clock,
    log,
    workersPerGroup: 1,
    groupOf: (key) => key,
    isCongested: (namespace) => deps.kube.isCongested(namespace),
    async work(cluster, { signal, failures }) {
      const [infrastructure] = informers.openStackClusters.byIndex('cluster', cluster);
      const wanted = infrastructure?.spec.labelNodesWithHostID === false ? undefined : wantedIn(cluster);
      const actual = seen.get(cluster);
      for (const name of actual?.keys() ?? [])
        if (!wanted?.has(name) || replaced.get(cluster)?.has(name)) actual?.delete(name);
      replaced.delete(cluster);
      if (!infrastructure || !wanted?.size) return void seen.delete(cluster);
      if (actual && [...wanted].every(([name, hostId]) => actual.get(name) === hostId)) return undefined;
      try {
        await label(cluster, wanted, signal);
        return undefined;
      } catch (error) {
        seen.delete(cluster);
        if (failures === FAILURES_BEFORE_WARNING && !signal.aborted) {
          const advice = 'check the kubeconfig Secret, or set spec.labelNodesWithHostID to false';
          const message = `the workload cluster's Nodes cannot be labelled: ${messageOf(error)}; ${advice}`;
          deps.events.warning(infrastructure, 'NodesNotLabelled', message);
        }
        return { failed: true };
      }
    },
  });

  watchClusters(informers, (clusterKey) => queue.add(clusterKey));
  watchFields(informers.machines, nodeOf, (machine, before) => {
    const names = [machine, before].flatMap((each) => each?.status?.nodeRef?.name ?? []);
    if (names.length === 0) return;
    const cluster = clusterKeyOfMachine(machine);
    const all = replaced.get(cluster) ?? new Set();
    for (const name of names) all.add(name);
    replaced.set(cluster, all);
    queue.add(cluster);
  });
  watchFields(informers.openStackMachines, fieldsOfMachine, (machine) => {
    if (machineOf(informers, machine)?.status?.nodeRef) queue.add(clusterKeyOf(machine));
  });

  return {
    queue,
    resync() {
      seen.clear();
      for (const { metadata } of informers.clusters.all()) queue.add(keyOf(metadata), 'background');
    },
  };
}

/** A change to this means another Node, even if it has the same name. */
function nodeOf(machine: Machine): unknown {
  return [machine.metadata.uid, nodeNameOf(machine)];
}

function fieldsOfMachine(machine: OpenStackMachine): unknown {
  return [machine.status?.hostID, hasAnnotation(machine, PAUSED_ANNOTATION)];
}
