import { EDITS } from '../../cloud/ownership/owned-resources.js';
import { RECORD_ANNOTATION } from '../../cloud/ownership/record.js';
import { OpenStackError } from '../../openstack/errors.js';
import { hasStatus, KubeError } from '../../runtime/errors.js';
import type { QueueResult } from '../../runtime/queue.js';
import { sameJson, setConditions } from '../../runtime/status.js';
import { isPaused } from '../kubernetes/informers.js';
import { hasAnnotation, isDeleting, withoutFinalizer } from '../kubernetes/metadata.js';
import { resultOfError } from './errors.js';
import { done, isResult, waiting, type Result, type Step } from './result.js';
import type { ReconcileContext, Scope } from './context.js';
import type { Reconciler } from './reconciler.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import {
  blockerOf,
  conditionsOf,
  isQuiet,
  pausedCondition,
  scheduleOf,
  stalledCondition,
  type StepReport,
} from './conditions.js';
import type { ObjectState } from './object-state.js';

const AUTHENTICATION = 'OpenStackAuthenticationSucceeded';
/** Cluster API sets the owner within moments, so saying that we wait for it would only race with that write. */
const OWNER_GRACE_MS = 3000;
const SILENCE = { retryMs: 20_000, mostMs: 60_000 };
const UNSETTLED_RETRY_MS = 2000;

/** Runs a plan once for one object. */
export class Reconciliation<T extends ManagedObject, Context extends object> {
  readonly #reports: StepReport[] = [];
  #scope: Scope<T> | undefined;
  #requeueAfterMs: number | undefined;

  constructor(
    private readonly plan: Reconciler<T, Context>,
    private readonly context: ReconcileContext<T>,
    private readonly state: ObjectState<T>,
    private readonly failures: number,
  ) {}

