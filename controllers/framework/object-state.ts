import type { IdentityRef } from '../../api/index.js';
import { GROUP } from '../../api/resources.js';
import type { ResourceWatches } from '../../cloud/cache/resource-watches.js';
import { OwnedResources } from '../../cloud/ownership/owned-resources.js';
import {
  assertSameProject,
  formatRecord,
  isSameProject,
  newRecord,
  ownerOf,
  RECORD_ANNOTATION,
  recordOf,
  type OwnershipRecord,
} from '../../cloud/ownership/record.js';
import { ResourceManager } from '../../cloud/ownership/resource-manager.js';
import type { Project } from '../../cloud/project.js';
import type { CloudConfig } from '../../openstack/config.js';
import { sameJson } from '../../runtime/status.js';
import { openStackClusterOf } from '../kubernetes/informers.js';
import type { ManagedObject, Status } from '../kubernetes/managed-object.js';
import { finalizerOf, hasAnnotation, hasFinalizer, isDeleting, withFinalizer } from '../kubernetes/metadata.js';
import type { ReconcileContext, Scope } from './context.js';
import { Corrections } from './corrections.js';
import type { Login } from './dependencies.js';
import { recordResourceEvent } from './events.js';
import { StepHistory } from './steps.js';

/** Giving it a new value has the object checked against the cloud at once. */
export const CHECK_ANNOTATION = `${GROUP}/check`;

/** What the manager keeps in memory for one object between passes. */
export class ObjectState<T extends ManagedObject> {
  readonly steps = new StepHistory();
  /** The status that the last pass left in the API server. Undefined if that pass did not finish. */
  lastStatus: Status | undefined;
  /** Undefined until the object has an ownership record, which it gets at its first login. */
  owned: OwnedResources | undefined;
  readonly #corrections = new Corrections();
  #lastLogin: { identityRef: IdentityRef; config: CloudConfig } | undefined;
  #lastCheckRequest: { value: string | undefined } | undefined;

  constructor(
    readonly uid: string,
    readonly firstSeenAt: number,
    readonly watches: ResourceWatches,
  ) {}

  /** Reads the ownership record. It puts back the annotation and the finalizer if `kubectl replace` has removed them. */
  async loadRecord(context: ReconcileContext<T>): Promise<undefined> {
    const record = this.owned?.record ?? recordOf(context.object);
    if (!record) return;
    this.owned ??= ownedResourcesOf(context, record, { inherited: true });
    await storeRecord(context, record);
  }

  /** For a paused object, whose status a move is about to drop. Its finalizer may have been removed on purpose. */
  async restoreAnnotation(context: ReconcileContext<T>): Promise<void> {
    const { object } = context;
    const record = this.owned?.record ?? (hasAnnotation(object, RECORD_ANNOTATION) ? undefined : recordOf(object));
    const text = record && formatRecord(object, record);
    if (text && object.metadata.annotations?.[RECORD_ANNOTATION] !== text)
      await context.patch({ metadata: { annotations: { [RECORD_ANNOTATION]: text } } });
  }

  /** An object gets its finalizer and its record only after a login, so one that could never log in can be deleted at once. */
  async logIn(context: ReconcileContext<T>, identityRef: IdentityRef): Promise<Scope<T>> {
    let login;
    try {
      login = await this.#openCredentials(context, identityRef);
      const { project } = login;
      if (this.owned?.isUnused && !isSameProject(this.owned.record, project)) await this.#discardRecord(context);
      const record = this.owned?.record ?? recordOfCluster(context, identityRef);
      if (record) assertSameProject(record, project);
      await login.addFinalizer({ required: !this.owned && !isDeleting(context.object) });
    } catch (error) {
      // Polls must not go on with credentials that the object no longer has, or that Keystone refuses.
      this.watches.stop();
      throw error;
    }
    const { project, config } = login;
    if (!this.owned) {
      const record = newRecord(project);
      await storeRecord(context, record);
      this.owned = ownedResourcesOf(context, record, { inherited: false });
    }
    this.#lastLogin = { identityRef, config };
    this.watches.watchOwn(project, this.owned.owner);
    return this.#scopeOf(context, project, this.owned);
  }

