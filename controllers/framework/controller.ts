import { keyOf } from '../../runtime/objects.js';
import type { Priority } from '../../runtime/priority.js';
import { WorkQueue, type ReconcileRequest, type QueueResult } from '../../runtime/queue.js';
import { hasStatus } from '../../runtime/errors.js';
import { hasFinalizer, intentChanged, isDeleting } from '../kubernetes/metadata.js';
import { isOurs, type Controller, type Dependencies } from './dependencies.js';
import { ReconcileContext } from './context.js';
import type { Reconciler } from './reconciler.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import { Reconciliation } from './reconcile.js';
import { ObjectState } from './object-state.js';

/** Keeps the objects of one kind reconciled by a plan. */
export function controllerFor<T extends ManagedObject, Context extends object>(
  deps: Dependencies,
  plan: Reconciler<T, Context>,
): Controller {
  const { informer, finalizer } = plan;
  const states = new Map<string, ObjectState<T>>();
  const running = new Set<string>();

  const wanted = (object: T) =>
    isOurs(deps, object) && !plan.ignores?.(object) && (!isDeleting(object) || hasFinalizer(object, finalizer));

  async function work(key: string, request: ReconcileRequest): Promise<QueueResult | undefined> {
    const object = informer.get(key);
    if (!object || !wanted(object) || states.get(key)?.uid !== object.metadata.uid) {
      states.get(key)?.unwatch();
      states.delete(key);
    }
    if (!object || !wanted(object)) return undefined;

    const state =
      states.get(key) ?? new ObjectState<T>(object.metadata.uid, finalizer, (urgency) => queue.add(key, urgency));
    states.set(key, state);
    // A pass that was woken for upkeep may find that there is something to create or delete.
    const priority = urgencyOf(object) === 'normal' ? 'normal' : request.priority;
    const context = new ReconcileContext(deps, informer, object, { ...request, priority });
    running.add(key);
    try {
      return await new Reconciliation(plan, context, state, request.failures).run();
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      return { failed: true };
    } finally {
      running.delete(key);
      // Each write of a pass is conditional on what it had seen, so all that it has missed is in this difference.
      const latest = informer.get(key);
      if (!latest || !wanted(latest) || intentChanged(context.object, latest))
        queue.add(key, urgencyOf(latest ?? object));
    }
  }

  const queue = new WorkQueue({
    name: informer.resource.kind.toLowerCase(),
    clock: deps.clock,
    log: deps.log,
    workersPerGroup: plan.workers,
    // Each set of credentials has workers of its own, so a cloud that hangs holds up nobody else.
    groupOf(key) {
      const object = informer.get(key);
      const ref = object && plan.identityOf(object);
      return [object?.metadata.namespace, ref?.type, ref?.name, ref?.cloudName, ref?.region].join('/');
    },
    work,
  });

  informer.onChange((before, after) => {
    const object = after ?? before;
    if (!object) return;
    const key = keyOf(object.metadata);
    // Most changes during a pass are its own. Waking for them would be wasted work, and would defeat the back-off.
    if (!running.has(key)) queue.add(key, urgencyOf(object));
  });

  return {
    queue,
    resync() {
      for (const { owned } of states.values()) owned?.routines.clear();
      for (const object of informer.all()) queue.add(keyOf(object.metadata), urgencyOf(object));
    },
  };
}

/** Work on an object that is up can wait for other objects' creates and deletes. */
export function urgencyOf(object: ManagedObject): Priority {
  return object.status?.initialization?.provisioned && !isDeleting(object) ? 'background' : 'normal';
}
