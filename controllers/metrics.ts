import { Counter, Gauge, Histogram } from 'prom-client';
import type { Projects } from '../cloud/projects.js';
import { onAbort } from '../runtime/abort.js';
import { registry } from '../runtime/metrics.js';
import type { Caches } from './caches.js';
import { clusterNameOf } from './metadata.js';
import type { Reconciled } from './reconcile/pass.js';

const registers = [registry];
const managers = new Set<{ caches: Caches; projects: Projects }>();

/** Has the gauges report on this manager's objects until it stops. */
export function expose(caches: Caches, projects: Projects, signal: AbortSignal): void {
  const manager = { caches, projects };
  managers.add(manager);
  onAbort(signal, () => managers.delete(manager));
}

export const timeToProvision = new Histogram({
  name: 'capo_time_to_provision_seconds',
  help: 'Time from the creation of an object until it was provisioned.',
  labelNames: ['kind'],
  buckets: [2, 5, 10, 20, 30, 60, 120, 300, 600, 1800],
  registers,
});

export const hostChanges = new Counter({
  name: 'capo_host_changes_total',
  help: 'Servers seen to move to another hypervisor.',
  registers,
});

new Gauge({
  name: 'capo_inventory_age_seconds',
  help: "Time since a project's servers were last listed.",
  labelNames: ['project', 'region'],
  registers,
  collect() {
    this.reset();
    const all = [...managers].flatMap(({ projects }) => projects.all());
    const aged = all.flatMap((project) => {
      const { ageMs } = project.inventories.servers;
      return ageMs === undefined ? [] : { project, ageMs };
    });
    // Where several credentials share a project, the oldest view is set last.
    for (const { project, ageMs } of aged.sort((a, b) => a.ageMs - b.ageMs)) {
      this.set({ project: project.name, region: project.region }, ageMs / 1000);
    }
  },
});

/** A gauge for each cluster, summed over objects. */
function perCluster(
  name: string,
  help: string,
  objectsOf: (caches: Caches) => Iterable<Reconciled>,
  valueOf: (object: Reconciled) => number | undefined,
): void {
  new Gauge({
    name,
    help,
    labelNames: ['cluster_namespace', 'cluster_name'],
    registers,
    collect() {
      this.reset();
      for (const { caches } of managers) {
        for (const object of objectsOf(caches)) {
          const value = valueOf(object);
          const labels = {
            cluster_namespace: object.metadata.namespace ?? '',
            cluster_name: clusterNameOf(object) ?? '',
          };
          if (value !== undefined) this.inc(labels, value);
        }
      }
    },
  });
}

function conditionIs(type: string, status: 'True' | 'False') {
  return (object: Reconciled) => {
    const condition = object.status?.conditions?.find((each) => each.type === type);
    return condition && Number(condition.status === status);
  };
}

const machines = (caches: Caches) => caches.openStackMachines.all();
perCluster(
  'capo_machines_not_ready',
  'Machines whose Ready condition is False.',
  machines,
  conditionIs('Ready', 'False'),
);
perCluster(
  'capo_machines_tags_unsynced',
  'Machines whose TagsSynced condition is False.',
  machines,
  conditionIs('TagsSynced', 'False'),
);
perCluster(
  'capo_control_plane_spread',
  '0 when the loss of one hypervisor would cost the control plane its quorum, otherwise 1.',
  (caches) => caches.openStackClusters.all(),
  conditionIs('ControlPlaneSpread', 'True'),
);
