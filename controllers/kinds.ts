// Each kind that we reconcile is declared here once. The manager's controllers, its RBAC rules, the finalizers on
// credentials, `capo-ts takeover` and `capo-ts orphans` all follow from these lists.
import { openStackMachineTemplates } from '../api/resources.js';
import { clusterReconciler } from './cluster/reconciler.js';
import { controllerFor } from './framework/controller.js';
import type { Dependencies } from './framework/dependencies.js';
import type { Reconciler } from './framework/reconciler.js';
import type { User } from './kubernetes/credential-users.js';
import type { Informers } from './kubernetes/informers.js';
import type { ManagedObject } from './kubernetes/managed-object.js';
import { machineReconciler } from './machine/reconciler.js';
import { poolReconciler } from './pool/reconciler.js';
import { planCluster } from './takeover/cluster.js';
import { planPool } from './takeover/pool.js';
import { planBastion, planMachine } from './takeover/server.js';
import { dueTakeovers, withTakeover, type Takeover } from './takeover/steps.js';

/** How many objects of a kind are reconciled at once, for each set of credentials in each namespace. */
export type Workers = Partial<Record<'cluster' | 'machine' | 'pool' | 'template', number>>;

/** The kinds whose objects use credentials and own cloud resources. */
export const OWNER_KINDS = [
  ownerKind(clusterReconciler, { plan: planCluster, planBastion }, (workers) => workers.cluster ?? 10),
  ownerKind(machineReconciler, { plan: planMachine }, (workers) => workers.machine ?? 32),
  ownerKind(poolReconciler, { plan: planPool }, (workers) => workers.pool ?? 4),
];

/** The kinds whose status we write. */
export const RECONCILED_RESOURCES = [...OWNER_KINDS.map(({ resource }) => resource), openStackMachineTemplates];

function ownerKind<T extends ManagedObject & User, Related extends object>(
  reconciler: Reconciler<T, Related>,
  takeover: Takeover<T>,
  workersOf: (workers: Workers) => number,
) {
  const { resource, informerOf, setsProvisioned } = reconciler;
  return {
    resource,
    informerOf,
    setsProvisioned,
    createController: (deps: Dependencies, workers: Workers) =>
      controllerFor(deps, withTakeover(reconciler, takeover), workersOf(workers)),
    dueTakeovers: (informers: Informers) => dueTakeovers(reconciler, takeover, informers),
  };
}
