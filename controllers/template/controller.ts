import type { OpenStackMachineTemplate } from '../../api/index.js';
import { keyOf } from '../../runtime/objects.js';
import { WorkQueue } from '../../runtime/queue.js';
import { setConditions } from '../../runtime/status.js';
import { isPaused, openStackClusterOf } from '../caches.js';
import { intentChanged, isDeleting } from '../metadata.js';
import { outcomeOf } from '../reconcile/failure.js';
import { done, isOutcome, waiting, type Outcome } from '../reconcile/outcome.js';
import { Pass } from '../reconcile/pass.js';
import { conditionsOf, scheduleOf } from '../reconcile/report.js';
import { findImage } from '../server/image.js';
import { isOurs, type Controller, type World } from '../world.js';
import { describeNode } from './capacity.js';
import { pushEdits } from './edits.js';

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
      const pass = new Pass(world, caches.templates, template, { ...turn, priority: 'background' });
      await pushEdits(pass);

      const outcome = await reportCapacity(pass).catch((error: unknown) => outcomeOf(error, log));
      const { status } = pass;
      const { generation } = template.metadata;
      const conditions = conditionsOf([{ outcome }], status.conditions, turn.failures);
      // CAPO leaves one that nothing would update.
      const kept = status.conditions?.filter(({ type }) => type !== 'OpenStackAuthenticationSucceeded');
      status.conditions = setConditions(kept, conditions, generation, clock.now());
      status.observedGeneration = generation;
      // A ClusterClass's template belongs to no cluster. It has nothing to wait for, and must not look unready.
      if (outcome.reason !== 'WaitingForOwner') await pass.save();
      return scheduleOf([outcome]);
    },
  });
  caches.templates.onChange(
    (before, after) => after && intentChanged(before, after) && queue.add(keyOf(after.metadata)),
  );

  return {
    queue,
    resync() {
      for (const { metadata } of caches.templates.all()) queue.add(keyOf(metadata), 'background');
    },
  };
}

/** Looked up once, since a template's image and flavor cannot change. */
async function reportCapacity(pass: Pass<OpenStackMachineTemplate>): Promise<Outcome> {
  const { object, status, world, call } = pass;
  if (status.capacity && status.observedGeneration !== undefined) return done;
  const { spec } = object.spec.template;
  const identityRef = spec.identityRef ?? openStackClusterOf(world.caches, object)?.spec.identityRef;
  if (!identityRef) return waiting('WaitingForOwner', 'waiting for a Cluster to use it');

  const { project } = await world.credentials.open(object, identityRef, call);
  const flavor = await project.references.flavor(spec.flavor);
  const image = await findImage(pass, project, spec.image);
  if (isOutcome(image)) return image;
  Object.assign(status, describeNode(spec, flavor, await project.references.extraSpecs(flavor.id), image));
  return done;
}
