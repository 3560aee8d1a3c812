import { conditionOf } from '../../../api/validation/evidence.js';
import type { KubeClient } from '../../../runtime/client.js';
import { messageOf } from '../../../runtime/errors.js';
import { keyOf } from '../../../runtime/objects.js';
import { failed, waiting, type Result } from '../../framework/result.js';
import { CLOUD_CONFIG } from '../../kubernetes/workload-clusters.js';
import type { ClusterScope } from '../scope.js';
import { WorkloadError } from './errors.js';
import { WorkloadSecret } from './secret.js';

export const CLOUD_CONFIG_READY = 'WorkloadCloudConfigReady';

/** A stored format. */
const CREDENTIAL = { ...CLOUD_CONFIG, name: 'cloud-config-credential' };

export interface Workload {
  kube: KubeClient;
  cloudConfig: WorkloadSecret;
  /** Where the secret of the application credential is stored, from before that is created. */
  credential: WorkloadSecret;
}

/** Runs `work` with the workload cluster's Secrets read. If its API does not answer, the cluster is queued once it does. */
export async function inWorkloadCluster(
  scope: ClusterScope,
  work: (workload: Workload) => Promise<Result | undefined>,
): Promise<Result | undefined> {
  const { deps, cluster, owned, call } = scope;
  const key = keyOf(cluster.metadata);
  const knownError = deps.workloads.errorOf(key);
  if (knownError !== undefined) return waitingForApi(scope, knownError);

  let kube, workload;
  try {
    kube = await deps.workloads.connect(key, call.signal);
    const cloudConfig = await new WorkloadSecret(kube, CLOUD_CONFIG, owned.owner, call.signal).read();
    const credential = await new WorkloadSecret(kube, CREDENTIAL, owned.owner, call.signal).read();
    workload = { kube, cloudConfig, credential };
    return await work(workload);
  } catch (error) {
    if (workload || call.signal.aborted) return resultOfRefusal(error);
    deps.workloads.waitFor(key, error);
    return waitingForApi(scope, messageOf(error));
  } finally {
    await kube?.close();
  }
}

function resultOfRefusal(error: unknown): Result {
  if (!(error instanceof WorkloadError)) throw error;
  return { ...failed('KubernetesError', `in the workload cluster, ${error.message}; trying again`), transient: true };
}

function waitingForApi({ context }: ClusterScope, error: string): Result {
  const previous = conditionOf(context.object, CLOUD_CONFIG_READY)?.status ?? 'False';
  const result = waiting('WaitingForWorkloadCluster', `waiting for the workload cluster's API: ${error}`);
  return { ...result, unknown: previous !== 'False' };
}
