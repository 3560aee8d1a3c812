import type { OpenStackFloatingIPPool } from '../../api/index.js';
import type { Informers } from '../kubernetes/informers.js';
import type { Reconciler } from '../framework/reconciler.js';
import { TAGS_SYNCED } from '../resources/tags.js';
import { adoptPool, beginTakeover } from '../takeover/steps.js';
import { answerClaims, awaitClaims, POOL_FINALIZER, releaseLatecomers, takeBack } from './claims.js';
import { findNetwork, forgetEditedNetwork, releaseNamed, releaseWhere, reportStock, syncTags } from './addresses.js';

export function poolReconciler(informers: Informers, workers: number): Reconciler<OpenStackFloatingIPPool, object> {
  return {
    informer: informers.pools,
    finalizer: POOL_FINALIZER,
    workers,
    provisions: false,
    identityOf: ({ spec }) => spec.identityRef,
    async begin(context) {
      await beginTakeover(context);
      forgetEditedNetwork(context);
    },
    prepare: () => ({}),
    steps: [adoptPool, { run: releaseNamed }, { run: takeBack }, { run: findNetwork }, { run: answerClaims }],
    followUps: [{ run: releaseLatecomers }, { run: reportStock }, { condition: TAGS_SYNCED, run: syncTags }],
    teardown: [adoptPool, { run: takeBack }, { run: awaitClaims }, { run: (scope) => releaseWhere(scope, () => true) }],
  };
}
