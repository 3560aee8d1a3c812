import { few } from '../../cloud/user-error.js';
import { keyOf } from '../../runtime/objects.js';
import { done, needsAction, type Result } from '../framework/result.js';
import { failedHostsOf } from '../kubernetes/failed-hosts.js';
import type { ClusterScope } from './scope.js';

export function reportFailedHosts({ deps, cluster }: ClusterScope): Result {
  const hosts = failedHostsOf(deps.informers, keyOf(cluster.metadata));
  if (hosts.length === 0) return done;
  const findings = hosts.map(
    ({ hostId, machines }) => `all Nodes on host ${hostId} have gone NotReady together: ${few(machines, 20)}`,
  );
  return needsAction(
    'HostNotReady',
    `${few(findings, 5)}; the hypervisor has probably failed, so give its hostId to the cloud's operator, or replace these machines`,
  );
}
