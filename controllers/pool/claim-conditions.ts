// Tells each claim that has no address why not. It works from what is stored, so it also speaks for a pool that cannot
// log in, or that does not exist.
import type { OpenStackFloatingIPPool } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import { keyOf, namespaceOfKey, type KubeObject } from '../../runtime/objects.js';
import { WorkQueue } from '../../runtime/queue.js';
import { setConditions, writeStatus } from '../../runtime/status.js';
import { isPaused, poolKeyOf, type Informers } from '../kubernetes/informers.js';
import type { IPAddressClaim } from '../kubernetes/other-kinds.js';
import { isDeleting } from '../kubernetes/metadata.js';
import { isOurs, type Controller, type Dependencies } from '../framework/dependencies.js';
import { isActive, missingClusterOf } from './claim-cluster.js';

interface Blocker {
  /** Those that Cluster API defines for a claim's `Ready` condition. */
  reason: 'AllocationFailed' | 'PoolExhausted' | 'PoolNotReady';
  message: string;
}

function blockerOf(
  informers: Informers,
  claim: IPAddressClaim,
  pool: OpenStackFloatingIPPool | undefined,
): Blocker | undefined {
  const cluster = missingClusterOf(informers, claim);
  if (cluster) return { reason: 'AllocationFailed', message: `Cluster ${cluster} not found; create it` };
  if (!pool || isDeleting(pool)) {
    const state = pool ? 'is being deleted' : 'not found';
    return {
      reason: 'PoolNotReady',
      message: `pool ${claim.spec.poolRef.name ?? ''} ${state}; create it, or name another`,
    };
  }
  const ready = conditionOf(pool, 'Ready');
  const login = conditionOf(pool, 'OpenStackAuthenticationSucceeded');
  if (login?.status === 'False') return { reason: 'PoolNotReady', message: login.message };
  if (ready?.status !== 'False') return undefined;
  const { message } = ready;
  if (ready.reason === 'MaxIPsReached') return { reason: 'PoolExhausted', message };
  return { reason: pool.status?.floatingIPNetwork ? 'AllocationFailed' : 'PoolNotReady', message };
}

export function claimConditionsController(deps: Dependencies): Controller {
  const { kube, informers, clock, log } = deps;

  async function explain(claim: IPAddressClaim, signal: AbortSignal): Promise<void> {
    const [poolKey] = poolKeyOf(claim);
    if (!poolKey || isDeleting(claim) || !isActive(informers, claim) || informers.addresses.get(keyOf(claim.metadata)))
      return;
    const pool = informers.pools.get(poolKey);
    if (!isOurs(deps, pool ?? claim) || (pool && isPaused(informers, pool))) return;
    const blocker = blockerOf(informers, claim, pool);
    if (!blocker) return;
    const ready = { type: 'Ready', status: 'False', ...blocker } as const;
    const conditions = setConditions(claim.status?.conditions, [ready], claim.metadata.generation, clock.now());
    await writeStatus(kube, informers.claims, claim, { ...claim.status, conditions, addressRef: undefined }, signal);
  }

  const queue = new WorkQueue({
    name: 'ipaddressclaim',
    clock,
    log,
    workersPerGroup: 4,
    groupOf: namespaceOfKey,
    async work(key, { signal }) {
      const claim = informers.claims.get(key);
      if (claim) await explain(claim, signal);
      return undefined;
    },
  });

  const enqueue = (claims: Iterable<IPAddressClaim>) => {
    for (const claim of claims) if (poolKeyOf(claim).length > 0) queue.add(keyOf(claim.metadata));
  };
  const enqueueBy = (index: string) => (before: KubeObject | undefined, after: KubeObject | undefined) => {
    const object = after ?? before;
    if (object) enqueue(informers.claims.byIndex(index, keyOf(object.metadata)));
  };
  informers.claims.onChange((_, after) => after && enqueue([after]));
  informers.pools.onChange(enqueueBy('pool'));
  informers.clusters.onChange(enqueueBy('cluster'));

  return { queue, resync: () => enqueue(informers.claims.all()) };
}
