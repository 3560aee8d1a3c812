import { EDITS } from '../../cloud/ownership/owned-resources.js';
import { RECORD_ANNOTATION } from '../../cloud/ownership/record.js';
import { OpenStackError } from '../../openstack/errors.js';
import { hasStatus, KubeError } from '../../runtime/errors.js';
import type { PassOutcome } from '../../runtime/queue.js';
import { sameJson, setConditions } from '../../runtime/status.js';
import { isPaused } from '../kubernetes/informers.js';
import { hasAnnotation, isDeleting, withoutFinalizer } from '../kubernetes/metadata.js';
import { outcomeOf } from './errors.js';
import { done, isOutcome, waiting, type Outcome, type Step } from './result.js';
import type { Pass, Scope } from './context.js';
import type { Plan } from './reconciler.js';
import type { Reconciled } from '../kubernetes/managed-object.js';
import {
  blockerOf,
  conditionsOf,
  isQuiet,
  pausedCondition,
  scheduleOf,
  stalledCondition,
  type Result,
} from './conditions.js';
import type { Tenure } from './object-state.js';

const AUTHENTICATION = 'OpenStackAuthenticationSucceeded';
/** Cluster API sets the owner within moments, so saying that we wait for it would only race with that write. */
const OWNER_GRACE_MS = 3000;
const SILENCE = { retryMs: 20_000, mostMs: 60_000 };
const UNSETTLED_RETRY_MS = 2000;

/** Runs a plan once for one object. */
export class Reconciliation<T extends Reconciled, Context extends object> {
  readonly #results: Result[] = [];
  #scope: Scope<T> | undefined;
  #againMs: number | undefined;

  constructor(
    private readonly plan: Plan<T, Context>,
    private readonly pass: Pass<T>,
    private readonly tenure: Tenure<T>,
    private readonly failures: number,
  ) {}

  async run(): Promise<PassOutcome | undefined> {
    const { pass, tenure } = this;
    if (isPaused(pass.world.caches, pass.object)) {
      tenure.unwatch();
      await tenure.restoreAnnotation(pass);
      this.#setConditions([pausedCondition(true)]);
      await pass.save();
      return undefined;
    }
    await this.plan.begin?.(pass);
    try {
      if (await this.#attempt({}, () => tenure.load(pass)))
        await (isDeleting(pass.object) ? this.#tearDown() : this.#build());
      else await this.#report();
    } catch (error) {
      // What a routine found may not have reached the status.
      tenure.ledger?.routines.clear();
      throw error;
    }
    return scheduleOf([...this.#results.map(({ outcome }) => outcome), { state: 'done', againMs: this.#nextLookMs() }]);
  }

  async #build(): Promise<void> {
    const { plan, pass } = this;
    const context = plan.prepare(pass);
    if (isOutcome(context)) {
      this.#results.push({ condition: plan.condition, outcome: context });
      return this.#report();
    }
    const connected = await this.#connect();
    if (!connected) return this.#report();

    const scope = { ...connected, ...context };
    const wasUp = !plan.provisions || pass.provisioned;
    const stoppedAt = await this.#runSteps(plan.steps, scope);
    await this.#report();
    if (stoppedAt?.blocksFollowUps || (plan.provisions && !pass.provisioned)) return;
    connected.ledger.markProvisioned();
    if (!wasUp && pass.makeWay()) return;
    await this.#runSteps(
      plan.followUps.map((step) => ({ ...step, advisory: true })),
      scope,
    );
    await this.#report();
  }

  async #tearDown(): Promise<void> {
    const { plan, pass } = this;
    // A copy of another object's YAML comes with a finalizer and an annotation, and owns nothing.
    const isCopy = !this.tenure.ledger && hasAnnotation(pass.object, RECORD_ANNOTATION);
    const scope = isCopy ? undefined : await this.#connect();
    if (scope) await this.#runSteps([...plan.teardown, { run: awaitSettling }], scope);
    if (blockerOf(this.#results)) return this.#report();
    await pass.edit({ metadata: { finalizers: withoutFinalizer(pass.object, plan.finalizer) } });
  }

  async #connect(): Promise<Scope<T> | undefined> {
    const { plan, pass, tenure } = this;
    const identityRef = plan.identityOf(pass.object);
    await this.#attempt({ condition: AUTHENTICATION }, async () => {
      if (!identityRef)
        return waiting(
          'WaitingForClusterInfrastructure',
          'waiting for the OpenStackCluster, which names the credentials',
        );
      this.#scope = await tenure.connect(pass, identityRef);
      return done;
    });
    const scope = this.#scope;
    if (scope) await this.#attempt({ advisory: !isDeleting(pass.object) }, () => scope.engine.settle());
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
    { condition, advisory }: Omit<Result, 'outcome'>,
    work: () => Promise<unknown> | Outcome | undefined,
  ): Promise<boolean> {
    let outcome;
    try {
      const value = await work();
      if (typeof value !== 'object' || !value || !isOutcome(value)) return true;
      outcome = value;
    } catch (error) {
      // Our view is out of date, or we are stopping. Neither is news about the object.
      if (hasStatus(error, 409) || this.pass.call.signal.aborted) throw error;
      if (error instanceof OpenStackError) this.#afterCloudError(error);
      // A claim, an address or a finalizer that lands after its owner has gone would never be released.
      if (error instanceof KubeError && (error.status ?? 500) >= 500) this.tenure.ledger?.doubt(EDITS);
      outcome = outcomeOf(error, this.pass.world.log);
      if (outcome.reason === 'OpenStackAuthenticationFailed')
        this.#results.push({ condition: AUTHENTICATION, outcome });
    }
    this.#results.push({ condition, advisory, outcome });
    return outcome.state === 'done';
  }

