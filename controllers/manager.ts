import { Projects } from '../cloud/projects.js';
import { Budget } from '../runtime/budget.js';
import type { KubeClient } from '../runtime/client.js';
import { sleep, type Clock } from '../runtime/clock.js';
import { EventRecorder, LARGEST_BURST } from '../runtime/events.js';
import type { Logger } from '../runtime/log.js';
import { RecentSet } from '../runtime/recent.js';
import { Tenants } from '../runtime/tenant.js';
import { controlPlaneController } from './control-plane/controller.js';
import { credentialsController } from './credentials/controller.js';
import { SecretCredentials } from './credentials/credentials.js';
import type { Dependencies } from './framework/dependencies.js';
import { expose } from './framework/metrics.js';
import { OWNER_KINDS, type Workers } from './kinds.js';
import { createInformers } from './kubernetes/informers.js';
import { WorkloadClusters } from './kubernetes/workload-clusters.js';
import { nodeController } from './node/controller.js';
import { claimConditionsController } from './pool/claim-conditions.js';
import { unlabelledPoolsController } from './pool/unlabelled.js';
import { reportOrphanedRecords } from './takeover/orphaned-records.js';
import { templateController } from './template/controller.js';

export interface ManagerOptions {
  kube: KubeClient;
  clock: Clock;
  log: Logger;
  signal: AbortSignal;
  /** Throws when this replica may no longer write. */
  beforeWrite?: () => void;
  namespace?: string;
  watchFilter?: string;
  /** PEM, for clouds whose Secret has no `cacert`. */
  caCerts?: string;
  syncPeriodMs?: number;
  pollIntervalMs?: number;
  resourcePollIntervalMs?: number;
  /** Requests a second, for each cloud. */
  pollBudget?: number;
  settleMs?: number;
  nodeDiagnosisDelayMs?: number;
  cloudTimeoutMs?: number;
  namespaceMemoryMiB?: number;
  workers?: Workers;
}

export interface Manager {
  stopped: Promise<void>;
  /** Nothing is being reconciled or waits to be. */
  idle(): boolean;
}

const EVENT_BUDGET = { perSecond: 100, burst: LARGEST_BURST };
const RECURRING_EVENTS = ['Repaired', 'Updated', 'HostChanged', 'Migrating'];

/** Runs every controller until the signal aborts. Resolves once the informers have synced. */
export async function startManager(options: ManagerOptions): Promise<Manager> {
  const { kube, clock, log, signal, beforeWrite, namespace, watchFilter, caCerts } = options;
  const { syncPeriodMs = 600_000, pollIntervalMs = 10_000, settleMs = 60_000, workers = {} } = options;
  const { nodeDiagnosisDelayMs = 300_000 } = options;
  const informers = createInformers(kube, options);
  const tenants = new Tenants(options);
  const { resourcePollIntervalMs = 75_000, cloudTimeoutMs: timeoutMs, pollBudget } = options;
  const times = { pollIntervalMs, resourcePollIntervalMs, timeoutMs };
  const projects = new Projects({ clock, log, signal, beforeWrite, tenants, pollBudget, ...times });
  const credentials = new SecretCredentials({ kube, informers, projects, clock, signal, caCerts });
  const budget = new Budget(clock, EVENT_BUDGET);
  const events = new EventRecorder(kube, { clock, log, signal, budget, recurring: RECURRING_EVENTS });
  const workloads = new WorkloadClusters({ kube, informers, clock, log, tenants, beforeWrite });
  const deps: Dependencies = {
    kube,
    clock,
    log,
    informers,
    credentials,
    events,
    tenants,
    workloads,
    settleMs,
    nodeDiagnosisDelayMs,
    uninitializedNodes: new RecentSet(clock, { size: 10_000, forMs: nodeDiagnosisDelayMs + 3_600_000 }),
    watchFilter,
  };

  await Promise.all(Object.values(informers).map((informer) => informer.start(signal)));
  const credentialUsers = OWNER_KINDS.map((kind) => kind.informerOf(informers));
  const controllers = [
    ...OWNER_KINDS.map((kind) => kind.createController(deps, workers)),
    templateController(deps, workers.template ?? 10),
    nodeController(deps),
    controlPlaneController(deps),
    claimConditionsController(deps),
    credentialsController(deps, credentialUsers, namespace),
    ...(watchFilter ? [unlabelledPoolsController(deps, watchFilter)] : []),
  ];
  expose(informers, projects, signal);

  async function resyncPeriodically(): Promise<void> {
    while (!signal.aborted) {
      for (const controller of controllers) controller.resync();
      reportOrphanedRecords(deps);
      await sleep(clock, syncPeriodMs, signal);
      await projects.expire();
    }
  }

  const queues = [...controllers, workloads].map(({ queue }) => queue);
  const running = [...queues.map((queue) => queue.start(signal)), resyncPeriodically()];
  return {
    stopped: Promise.all(running).then(() => projects.close()),
    idle: () => events.idle && queues.every((queue) => queue.idle),
  };
}
