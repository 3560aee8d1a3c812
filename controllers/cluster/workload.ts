import type { KubeClient } from '../../runtime/client.js';
import type { Dependencies } from '../framework/dependencies.js';

/** A client for the workload cluster whose Cluster has this key. The caller closes it. */
export function connectToWorkload(
  { workloads }: Dependencies,
  cluster: string,
  signal: AbortSignal,
): Promise<KubeClient> {
  return workloads.connect(cluster, signal);
}
