import type { OpenStackFloatingIPPool } from '../../api/index.js';
import { openStackFloatingIPPools } from '../../api/resources.js';
import type { WorkQueue } from '../../runtime/queue.js';
import { watchClusters } from '../cluster/watches.js';
import type { Reconciler } from '../framework/reconciler.js';
import { enqueue, watchIpam } from '../framework/watches.js';
import type { Informers } from '../kubernetes/informers.js';
import { siblingKey } from '../kubernetes/metadata.js';
import { TAGS_SYNCED } from '../resources/tags.js';
import {
  findNetwork,
  forgetDeletedAddresses,
  forgetEditedNetwork,
  releaseNamed,
  releaseWhere,
  reportAddresses,
  syncTags,
} from './addresses.js';
import { answerClaims, deleteUnwantedAddresses, reclaimAddresses, waitForClaims } from './claims.js';

export const poolReconciler: Reconciler<OpenStackFloatingIPPool, object> = {
  resource: openStackFloatingIPPools,
  informerOf: (informers) => informers.pools,
  watch,
  identityOf: ({ spec }) => spec.identityRef,
  setsProvisioned: false,
  prepare: forgetEditedNetwork,
  findRelated: () => ({ value: {} }),
  steps: () => [
    { name: 'namedAddresses', blocksReady: true, run: releaseNamed },
    { name: 'reclaim', needs: ['namedAddresses'], blocksReady: true, run: reclaimAddresses },
    { name: 'network', blocksReady: true, run: findNetwork },
    { name: 'claims', needs: ['reclaim', 'network'], blocksReady: true, run: answerClaims },
    { name: 'unwantedAddresses', needs: ['reclaim'], run: deleteUnwantedAddresses },
    { name: 'deletedAddresses', run: forgetDeletedAddresses },
    { name: 'addresses', run: reportAddresses },
    { name: 'tags', condition: TAGS_SYNCED, run: syncTags },
  ],
  deleteSteps: [
    { name: 'reclaim', run: reclaimAddresses },
    { name: 'waitForClaims', needs: ['reclaim'], run: waitForClaims },
    { name: 'deleteAddresses', needs: ['waitForClaims'], run: (scope) => releaseWhere(scope, () => true) },
  ],
};

function watch(informers: Informers, queue: WorkQueue): void {
  watchIpam(informers, (object) => queue.add(siblingKey(object, object.spec.poolRef.name)));
  // Any cluster in a pool's namespace may have claims on it.
  watchClusters(informers, (clusterKey) =>
    enqueue(
      queue,
      [...informers.pools.all()].filter(({ metadata }) => clusterKey.startsWith(`${metadata.namespace ?? ''}/`)),
    ),
  );
}
