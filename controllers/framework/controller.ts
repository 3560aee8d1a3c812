import { ResourceWatches } from '../../cloud/cache/resource-watches.js';
import { hasStatus } from '../../runtime/errors.js';
import { keyOf } from '../../runtime/objects.js';
import { WorkQueue, type QueueResult, type ReconcileRequest } from '../../runtime/queue.js';
import { isPaused } from '../kubernetes/informers.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import { finalizerOf, hasFinalizer, intentChanged, isDeleting } from '../kubernetes/metadata.js';
import { createContext } from './context.js';
import { isOurs, type Controller, type Dependencies } from './dependencies.js';
import { ObjectState } from './object-state.js';
import { reconcilePaused, Reconciliation } from './reconcile.js';
import type { Reconciler } from './reconciler.js';
import { enqueue, priorityOf, watchCredentials } from './watches.js';

/** Connects a reconciler to its informer and a work queue. `workers` is for each set of credentials. */
export function controllerFor<T extends ManagedObject, Related extends object>(
  deps: Dependencies,
  reconciler: Reconciler<T, Related>,
  workers: number,
): Controller {
  const { informers, clock, log } = deps;
  const informer = reconciler.informerOf(informers);
  const states = new Map<string, ObjectState<T>>();
  const running = new Set<string>();

  const shouldReconcile = (object: T) =>
    isOurs(deps, object) &&
    !reconciler.isExternallyManaged?.(object) &&
    (!isDeleting(object) || hasFinalizer(object, finalizerOf(object)));

  function watchesOf(key: string): ResourceWatches {
    // Like a timer, and unlike an edit, a change to one resource does not cut short the back-off of a step for another.
    const onOtherChange = () => {
      const object = informer.get(key);
      if (object) queue.addAfter(key, 0, priorityOf(object));
    };
    return new ResourceWatches((priority) => queue.add(key, priority), onOtherChange);
  }

  async function work(key: string, request: ReconcileRequest): Promise<QueueResult | undefined> {
    const object = informer.get(key);
    if (!object || !shouldReconcile(object) || states.get(key)?.uid !== object.metadata.uid) {
      states.get(key)?.watches.stop();
      states.delete(key);
    }
    if (!object || !shouldReconcile(object)) return undefined;

    const state = states.get(key) ?? new ObjectState<T>(object.metadata.uid, clock.now(), watchesOf(key));
    states.set(key, state);
    // A pass that was queued in the background may find that there is something to create or delete.
    const call = { signal: request.signal, priority: priorityOf(object) === 'normal' ? 'normal' : request.priority };
    const paused = isPaused(informers, object);
    const context = createContext(
      deps,
      informer,
      object,
      call,
      paused ? undefined : (status) => state.writeOwnership(status),
    );
    running.add(key);
    try {
      if (paused) return await reconcilePaused(context, state);
      return await new Reconciliation(reconciler, context, state, request.startedByTimer).run();
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      return { failed: true };
    } finally {
      running.delete(key);
      // Each write of a pass fails if the object has changed, so this comparison shows all that the pass has missed.
      const latest = informer.get(key);
      if (!latest || !shouldReconcile(latest) || intentChanged(context.object, latest))
        queue.add(key, priorityOf(latest ?? object));
    }
  }

  const queue = new WorkQueue({
    name: informer.resource.kind.toLowerCase(),
    clock,
    log,
    workersPerGroup: workers,
    // Each set of credentials has workers of its own, so a cloud that hangs delays nobody else.
    groupOf(key) {
      const object = informer.get(key);
      const ref = object && reconciler.identityOf(object, informers);
      return [object?.metadata.namespace, ref?.type, ref?.name, ref?.cloudName, ref?.region].join('/');
    },
    // Thousands of credentials have more workers than the API server can serve within a request's time-out.
    isCongested: (namespace) => deps.kube.isCongested(namespace),
    work,
  });

  informer.onChange((before, after) => {
    const object = after ?? before;
    // Most changes during a pass are its own. Queueing for them would be wasted work, and would defeat the back-off.
    if (object && !running.has(keyOf(object.metadata))) enqueue(queue, [object]);
  });
  watchCredentials(informers, informer, (users) => enqueue(queue, users));
  reconciler.watch(informers, queue, deps.workloads);

  return {
    queue,
    resync() {
      for (const { steps } of states.values()) steps.invalidate();
      enqueue(queue, informer.all());
      // What was edited while no manager ran does not wait for the objects that are at rest.
      for (const { metadata, status } of informer.all())
        if (status?.observedGeneration !== metadata.generation) queue.add(keyOf(metadata));
    },
  };
}
