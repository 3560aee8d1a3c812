// Puts the takeover before a reconciler's own steps. For an object that was never CAPO's, it sends no request.
import type { IdentityRef } from '../../api/index.js';
import type { ReconcileContext, Scope } from '../framework/context.js';
import type { Reconciler } from '../framework/reconciler.js';
import { done, type Result } from '../framework/result.js';
import type { Step } from '../framework/steps.js';
import { isBeingTakenOver, reportsTakeover, TAKEN_OVER, TAKEOVER_ANNOTATION, wasCapos } from '../kubernetes/capo.js';
import { openStackServerOf, type Informers } from '../kubernetes/informers.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import { hasAnnotation, isDeleting } from '../kubernetes/metadata.js';
import { adopt, deleteOpenStackServer } from './adopt.js';
import { AdoptionPlan, type Planner } from './adoption-plan.js';

/** How one kind is taken over. */
export interface Takeover<T> {
  plan: Planner<T>;
  /** A cluster's bastion is adopted in a step of its own, so that it holds up nothing but the bastion. */
  planBastion?: Planner<T>;
}

/** In the cluster's steps and in its delete steps. */
const FIRST_BASTION_STEPS = ['oldBastions', 'deleteBastion'];

/** All but `Ready`, which stays until we know better. We set again those that apply. */
const CAPO_CONDITIONS = [
  'OpenStackAuthenticationSucceeded',
  'NetworkReady',
  'RouterReady',
  'SecurityGroupsReady',
  'APIEndpointReady',
  'InstanceReady',
  'APIServerIngressReady',
  'APIServerIngressReadyCondition',
  'FloatingAddressFromPoolReady',
  'OpenstackFloatingIPPoolReadyCondition',
];

export function withTakeover<T extends ManagedObject, Related>(
  reconciler: Reconciler<T, Related>,
  takeover: Takeover<T>,
): Reconciler<T, Related> {
  const { planBastion } = takeover;
  const addSteps = <S extends Scope<T>>(steps: Step<S>[]): Step<S>[] => [
    { name: 'takeover', condition: TAKEN_OVER, blocksReady: true, run: (scope) => adoptObject(scope, takeover) },
    ...steps
      .map((step) => ({ ...step, needs: ['takeover', ...(step.needs ?? [])] }))
      .flatMap((step): Step<S>[] => {
        if (!planBastion || !FIRST_BASTION_STEPS.includes(step.name)) return [step];
        const { needs, condition } = step;
        const run = (scope: S) => adoptServer(scope, planBastion);
        return [
          { name: 'bastionTakeover', needs, condition, run },
          { ...step, needs: ['bastionTakeover'] },
        ];
      }),
  ];
  return {
    ...reconciler,
    async prepare(context) {
      await beginTakeover(context);
      await reconciler.prepare?.(context);
    },
    steps: (provisioned) => addSteps(reconciler.steps(provisioned)),
    deleteSteps: addSteps(reconciler.deleteSteps),
  };
}

/** Stores that a takeover is under way. It has to precede the ownership record, which hides that the object was CAPO's. */
async function beginTakeover(context: ReconcileContext<ManagedObject>): Promise<void> {
  const { object } = context;
  if (!wasCapos(object) && !isBeingTakenOver(object)) return;
  if (!hasAnnotation(object, TAKEOVER_ANNOTATION)) await annotate(context, '');
  if (reportsTakeover(object)) return;
  context.removeConditions(...CAPO_CONDITIONS);
  context.setConditions([
    { type: TAKEN_OVER, status: 'False', reason: 'TakingOver', message: 'adopting what CAPO created' },
  ]);
  await context.saveStatus();
}

function annotate(context: ReconcileContext<ManagedObject>, value: string | null): Promise<void> {
  return context.patch({ metadata: { annotations: { [TAKEOVER_ANNOTATION]: value } } });
}

async function adoptObject<T extends ManagedObject>(
  scope: Scope<T>,
  takeover: Takeover<T>,
): Promise<Result | undefined> {
  const { context, deps } = scope;
  const hasServer = !takeover.planBastion && openStackServerOf(deps.informers, context.object);
  if (!hasServer && !isBeingTakenOver(context.object)) return undefined;
  const wait = await (hasServer ? adoptServer : planAndAdopt)(scope, takeover.plan);
  // That we cannot adopt a resource does not mean that it is broken.
  if (wait) return { ...wait, ready: 'Unchanged' };
  if (hasAnnotation(context.object, TAKEOVER_ANNOTATION)) await annotate(context, null);
  return done;
}

/** Adopts what the object's OpenStackServer stands for, and then deletes that. */
async function adoptServer<T extends ManagedObject>(scope: Scope<T>, planner: Planner<T>): Promise<Result | undefined> {
  const record = openStackServerOf(scope.deps.informers, scope.context.object);
  if (!record) return undefined;
  const wait = await planAndAdopt(scope, planner);
  if (!wait) await deleteOpenStackServer(scope, record);
  return wait;
}

async function planAndAdopt<T extends ManagedObject>(
  scope: Scope<T>,
  planner: Planner<T>,
): Promise<Result | undefined> {
  const { context, deps, project, call, owned } = scope;
  const plan = new AdoptionPlan(project, call, owned.owner, isDeleting(context.object));
  await planner(plan, context.object, deps.informers);
  return adopt(scope, plan);
}

/** An object that has yet to be taken over, for a dry run. Each of `planners` fills a plan of its own. */
export interface DueTakeover {
  object: ManagedObject;
  identityRef: IdentityRef | undefined;
  planners: ((plan: AdoptionPlan) => Promise<void>)[];
}

export function dueTakeovers<T extends ManagedObject, Related>(
  { informerOf, identityOf, isExternallyManaged }: Reconciler<T, Related>,
  takeover: Takeover<T>,
  informers: Informers,
): DueTakeover[] {
  return [...informerOf(informers).all()].flatMap((object) => {
    const planners = new Set([
      ...(wasCapos(object) || isBeingTakenOver(object) ? [takeover.plan] : []),
      ...(openStackServerOf(informers, object) ? [takeover.planBastion ?? takeover.plan] : []),
    ]);
    if (planners.size === 0 || isExternallyManaged?.(object)) return [];
    const bound = [...planners].map((planner) => (plan: AdoptionPlan) => planner(plan, object, informers));
    return { object, identityRef: identityOf(object, informers), planners: bound };
  });
}
