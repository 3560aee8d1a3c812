import type { IdentityRef } from '../../api/index.js';
import { ResourceManager } from '../../cloud/ownership/resource-manager.js';
import { OwnedResources } from '../../cloud/ownership/owned-resources.js';
import type { Project } from '../../cloud/project.js';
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
import type { Wake } from '../../cloud/cache/rush.js';
import type { CloudConfig } from '../../openstack/config.js';
import { sameJson } from '../../runtime/status.js';
import { openStackClusterOf } from '../kubernetes/informers.js';
import type { Access } from '../credentials/credentials.js';
import { hasAnnotation, hasFinalizer, isDeleting, withFinalizer } from '../kubernetes/metadata.js';
import type { ReconcileContext, Scope } from './context.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';

/** What this process holds on behalf of one object between passes: its ledger, and its place among the watchers. */
export class ObjectState<T extends ManagedObject> {
  owned: OwnedResources | undefined;
  /** Since when a wait has gone unreported. */
  silentSince: number | undefined;
  #identityRef: IdentityRef | undefined;
  /** What `#identityRef` led to. */
  #config: CloudConfig | undefined;
  #watching: Project | undefined;

  constructor(
    readonly uid: string,
    private readonly finalizer: string,
    private readonly wake: Wake,
  ) {}

  /** Reads the record, and puts back what `kubectl replace` or a pruning apply has stripped. */
  async load(context: ReconcileContext<T>): Promise<void> {
    const record = this.owned?.record ?? recordOf(context.object);
    if (!record) return;
    this.owned ??= this.#newOwnedResources(context, record, true);
    await this.#store(context, record);
  }

  /** For a paused object, whose status a move is about to drop. Its finalizer may have been removed on purpose. */
  async restoreAnnotation(context: ReconcileContext<T>): Promise<void> {
    const { object } = context;
    const record = this.owned?.record ?? (hasAnnotation(object, RECORD_ANNOTATION) ? undefined : recordOf(object));
    const text = record && formatRecord(object, record);
    if (text && object.metadata.annotations?.[RECORD_ANNOTATION] !== text)
      await context.edit({ metadata: { annotations: { [RECORD_ANNOTATION]: text } } });
  }

  /** Logs in. An object gets its finalizer and its record only then, so one that never could is free to go. */
  async connect(context: ReconcileContext<T>, identityRef: IdentityRef): Promise<Scope<T>> {
    const { deps, call } = context;
    let project, config;
    try {
      const access = await this.#open(context, identityRef);
      ({ project, config } = access);
      if (this.owned?.isBlank && !isSameProject(this.owned.record, project)) await this.#startOver(context);
      const record = this.owned?.record ?? clusterRecordFor(context, identityRef);
      if (record) assertSameProject(record, project);
      await access.hold({ required: !this.owned && !isDeleting(context.object) });
    } finally {
      if (project !== this.#watching) this.unwatch();
    }
    const owned = (this.owned ??= await this.#begin(context, project));
    this.#identityRef = identityRef;
    this.#config = config;

    const save = () => {
      this.mirror(context);
      return context.save();
    };
    const resources = new ResourceManager({
      project,
      owned,
      call,
      clock: deps.clock,
      save,
      beforeCreate: context.assertStored,
      tell: (...news) => deps.events.tell(context.object, ...news),
    });
    const watchServers = () => {
      this.#watching = project;
      project.caches.servers.watch(owned.owner, this.wake);
    };
    const makeWayForBuilds = () => project.caches.servers.rush.holds(this.wake) || context.makeWay();
    return { context, deps, call, project, owned, resources, watchServers, makeWayForBuilds };
  }

  /** Copies the ledger into the status that is about to be stored. */
  mirror({ status }: ReconcileContext<T>): void {
    if (!this.owned) return;
    status.ownership = { ...this.owned.toStatus(), identityRef: this.#identityRef ?? status.ownership?.identityRef };
  }

  unwatch(): void {
    if (this.owned) this.#watching?.caches.servers.unwatch(this.owned.owner);
    this.#watching = undefined;
  }

  #open({ object, deps: { credentials }, call }: ReconcileContext<T>, identityRef: IdentityRef): Promise<Access> {
    const last = isDeleting(object) && sameJson(identityRef, this.#identityRef) ? this.#config : undefined;
    return last ? credentials.reopen(object, identityRef, last, call) : credentials.open(object, identityRef, call);
  }

  /** Credentials for the wrong project were corrected before anything was created there. */
  async #startOver({ status, save }: ReconcileContext<T>): Promise<void> {
    for (const key of Object.keys(status)) if (key !== 'conditions') Reflect.deleteProperty(status, key);
    // Stored before the annotation changes, so that the two never disagree.
    await save();
    this.unwatch();
    this.owned = undefined;
  }

  async #begin(context: ReconcileContext<T>, project: Project): Promise<OwnedResources> {
    const record = newRecord(project);
    await this.#store(context, record);
    return this.#newOwnedResources(context, record, false);
  }

  /** The write fails if our view is stale, so a record that we have not seen is never replaced. */
  async #store(context: ReconcileContext<T>, record: OwnershipRecord): Promise<void> {
    const { object } = context;
    const text = formatRecord(object, record);
    if (object.metadata.annotations?.[RECORD_ANNOTATION] === text && hasFinalizer(object, this.finalizer)) return;
    const finalizers = withFinalizer(object, this.finalizer);
    await context.edit({ metadata: { finalizers, annotations: { [RECORD_ANNOTATION]: text } } });
  }

  #newOwnedResources(
    { object, deps, provisioned }: ReconcileContext<T>,
    record: OwnershipRecord,
    inherited: boolean,
  ): OwnedResources {
    const { clock, settleMs } = deps;
    return new OwnedResources(ownerOf(object, record), record, { clock, settleMs, inherited, provisioned });
  }
}

/** A new machine that shares its cluster's credentials has to start in its cluster's project. */
function clusterRecordFor(
  { object, deps }: ReconcileContext<ManagedObject>,
  identityRef: IdentityRef,
): OwnershipRecord | undefined {
  const cluster = openStackClusterOf(deps.informers, object);
  const shared = cluster && cluster.kind !== object.kind && sameJson(cluster.spec.identityRef, identityRef);
  return shared ? recordOf(cluster) : undefined;
}
