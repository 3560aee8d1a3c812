// One pass over one object that owns cloud resources: log in, run its reconciler's steps, and store the status.
import { RECORD_ANNOTATION } from '../../cloud/ownership/record.js';
import { OpenStackError } from '../../openstack/errors.js';
import { hasStatus, KubeError } from '../../runtime/errors.js';
import type { QueueResult } from '../../runtime/queue.js';
import { sameJson } from '../../runtime/status.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import { finalizerOf, hasAnnotation, isDeleting, withoutFinalizer } from '../kubernetes/metadata.js';
import { pausedCondition } from './conditions.js';
import type { ReconcileContext, Scope } from './context.js';
import { resultOfError } from './errors.js';
import { observeProvisioned } from './metrics.js';
import { CHECK_ANNOTATION, type ObjectState } from './object-state.js';
import type { Reconciler } from './reconciler.js';
import { done, waiting, type Result } from './result.js';
import { AUTHENTICATION, updateConditions, updateReachable } from './status.js';
import { requiredForReady, StepRunner } from './steps.js';

/** Cluster API sets a new object's owner within moments. Writing that we wait for it would only conflict with that. */
const OWNER_GRACE_MS = 3000;
const PENDING_CREATE_RETRY_MS = 2000;
export const NO_CREDENTIALS = 'waiting for the OpenStackCluster, which names the credentials';

/** Nothing is done for a paused object but to say so, and to keep its ownership record safe for a move. */
export async function reconcilePaused<T extends ManagedObject>(
  context: ReconcileContext<T>,
  state: ObjectState<T>,
): Promise<QueueResult> {
  state.watches.stop();
  await state.restoreAnnotation(context);
  context.setConditions([pausedCondition(true)]);
  await context.saveStatus();
  return {};
}

export class Reconciliation<T extends ManagedObject, Related extends object> {
  readonly #runner: StepRunner;
  /** Set once the login has succeeded. */
  #scope: Scope<T> | undefined;
  #requeueAfterMs: number | undefined;

  constructor(
    private readonly reconciler: Reconciler<T, Related>,
    private readonly context: ReconcileContext<T>,
    private readonly state: ObjectState<T>,
    startedByTimer: boolean,
  ) {
    const onError = (error: unknown) => this.#onError(error);
    this.#runner = new StepRunner(state.steps, { clock: context.deps.clock, startedByTimer, onError });
  }