  async run(): Promise<QueueResult | undefined> {
    const { context, state } = this;
    if (isPaused(context.deps.informers, context.object)) {
      state.unwatch();
      await state.restoreAnnotation(context);
      this.#setConditions([pausedCondition(true)]);
      await context.save();
      return undefined;
    }
    await this.plan.begin?.(context);
    try {
      if (await this.#attempt({}, () => state.load(context)))
        await (isDeleting(context.object) ? this.#tearDown() : this.#build());
      else await this.#report();
    } catch (error) {
      // What a routine found may not have reached the status.
      state.owned?.routines.clear();
      throw error;
    }
    return scheduleOf([
      ...this.#reports.map(({ result }) => result),
      { state: 'done', requeueAfterMs: this.#nextLookMs() },
    ]);
  }

  async #build(): Promise<void> {
    const { plan, context } = this;
    const related = plan.prepare(context);
    if (isResult(related)) {
      this.#reports.push({ condition: plan.condition, result: related });
      return this.#report();
    }
    const connected = await this.#connect();
    if (!connected) return this.#report();

    const scope = { ...connected, ...related };
    const wasUp = !plan.provisions || context.provisioned;
    const stoppedAt = await this.#runSteps(plan.steps, scope);
    await this.#report();
    if (stoppedAt?.blocksFollowUps || (plan.provisions && !context.provisioned)) return;
    connected.owned.markProvisioned();
    if (!wasUp && context.makeWay()) return;
    await this.#runSteps(
      plan.followUps.map((step) => ({ ...step, advisory: true })),
      scope,
    );
    await this.#report();
  }

  async #tearDown(): Promise<void> {
    const { plan, context } = this;
    // A copy of another object's YAML comes with a finalizer and an annotation, and owns nothing.
    const isCopy = !this.state.owned && hasAnnotation(context.object, RECORD_ANNOTATION);
    const scope = isCopy ? undefined : await this.#connect();
    if (scope) await this.#runSteps([...plan.teardown, { run: awaitSettling }], scope);
    if (blockerOf(this.#reports)) return this.#report();
    await context.edit({ metadata: { finalizers: withoutFinalizer(context.object, plan.finalizer) } });
  }

  async #connect(): Promise<Scope<T> | undefined> {
    const { plan, context, state } = this;
    const identityRef = plan.identityOf(context.object);
    await this.#attempt({ condition: AUTHENTICATION }, async () => {
      if (!identityRef)
        return waiting(
          'WaitingForClusterInfrastructure',
          'waiting for the OpenStackCluster, which names the credentials',
        );
      this.#scope = await state.connect(context, identityRef);
      return done;
    });
    const scope = this.#scope;
    if (scope) await this.#attempt({ advisory: !isDeleting(context.object) }, () => scope.resources.settle());
    return scope;
  }

  /** Returns the step that held up the rest, if one did. */
  async #runSteps<S>(steps: Step<S>[], scope: S): Promise<Step<S> | undefined> {
    for (const step of steps) {
      if (!(await this.#attempt(step, () => step.run(scope))) && !step.advisory) return step;
    }
    return undefined;
  }

  /** Notes what became of some work, and says whether it is done. */
  async #attempt(
    { condition, advisory }: Omit<StepReport, 'result'>,
    work: () => Promise<unknown> | Result | undefined,
  ): Promise<boolean> {
    let result;
    try {
      const value = await work();
      if (typeof value !== 'object' || !value || !isResult(value)) return true;
      result = value;
    } catch (error) {
      // Our view is out of date, or we are stopping. Neither is news about the object.
      if (hasStatus(error, 409) || this.context.call.signal.aborted) throw error;
      if (error instanceof OpenStackError) this.#afterCloudError(error);
      // A claim, an address or a finalizer that lands after its owner has gone would never be released.
      if (error instanceof KubeError && (error.status ?? 500) >= 500) this.state.owned?.doubt(EDITS);
      result = resultOfError(error, this.context.deps.log);
      if (result.reason === 'OpenStackAuthenticationFailed') this.#reports.push({ condition: AUTHENTICATION, result });
    }
    this.#reports.push({ condition, advisory, result });
    return result.state === 'done';
  }

  #afterCloudError({ ambiguous, kind }: OpenStackError): void {
    if (ambiguous) this.state.owned?.doubt(EDITS);
    if (kind !== 'quota' && kind !== 'rateLimited') this.#scope?.resources.invalidate();
  }

  async #report(): Promise<void> {
    const { context, state, failures } = this;
    const { events } = context.deps;
    const previous = context.object.status?.conditions;
    const stalled = stalledCondition(this.#reports);
    context.status.conditions = context.status.conditions?.filter(
      ({ type }) => type !== 'Stalled' || stalled.length > 0,
    );
    this.#setConditions([...conditionsOf(this.#reports, previous, failures), ...stalled, pausedCondition(false)]);
    context.status.observedGeneration = context.object.metadata.generation;
    state.mirror(context);

    for (const { result } of this.#reports) {
      const known = context.object.status?.conditions?.some(({ message }) => message === result.message);
      const news = result.transient ? !isQuiet(result, failures) : !known;
      if (result.warning && news) events.warn(context.object, result.reason, result.message);
    }
    if (!context.unsaved || this.#keepsSilent()) return;
    state.silentSince = undefined;
    await context.save();
  }

  /** Whether to put off a write that only says that something routine is under way. */
  #keepsSilent(): boolean {
    const { context, state } = this;
    const { clock, events } = context.deps;
    const blocker = blockerOf(this.#reports);
    if (!blocker?.brief || state.owned?.doubts().length) return false;
    // Admission reads from a stored record which references can still be corrected.
    const stored = context.object.status?.ownership;
    if (stored && !sameJson(stored.resources, context.status.ownership?.resources)) return false;
    const silentMs = clock.now() - (state.silentSince ??= clock.now());
    const early = blocker.reason === 'WaitingForOwner' && silentMs < OWNER_GRACE_MS;
    if (!early && (silentMs >= SILENCE.mostMs || events.mayComment(context.object))) return false;
    state.owned?.routines.clear();
    this.#requeueAfterMs = early ? OWNER_GRACE_MS : SILENCE.retryMs;
    return true;
  }

  #setConditions(conditions: Parameters<typeof setConditions>[1]): void {
    const { status, object, deps } = this.context;
    status.conditions = setConditions(status.conditions, conditions, object.metadata.generation, deps.clock.now());
  }

  /** Doubts are ended by a pass, so one has to run when their time is over. */
  #nextLookMs(): number | undefined {
    const owned = this.#scope?.owned;
    const leftMs = (owned?.settledAt ?? 0) - this.context.deps.clock.now();
    const inDoubt = leftMs > 0 || (owned?.doubts().length ?? 0) > 0;
    return inDoubt
      ? Math.min(this.#requeueAfterMs ?? Infinity, leftMs > 0 ? leftMs : UNSETTLED_RETRY_MS)
      : this.#requeueAfterMs;
  }
}

/** What the steps saw is the last word only if they began after the last request could land. */
function awaitSettling({ owned, deps, context }: Scope): Result | undefined {
  if (owned.doubts().length === 0 && context.startedAt >= owned.settledAt) return undefined;
  const message = 'waiting for the settle time to pass, since a request that got no clear answer may yet take effect';
  return waiting('WaitingToSettle', message, Math.max(owned.settledAt - deps.clock.now(), 100));
}
