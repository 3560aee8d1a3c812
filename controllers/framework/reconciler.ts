import type { IdentityRef } from '../../api/index.js';
import type { Informer } from '../../runtime/informer.js';
import type { Result, Step } from './result.js';
import type { ReconcileContext, Scope } from './context.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';

/** How one kind of object that owns cloud resources is reconciled. */
export interface Reconciler<T extends ManagedObject, Context> {
  informer: Informer<T>;
  finalizer: string;
  workers: number;
  /** Whether its status has `initialization.provisioned`. One that has not counts as provisioned from the start. */
  provisions: boolean;
  /** Where the waits of `prepare` are reported, besides `Ready`. */
  condition?: string;
  identityOf: (object: T) => IdentityRef | undefined;
  /** Somebody else looks after it: we touch neither it nor its status. */
  ignores?: (object: T) => boolean;
  /** Runs before the object gets its ownership record, whether it is being built or deleted. */
  begin?: (context: ReconcileContext<T>) => Promise<void>;
  /** Gathers the related objects from the caches, or waits for them. */
  prepare: (context: ReconcileContext<T>) => Context | Result;
  /** In order, as far as the first that is not done. Then the status is stored. */
  steps: Step<Scope<T> & Context>[];
  /** Side concerns. They run once the object is provisioned, each whatever became of the others, and delay nothing. */
  followUps: Step<Scope<T> & Context>[];
  /** In order. The finalizer goes once all are done and no request is in doubt. */
  teardown: Step<Scope<T>>[];
}

/** A step that has to succeed before the object is provisioned. Afterwards it belongs among the follow-ups. */
export function untilProvisioned<S extends { context: { provisioned: boolean } }>(step: Step<S>): Step<S> {
  return { ...step, run: (scope) => (scope.context.provisioned ? undefined : step.run(scope)) };
}
