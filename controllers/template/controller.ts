import type { OpenStackMachine, OpenStackMachineTemplate } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import { keyOf } from '../../runtime/objects.js';
import { WorkQueue, type QueueResult } from '../../runtime/queue.js';
import { setConditions } from '../../runtime/status.js';
import { CLONED_FROM, clusterOf, isPaused, openStackClusterOf } from '../kubernetes/informers.js';
import { PAUSED_ANNOTATION } from '../kubernetes/other-kinds.js';
import { hasAnnotation, intentChanged, isDeleting, siblingKey } from '../kubernetes/metadata.js';
import { resultOfError } from '../framework/errors.js';
import { done, isResult, waiting, type Result } from '../framework/result.js';
import { ReconcileContext } from '../framework/context.js';
import { conditionsOf, scheduleOf } from '../framework/conditions.js';
import { findImage } from '../resources/server/image.js';
import { isOurs, type Controller, type Dependencies } from '../framework/dependencies.js';
import { capacityOf, nodeInfoOf, withEphemeralStorage } from './capacity.js';
import { pushEdits } from './edits.js';

const MACHINES_SYNCED = 'MachinesSynced';

export function templateController(deps: Dependencies, workers: number): Controller {
  const { informers, clock, log } = deps;
  const queue = new WorkQueue({
    name: 'openstackmachinetemplate',
    clock,
    log,
    workersPerGroup: workers,
    groupOf: (key) => key.split('/', 1).join(),
    async work(key, request) {
      const template = informers.templates.get(key);
      if (!template || !isOurs(deps, template) || isDeleting(template) || isPaused(informers, template))
        return undefined;
      return reconcile(
        new ReconcileContext(deps, informers.templates, template, { ...request, priority: 'background' }),
        request.failures,
      );
    },
  });
  informers.templates.onChange(
    (before, after) => after && intentChanged(before, after) && queue.add(keyOf(after.metadata)),
  );
  informers.openStackMachines.onChange((before, after) => {
    const machine = after ?? before;
    const name = machine?.metadata.annotations?.[CLONED_FROM];
    if (machine && name && (!before || !after || readiness(before) !== readiness(after)))
      queue.add(siblingKey(machine, name), 'background');
  });

  return {
    queue,
    resync() {
      for (const { metadata } of informers.templates.all()) queue.add(keyOf(metadata), 'background');
    },
  };
}

/** Changes when a machine may have become able to take an edit that it could not take before. */
function readiness(machine: OpenStackMachine): string {
  return [hasAnnotation(machine, PAUSED_ANNOTATION), conditionOf(machine, 'Stalled')?.reason].join();
}

async function reconcile(context: ReconcileContext<OpenStackMachineTemplate>, failures: number): Promise<QueueResult> {
  const { deps, status } = context;
  const edits = await pushEdits(context);
  // A ClusterClass's template belongs to no cluster, and may hold names that are only there to be patched.
  if (!clusterOf(deps.informers, context.object)) {
    status.conditions = undefined;
    await context.save();
    return scheduleOf([edits]);
  }

  const capacity = await reportCapacity(context).catch((error: unknown) => resultOfError(error, deps.log));
  if (edits.warning && !edits.transient && conditionOf(context.object, MACHINES_SYNCED)?.message !== edits.message)
    deps.events.warn(context.object, edits.reason, edits.message);
  const results = [{ result: capacity }, { result: edits, condition: MACHINES_SYNCED, advisory: true }];
  const { generation } = context.object.metadata;
  // CAPO leaves one that nothing would update.
  const kept = status.conditions?.filter(({ type }) => type !== 'OpenStackAuthenticationSucceeded');
  status.conditions = setConditions(kept, conditionsOf(results, kept, failures), generation, deps.clock.now());
  status.observedGeneration = generation;
  await context.save();
  return scheduleOf([capacity, edits]);
}

/** Once a template's flavor and image have been found they cannot change, so they are not looked up again. */
async function reportCapacity(context: ReconcileContext<OpenStackMachineTemplate>): Promise<Result> {
  const { object, status, deps, call } = context;
  status.capacity &&= withEphemeralStorage(status.capacity);
  if (status.capacity && conditionOf(object, 'Ready')?.status === 'True') return done;
  // The flavor may have been corrected.
  if ((status.observedGeneration ?? object.metadata.generation) !== object.metadata.generation)
    status.capacity = undefined;

  const { spec } = object.spec.template;
  const identityRef = spec.identityRef ?? openStackClusterOf(deps.informers, object)?.spec.identityRef;
  if (!identityRef)
    return waiting('WaitingForClusterInfrastructure', 'waiting for the OpenStackCluster, which names the credentials');
  const { project } = await deps.credentials.open(object, identityRef, call);
  const flavor = await project.references.flavor(spec.flavor);
  const extraSpecs = await project.references.extraSpecs(flavor.id);
  status.capacity = capacityOf(spec, flavor, extraSpecs);
  status.nodeInfo ??= nodeInfoOf(extraSpecs);
  // This is all that the autoscaler needs, so it does not wait for Glance.
  await context.save();

  const image = await findImage(context, project, spec.image);
  if (isResult(image)) return image;
  status.nodeInfo = nodeInfoOf(extraSpecs, image);
  return done;
}
