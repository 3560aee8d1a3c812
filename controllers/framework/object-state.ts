import type { IdentityRef } from '../../api/index.js';
import { Engine } from '../../cloud/ownership/resource-manager.js';
import { Ledger } from '../../cloud/ownership/owned-resources.js';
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
import type { Pass, Scope } from './context.js';
import type { Reconciled } from '../kubernetes/managed-object.js';

/** What this process holds on behalf of one object between passes: its ledger, and its place among the watchers. */
export class Tenure<T extends Reconciled> {
  ledger: Ledger | undefined;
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
  async load(pass: Pass<T>): Promise<void> {
    const record = this.ledger?.record ?? recordOf(pass.object);
    if (!record) return;
    this.ledger ??= this.#newLedger(pass, record, true);
    await this.#store(pass, record);
  }

  /** For a paused object, whose status a move is about to drop. Its finalizer may have been removed on purpose. */
  async restoreAnnotation(pass: Pass<T>): Promise<void> {
    const { object } = pass;
    const record = this.ledger?.record ?? (hasAnnotation(object, RECORD_ANNOTATION) ? undefined : recordOf(object));
    const text = record && formatRecord(object, record);
    if (text && object.metadata.annotations?.[RECORD_ANNOTATION] !== text)
      await pass.edit({ metadata: { annotations: { [RECORD_ANNOTATION]: text } } });
  }

  /** Logs in. An object gets its finalizer and its record only then, so one that never could is free to go. */
  async connect(pass: Pass<T>, identityRef: IdentityRef): Promise<Scope<T>> {
    const { world, call } = pass;
    let project, config;
    try {
      const access = await this.#open(pass, identityRef);
      ({ project, config } = access);
      if (this.ledger?.isBlank && !isSameProject(this.ledger.record, project)) await this.#startOver(pass);
      const record = this.ledger?.record ?? clusterRecordFor(pass, identityRef);
      if (record) assertSameProject(record, project);
      await access.hold({ required: !this.ledger && !isDeleting(pass.object) });
    } finally {
      if (project !== this.#watching) this.unwatch();
    }
    const ledger = (this.ledger ??= await this.#begin(pass, project));
    this.#identityRef = identityRef;
    this.#config = config;

    const save = () => {
      this.mirror(pass);
      return pass.save();
    };
    const engine = new Engine({
      project,
      ledger,
      call,
      clock: world.clock,
      save,
      beforeCreate: pass.assertStored,
      tell: (...news) => world.narrator.tell(pass.object, ...news),
    });
    const watchServers = () => {
      this.#watching = project;
      project.inventories.servers.watch(ledger.owner, this.wake);
    };
    const makeWayForBuilds = () => project.inventories.servers.rush.holds(this.wake) || pass.makeWay();
    return { pass, world, call, project, ledger, engine, watchServers, makeWayForBuilds };
  }

  /** Copies the ledger into the status that is about to be stored. */
  mirror({ status }: Pass<T>): void {
    if (!this.ledger) return;
    status.ownership = { ...this.ledger.toStatus(), identityRef: this.#identityRef ?? status.ownership?.identityRef };
  }

  unwatch(): void {
    if (this.ledger) this.#watching?.inventories.servers.unwatch(this.ledger.owner);
    this.#watching = undefined;
  }

  #open({ object, world: { credentials }, call }: Pass<T>, identityRef: IdentityRef): Promise<Access> {
    const last = isDeleting(object) && sameJson(identityRef, this.#identityRef) ? this.#config : undefined;
    return last ? credentials.reopen(object, identityRef, last, call) : credentials.open(object, identityRef, call);
  }

  /** Credentials for the wrong project were corrected before anything was created there. */
  async #startOver({ status, save }: Pass<T>): Promise<void> {
    for (const key of Object.keys(status)) if (key !== 'conditions') Reflect.deleteProperty(status, key);
    // Stored before the annotation changes, so that the two never disagree.
    await save();
    this.unwatch();
    this.ledger = undefined;
  }

  async #begin(pass: Pass<T>, project: Project): Promise<Ledger> {
    const record = newRecord(project);
    await this.#store(pass, record);
    return this.#newLedger(pass, record, false);
  }

  /** The write fails if our view is stale, so a record that we have not seen is never replaced. */
  async #store(pass: Pass<T>, record: OwnershipRecord): Promise<void> {
    const { object } = pass;
    const text = formatRecord(object, record);
    if (object.metadata.annotations?.[RECORD_ANNOTATION] === text && hasFinalizer(object, this.finalizer)) return;
    const finalizers = withFinalizer(object, this.finalizer);
    await pass.edit({ metadata: { finalizers, annotations: { [RECORD_ANNOTATION]: text } } });
  }

  #newLedger({ object, world, provisioned }: Pass<T>, record: OwnershipRecord, inherited: boolean): Ledger {
    const { clock, settleMs } = world;
    return new Ledger(ownerOf(object, record), record, { clock, settleMs, inherited, provisioned });
  }
}

/** A new machine that shares its cluster's credentials has to start in its cluster's project. */
function clusterRecordFor({ object, world }: Pass<Reconciled>, identityRef: IdentityRef): OwnershipRecord | undefined {
  const cluster = openStackClusterOf(world.caches, object);
  const shared = cluster && cluster.kind !== object.kind && sameJson(cluster.spec.identityRef, identityRef);
  return shared ? recordOf(cluster) : undefined;
}