  /** Copies the owned resources into a status that is about to be stored. */
  writeOwnership(status: Status): void {
    const identityRef = this.#lastLogin?.identityRef ?? status.ownership?.identityRef;
    if (this.owned) status.ownership = { ...this.owned.toStatus(), identityRef };
  }

  /** Whether the annotation has a new value since the last call. */
  takeCheckRequest({ metadata }: T): boolean {
    const last = this.#lastCheckRequest;
    const value = metadata.annotations?.[CHECK_ANNOTATION];
    this.#lastCheckRequest = { value };
    return last !== undefined && value !== undefined && value !== last.value;
  }

  #scopeOf(context: ReconcileContext<T>, project: Project, owned: OwnedResources): Scope<T> {
    const { deps, call } = context;
    const resources = new ResourceManager({
      owned,
      call,
      clock: deps.clock,
      cacheOf: (slot) => project.cacheOf(slot),
      saveStatus: () => context.saveStatus(),
      beforeCreate: () => context.assertCurrent(),
      report: (event, kind, resource) => recordResourceEvent(deps, context.object, { event, kind, resource }),
    });
    this.#corrections.beginPass(context);
    const recordCorrection = (type: string, message: string) => this.#corrections.record(context, type, message);
    return { context, deps, call, project, owned, resources, watches: this.watches, recordCorrection };
  }

  #openCredentials({ object, deps: { credentials }, call }: ReconcileContext<T>, ref: IdentityRef): Promise<Login> {
    const last = this.#lastLogin;
    return last && isDeleting(object) && sameJson(ref, last.identityRef)
      ? credentials.reopen(object, ref, last.config, call)
      : credentials.open(object, ref, call);
  }

  /** The credentials were for the wrong project, and were corrected before anything was created there. */
  async #discardRecord(context: ReconcileContext<T>): Promise<void> {
    const { owned } = this;
    const { status } = context;
    this.watches.stop();
    this.steps.invalidate();
    this.owned = undefined;
    for (const key of Object.keys(status)) if (key !== 'conditions') Reflect.deleteProperty(status, key);
    // The record leaves the status before the annotation changes, so that the two never disagree.
    await context.saveStatus().catch((error: unknown) => {
      this.owned = owned;
      throw error;
    });
  }
}

/** The patch fails if our copy of the object is stale, so a record that we have not seen is never replaced. */
async function storeRecord(context: ReconcileContext<ManagedObject>, record: OwnershipRecord): Promise<void> {
  const { object } = context;
  const text = formatRecord(object, record);
  if (object.metadata.annotations?.[RECORD_ANNOTATION] === text && hasFinalizer(object, finalizerOf(object))) return;
  const finalizers = withFinalizer(object, finalizerOf(object));
  await context.patch({ metadata: { finalizers, annotations: { [RECORD_ANNOTATION]: text } } });
}

function ownedResourcesOf(
  { object, deps: { clock, settleMs }, provisioned }: ReconcileContext<ManagedObject>,
  record: OwnershipRecord,
  { inherited }: { inherited: boolean },
): OwnedResources {
  return new OwnedResources(ownerOf(object, record), record, { clock, settleMs, inherited, provisioned });
}

/** A new machine that shares its cluster's credentials has to start in its cluster's project. */
function recordOfCluster({ object, deps }: ReconcileContext<ManagedObject>, identityRef: IdentityRef) {
  const cluster = openStackClusterOf(deps.informers, object);
  const shared = cluster && cluster.kind !== object.kind && sameJson(cluster.spec.identityRef, identityRef);
  return shared ? recordOf(cluster) : undefined;
}
