// The takeover's part in each plan. For an object that was never CAPO's, each step only looks in the caches.
import type { OpenStackCluster, OpenStackFloatingIPPool, OpenStackMachine } from '../../api/index.js';
import { setConditions } from '../../runtime/status.js';
import { clusterOf } from '../kubernetes/informers.js';
import { machinesOf } from '../cluster/scope.js';
import { hasAnnotation, isDeleting } from '../kubernetes/metadata.js';
import { done, type Result, type Step } from '../framework/result.js';
import type { ReconcileContext, Scope } from '../framework/context.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import type { Dependencies } from '../framework/dependencies.js';
import { adopt, release } from './adopt.js';
import {
  isBeingTakenOver,
  isUnreleased,
  ownerUids,
  reportsTakeover,
  ORPHAN_ADVICE,
  orphanedRecords,
  TAKEN_OVER,
  TAKEOVER_ANNOTATION,
  wasCapos,
  type OpenStackServer,
} from '../kubernetes/capo.js';
import { isCopy, planCluster } from './cluster.js';
import { planPool } from './pool.js';
import { isOutgoingBastion, planBastion, planMachine } from './server.js';
import { AdoptionPlan } from './adoption-plan.js';

/** All but `Ready`, which stays until we know better. We set again those that apply. */
const CAPO_CONDITIONS = new Set([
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
]);

/** Stores that a takeover is under way. It has to precede the ownership record, which hides that the object was CAPO's. */
export async function beginTakeover<T extends ManagedObject>(context: ReconcileContext<T>): Promise<void> {
  const { object, status, deps } = context;
  if (!wasCapos(object) && !isBeingTakenOver(object)) return;
  if (!hasAnnotation(object, TAKEOVER_ANNOTATION)) await annotate(context, '');
  if (reportsTakeover(object)) return;
  status.conditions = setConditions(
    status.conditions?.filter(({ type }) => !CAPO_CONDITIONS.has(type)),
    [{ type: TAKEN_OVER, status: 'False', reason: 'TakingOver', message: 'adopting what CAPO created' }],
    object.metadata.generation,
    deps.clock.now(),
  );
  await context.save();
}

function annotate(context: Pick<ReconcileContext<ManagedObject>, 'edit'>, value: string | null): Promise<void> {
  return context.edit({ metadata: { annotations: { [TAKEOVER_ANNOTATION]: value } } });
}

async function endTakeover({ context }: Scope): Promise<Result> {
  if (hasAnnotation(context.object, TAKEOVER_ANNOTATION)) await annotate(context, null);
  return done;
}

const newPlan = ({ project, call, owned }: Scope) => new AdoptionPlan(project, call, owned.owner);

function serverRecordOf({ deps, context }: Scope): OpenStackServer | undefined {
  return deps.informers.openStackServers.byIndex('owner', context.object.metadata.uid).find(isUnreleased);
}

function namesakesOf({ deps }: Scope, record: OpenStackServer | undefined): OpenStackServer[] {
  return record ? deps.informers.openStackServers.byIndex('name', record.metadata.name) : [];
}

export const adoptMachine: Step<Scope<OpenStackMachine>> = {
  condition: TAKEN_OVER,
  blocksFollowUps: true,
  async run(scope) {
    const { object } = scope.context;
    const record = serverRecordOf(scope);
    if (!record && !isBeingTakenOver(object)) return undefined;
    const plan = newPlan(scope);
    await planMachine(plan, object, record, namesakesOf(scope, record));
    const obstacle = await adopt(scope, plan, isDeleting(object));
    if (!obstacle && record) await release(scope, record);
    return obstacle ?? endTakeover(scope);
  },
};

export const adoptCluster: Step<Scope<OpenStackCluster>> = {
  condition: TAKEN_OVER,
  blocksFollowUps: true,
  async run(scope) {
    const cluster = scope.context.object;
    if (!isBeingTakenOver(cluster)) return undefined;
    const plan = newPlan(scope);
    const hasMachines = machinesOf(scope).some(({ spec }) => spec.providerID);
    if (!isCopy(cluster, clusterOf(scope.deps.informers, cluster)))
      await planCluster(plan, { cluster, bastion: serverRecordOf(scope), hasMachines });
    return (await adopt(scope, plan, isDeleting(cluster))) ?? endTakeover(scope);
  },
};

/** Apart from the cluster, so that a bastion that cannot be marked holds up nothing else. */
export async function adoptBastion(scope: Scope<OpenStackCluster>): Promise<Result | undefined> {
  const { object } = scope.context;
  const record = serverRecordOf(scope);
  if (!record) return undefined;
  const plan = newPlan(scope);
  await planBastion(plan, object, record, namesakesOf(scope, record));
  const obstacle = await adopt(scope, plan, isDeleting(object) || isOutgoingBastion(object, record));
  if (!obstacle) await release(scope, record);
  return obstacle;
}

export const adoptPool: Step<Scope<OpenStackFloatingIPPool>> = {
  condition: TAKEN_OVER,
  blocksFollowUps: true,
  async run(scope) {
    const { object } = scope.context;
    if (!isBeingTakenOver(object)) return undefined;
    const { pools, addresses } = scope.deps.informers;
    const plan = newPlan(scope);
    await planPool(plan, object, [...pools.all()], [...addresses.all()]);
    return (await adopt(scope, plan, isDeleting(object))) ?? endTakeover(scope);
  },
};

export function reportOrphanedRecords({ informers, events, watchFilter }: Dependencies): void {
  const { openStackServers, openStackMachines, openStackClusters } = informers;
  for (const record of orphanedRecords(openStackServers.all(), [
    ...openStackMachines.all(),
    ...openStackClusters.all(),
  ])) {
    // Under a watch filter, its owner may be one that we do not see.
    if (!watchFilter || ownerUids(record).length === 0) events.warn(record, 'NotAdopted', ORPHAN_ADVICE);
  }
}
