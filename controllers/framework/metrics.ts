import { Counter, Gauge, Histogram } from 'prom-client';
import type { OpenStackMachine } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import type { Projects } from '../../cloud/projects.js';
import type { SharedProject } from '../../cloud/shared-project.js';
import { few } from '../../cloud/user-error.js';
import { onAbort } from '../../runtime/abort.js';
import { registry } from '../../runtime/metrics.js';
import { failedHostsOf } from '../kubernetes/failed-hosts.js';
import type { Informers } from '../kubernetes/informers.js';
import { clusterKeyOf, clusterNameOf, isDeleting } from '../kubernetes/metadata.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import { CLOUD_REACHABLE } from './conditions.js';

const registers = [registry];
const managers = new Set<{ informers: Informers; projects: Projects }>();

/** Has the gauges report on this manager's objects until it stops. */
export function expose(informers: Informers, projects: Projects, signal: AbortSignal): void {
  const manager = { informers, projects };
  managers.add(manager);
  onAbort(signal, () => managers.delete(manager));
}

const timeToProvision = new Histogram({
  name: 'capo_time_to_provision_seconds',
  help: 'Time from the creation of an object until it was provisioned.',
  labelNames: ['kind'],
  buckets: [2, 5, 10, 20, 30, 60, 120, 300, 600, 1800],
  registers,
});

// A series that starts at zero lets `rate` see the first of them.
for (const kind of ['OpenStackCluster', 'OpenStackMachine']) timeToProvision.zero({ kind });

export function observeProvisioned({ kind, metadata }: ManagedObject, now: number): void {
  const ageMs = now - Date.parse(metadata.creationTimestamp ?? '');
  if (ageMs >= 0) timeToProvision.observe({ kind }, ageMs / 1000);
}

export const hostChanges = new Counter({
  name: 'capo_host_changes_total',
  help: 'Servers seen to move to another hypervisor.',
  registers,
});

/** A gauge of a time for each project, for as long as the project has that time. */
function perProject(name: string, help: string, msOf: (project: SharedProject) => number | undefined): void {
  new Gauge({
    name,
    help,
    labelNames: ['project', 'region'],
    registers,
    collect() {
      this.reset();
      const all = [...managers].flatMap(({ projects }) => projects.all());
      const times = all.flatMap((project) => {
        const ms = msOf(project);
        return ms === undefined ? [] : { project, ms };
      });
      // Where a project has several caches, the longest time is set last.
      for (const { project, ms } of times.sort((a, b) => a.ms - b.ms))
        this.set({ project: project.name, region: project.region }, ms / 1000);
    },
  });
}

perProject(
  'capo_inventory_age_seconds',
  "Time since a project's servers were last listed.",
  ({ servers }) => servers.ageMs,
);

perProject(
  'capo_poll_interval_seconds',
  "Time from one poll of a project's servers to the next, as the budget has stretched it.",
  ({ pollIntervalsMs }) => pollIntervalsMs.servers,
);

perProject(
  'capo_resource_poll_interval_seconds',
  "The same for the project's other resources, of the kind that waits longest.",
  ({ pollIntervalsMs }) => pollIntervalsMs.resources,
);

function clusterLabelsOf(object: ManagedObject) {
  return { cluster_namespace: object.metadata.namespace ?? '', cluster_name: clusterNameOf(object) ?? '' };
}

/** A gauge for each cluster, summed over objects at each scrape. */
function perCluster<T extends ManagedObject>(
  { name, help, labelNames = [] }: { name: string; help: string; labelNames?: string[] },
  objectsOf: (informers: Informers) => Iterable<T>,
  shareOf: (object: T) => { labels?: Record<string, string>; value: number },
): void {
  new Gauge({
    name,
    help,
    labelNames: ['cluster_namespace', 'cluster_name', ...labelNames],
    registers,
    collect() {
      this.reset();
      for (const { informers } of managers) {
        for (const object of objectsOf(informers)) {
          const share = shareOf(object);
          this.inc({ ...clusterLabelsOf(object), ...share.labels }, share.value);
        }
      }
    },
  });
}

function stateOf(machine: OpenStackMachine): string {
  if (isDeleting(machine)) return 'deleting';
  if (!machine.status?.initialization?.provisioned) return 'provisioning';
  return conditionOf(machine, 'Ready')?.status === 'True' ? 'ready' : 'unready';
}

perCluster(
  { name: 'capo_machines', help: 'Machines that are provisioning, ready, unready or deleting.', labelNames: ['state'] },
  (informers) => informers.openStackMachines.all(),
  (machine) => ({ labels: { state: stateOf(machine) }, value: 1 }),
);

perCluster(
  { name: 'capo_machines_tags_unsynced', help: 'Machines whose TagsSynced condition is False.' },
  (informers) => informers.openStackMachines.all(),
  (machine) => ({ value: Number(conditionOf(machine, 'TagsSynced')?.status === 'False') }),
);

perCluster<ManagedObject>(
  { name: 'capo_objects_cloud_unreachable', help: 'Clusters and machines whose CloudReachable condition is False.' },
  (informers) => [...informers.openStackClusters.all(), ...informers.openStackMachines.all()],
  (object) => ({ value: Number(conditionOf(object, CLOUD_REACHABLE)?.status === 'False') }),
);

perCluster(
  {
    name: 'capo_control_plane_spread',
    help: '0 when the loss of one hypervisor would cost the control plane its quorum, otherwise 1.',
  },
  (informers) => informers.openStackClusters.all(),
  (cluster) => ({ value: Number(conditionOf(cluster, 'ControlPlaneSpread')?.status !== 'False') }),
);

new Gauge({
  name: 'capo_host_not_ready',
  help: "1 for each hypervisor on which all of a cluster's Nodes have gone NotReady together.",
  labelNames: ['cluster_namespace', 'cluster_name', 'host_id', 'machines'],
  registers,
  collect() {
    this.reset();
    for (const { informers } of managers) {
      for (const cluster of informers.openStackClusters.all()) {
        for (const { hostId, machines } of failedHostsOf(informers, clusterKeyOf(cluster)))
          this.set({ ...clusterLabelsOf(cluster), host_id: hostId, machines: few(machines, 20) }, 1);
      }
    }
  },
});
