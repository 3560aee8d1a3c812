import { groupBy } from 'es-toolkit/array';
import { memoize } from 'es-toolkit/function';
import type { IdentityRef, OpenStackCluster, OpenStackFloatingIPPool, OpenStackMachine } from '../../api/index.js';
import { openStackClusters, openStackFloatingIPPools, openStackMachines } from '../../api/resources.js';
import { exactlyOne } from '../../cloud/lookup/choice.js';
import type { Project } from '../../cloud/project.js';
import { assertSameProject, recordOf } from '../../cloud/ownership/record.js';
import { CLUSTER_NAME_LABEL, clusters } from '../../controllers/kubernetes/other-kinds.js';
import { messageOf } from '../../runtime/errors.js';
import { EXIT } from '../shared/exit.js';
import { localConfigs, scopeOf, storedConfig, withManagement, type Management } from '../shared/management.js';
import { listMarked } from '../shared/marked.js';
import type { CloudFlags, Format, KubeFlags } from '../shared/options.js';
import { printResult, progress } from '../shared/output.js';
import { call, withProjects } from '../shared/session.js';
import { blockersOf } from './blockers.js';
import { drawDescription } from './draw.js';
import { unownedResourcesOf, resourcesOf, type Node } from './tree.js';

export interface DescribeFlags extends KubeFlags, CloudFlags {
  output?: Format;
}

type ClusterObject = OpenStackCluster | OpenStackMachine | OpenStackFloatingIPPool;
type OpenProject = (ref: IdentityRef, region: string) => Promise<Project>;

export function describeCluster(name: string, flags: DescribeFlags): Promise<number> {
  return withManagement(flags, async (management) => {
    const { infrastructure, members } = await objectsOfCluster(management, name);
    const local = flags.osCloud === undefined ? undefined : await localConfigs(flags.osCloud, flags);
    const { namespace } = infrastructure.metadata;
    const stored = memoize((ref: IdentityRef) => storedConfig(management.kube, namespace, ref), {
      getCacheKey: (ref) => JSON.stringify(ref),
    });
    const configOf = (ref: IdentityRef, region: string) => (local ? local(region) : stored(ref));
    const { resources, failures } = await withProjects((projects) =>
      lookUp(infrastructure, members, async (ref, region) => projects.open(await configOf(ref, region), call)),
    );

    const description = { ...blockersOf([infrastructure, ...members]), resources };
    printResult(flags.output, description, (screen) => drawDescription(screen, description));
    for (const failure of failures)
      progress(`warning: the cloud could not be asked, so only recorded ids are shown: ${failure}`);
    if (description.blocking.length > 0) return EXIT.foundProblems;
    return failures.size > 0 ? EXIT.couldNotRun : EXIT.ok;
  });
}

async function objectsOfCluster(management: Management, name: string) {
  const { kube } = management;
  const all = await kube.list(clusters, { namespace: management.namespace }, call.signal);
  const matches = all.filter(({ metadata }) => metadata.name === name);
  const { cluster } = await exactlyOne(
    matches.map((cluster) => ({ cluster, name, id: cluster.metadata.namespace })),
    { noun: 'Cluster', wanted: name, where: scopeOf(management), names: () => all.map((each) => each.metadata.name) },
  );
  const { namespace } = cluster.metadata;
  const reference = cluster.spec?.infrastructureRef;
  const ownName = reference?.kind === openStackClusters.kind ? reference.name : undefined;
  const infrastructure = ownName && (await kube.get(openStackClusters, { namespace, name: ownName }, call.signal));
  if (!infrastructure) throw new Error(`Cluster ${name} has no OpenStackCluster; check its spec.infrastructureRef`);

  const labelSelector = `${CLUSTER_NAME_LABEL}=${name}`;
  const machines = await kube.list(openStackMachines, { namespace, labelSelector }, call.signal);
  const specs = [infrastructure.spec.bastion?.spec, ...machines.map(({ spec }) => spec)];
  const wanted = new Set(specs.map((spec) => spec?.floatingIPPoolRef?.name));
  const pools = await kube.list(openStackFloatingIPPools, { namespace }, call.signal);
  return { infrastructure, members: [...pools.filter(({ metadata }) => wanted.has(metadata.name)), ...machines] };
}

/** Lists each kind once per project. An outage is only a warning, since it is often why the user is asking. */
async function lookUp(infrastructure: OpenStackCluster, members: ClusterObject[], open: OpenProject) {
  const failures = new Set<string>();
  const viewOf = memoize(async (project: Project) => ({
    project,
    marked: groupBy(await listMarked(project), ({ owner }) => owner),
  }));
  const childrenOf = async (member: ClusterObject): Promise<Node[]> => {
    const record = recordOf(member);
    if (!record) return [];
    try {
      const project = await open(member.spec.identityRef ?? infrastructure.spec.identityRef, record.region);
      assertSameProject(record, project);
      return await resourcesOf(member, await viewOf(project));
    } catch (error) {
      failures.add(messageOf(error));
      return resourcesOf(member, undefined);
    }
  };
  const resources = await Promise.all(
    [infrastructure, ...members].map(async (member): Promise<Node> => {
      // A damaged ownership record is already reported as a blocker.
      const own = await childrenOf(member).catch(() => []);
      const ready = member.status?.conditions?.find(({ type }) => type === 'Ready')?.status === 'True';
      const children = member === infrastructure ? [...unownedResourcesOf(infrastructure, own), ...own] : own;
      return { kind: member.kind, name: member.metadata.name, state: ready ? 'Ready' : 'NotReady', children };
    }),
  );
  return { resources, failures };
}
