import type { ResourceWatches } from '../../cloud/cache/resource-watches.js';
import type { OwnedResources } from '../../cloud/ownership/owned-resources.js';
import type { ResourceManager } from '../../cloud/ownership/resource-manager.js';
import type { Project } from '../../cloud/project.js';
import type { Call } from '../../openstack/session.js';
import { KubeError } from '../../runtime/errors.js';
import type { Informer } from '../../runtime/informer.js';
import { keyOf, type Condition } from '../../runtime/objects.js';
import { setConditions, writeStatus } from '../../runtime/status.js';
import type { ManagedObject, Status } from '../kubernetes/managed-object.js';
import { editorOf, type Edit } from '../kubernetes/metadata.js';
import type { Dependencies } from './dependencies.js';

export type NewCondition = Pick<Condition, 'type' | 'status' | 'reason' | 'message'>;

/** One object during one pass. */
export interface ReconcileContext<T extends ManagedObject> {
  readonly deps: Dependencies;
  /** The signal and priority to pass to each request. */
  readonly call: Call;
  readonly startedAt: number;
  /** As it was last stored. */
  readonly object: T;
  /** Whether the stored status says that the object is provisioned. */
  readonly provisioned: boolean;
  /** Steps change this copy, and the framework stores it. */
  readonly status: Partial<NonNullable<T['status']>> & Status;
  /** Patches the metadata or the spec. */
  patch(edit: Edit): Promise<void>;
  /** For fields on which no condition depends. The conditions go on to the new generation, which saves a write. */
  patchKeepingConditions(edit: Edit): Promise<void>;
  /** Stores `status` now, if it has changed. */
  saveStatus(): Promise<void>;
  setConditions(conditions: NewCondition[]): void;
  removeConditions(...types: string[]): void;
  /** Records a Normal event. */
  event(reason: string, message: string): void;
  /** Throws a conflict if the spec has changed during the pass, or the object has gone. */
  assertCurrent(): void;
}

/** What a step is given: the object, and the project that its resources are in. */
export interface Scope<T extends ManagedObject = ManagedObject> {
  context: ReconcileContext<T>;
  deps: Dependencies;
  call: Call;
  project: Project;
  /** The recorded ids of the object's cloud resources. */
  owned: OwnedResources;
  /** Finds, creates and deletes them. */
  resources: ResourceManager;
  /** Reads the resources of others that the object depends on. It is reconciled when they, or its own, change. */
  watches: ResourceWatches;
  /** Records a change that either damage or an edit of the spec may have called for. `message` says what was found and done. */
  recordCorrection: (conditionType: string, message: string) => void;
}

/** `beforeSave` may complete the status just before each write. */
export function createContext<T extends ManagedObject>(
  deps: Dependencies,
  informer: Informer<T>,
  object: T,
  call: Call,
  beforeSave?: (status: Status) => void,
): ReconcileContext<T> {
  const { kube, clock, events } = deps;
  const stored: Partial<NonNullable<T['status']>> = object.status ?? {};
  const status: ReconcileContext<T>['status'] = { ...stored, deprecated: undefined };
  const patch = async (edit: Edit): Promise<void> => {
    object = await editorOf(kube, informer, call.signal).patch(object, edit);
  };
  return {
    deps,
    call,
    status,
    startedAt: clock.now(),
    get object() {
      return object;
    },
    get provisioned() {
      return object.status?.initialization?.provisioned === true;
    },
    patch,
    async patchKeepingConditions(edit) {
      const { generation } = object.metadata;
      await patch(edit);
      status.conditions = status.conditions?.map((each) =>
        each.observedGeneration === generation ? { ...each, observedGeneration: object.metadata.generation } : each,
      );
    },
    async saveStatus() {
      beforeSave?.(status);
      object = await writeStatus(kube, informer, object, status, call.signal);
    },
    setConditions(conditions) {
      status.conditions = setConditions(status.conditions, conditions, object.metadata.generation, clock.now());
    },
    removeConditions(...types) {
      status.conditions = status.conditions?.filter(({ type }) => !types.includes(type));
    },
    event: (reason, message) => events.normal(object, reason, message),
    assertCurrent() {
      const { kind, metadata } = object;
      const latest = informer.get(keyOf(metadata))?.metadata;
      // The API server lets a delete that is under way pass a finalizer that was just added.
      if (latest?.uid !== metadata.uid) throw new KubeError(`${kind} ${keyOf(metadata)} has gone`, 409);
      if ((latest.generation ?? 0) > (metadata.generation ?? 0))
        throw new KubeError(`${kind} ${keyOf(metadata)} has changed`, 409);
    },
  };
}
