// The takeover's part in each plan. For an object that was never CAPO's, each step only looks in the caches.
import type { OpenStackCluster, OpenStackFloatingIPPool, OpenStackMachine } from '../../api/index.js';
import { setConditions } from '../../runtime/status.js';
import { clusterOf } from '../kubernetes/informers.js';
import { machinesOf } from '../cluster/scope.js';
import { hasAnnotation, isDeleting } from '../kubernetes/metadata.js';
import { done, type Outcome, type Step } from '../framework/result.js';
import type { Pass, Scope } from '../framework/context.js';
import type { Reconciled } from '../kubernetes/managed-object.js';
import type { World } from '../framework/dependencies.js';
import { adopt, release } from './adopt.js';
import {
  isUnderWay,
  isUnreleased,
  ownerUids,
  reportsTakeover,
  STRAY_ADVICE,
  strays,
  TAKEN_OVER,
  TAKEOVER_ANNOTATION,
  wasCapos,
  type OpenStackServer,
} from '../kubernetes/capo.js';
import { isCopy, surveyCluster } from './cluster.js';
import { surveyPool } from './pool.js';
import { isOutgoingBastion, surveyBastion, surveyMachine } from './server.js';
import { Survey } from './adoption-plan.js';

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
export async function beginTakeover<T extends Reconciled>(pass: Pass<T>): Promise<void> {
  const { object, status, world } = pass;
  if (!wasCapos(object) && !isUnderWay(object)) return;
  if (!hasAnnotation(object, TAKEOVER_ANNOTATION)) await annotate(pass, '');
  if (reportsTakeover(object)) return;
  status.conditions = setConditions(
    status.conditions?.filter(({ type }) => !CAPO_CONDITIONS.has(type)),
    [{ type: TAKEN_OVER, status: 'False', reason: 'TakingOver', message: 'adopting what CAPO created' }],
    object.metadata.generation,
    world.clock.now(),
  );
  await pass.save();
}

function annotate(pass: Pick<Pass<Reconciled>, 'edit'>, value: string | null): Promise<void> {
  return pass.edit({ metadata: { annotations: { [TAKEOVER_ANNOTATION]: value } } });
}

async function endTakeover({ pass }: Scope): Promise<Outcome> {
  if (hasAnnotation(pass.object, TAKEOVER_ANNOTATION)) await annotate(pass, null);
  return done;
}

const surveyFor = ({ project, call, ledger }: Scope) => new Survey(project, call, ledger.owner);

function serverRecordOf({ world, pass }: Scope): OpenStackServer | undefined {
  return world.caches.openStackServers.byIndex('owner', pass.object.metadata.uid).find(isUnreleased);
}

function namesakesOf({ world }: Scope, record: OpenStackServer | undefined): OpenStackServer[] {
  return record ? world.caches.openStackServers.byIndex('name', record.metadata.name) : [];
}

export const adoptMachine: Step<Scope<OpenStackMachine>> = {
  condition: TAKEN_OVER,
  blocksFollowUps: true,
  async run(scope) {
    const { object } = scope.pass;
    const record = serverRecordOf(scope);
    if (!record && !isUnderWay(object)) return undefined;
    const survey = surveyFor(scope);
    await surveyMachine(survey, object, record, namesakesOf(scope, record));
    const obstacle = await adopt(scope, survey, isDeleting(object));
    if (!obstacle && record) await release(scope, record);
    return obstacle ?? endTakeover(scope);
  },
};

export const adoptCluster: Step<Scope<OpenStackCluster>> = {
  condition: TAKEN_OVER,
  blocksFollowUps: true,
  async run(scope) {
    const cluster = scope.pass.object;
    if (!isUnderWay(cluster)) return undefined;
    const survey = surveyFor(scope);
    const inhabited = machinesOf(scope).some(({ spec }) => spec.providerID);
    if (!isCopy(cluster, clusterOf(scope.world.caches, cluster)))
      await surveyCluster(survey, { cluster, bastion: serverRecordOf(scope), inhabited });
    return (await adopt(scope, survey, isDeleting(cluster))) ?? endTakeover(scope);
  },
};

/** Apart from the cluster, so that a bastion that cannot be marked holds up nothing else. */
export async function adoptBastion(scope: Scope<OpenStackCluster>): Promise<Outcome | undefined> {
  const { object } = scope.pass;
  const record = serverRecordOf(scope);
  if (!record) return undefined;
  const survey = surveyFor(scope);
  await surveyBastion(survey, object, record, namesakesOf(scope, record));
  const obstacle = await adopt(scope, survey, isDeleting(object) || isOutgoingBastion(object, record));
  if (!obstacle) await release(scope, record);
  return obstacle;
}

export const adoptPool: Step<Scope<OpenStackFloatingIPPool>> = {
  condition: TAKEN_OVER,
  blocksFollowUps: true,
  async run(scope) {
    const { object } = scope.pass;
    if (!isUnderWay(object)) return undefined;
    const { pools, addresses } = scope.world.caches;
    const survey = surveyFor(scope);
    await surveyPool(survey, object, [...pools.all()], [...addresses.all()]);
    return (await adopt(scope, survey, isDeleting(object))) ?? endTakeover(scope);
  },
};

export function reportStrays({ caches, narrator, watchFilter }: World): void {
  const { openStackServers, openStackMachines, openStackClusters } = caches;
  for (const record of strays(openStackServers.all(), [...openStackMachines.all(), ...openStackClusters.all()])) {
    // Under a watch filter, its owner may be one that we do not see.
    if (!watchFilter || ownerUids(record).length === 0) narrator.warn(record, 'NotAdopted', STRAY_ADVICE);
  }
}
