import type { IdentityRef } from '../../api/index.js';
import type { Informer } from '../../runtime/informer.js';
import type { Resource } from '../../runtime/objects.js';
import type { WorkQueue } from '../../runtime/queue.js';
import type { Informers } from '../kubernetes/informers.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import type { WorkloadClusters } from '../kubernetes/workload-clusters.js';
import type { ReconcileContext, Scope } from './context.js';
import type { OrWait } from './result.js';
import type { Step } from './steps.js';

/** How a kind that owns cloud resources is reconciled. `Related` is what its steps need to know of other objects. */
export interface Reconciler<T extends ManagedObject, Related> {
  resource: Resource<T>;
  informerOf: (informers: Informers) => Informer<T>;
  /** Adds the watches on other kinds. The framework watches the kind itself, and its credentials. */
  watch: (informers: Informers, queue: WorkQueue, workloads: WorkloadClusters) => void;
  /** The credentials to log in with. Undefined while they are not known. */
  identityOf: (object: T, informers: Informers) => IdentityRef | undefined;
  /** Whether the framework sets `status.initialization.provisioned` the first time that the object is Ready. */
  setsProvisioned: boolean;
  /** Whether the spec shows that the object has a server, which it still does when a move has dropped the status. */
  hasServer?: (object: T) => boolean;
  /** Whether somebody else manages the object, so that we change neither it nor its status. */
  isExternallyManaged?: (object: T) => boolean;
  /** Runs before anything else is written to an object that is not paused. */
  prepare?: (context: ReconcileContext<T>) => Promise<void> | void;
  /** Reads the related objects from the informers. Nothing logs in until they exist. */
  findRelated: (context: ReconcileContext<T>) => OrWait<Related>;
  /** The condition that reports a wait for those objects, besides `Ready`. */
  relatedCondition?: string;
  /** `provisioned` is whether the object had been Ready before this pass. */
  steps: (provisioned: boolean) => Step<Scope<T> & Related>[];
  /** They run once the object is being deleted. All of them block `Ready`, and the finalizer stays until they are done. */
  deleteSteps: Step<Scope<T>>[];
}
