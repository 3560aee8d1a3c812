// Asks the cloud for everything that a manifest names, with the controllers' own look-ups. Only what would stop the
// manager is an error.
import type { ClusterSpec, SubnetRef } from '../../api/index.js';
import { valueAt, type Path } from '../../api/json.js';
import { chooseFlavor, chooseProvider } from '../../cloud/lookup/load-balancer-options.js';
import { userErrorOf, unlessForbidden } from '../../cloud/lookup/failures.js';
import { UserError } from '../../cloud/user-error.js';
import type { Project } from '../../cloud/project.js';
import { OpenStackError } from '../../openstack/errors.js';
import { call } from '../shared/session.js';
import { within, type Located } from './admission.js';
import type { Findings, Where } from './findings.js';
import type { Plan } from './plan.js';

export interface Context {
  project: Project;
  findings: Findings;
}

/** The answer or, if the manifest is at fault, nothing and a finding. An outage is no finding, and is thrown. */
export async function attempt<T>(findings: Findings, where: Where, lookUp: () => Promise<T>): Promise<T | undefined> {
  try {
    return await lookUp();
  } catch (error) {
    const refused = error instanceof OpenStackError && !['unavailable', 'rateLimited'].includes(error.kind);
    if (!refused && !(error instanceof UserError)) throw error;
    findings.error(where, error.message);
    return undefined;
  }
}

type Find = <R, T>(
  path: Path,
  reference: R | undefined,
  lookUp: (reference: R) => Promise<T>,
) => Promise<T | undefined>;

const hasId = (reference: unknown) => Boolean(valueAt(reference, 'id'));

/** Ways to look up the reference at `path`, if there is one. They differ as the manager's do. */
export function findersOf(located: Located<unknown>, { findings }: Context) {
  /** The manager needs the answer. */
  const required: Find = async (path, reference, lookUp) =>
    reference && located.isKnown(...path) ? attempt(findings, located.at(...path), () => lookUp(reference)) : undefined;
  /** It has to exist, but the manager goes on where it may not look. */
  const existing: Find = (path, reference, lookUp) => required(path, reference, (given) => unlessClosed(lookUp(given)));
  /** The manager leaves the decision to the cloud. */
  const unconfirmed: Find = (path, reference, lookUp) =>
    existing(path, reference, async (given) => {
      const answer = lookUp(given);
      const problem = await userErrorOf(answer);
      if (problem) findings.warning(located.at(...path), problem.message);
      return problem ? undefined : answer;
    });
  /** For a reference that is either an id, which is looked up in the given way, or a filter. */
  const byId =
    (find: Find): Find =>
    (path, reference, lookUp) =>
      (hasId(reference) ? find : required)(path, reference, lookUp);
  return { required, existing, unconfirmed, existingId: byId(existing), unconfirmedId: byId(unconfirmed) };
}

/** Undefined where policy forbids the look-up, or the catalogue does not have the service. */
export async function unlessClosed<T>(lookUp: Promise<T>): Promise<T | undefined> {
  try {
    return await unlessForbidden(lookUp);
  } catch (error) {
    if (error instanceof OpenStackError && error.kind === 'noService') return undefined;
    throw error;
  }
}

export async function checkCluster(cluster: Located<ClusterSpec>, context: Context): Promise<void> {
  const { references } = context.project;
  const { spec } = cluster;
  const find = findersOf(cluster, context);
  const external =
    spec.enableExternalNetwork === false
      ? undefined
      : await find.required(['externalNetwork'], true, () => references.externalNetwork(spec.externalNetwork));
  await Promise.all([
    !spec.managedSubnets?.length && checkNetwork(cluster, context),
    find.required(['router'], spec.router, references.router),
    ...(spec.managedRouter?.externalIPs ?? []).map(({ subnet }, index) =>
      find.unconfirmedId(['managedRouter', 'externalIPs', index, 'subnet'], subnet, (ref) =>
        references.subnet(ref, external?.id),
      ),
    ),
    ...(spec.controlPlaneAvailabilityZones ?? []).map((zone, index) =>
      find.unconfirmed(['controlPlaneAvailabilityZones', index], zone, references.zone),
    ),
    checkLoadBalancer(cluster, context),
  ]);
}

async function checkNetwork(cluster: Located<ClusterSpec>, context: Context): Promise<void> {
  const { references } = context.project;
  const { spec } = cluster;
  const find = findersOf(cluster, context);
  let networkId = (await find.required(['network'], spec.network, references.network))?.id;
  const findSubnet = (ref: SubnetRef) => references.subnet(ref, networkId);
  for (const [index, ref] of (spec.subnets ?? []).entries()) {
    const subnet = await find.required(['subnets', index], ref, findSubnet);
    networkId ??= subnet?.network_id;
  }
  await find.required(['primarySubnet'], spec.primarySubnet, findSubnet);
  if (networkId && spec.apiServer?.managedVIP?.enabled) await checkVipRights(cluster, networkId, context);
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

async function checkLoadBalancer(cluster: Located<ClusterSpec>, context: Context): Promise<void> {
  const spec = cluster.spec.apiServer?.managedLoadBalancer;
  if (!spec?.enabled) return;
  const { references } = context.project;
  const balancer = within(cluster, ['apiServer', 'managedLoadBalancer'], spec);
  const offered = async () => (await unlessForbidden(references.loadBalancerProviders())) ?? [];
  if (!(await attempt(context.findings, balancer.at(), offered))) return;
  const find = findersOf(balancer, context);
  const option = async (field: 'provider' | 'flavor', choose: typeof chooseProvider) => {
    const { warning } = (await find.required([field], spec[field], (name) => choose(references, name))) ?? {};
    if (warning) context.findings.warning(balancer.at(field), warning);
  };
  const network = await find.unconfirmedId(['network'], spec.network, references.network);
  await Promise.all([
    find.unconfirmedId(['subnets', 0], spec.subnets?.[0], (ref) => references.subnet(ref, network?.id)),
    option('provider', chooseProvider),
    option('flavor', chooseFlavor),
    find.unconfirmed(['availabilityZone'], spec.availabilityZone, references.loadBalancerZone),
  ]);
}

export async function checkPool(pool: Plan['pools'][number], context: Context): Promise<void> {
  await findersOf(pool, context).required(['floatingIPNetwork'], true, () =>
    context.project.references.externalNetwork(pool.spec.floatingIPNetwork),
  );
}
