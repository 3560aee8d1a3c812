import type { OpenStackCluster } from '../../../api/index.js';
import { workloadClusterName } from '../../../cloud/workload/cluster-name.js';
import type { Scope } from '../../framework/context.js';

/** It is never read back from the status, where anybody could have put another cluster's name. */
export function workloadNameOf({ context, owned }: Scope<OpenStackCluster>): string {
  return workloadClusterName(context.object.metadata.name, owned.owner);
}

export function publishWorkloadName(scope: Scope<OpenStackCluster>): undefined {
  scope.context.status.workloadClusterName = workloadNameOf(scope);
}