  async run(): Promise<QueueResult> {
    const { reconciler, context, state } = this;
    // A skipped step relies on the status that it left. That is gone if a write failed, or somebody else wrote.
    if (!state.lastStatus || !sameJson(context.object.status, state.lastStatus)) state.steps.invalidate();
    state.lastStatus = undefined;

    await reconciler.prepare?.(context);
    await this.#runBlocking('ownershipRecord', undefined, () => state.loadRecord(context));
    if (!this.#runner.blockingStepsDone) await this.#updateStatus();
    else if (isDeleting(context.object)) await this.#reconcileDelete();
    else await this.#reconcileNormal();

    state.lastStatus = context.object.status;
    state.watches.dropUnused();
    return this.#runner.requeue(this.#requeueAfterMs, this.#untilPendingCreatesExpireMs());
  }

  async #reconcileNormal(): Promise<void> {
    const { reconciler, context, state } = this;
    const { value: related, wait } = reconciler.findRelated(context);
    if (wait) {
      const graceMs = state.firstSeenAt + OWNER_GRACE_MS - context.startedAt;
      if (wait.reason === 'WaitingForOwner' && graceMs > 0) {
        this.#requeueAfterMs = graceMs;
        return;
      }
      await this.#runBlocking('relatedObjects', reconciler.relatedCondition, () => ({
        ...wait,
        unknown: context.provisioned,
        ready: 'Unchanged',
      }));
      return this.#updateStatus();
    }

    const scope = await this.#logIn();
    if (!scope) return this.#updateStatus();
    const isCheckRequested = state.takeCheckRequest(context.object);
    if (isCheckRequested) this.#invalidate();
    // `Ready` is stored as soon as it is known, so that it does not wait for steps that do not affect it.
    await this.#runner.runAll(reconciler.steps(context.provisioned), { ...scope, ...related }, async () => {
      if (reconciler.setsProvisioned && this.#runner.blockingStepsDone && !context.provisioned) {
        this.#setProvisioned(scope);
        // Only a provisioned object is checked for damage, and after a move its resources are not new.
        if (!scope.owned.hasCreated) this.#requeueAfterMs = 0;
      }
      await this.#updateStatus({ isLast: false });
      if (context.provisioned || !reconciler.setsProvisioned) scope.owned.markProvisioned();
    });
    await this.#updateStatus();
    const request = context.object.metadata.annotations?.[CHECK_ANNOTATION];
    if (isCheckRequested && !this.#runner.reports.some(({ result }) => result?.cannotLook))
      context.event('Checked', `Checked against the cloud, as ${CHECK_ANNOTATION}=${request} asked`);
  }

  async #reconcileDelete(): Promise<void> {
    const { reconciler, context, state } = this;
    // A copy of another object's YAML comes with a finalizer and an annotation, but owns nothing.
    const isCopy = !state.owned && hasAnnotation(context.object, RECORD_ANNOTATION);
    const scope = isCopy ? undefined : await this.#logIn();
    if (scope) {
      const steps = [...reconciler.deleteSteps, { name: 'settleTime', run: waitForSettleTime }];
      await this.#runner.runAll(requiredForReady(steps), scope);
    }
    if (!this.#runner.blockingStepsDone) return this.#updateStatus();
    await context.patch({ metadata: { finalizers: withoutFinalizer(context.object, finalizerOf(context.object)) } });
  }

  async #logIn(): Promise<Scope<T> | undefined> {
    const { reconciler, context, state } = this;
    await this.#runBlocking('login', AUTHENTICATION, async () => {
      const identityRef = reconciler.identityOf(context.object, context.deps.informers);
      if (!identityRef) return waiting('WaitingForClusterInfrastructure', NO_CREDENTIALS);
      this.#scope = await state.logIn(context, identityRef);
      return done;
    });
    const scope = this.#scope;
    if (!scope) return undefined;

    const resolvePendingCreates = async () => {
      if (await scope.resources.resolvePendingCreates()) this.#invalidate();
      return undefined;
    };
    const blocksReady = isDeleting(context.object);
    await this.#runner.run({ name: 'pendingCreates', blocksReady, run: resolvePendingCreates }, scope);
    return scope;
  }

  #runBlocking(name: string, condition: string | undefined, run: () => Promise<Result | undefined> | Result) {
    return this.#runner.run({ name, condition, blocksReady: true, run }, undefined);
  }

  /** Tells Cluster API to go on. It is never taken back. */
  #setProvisioned({ context, owned }: Scope<T>): void {
    context.status.initialization = { provisioned: true };
    context.event('Provisioned', `The ${context.object.kind} is provisioned`);
    // After `clusterctl move` or a takeover from CAPO, the object's age says nothing about how long it took.
    if (owned.hasCreated) observeProvisioned(context.object, context.deps.clock.now());
    // The list of steps changes once the object is provisioned, so it runs again now.
    this.#requeueAfterMs = 0;
  }

  async #updateStatus({ isLast } = { isLast: true }): Promise<void> {
    const { context, state } = this;
    const { reports } = this.#runner;
    const { pollError } = state.watches;
    updateConditions(context, reports, this.reconciler.hasServer?.(context.object));
    updateReachable(context, reports, { pollResult: pollError ? this.#resultOf(pollError) : undefined, isLast });
    context.status.observedGeneration = context.object.metadata.generation;
    await context.saveStatus();
  }

  #onError(error: unknown): Result {
    const { context, state } = this;
    // Our copy of an object is stale, or the manager is stopping. Neither says anything about the object.
    if (hasStatus(error, 409) || context.call.signal.aborted) throw error;
    // A write that is applied after the object has gone, such as an IPAddressClaim, would never be undone.
    const isAmbiguous =
      error instanceof KubeError ? (error.status ?? 500) >= 500 : error instanceof OpenStackError && error.ambiguous;
    if (isAmbiguous) state.owned?.pending.addUnansweredEdit();
    if (error instanceof OpenStackError && error.kind !== 'quota' && error.kind !== 'rateLimited') this.#invalidate();
    return this.#resultOf(error);
  }

  #resultOf(error: unknown): Result {
    const { object, deps } = this.context;
    return resultOfError(error, deps.log, this.reconciler.identityOf(object, deps.informers));
  }

  /** The cloud may differ from what we remember, so the next steps ask it again. */
  #invalidate(): void {
    this.state.steps.invalidate();
    this.state.watches.expire();
    this.#scope?.resources.invalidate();
  }

  /** Only a pass expires a pending create, so one has to run at the deadline. */
  #untilPendingCreatesExpireMs(): number | undefined {
    const pending = this.#scope?.owned.pending;
    if (!pending) return undefined;
    const leftMs = pending.deadline - this.context.deps.clock.now();
    if (leftMs > 0) return leftMs;
    return pending.isEmpty ? undefined : PENDING_CREATE_RETRY_MS;
  }
}

/** The delete steps have seen everything only if they began after the last request could be applied. */
function waitForSettleTime({ owned: { pending }, deps, context }: Scope): Result | undefined {
  if (pending.isEmpty && context.startedAt >= pending.deadline) return undefined;
  const message =
    'a request to the cloud got no clear answer and may yet take effect; the deletion goes on by itself after --settle-time';
  const leftMs = pending.deadline - deps.clock.now();
  const isOverdue = leftMs <= 0 && !pending.isEmpty;
  return waiting('WaitingToSettle', message, isOverdue ? PENDING_CREATE_RETRY_MS : Math.max(leftMs, 100));
}