  #afterCloudError({ unclear, kind }: OpenStackError): void {
    if (unclear) this.tenure.ledger?.doubt(EDITS);
    if (kind !== 'quota' && kind !== 'rateLimited') this.#scope?.engine.distrust();
  }

  async #report(): Promise<void> {
    const { pass, tenure, failures } = this;
    const { narrator } = pass.world;
    const previous = pass.object.status?.conditions;
    const stalled = stalledCondition(this.#results);
    pass.status.conditions = pass.status.conditions?.filter(({ type }) => type !== 'Stalled' || stalled.length > 0);
    this.#setConditions([...conditionsOf(this.#results, previous, failures), ...stalled, pausedCondition(false)]);
    pass.status.observedGeneration = pass.object.metadata.generation;
    tenure.mirror(pass);

    for (const { outcome } of this.#results) {
      const known = pass.object.status?.conditions?.some(({ message }) => message === outcome.message);
      const news = outcome.transient ? !isQuiet(outcome, failures) : !known;
      if (outcome.alarming && news) narrator.warn(pass.object, outcome.reason, outcome.message);
    }
    if (!pass.unsaved || this.#keepsSilent()) return;
    tenure.silentSince = undefined;
    await pass.save();
  }

  /** Whether to put off a write that only says that something routine is under way. */
  #keepsSilent(): boolean {
    const { pass, tenure } = this;
    const { clock, narrator } = pass.world;
    const blocker = blockerOf(this.#results);
    if (!blocker?.brief || tenure.ledger?.doubts().length) return false;
    // Admission reads from a stored record which references can still be corrected.
    const stored = pass.object.status?.ownership;
    if (stored && !sameJson(stored.resources, pass.status.ownership?.resources)) return false;
    const silentMs = clock.now() - (tenure.silentSince ??= clock.now());
    const early = blocker.reason === 'WaitingForOwner' && silentMs < OWNER_GRACE_MS;
    if (!early && (silentMs >= SILENCE.mostMs || narrator.mayComment(pass.object))) return false;
    tenure.ledger?.routines.clear();
    this.#againMs = early ? OWNER_GRACE_MS : SILENCE.retryMs;
    return true;
  }

  #setConditions(conditions: Parameters<typeof setConditions>[1]): void {
    const { status, object, world } = this.pass;
    status.conditions = setConditions(status.conditions, conditions, object.metadata.generation, world.clock.now());
  }

  /** Doubts are ended by a pass, so one has to run when their time is over. */
  #nextLookMs(): number | undefined {
    const ledger = this.#scope?.ledger;
    const leftMs = (ledger?.settledAt ?? 0) - this.pass.world.clock.now();
    const inDoubt = leftMs > 0 || (ledger?.doubts().length ?? 0) > 0;
    return inDoubt ? Math.min(this.#againMs ?? Infinity, leftMs > 0 ? leftMs : UNSETTLED_RETRY_MS) : this.#againMs;
  }
}

/** What the steps saw is the last word only if they began after the last request could land. */
function awaitSettling({ ledger, world, pass }: Scope): Outcome | undefined {
  if (ledger.doubts().length === 0 && pass.startedAt >= ledger.settledAt) return undefined;
  const message = 'waiting for the settle time to pass, since a request that got no clear answer may yet take effect';
  return waiting('WaitingToSettle', message, Math.max(ledger.settledAt - world.clock.now(), 100));
}
