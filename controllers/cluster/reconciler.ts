import type { OpenStackCluster } from '../../api/index.js';
import { GROUP } from '../../api/resources.js';
import type { Informers } from '../kubernetes/informers.js';
import { MANAGED_BY } from '../kubernetes/other-kinds.js';
import { hasAnnotation } from '../kubernetes/metadata.js';
import { declareProvisioned } from '../framework/provisioned.js';
import type { Reconciler } from '../framework/reconciler.js';
import { TAGS_SYNCED } from '../resources/tags.js';
import { adoptBastion, adoptCluster, beginTakeover } from '../takeover/steps.js';
import { BASTION_READY, reconcileBastion, removeBastion } from './bastion.js';
import { forgetUnusedReferences } from './corrections.js';
import { reconcileEndpoint } from './endpoint.js';
import { syncListeners } from './listeners.js';
import { findExternalNetwork, reconcileNetwork } from './network.js';
import { removeNetwork } from './network-removal.js';
import { reconcileRouter } from './router.js';
import { prepare, type RelatedToCluster } from './scope.js';
import { reconcileSecurityGroups } from './security-groups.js';
import { reconcileServerGroups } from './server-groups.js';
import { reportSpread } from './spread.js';
import { syncTags } from './tags.js';
import { awaitMachines, removeEndpoint, removeGroups } from './delete.js';
import { reportFailureDomains } from './zones.js';

export const CLUSTER_FINALIZER = `openstackcluster.${GROUP}`;

const NETWORK = 'NetworkReady';
const ENDPOINT = 'APIEndpointReady';

/** The contract's text says label, and Cluster API's code says annotation. */
export function isExternallyManaged(object: OpenStackCluster): boolean {
  return hasAnnotation(object, MANAGED_BY) || object.metadata.labels?.[MANAGED_BY] !== undefined;
}

export function clusterReconciler(
  informers: Informers,
  workers: number,
): Reconciler<OpenStackCluster, RelatedToCluster> {
  return {
    informer: informers.openStackClusters,
    finalizer: CLUSTER_FINALIZER,
    workers,
    provisions: true,
    identityOf: ({ spec }) => spec.identityRef,
    ignores: isExternallyManaged,
    begin: beginTakeover,
    prepare,
    steps: [
      adoptCluster,
      { run: forgetUnusedReferences },
      { run: reportFailureDomains },
      { condition: NETWORK, run: findExternalNetwork },
      { condition: NETWORK, run: reconcileNetwork },
      { condition: 'RouterReady', run: reconcileRouter },
      { condition: 'SecurityGroupsReady', run: reconcileSecurityGroups },
      { condition: ENDPOINT, run: reconcileEndpoint },
      { run: declareProvisioned },
    ],
    followUps: [
      { condition: 'ServerGroupsReady', run: reconcileServerGroups },
      { condition: 'ControlPlaneSpread', run: reportSpread },
      { condition: BASTION_READY, run: async (scope) => (await adoptBastion(scope)) ?? reconcileBastion(scope) },
      { condition: 'LoadBalancerSynced', run: syncListeners },
      { condition: TAGS_SYNCED, run: syncTags },
    ],
    teardown: [
      adoptCluster,
      { run: awaitMachines },
      { run: adoptBastion },
      { run: removeBastion },
      { condition: ENDPOINT, run: removeEndpoint },
      { condition: NETWORK, run: removeNetwork },
      { run: removeGroups },
    ],
  };
}
