import { Projects } from '../cloud/projects.js';
import { Budget } from '../runtime/budget.js';
import type { KubeClient } from '../runtime/client.js';
import { sleep, type Clock } from '../runtime/clock.js';
import { EventRecorder } from '../runtime/events.js';
import type { Logger } from '../runtime/log.js';
import { Tenants } from '../runtime/tenant.js';
import { createInformers } from './kubernetes/informers.js';
import { clusterReconciler } from './cluster/reconciler.js';
import { credentialsController } from './credentials/controller.js';
import { Credentials } from './credentials/credentials.js';
import { machineReconciler } from './machine/reconciler.js';
import { expose } from './framework/metrics.js';
import { nodeController } from './node/controller.js';
import { claimConditionsController } from './pool/claim-conditions.js';
import { poolReconciler } from './pool/reconciler.js';
import { controllerFor } from './framework/controller.js';
import { Narrator } from './framework/events.js';
import { reportOrphanedRecords } from './takeover/steps.js';
import { templateController } from './template/controller.js';
import { connectTriggers } from './triggers.js';
import { unlabelledPoolsController } from './pool/unlabelled.js';
import type { Dependencies } from './framework/dependencies.js';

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
  settleMs?: number;
  cloudTimeoutMs?: number;
  namespaceMemoryMiB?: number;
  /** For each set of credentials in each namespace. */
  workers?: { cluster?: number; machine?: number; template?: number };
}

export interface Manager {
  stopped: Promise<void>;
  /** Nothing is being reconciled or waits to be. */
  idle(): boolean;
}

const EVENT_BUDGET = { perSecond: 100, burst: 1000 };

/** Runs every controller until the signal aborts. Resolves once the caches are filled. */
export async function startManager(options: ManagerOptions): Promise<Manager> {
  const { kube, clock, log, signal, beforeWrite, namespace, watchFilter, caCerts } = options;
  const { syncPeriodMs = 600_000, pollIntervalMs = 10_000, settleMs = 60_000, workers = {} } = options;
  const informers = createInformers(kube, options);
  const tenants = new Tenants(options);
  const timeoutMs = options.cloudTimeoutMs;
  const projects = new Projects({ clock, log, signal, beforeWrite, pollIntervalMs, timeoutMs, tenants });
  const credentials = new Credentials({ kube, informers, projects, clock, signal, caCerts });
  const recorder = new EventRecorder(kube, { clock, log, signal, budget: new Budget(clock, EVENT_BUDGET) });
  const events = new Narrator(recorder, clock, log);
  const deps: Dependencies = {
    kube,
    clock,
    log,
    informers,
    credentials,
    events,
    tenants,
    settleMs,
    watchFilter,
    beforeWrite,
  };

  await Promise.all(Object.values(informers).map((informer) => informer.start(signal)));
  const cluster = controllerFor(deps, clusterReconciler(informers, workers.cluster ?? 10));
  const machine = controllerFor(deps, machineReconciler(informers, workers.machine ?? 32));
  const pool = controllerFor(deps, poolReconciler(informers, 4));
  const template = templateController(deps, workers.template ?? 10);
  const node = nodeController(deps);
  const controllers = [
    cluster,
    machine,
    pool,
    template,
    node,
    claimConditionsController(deps),
    credentialsController(deps, namespace),
  ];
  if (watchFilter) controllers.push(unlabelledPoolsController(deps, watchFilter));
  connectTriggers(informers, {
    cluster: cluster.queue,
    machine: machine.queue,
    pool: pool.queue,
    template: template.queue,
    node: node.queue,
  });
  expose(informers, projects, signal);

  async function repairDrift(): Promise<void> {
    while (!signal.aborted) {
      for (const controller of controllers) controller.resync();
      reportOrphanedRecords(deps);
      await sleep(clock, syncPeriodMs, signal);
      events.reset();
      await projects.expire();
    }
  }

  const running = [...controllers.map(({ queue }) => queue.start(signal)), repairDrift()];
  return {
    stopped: Promise.all(running).then(() => projects.close()),
    idle: () => recorder.idle && controllers.every(({ queue }) => queue.idle),
  };
}
