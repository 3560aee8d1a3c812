// Asks the cloud for everything that a manifest names, with the controllers' own look-ups.
import type { ClusterSpec, NetworkRef, SubnetRef } from '../../api/index.js';
import type { Path } from '../../api/json.js';
import { chooseFlavor, chooseProvider } from '../../cloud/balancer-options.js';
import { unlessForbidden } from '../../cloud/lookup.js';
import { Problem } from '../../cloud/problem.js';
import type { Project } from '../../cloud/project.js';
import { OpenStackError } from '../../openstack/errors.js';
import type { Flavor } from '../../openstack/nova.js';
import { within, type Located } from './admission.js';
import type { Findings, Where } from './findings.js';
import type { Group, Plan } from './plan.js';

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
    if (!refused && !(error instanceof Problem)) throw error;
    findings.error(where, error.message);
    return undefined;
  }
}

/** Looks up the reference at `path`, if there is one. */
function resolver(located: Located<unknown>, { findings }: Context) {
  return async <R, T>(
    path: Path,
    reference: R | undefined,
    lookUp: (reference: R) => Promise<T>,
  ): Promise<T | undefined> =>
    reference && located.isKnown(...path) ? attempt(findings, located.at(...path), () => lookUp(reference)) : undefined;
}

export async function checkCluster(cluster: Located<ClusterSpec>, context: Context): Promise<void> {
  const { references } = context.project;
  const { spec } = cluster;
  const find = resolver(cluster, context);
  const external =
    spec.enableExternalNetwork === false
      ? undefined
      : await find(['externalNetwork'], true, () => references.externalNetwork(spec.externalNetwork));
  await Promise.all([
    checkNetwork(cluster, context),
    find(['router'], spec.router, references.router),
    !spec.managedSubnets && find(['primarySubnet'], spec.primarySubnet, references.subnet),
    ...(spec.managedRouter?.externalIPs ?? []).map(({ subnet }, index) =>
      find(['managedRouter', 'externalIPs', index, 'subnet'], subnet, (ref) => references.subnet(ref, external?.id)),
    ),
    ...(spec.controlPlaneAvailabilityZones ?? []).map((zone, index) =>
      find(['controlPlaneAvailabilityZones', index], zone, references.zone),
    ),
    checkLoadBalancer(cluster, context),
  ]);
}

async function checkNetwork(
  located: Located<{ network?: NetworkRef; subnets?: SubnetRef[] }>,
  context: Context,
): Promise<void> {
  const { references } = context.project;
  const find = resolver(located, context);
  const network = await find(['network'], located.spec.network, references.network);
  await Promise.all(
    (located.spec.subnets ?? []).map((subnet, index) =>
      find(['subnets', index], subnet, (ref) => references.subnet(ref, network?.id)),
    ),
  );
}

async function checkLoadBalancer(cluster: Located<ClusterSpec>, context: Context): Promise<void> {
  const spec = cluster.spec.apiServer?.managedLoadBalancer;
  if (!spec?.enabled) return;
  const { references } = context.project;
  const balancer = within(cluster, ['apiServer', 'managedLoadBalancer'], spec);
  const offered = async () => (await unlessForbidden(references.loadBalancerProviders())) ?? [];
  if (!(await attempt(context.findings, balancer.at(), offered))) return;
  const find = resolver(balancer, context);
  const option = async (field: 'provider' | 'flavor', choose: typeof chooseProvider) => {
    const { warning } = (await find([field], spec[field], (name) => choose(references, name))) ?? {};
    if (warning) context.findings.warning(balancer.at(field), warning);
  };
  await Promise.all([
    checkNetwork(balancer, context),
    option('provider', chooseProvider),
    option('flavor', chooseFlavor),
    find(['availabilityZone'], spec.availabilityZone, references.loadBalancerZone),
  ]);
}

/** Gives the flavor, for the sum of what is needed. */
export async function checkMachines(group: Group, context: Context): Promise<Flavor | undefined> {
  const { machine, zone } = group;
  const { spec } = machine;
  const {
    project: { references },
    findings,
  } = context;
  const find = resolver(machine, context);
  if (spec.image.imageRef)
    findings.warning(machine.at('image'), 'an Image of the OpenStack Resource Controller is not looked up');
  const [flavor, image] = await Promise.all([
    find(['flavor'], spec.flavor, references.flavor),
    find(['image'], spec.image.imageRef ? undefined : spec.image, references.image),
    find(['sshKeyName'], spec.sshKeyName, references.keyPair),
    find(['serverGroup'], spec.serverGroup, references.serverGroup),
    zone && attempt(findings, zone.where, () => references.zone(zone.name)),
    checkPorts(group, context),
    checkVolumes(group, context),
  ]);
  if (image && image.status !== 'active')
    findings.warning(machine.at('image'), `image ${image.id} is ${image.status}; machines wait until it is active`);
  return flavor;
}

async function checkPorts({ machine }: Group, context: Context): Promise<void> {
  const { references } = context.project;
  const { ports = [], securityGroups, trunk } = machine.spec;
  const find = resolver(machine, context);
  const groups = (path: Path, refs: NetworkRef[] = []) =>
    Promise.all(refs.map((ref, index) => find([...path, index], ref, references.securityGroups)));
  const trunks = async (): Promise<void> => {
    if (!(await references.extensions()).has('trunk')) throw new Problem('NotSupported', 'this cloud has no trunks');
  };
  await Promise.all([
    groups(['securityGroups'], securityGroups),
    find(['trunk'], trunk, trunks),
    ...ports.map(async (port, index) => {
      const network = await find(['ports', index, 'network'], port.network, references.network);
      await Promise.all([
        groups(['ports', index, 'securityGroups'], port.securityGroups),
        find(['ports', index, 'trunk'], port.trunk, trunks),
        ...(port.fixedIPs ?? []).map(({ subnet }, position) =>
          find(['ports', index, 'fixedIPs', position, 'subnet'], subnet, (ref) => references.subnet(ref, network?.id)),
        ),
      ]);
    }),
  ]);
}

async function checkVolumes({ machine, zone }: Group, context: Context): Promise<void> {
  const { references } = context.project;
  const { rootVolume, additionalBlockDevices = [] } = machine.spec;
  const find = resolver(machine, context);
  const volumes = [
    { path: ['rootVolume'], volume: rootVolume },
    ...additionalBlockDevices.map(({ storage }, index) => ({
      path: ['additionalBlockDevices', index, 'storage', 'volume'],
      volume: storage.volume,
    })),
  ];
  await Promise.all(
    volumes.flatMap(({ path, volume }) => [
      find([...path, 'type'], volume?.type, references.volumeType),
      find(
        [...path, 'availabilityZone'],
        volume?.availabilityZone?.from === 'Machine' ? zone?.name : volume?.availabilityZone?.name,
        references.volumeZone,
      ),
    ]),
  );
}

export async function checkPool(pool: Plan['pools'][number], context: Context): Promise<void> {
  await resolver(pool, context)(['floatingIPNetwork'], true, () =>
    context.project.references.externalNetwork(pool.spec.floatingIPNetwork),
  );
}
