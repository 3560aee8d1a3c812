// Asks the cloud for everything that a machine's spec names.
import type { SecurityGroupRef, SubnetRef } from '../../api/index.js';
import type { Path } from '../../api/json.js';
import { normalCidr } from '../../cloud/ip.js';
import { userErrorOf } from '../../cloud/lookup/failures.js';
import { namesOf } from '../../cloud/names.js';
import { findPortSubnet, requireExtension } from '../../controllers/resources/server/port-request.js';
import { zonePart } from '../../controllers/resources/server/volume-request.js';
import type { Flavor } from '../../openstack/nova.js';
import type { ClusterPlan, Group } from './plan.js';
import { attempt, findersOf, unlessClosed, type Context } from './references.js';

/** Returns the flavor, which the quota check needs. */
export async function checkMachines(group: Group, cluster: ClusterPlan, context: Context): Promise<Flavor | undefined> {
  const { machine, zone } = group;
  const { spec } = machine;
  const { project, findings } = context;
  const { references } = project;
  const find = findersOf(machine, context);
  if (spec.image.imageRef)
    findings.warning(machine.at('image'), 'an Image of the OpenStack Resource Controller is not looked up');
  const [flavor, image] = await Promise.all([
    find.existingId(['flavor'], spec.flavor, references.flavor),
    find.existingId(['image'], spec.image.imageRef ? undefined : spec.image, references.image),
    find.existing(['sshKeyName'], spec.sshKeyName, references.keyPair),
    find.existingId(['serverGroup'], spec.serverGroup, references.serverGroup),
    zone && !zone.name.includes(':') && attempt(findings, zone.where, () => unlessClosed(references.zone(zone.name))),
    checkPorts(group, cluster, context),
    checkVolumes(group, context),
  ]);
  if (image && image.status !== 'active')
    findings.warning(machine.at('image'), `image ${image.id} is ${image.status}; machines wait until it is active`);
  return flavor;
}

async function checkPorts({ machine }: Group, cluster: ClusterPlan, context: Context): Promise<void> {
  const { project } = context;
  const { references } = project;
  const { ports = [], securityGroups, trunk } = machine.spec;
  const find = findersOf(machine, context);
  const unlessManaged = withoutManagedResources(cluster);
  const groups = (path: Path, refs: SecurityGroupRef[] = []) =>
    Promise.all(
      refs.map((ref, index) => find.unconfirmedId([...path, index], unlessManaged(ref), references.securityGroups)),
    );
  const trunks = () => requireExtension(project, 'trunk', 'trunk');
  const somePort = (test: (port: (typeof ports)[number]) => boolean) => ports.length === 0 || ports.some(test);

  await Promise.all([
    somePort((port) => port.enablePortSecurity !== false) && groups(['securityGroups'], securityGroups),
    somePort((port) => port.trunk === undefined) && find.required(['trunk'], trunk, trunks),
    ...ports.map(async (port, index) => {
      const network = await find.unconfirmedId(
        ['ports', index, 'network'],
        unlessManaged(port.network),
        references.network,
      );
      const findSubnet = async (ref: SubnetRef) =>
        findPortSubnet(references, ref, { named: network?.id, home: await networkIdOf(cluster, context) });
      await Promise.all([
        groups(['ports', index, 'securityGroups'], port.securityGroups),
        find.required(['ports', index, 'trunk'], port.trunk, trunks),
        ...(port.fixedIPs ?? []).map(({ subnet }, position) =>
          find.unconfirmedId(['ports', index, 'fixedIPs', position, 'subnet'], unlessManaged(subnet), findSubnet),
        ),
      ]);
    }),
  ]);
}

/** Drops references to resources that the cluster will create, since they do not exist yet. */
function withoutManagedResources({ namespace, name, infrastructure }: ClusterPlan) {
  const { managedSubnets = [], managedSecurityGroups } = infrastructure?.spec ?? {};
  const names = namesOf(namespace, name);
  const cidrs = managedSubnets.map(({ cidr }) => normalCidr(cidr));
  const own = [
    ...(managedSubnets.length > 0 ? [names.network] : []),
    ...(managedSecurityGroups
      ? (['controlplane', 'worker', 'bastion'] as const).map((role) => names.securityGroup(role))
      : []),
  ];
  return (ref: SubnetRef | undefined) =>
    own.includes(ref?.filter?.name ?? '') || cidrs.includes(normalCidr(ref?.filter?.cidr ?? '')) ? undefined : ref;
}

/** The cluster's network, if it exists already. What is wrong with its reference is reported with the cluster. */
async function networkIdOf({ infrastructure }: ClusterPlan, { project: { references } }: Context) {
  const { network, subnets: [subnet] = [] } = infrastructure?.spec ?? {};
  const id = network
    ? references.network(network).then((found) => found.id)
    : subnet && references.subnet(subnet).then((found) => found.network_id);
  return id && !(await userErrorOf(id)) ? id : undefined;
}

async function checkVolumes({ machine, zone }: Group, context: Context): Promise<void> {
  const { references } = context.project;
  const { rootVolume, additionalBlockDevices = [] } = machine.spec;
  const find = findersOf(machine, context);
  const volumes = [
    { path: ['rootVolume'], volume: rootVolume },
    ...additionalBlockDevices.map(({ storage }, index) => ({
      path: ['additionalBlockDevices', index, 'storage', 'volume'],
      volume: storage.volume,
    })),
  ];
  await Promise.all(
    volumes.flatMap(({ path, volume }) => [
      find.unconfirmed([...path, 'type'], volume?.type, references.volumeType),
      find.unconfirmed(
        [...path, 'availabilityZone'],
        volume?.availabilityZone?.from === 'Machine' ? zonePart(zone?.name) : volume?.availabilityZone?.name,
        references.volumeZone,
      ),
    ]),
  );
}
