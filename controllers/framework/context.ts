import type { ResourceManager } from '../../cloud/ownership/resource-manager.js';
import type { OwnedResources } from '../../cloud/ownership/owned-resources.js';
import type { Project } from '../../cloud/project.js';
import type { Call } from '../../openstack/session.js';
import { KubeError } from '../../runtime/errors.js';
import type { Informer } from '../../runtime/informer.js';
import { keyOf } from '../../runtime/objects.js';
import type { ReconcileRequest } from '../../runtime/queue.js';
import { sameJson, writeStatus } from '../../runtime/status.js';
import { editObject, type Edit } from '../kubernetes/metadata.js';
import type { Dependencies } from './dependencies.js';
import type { ManagedObject, Status } from '../kubernetes/managed-object.js';

/** One look at one object. Steps change `status`, which is stored at the end if it differs. */
export class ReconcileContext<T extends ManagedObject> {
  readonly status: Partial<NonNullable<T['status']>> & Status;
  readonly startedAt: number;
  readonly call: Call;
  /** Whether side work is to be left to a later pass, because other objects wait to be created or deleted. */
  readonly makeWay: () => boolean;
  /** Changes the metadata or the spec. */
  readonly edit: (edit: Edit) => Promise<void>;
  /** Stores the status now, if it differs. */
  readonly save: () => Promise<void>;
  /**
   * Ends the pass if the spec has changed, or the object has gone: a delete that was under way can pass a finalizer
   * that was just added.
   */
  readonly assertStored: () => void;

  constructor(
    readonly deps: Dependencies,
    informer: Informer<T>,
    /** As last stored. */
    public object: T,
    { signal, priority, makeWay }: ReconcileRequest,
  ) {
    this.call = { signal, priority };
    this.makeWay = makeWay;
    this.startedAt = deps.clock.now();
    const stored: Partial<NonNullable<T['status']>> = object.status ?? {};
    this.status = { ...stored, deprecated: undefined };
    this.edit = async (edit) => {
      this.object = await editObject(deps.kube, informer, this.object, edit, signal);
    };
    this.save = async () => {
      this.object = await writeStatus(deps.kube, informer, this.object, this.status, signal);
    };
    this.assertStored = () => {
      const { kind, metadata } = this.object;
      const latest = informer.get(keyOf(metadata))?.metadata;
      if (latest?.uid !== metadata.uid) throw new KubeError(`${kind} ${keyOf(metadata)} has gone`, 409);
      if ((latest.generation ?? 0) > (metadata.generation ?? 0))
        throw new KubeError(`${kind} ${keyOf(metadata)} has changed`, 409);
    };
  }

  /** Whether the stored status says that it has come up. */
  get provisioned(): boolean {
    return this.object.status?.initialization?.provisioned === true;
  }

  get unsaved(): boolean {
    return !sameJson(this.object.status ?? {}, this.status);
  }

  note(reason: string, message: string): void {
    this.deps.events.note(this.object, reason, message);
  }
}

/** A pass that has logged in to the project where its object's resources are. */
export interface Scope<T extends ManagedObject = ManagedObject> {
  context: ReconcileContext<T>;
  deps: Dependencies;
  call: Call;
  project: Project;
  owned: OwnedResources;
  resources: ResourceManager;
  /** Has the object looked at again whenever one of its servers changes. */
  watchServers: () => void;
  /** As the pass's `makeWay`, and also while the cloud is busy building the project's servers. */
  makeWayForBuilds: () => boolean;
}
