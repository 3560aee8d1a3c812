// Looks up what a cluster or a pool names, with the controllers' own resolver, and turns its failures into findings.
import type { ClusterSpec } from '../../api/index.js';
import type { Path } from '../../api/json.js';
import { unlessForbidden } from '../../cloud/lookup/failures.js';
import { Resolver, type Failure } from '../../cloud/lookup/resolver.js';
import type { Project } from '../../cloud/project.js';
import { desiredResources } from '../../controllers/cluster/desired-resources.js';
import {
  resolveGateway,
  resolveLoadBalancer,
  resolveNetwork,
  resolveZones,
} from '../../controllers/cluster/resolve.js';
import { portSecurityField } from '../../controllers/resources/server/port-request.js';
import { OpenStackError } from '../../openstack/errors.js';
import { call } from '../shared/session.js';
import type { Located } from './admission.js';
import type { Findings, Where } from './findings.js';
import type { Plan } from './plan.js';

export interface Context {
  project: Project;
  findings: Findings;
}

/** `whereIs` gives undefined for a field that is not to be reported. An outage is no finding, and is thrown. */
export function reportFailures(
  failures: Failure[],
  findings: Findings,
  whereIs: (path: Path) => Where | undefined,
): void {
  const isOutage = ({ error }: Failure) =>
    error instanceof OpenStackError && ['unavailable', 'rateLimited'].includes(error.kind);
  for (const { path, severity, error } of failures.filter((each) => !isOutage(each))) {
    const where = whereIs(path);
    if (where && severity !== 'unanswered') findings[severity](where, error.message);
  }
  const outage = failures.find(isOutage);
  if (outage) throw outage.error;
}

/** The answer or, if the manifest is at fault, nothing and a finding. */
export async function attempt<T>(findings: Findings, where: Where, lookUp: () => T | Promise<T>) {
  const resolver = new Resolver();
  const answer = await resolver.required(Promise.resolve().then(lookUp));
  reportFailures(resolver.failures, findings, () => where);
  return answer;
}

export const unlessPlaceholder = (located: Located<unknown>) => (path: Path) =>
  located.isKnown(...path) ? located.at(...path) : undefined;

/** Says whether the cluster has an external network. */
export async function checkCluster(cluster: Located<ClusterSpec>, context: Context): Promise<boolean> {
  const { project, findings } = context;
  const { references } = project;
  const { spec } = cluster;
  const resolver = new Resolver();
  const wantsExternal = spec.enableExternalNetwork !== false;
  const external = wantsExternal
    ? await resolver.at('externalNetwork').required(references.externalNetwork(spec.externalNetwork))
    : undefined;
  // One that is misspelt counts too, so that the quotas are right once it has been corrected.
  const hasExternalNetwork = external !== undefined || resolver.failures.length > 0;
  const desired = desiredResources(spec, hasExternalNetwork);

  await resolveZones(resolver, references, spec);
  if (desired.subnets.length > 0) {
    const field = resolver.at('managedNetwork', 'enablePortSecurity');
    await field.required(portSecurityField(project, spec.managedNetwork?.enablePortSecurity));
  } else {
    const id = (await resolveNetwork(resolver, references, spec))?.network.id;
    if (spec.primarySubnet) await resolver.at('primarySubnet').required(references.subnet(spec.primarySubnet, id));
    if (id && desired.virtualIp) await checkVipRights(cluster, id, context);
  }
  if (spec.router) await resolver.at('router').required(references.router(spec.router));
  if (desired.router) await resolveGateway(resolver, references, spec, external?.id);
  // The list of providers shows whether the cloud has Octavia at all.
  const hasOctavia = async () => (await unlessForbidden(references.loadBalancerProviders())) ?? [];
  if (desired.loadBalancer && (await resolver.at('apiServer', 'managedLoadBalancer').required(hasOctavia())))
    await resolveLoadBalancer(resolver, references, spec);

  reportFailures(resolver.failures, findings, unlessPlaceholder(cluster));
  return hasExternalNetwork;
}

/** Only a warning, since operators often relax this policy. */
async function checkVipRights(cluster: Located<ClusterSpec>, id: string, { project, findings }: Context) {
  const own = await project.api.neutron.networks.list({ id, project_id: project.id }, call);
  if (own.length > 0) return;
  findings.warning(
    cluster.at('apiServer', 'managedVIP'),
    `network ${id} is another project's, and by default Neutron lets only its owner set address pairs or choose an address; ask the cloud's operator whether you may, or use a load balancer`,
  );
}

export async function checkPool(pool: Plan['pools'][number], { project, findings }: Context): Promise<void> {
  const where = unlessPlaceholder(pool)(['floatingIPNetwork']);
  if (where) await attempt(findings, where, () => project.references.externalNetwork(pool.spec.floatingIPNetwork));
}
