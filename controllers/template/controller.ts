// An OpenStackMachineTemplate owns nothing in the cloud, so it has steps but no ownership record and no finalizer.
import type { OpenStackMachine, OpenStackMachineTemplate } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import { KubeError } from '../../runtime/errors.js';
import { keyOf, namespaceOfKey } from '../../runtime/objects.js';
import { WorkQueue, type QueueResult } from '../../runtime/queue.js';
import { watchClusters } from '../cluster/watches.js';
import { conditionsOf, recordWarnings } from '../framework/conditions.js';
import { createContext, type ReconcileContext } from '../framework/context.js';
import { isOurs, type Controller, type Dependencies } from '../framework/dependencies.js';
import { resultOfError } from '../framework/errors.js';
import { AUTHENTICATION } from '../framework/status.js';
import { StepHistory, StepRunner } from '../framework/steps.js';
import { enqueue, watchFields } from '../framework/watches.js';
import { CLONED_FROM, clusterOf, isPaused } from '../kubernetes/informers.js';
import { hasAnnotation, intentChanged, isDeleting, siblingKey } from '../kubernetes/metadata.js';
import { PAUSED_ANNOTATION } from '../kubernetes/other-kinds.js';
import { templateSteps } from './steps.js';

export function templateController(deps: Dependencies, workers: number): Controller {
  const { informers, clock, log } = deps;
  const histories = new Map<string, StepHistory>();
  const queue = new WorkQueue({
    name: 'openstackmachinetemplate',
    clock,
    log,
    workersPerGroup: workers,
    groupOf: namespaceOfKey,
    async work(key, { signal, startedByTimer }) {
      const template = informers.templates.get(key);
      if (!template || !isOurs(deps, template) || isDeleting(template) || isPaused(informers, template)) {
        histories.delete(key);
        return undefined;
      }
      const history = histories.get(key) ?? new StepHistory();
      histories.set(key, history);
      const onError = (error: unknown) => {
        // `observedGeneration` says that the machines have the edits, so a failed write ends the pass.
        if (error instanceof KubeError || signal.aborted) throw error;
        return resultOfError(error, log);
      };
      const context = createContext(deps, informers.templates, template, { signal, priority: 'background' });
      return reconcile(context, new StepRunner(history, { clock, startedByTimer, onError }));
    },
  });

  informers.templates.onChange((before, after) => {
    const template = after ?? before;
    if (template && intentChanged(before, after)) queue.add(keyOf(template.metadata));
  });
  watchClusters(informers, (clusterKey) => enqueue(queue, informers.templates.byIndex('cluster', clusterKey)));
  watchFields(informers.openStackMachines, abilityToTakeEdits, (machine) => {
    const name = machine.metadata.annotations?.[CLONED_FROM];
    if (name) queue.add(siblingKey(machine, name), 'background');
  });

  return {
    queue,
    resync() {
      for (const { metadata } of informers.templates.all()) queue.add(keyOf(metadata), 'background');
    },
  };
}

/** Changes when a machine may have become able to take an edit that it could not take before. */
function abilityToTakeEdits(machine: OpenStackMachine): unknown {
  return [hasAnnotation(machine, PAUSED_ANNOTATION), conditionOf(machine, 'Stalled')?.reason];
}

async function reconcile(
  context: ReconcileContext<OpenStackMachineTemplate>,
  runner: StepRunner,
): Promise<QueueResult> {
  const { deps, status } = context;
  const belongsToCluster = clusterOf(deps.informers, context.object) !== undefined;
  for (const step of templateSteps(belongsToCluster)) await runner.run(step, context);
  if (belongsToCluster) {
    // CAPO leaves this condition, and nothing would update it.
    context.removeConditions(AUTHENTICATION);
    context.setConditions(conditionsOf(runner.reports, status.conditions));
    status.observedGeneration = context.object.metadata.generation;
    recordWarnings(context, runner.reports);
  } else {
    status.conditions = undefined;
  }
  await context.saveStatus();
  return runner.requeue();
}
