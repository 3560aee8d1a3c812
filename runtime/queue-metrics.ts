import { counter, gauge, histogram } from './metrics.js';

export type ReconcileResult = 'success' | 'error' | 'requeue_after';

/** What a queue shows when it is scraped. */
export interface QueueState {
  depth: number;
  workersPerGroup: number;
  /** How long each running reconcile has run. */
  runningSeconds: number[];
}

const buckets = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];
const queues = new Map<() => QueueState, string>();

// The names and labels are controller-runtime's, so that existing dashboards and alerts go on working.
const byController = ['controller'];
const byResult = ['controller', 'result'];
const byQueue = ['name', 'controller'];

const reconciles = counter('controller_runtime_reconcile_total', 'Reconciles, by result.', byResult);
const errors = counter('controller_runtime_reconcile_errors_total', 'Reconciles that failed.', byController);
const panics = counter(
  'controller_runtime_reconcile_panics_total',
  'Reconciles that threw an unexpected error.',
  byController,
);
const reconcileTime = histogram(
  'controller_runtime_reconcile_time_seconds',
  'Duration of reconciles.',
  byController,
  buckets,
);
const adds = counter('workqueue_adds_total', 'Keys that were queued.', byQueue);
const retries = counter('workqueue_retries_total', 'Keys that were put into back-off.', byQueue);
const waitTime = histogram('workqueue_queue_duration_seconds', 'Time that keys waited for a worker.', byQueue, buckets);
const workTime = histogram('workqueue_work_duration_seconds', 'Time that workers spent on a key.', byQueue, buckets);

function queueGauge(name: string, help: string, read: (state: QueueState) => number): void {
  const isQueue = name.startsWith('workqueue_');
  gauge(name, help, isQueue ? byQueue : byController, function () {
    this.reset();
    for (const [state, controller] of queues)
      this.inc({ controller, ...(isQueue && { name: controller }) }, read(state()));
  });
}

queueGauge('workqueue_depth', 'Keys that wait for a worker.', (queue) => queue.depth);
queueGauge('workqueue_unfinished_work_seconds', 'Total age of the running reconciles.', (queue) =>
  queue.runningSeconds.reduce((a, b) => a + b, 0),
);
queueGauge('workqueue_longest_running_processor_seconds', 'Age of the oldest running reconcile.', (queue) =>
  Math.max(0, ...queue.runningSeconds),
);
queueGauge('controller_runtime_active_workers', 'Reconciles that are running.', (queue) => queue.runningSeconds.length);
queueGauge(
  'controller_runtime_max_concurrent_reconciles',
  'Most reconciles at once for each group of keys.',
  (queue) => queue.workersPerGroup,
);

export function queueMetrics(name: string) {
  const controller = { controller: name };
  const queue = { name, controller: name };
  // A series that starts at zero lets `rate` see its first increase.
  for (const result of ['success', 'error', 'requeue_after']) reconciles.inc({ ...controller, result }, 0);
  for (const each of [errors, panics]) each.inc(controller, 0);
  for (const each of [adds, retries]) each.inc(queue, 0);

  return {
    /** Includes `state` in every scrape until the returned function is called. */
    expose(state: () => QueueState): () => void {
      queues.set(state, name);
      return () => queues.delete(state);
    },
    added: () => adds.inc(queue),
    waited: (ms: number) => waitTime.observe(queue, ms / 1000),
    threw: () => panics.inc(controller),
    finished(result: ReconcileResult, ms: number): void {
      reconciles.inc({ ...controller, result });
      reconcileTime.observe(controller, ms / 1000);
      workTime.observe(queue, ms / 1000);
      if (result !== 'error') return;
      errors.inc(controller);
      retries.inc(queue);
    },
  };
}
