// Looks up what a machine's spec names, with the controllers' own resolver.
import { valueAt, type Path } from '../../api/json.js';
import { normalCidr } from '../../cloud/ip.js';
import { Resolver } from '../../cloud/lookup/resolver.js';
import { namesOf } from '../../cloud/names.js';
import type { Project } from '../../cloud/project.js';
import { desiredResources } from '../../controllers/cluster/desired-resources.js';
import { resolveNetwork } from '../../controllers/cluster/resolve.js';
import { resolveServer } from '../../controllers/resources/server/resolve.js';
import { slotsOf, type ServerSpec } from '../../controllers/resources/server/spec.js';
import type { Flavor } from '../../openstack/nova.js';
import type { ClusterPlan, Group } from './plan.js';
import { reportFailures, unlessPlaceholder, type Context } from './references.js';

/** Stands for the id of a cluster's network that is not known yet. */
const FUTURE_NETWORK = '00000000-0000-0000-0000-000000000000';

/** Gives the flavor, for the sum of what is needed. */
export async function checkMachines(group: Group, cluster: ClusterPlan, context: Context): Promise<Flavor | undefined> {
  const { machine, zone } = group;
  const { spec } = machine;
  const { project, findings } = context;
  const imageRef = spec.image.imageRef ? undefined : spec.image;
  const resolver = new Resolver();
  await resolveServer(resolver, project, await serverSpecOf(group, cluster, project), imageRef);
  reportFailures(resolver.failures, findings, (path) => {
    if (path[0] === 'failureDomain') return zone?.where;
    return isCreatedByCluster(cluster, spec, path) ? undefined : unlessPlaceholder(machine)(path);
  });

  // Their failures have been reported above.
  const image = imageRef && (await new Resolver().existing(project.references.image(imageRef)));
  if (!imageRef)
    findings.warning(machine.at('image'), 'an Image of the OpenStack Resource Controller is not looked up');
  if (image && image.status !== 'active')
    findings.warning(machine.at('image'), `image ${image.id} is ${image.status}; machines wait until it is active`);
  return new Resolver().existing(project.references.flavor(spec.flavor));
}

/** What is wrong with the cluster's own references is reported with the cluster. */
async function serverSpecOf(group: Group, cluster: ClusterPlan, { references }: Project): Promise<ServerSpec> {
  const spec = cluster.infrastructure?.spec ?? { identityRef: { type: 'Secret', name: '', cloudName: '' } };
  const found = await resolveNetwork(new Resolver(), references, spec);
  const network = { id: found?.network.id ?? FUTURE_NETWORK, name: '' };
  return {
    name: group.name,
    spec: group.machine.spec,
    role: 'worker',
    zone: group.zone?.name,
    slots: slotsOf(),
    desiredTags: { labels: {}, tags: [] },
    names: namesOf(cluster.namespace, cluster.name),
    cluster: { spec: { ...spec, primarySubnet: undefined }, status: { network } },
  };
}

/** Whether the reference at `path` is to something that the cluster will create, and that cannot be found beforehand. */
function isCreatedByCluster({ namespace, name, infrastructure }: ClusterPlan, spec: object, path: Path): boolean {
  if (!infrastructure) return false;
  const { subnets, securityGroups } = desiredResources(infrastructure.spec, true);
  const names = namesOf(namespace, name);
  const created = [
    ...(subnets.length > 0 ? [names.network] : []),
    ...securityGroups.map((role) => names.securityGroup(role)),
  ];
  const [wantedName, cidr] = ['name', 'cidr'].map((key) => valueAt(spec, ...path, 'filter', key));
  if (typeof cidr === 'string' && subnets.some((subnet) => normalCidr(subnet.cidr) === normalCidr(cidr))) return true;
  return created.some((each) => each === wantedName);
}
