import type { OpenStackMachine, OpenStackMachineTemplate } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import { keyOf } from '../../runtime/objects.js';
import { WorkQueue, type PassOutcome } from '../../runtime/queue.js';
import { setConditions } from '../../runtime/status.js';
import { CLONED_FROM, clusterOf, isPaused, openStackClusterOf } from '../kubernetes/informers.js';
import { PAUSED_ANNOTATION } from '../kubernetes/other-kinds.js';
import { hasAnnotation, intentChanged, isDeleting, siblingKey } from '../kubernetes/metadata.js';
import { outcomeOf } from '../framework/errors.js';
import { done, isOutcome, waiting, type Outcome } from '../framework/result.js';
import { Pass } from '../framework/context.js';
import { conditionsOf, scheduleOf } from '../framework/conditions.js';
import { findImage } from '../resources/server/image.js';
import { isOurs, type Controller, type World } from '../framework/dependencies.js';
import { capacityOf, nodeInfoOf, withEphemeralStorage } from './capacity.js';
import { pushEdits } from './edits.js';

const MACHINES_SYNCED = 'MachinesSynced';

export function templateController(world: World, workers: number): Controller {
  const { caches, clock, log } = world;
  const queue = new WorkQueue({
    name: 'openstackmachinetemplate',
    clock,
    log,
    workersPerGroup: workers,
    groupOf: (key) => key.split('/', 1).join(),
    async work(key, turn) {
      const template = caches.templates.get(key);
      if (!template || !isOurs(world, template) || isDeleting(template) || isPaused(caches, template)) return undefined;
      return reconcile(new Pass(world, caches.templates, template, { ...turn, priority: 'background' }), turn.failures);
    },
  });
  caches.templates.onChange(
    (before, after) => after && intentChanged(before, after) && queue.add(keyOf(after.metadata)),
  );
  caches.openStackMachines.onChange((before, after) => {
    const machine = after ?? before;
    const name = machine?.metadata.annotations?.[CLONED_FROM];
    if (machine && name && (!before || !after || readiness(before) !== readiness(after)))
      queue.add(siblingKey(machine, name), 'background');
  });

  return {
    queue,
    resync() {
      for (const { metadata } of caches.templates.all()) queue.add(keyOf(metadata), 'background');
    },
  };
}

/** Changes when a machine may have become able to take an edit that it could not take before. */
function readiness(machine: OpenStackMachine): string {
  return [hasAnnotation(machine, PAUSED_ANNOTATION), conditionOf(machine, 'Stalled')?.reason].join();
}

async function reconcile(pass: Pass<OpenStackMachineTemplate>, failures: number): Promise<PassOutcome> {
  const { world, status } = pass;
  const edits = await pushEdits(pass);
  // A ClusterClass's template belongs to no cluster, and may hold names that are only there to be patched.
  if (!clusterOf(world.caches, pass.object)) {
    status.conditions = undefined;
    await pass.save();
    return scheduleOf([edits]);
  }

  const capacity = await reportCapacity(pass).catch((error: unknown) => outcomeOf(error, world.log));
  if (edits.alarming && !edits.transient && conditionOf(pass.object, MACHINES_SYNCED)?.message !== edits.message)
    world.narrator.warn(pass.object, edits.reason, edits.message);
  const results = [{ outcome: capacity }, { outcome: edits, condition: MACHINES_SYNCED, advisory: true }];
  const { generation } = pass.object.metadata;
  // CAPO leaves one that nothing would update.
  const kept = status.conditions?.filter(({ type }) => type !== 'OpenStackAuthenticationSucceeded');
  status.conditions = setConditions(kept, conditionsOf(results, kept, failures), generation, world.clock.now());
  status.observedGeneration = generation;
  await pass.save();
  return scheduleOf([capacity, edits]);
}

/** Once a template's flavor and image have been found they cannot change, so they are not looked up again. */
async function reportCapacity(pass: Pass<OpenStackMachineTemplate>): Promise<Outcome> {
  const { object, status, world, call } = pass;
  status.capacity &&= withEphemeralStorage(status.capacity);
  if (status.capacity && conditionOf(object, 'Ready')?.status === 'True') return done;
  // The flavor may have been corrected.
  if ((status.observedGeneration ?? object.metadata.generation) !== object.metadata.generation)
    status.capacity = undefined;

  const { spec } = object.spec.template;
  const identityRef = spec.identityRef ?? openStackClusterOf(world.caches, object)?.spec.identityRef;
  if (!identityRef)
    return waiting('WaitingForClusterInfrastructure', 'waiting for the OpenStackCluster, which names the credentials');
  const { project } = await world.credentials.open(object, identityRef, call);
  const flavor = await project.references.flavor(spec.flavor);
  const extraSpecs = await project.references.extraSpecs(flavor.id);
  status.capacity = capacityOf(spec, flavor, extraSpecs);
  status.nodeInfo ??= nodeInfoOf(extraSpecs);
  // This is all that the autoscaler needs, so it does not wait for Glance.
  await pass.save();

  const image = await findImage(pass, project, spec.image);
  if (isOutcome(image)) return image;
  status.nodeInfo = nodeInfoOf(extraSpecs, image);
  return done;
}
