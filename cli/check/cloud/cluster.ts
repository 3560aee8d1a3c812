// Checks a cluster's own resources against the cloud.
import type { ClusterSpec } from '../../../api/index.js';
import { call } from '../../shared/session.js';
import { report, type Located } from '../admission.js';
import { clusterDemand } from '../demand.js';
import type { ClusterPlan } from '../plan.js';
import { warning, type Problem } from '../problems.js';
import type { Context } from '../references.js';
import { checkMayCreateCredential } from '../workload.js';
import { checkApiAddress } from './api-address.js';
import { hasDefaultPort } from './machine-ports.js';
import type { Needs } from './needs.js';
import { usabilityProblems } from './ports.js';
import { resolveCluster } from './resolved-cluster.js';
import { routingProblems } from './routing.js';

export async function checkCluster(plan: ClusterPlan, cluster: Located<ClusterSpec>, context: Context): Promise<Needs> {
  const resolved = await resolveCluster(plan, cluster, context);
  const { network, balancer, hasExternalNetwork } = resolved;
  const hasPorts = resolved.desired.virtualIp || plan.groups.some(hasDefaultPort);
  const api = await checkApiAddress(resolved, context);
  await checkMayCreateCredential(cluster, context);
  report(context.findings, cluster, [
    ...(network && hasPorts ? usabilityProblems([cluster.spec.network ? 'network' : 'subnets'], network) : []),
    ...(balancer?.problems ?? []),
    ...api.problems,
    ...(await migrationProblems(cluster.spec, context)),
    ...(await routingProblems(resolved, context)),
  ]);
  const cloudUrls = await context.project.session.workloadUrls(call);
  return { demand: clusterDemand(cluster, plan.groups, { hasExternalNetwork, cloudUrls }), addresses: api.uses };
}

/** Only a warning, since no request shows a cloud's own policy. */
async function migrationProblems(spec: ClusterSpec, { project, isLocalLogin }: Context): Promise<Problem[]> {
  if (!spec.controlPlaneLiveMigration || isLocalLogin || (await project.session.user(call)).isManager) return [];
  const message = `by default a live migration needs the role manager in project ${project.name}, which the credentials lack; have it granted, or remove the field`;
  return [warning(['controlPlaneLiveMigration'], message)];
}
