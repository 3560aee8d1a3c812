// Checks a group of machines against the cloud. The controllers' own resolver looks up what their spec names.
import type { MachineSpec } from '../../../api/index.js';
import { Resolver } from '../../../cloud/lookup/resolver.js';
import { namesOf } from '../../../cloud/names.js';
import type { Project } from '../../../cloud/project.js';
import { isUuid } from '../../../cloud/uuid.js';
import { resolveNetwork } from '../../../controllers/cluster/resolve.js';
import { resolveServer, type Resolved } from '../../../controllers/resources/server/resolve.js';
import { slotsOf, type ServerSpec } from '../../../controllers/resources/server/spec.js';
import type { Image } from '../../../openstack/glance.js';
import type { Flavor } from '../../../openstack/nova.js';
import { call } from '../../shared/session.js';
import { report, type Located } from '../admission.js';
import { machineDemand, managedGroupOf } from '../demand.js';
import type { ClusterPlan, Group } from '../plan.js';
import { error, type Problem } from '../problems.js';
import { reportFailures, unlessPlaceholder, type Context } from '../references.js';
import { imageProblems, localDiskProblems, memoryProblems, rootDiskProblems, rootVolumeProblems } from './disks.js';
import { FUTURE_NETWORK, isCreatedByCluster } from './future-resources.js';
import { checkPorts } from './machine-ports.js';
import type { Needs } from './needs.js';
import { versionProblems } from './nova-version.js';
import { forAdministrators } from './policy.js';

/** Every server has the ownership mark and the hash of its ports in its metadata. */
const OWN_METADATA_ITEMS = 2;

export async function checkMachines(group: Group, cluster: ClusterPlan, context: Context): Promise<Needs> {
  const { machine, zone } = group;
  const { spec } = machine;
  const { project, findings } = context;
  const imageRef = spec.image.imageRef ? undefined : spec.image;
  const resolver = new Resolver();
  const resolved = await resolveServer(resolver, project, await serverSpecOf(group, cluster, project), imageRef);
  const fallbacks = await Promise.all(
    (spec.fallbackFlavors ?? []).map((ref, index) =>
      resolver.at('fallbackFlavors', index).existing(project.references.flavor(ref)),
    ),
  );
  const serverGroupId = resolved.serverGroupId ?? (await hintedGroup(resolver, group, cluster, context));
  reportFailures(resolver.failures, findings, (path) => {
    if (path[0] === 'failureDomain') return zone?.where;
    return isCreatedByCluster(cluster, spec, path) ? undefined : unlessPlaceholder(machine)(path);
  });
  if (!imageRef)
    findings.warning(machine.at('image'), 'an Image of the OpenStack Resource Controller is not looked up');
  if (zone && /:./.test(zone.name))
    findings.warning(zone.where, forAdministrators([], "choose a server's host", 'name only the zone').message);

  // Their failures have been reported above.
  const image = imageRef && (await new Resolver().existing(project.references.image(imageRef)));
  const flavor = await new Resolver().existing(project.references.flavor(spec.flavor));
  const known = <T>(field: string, value: T) => (machine.isKnown(field) ? value : undefined);
  report(findings, machine, diskProblems(machine, known('image', image), known('flavor', flavor)));
  for (const [index, fallback] of fallbacks.entries()) {
    const problems = fallback ? [...flavorProblems(machine, known('image', image), fallback)] : [];
    report(
      findings,
      machine,
      problems.map((problem) => ({ ...problem, path: ['fallbackFlavors', index] })),
    );
  }
  for (const { path, message } of [
    ...versionProblems(await project.session.novaVersion(call), spec),
    ...metadataProblems(resolved, project),
  ])
    findings.error(machine.at(...path), message);
  return {
    demand: machineDemand(group, flavor, cluster.managedElsewhere ? undefined : cluster.infrastructure?.spec),
    addresses: await checkPorts(group, cluster, resolved.ports, context),
    machines: { group, serverGroupId: known('serverGroup', serverGroupId) },
  };
}

function* diskProblems(machine: Located<MachineSpec>, image?: Image, flavor?: Flavor): Iterable<Problem> {
  const { spec } = machine;
  if (image) yield* imageProblems(image);
  if (image && spec.rootVolume) yield* rootVolumeProblems(spec.rootVolume.sizeGiB, image);
  if (flavor) yield* flavorProblems(machine, image, flavor);
}

function* flavorProblems(machine: Located<MachineSpec>, image: Image | undefined, flavor: Flavor): Iterable<Problem> {
  const { spec } = machine;
  if (image) yield* memoryProblems(flavor, image);
  if (!spec.rootVolume && machine.isKnown('rootVolume')) yield* rootDiskProblems(flavor, image);
  yield* localDiskProblems(flavor, spec);
}

function* metadataProblems({ metadataQuota }: Resolved, { name }: Project): Iterable<Problem> {
  if (metadataQuota >= OWN_METADATA_ITEMS) return;
  const message = `quota of metadata items in project ${name}: each server needs at least ${OWN_METADATA_ITEMS}`;
  yield error([], `${message}, but the limit is ${metadataQuota}; have the quota raised`);
}

/** The server group that the scheduler hint `group` names. Any other server group of the machine replaces that hint. */
async function hintedGroup(resolver: Resolver, group: Group, { infrastructure }: ClusterPlan, context: Context) {
  const { machine } = group;
  const { serverGroup, schedulerHintAdditionalProperties: hints = [] } = machine.spec;
  const index = hints.findIndex(({ name }) => name === 'group');
  if (index < 0 || serverGroup || (infrastructure && managedGroupOf(infrastructure.spec, group))) return undefined;
  const path = ['schedulerHintAdditionalProperties', index, 'value'];
  const id = hints[index]?.value.string ?? '';
  if (isUuid(id)) return resolver.at(...path).existingId({ id }, context.project.references.serverGroup);
  const message = 'the hint "group" takes the id of a server group; to give its name, use serverGroup.filter';
  report(context.findings, machine, [error(path, message)]);
  return undefined;
}

/** What is wrong with the cluster's own references is reported with the cluster. */
async function serverSpecOf(group: Group, cluster: ClusterPlan, { references }: Project): Promise<ServerSpec> {
  const spec = cluster.infrastructure?.spec ?? { identityRef: { type: 'Secret', name: '', cloudName: '' } };
  const found = spec.managedSubnets?.length ? undefined : await resolveNetwork(new Resolver(), references, spec);
  const ofZones = await Promise.all(
    (spec.failureDomainSubnets ?? []).map(async ({ failureDomain, subnet: ref }) => {
      const subnet = await new Resolver().required(references.subnet(ref, found?.network.id));
      return { id: subnet?.id ?? '', name: '', cidr: '', failureDomain };
    }),
  );
  const network = { id: found?.network.id ?? FUTURE_NETWORK, name: '', subnets: ofZones };
  return {
    name: group.name,
    spec: group.machine.spec,
    role: 'worker',
    zone: group.zone?.name,
    slots: slotsOf(),
    desiredTags: { labels: {}, tags: [] },
    names: namesOf(cluster.namespace, cluster.name),
    cluster: { spec: { ...spec, primarySubnet: undefined, subnets: undefined }, status: { network } },
  };
}
