// The part of a check that asks the cloud.
import type { IdentityRef } from '../../api/index.js';
import type { Projects } from '../../cloud/projects.js';
import { workloadSecretRef } from '../../controllers/kubernetes/credential-users.js';
import type { CloudConfig } from '../../openstack/config.js';
import { OpenStackError } from '../../openstack/errors.js';
import { call } from '../shared/session.js';
import type { Located } from './admission.js';
import { checkAddresses } from './cloud/addresses.js';
import { checkCluster } from './cloud/cluster.js';
import { checkMachines } from './cloud/machines.js';
import type { Needs } from './cloud/needs.js';
import { networkReader } from './cloud/networks.js';
import { checkPool } from './cloud/pool.js';
import { checkQuota } from './cloud/quota.js';
import { checkServerGroups } from './cloud/server-groups.js';
import { byPlace, type Findings, type Where } from './findings.js';
import type { ClusterPlan, Plan } from './plan.js';
import { attempt, type Context } from './references.js';
import type { Report } from './report.js';
import { hasCloudConfig } from './workload.js';

/** The credentials for an object, and whether they are the operator's own. A UserError means that the manifests are at fault. */
export type ConfigFinder = (
  namespace: string,
  ref: IdentityRef | undefined,
) => Promise<{ config?: CloudConfig; local?: true }>;

/** Something to check in the project that its credentials lead to. */
interface Task {
  namespace: string;
  identity: { ref: IdentityRef | undefined; where: Where };
  cluster?: ClusterPlan;
  run: (context: Context) => Promise<Needs | undefined>;
}

interface Dependencies {
  projects: Projects;
  configOf: ConfigFinder;
  findings: Findings;
  progress: (message: string) => void;
}

interface Load {
  context: Context;
  needs: (Needs & { cluster: ClusterPlan })[];
}

export function tasksOf({ clusters, pools }: Plan): Task[] {
  const identityOf = (located: Located<{ identityRef?: IdentityRef }>): Task['identity'] => ({
    ref: located.isKnown('identityRef') ? located.spec.identityRef : undefined,
    where: located.at('identityRef'),
  });
  return [
    ...clusters.flatMap((cluster) => {
      const { namespace, infrastructure, groups } = cluster;
      const own = (infrastructure && !cluster.managedElsewhere ? [infrastructure] : []).map((located): Task => ({
        namespace,
        cluster,
        identity: identityOf(located),
        run: (context) => checkCluster(cluster, located, context),
      }));
      const machines = groups.map((group): Task => ({
        namespace,
        cluster,
        identity: identityOf(group.machine.spec.identityRef ? group.machine : (infrastructure ?? group.machine)),
        run: (context) => checkMachines(group, cluster, context),
      }));
      return [...own, ...workloadLogins(cluster), ...machines];
    }),
    ...pools.map((pool): Task => ({
      namespace: pool.namespace,
      identity: identityOf(pool),
      run: (context) => checkPool(pool, context),
    })),
  ];
}

/** There is nothing to check about the Secret of `workloadCloudConfig` but that it logs in. */
function workloadLogins({ namespace, infrastructure, managedElsewhere }: ClusterPlan): Task[] {
  if (!infrastructure || managedElsewhere || !hasCloudConfig(infrastructure)) return [];
  const ref = workloadSecretRef(infrastructure);
  if (!ref) return [];
  const { region } = infrastructure.spec.identityRef;
  const identity = { ref: { ...ref, region }, where: infrastructure.at('workloadCloudConfig', 'credentials') };
  return [{ namespace, identity, run: () => Promise.resolve(undefined) }];
}

export async function checkInCloud(
  tasks: Task[],
  { projects, configOf, findings, progress }: Dependencies,
): Promise<Pick<Report, 'quotas' | 'unchecked'> & { metadataQuotas: Map<ClusterPlan, number> }> {
  const unchecked = new Set<string>();
  const unlessDown = <T>(work: Promise<T>): Promise<T | undefined> =>
    work.catch((error: unknown) => {
      if (!(error instanceof OpenStackError)) throw error;
      unchecked.add(error.message);
      return undefined;
    });

  // Two credentials may lead to one project, whose quota they then share.
  const loads = new Map<string, Load>();
  const metadataQuotas = new Map<ClusterPlan, number>();
  const perform = async ({ namespace, identity: { ref, where }, cluster, run }: Task): Promise<void> => {
    let isLocalLogin;
    const project = await attempt(findings, where, async () => {
      const { config, local } = await configOf(namespace, ref);
      isLocalLogin = local;
      if (config) return local ? unlessDown(projects.open(config, call)) : projects.open(config, call);
      const what = ref ? `${ref.type} ${namespace}/${ref.name}` : (where.object ?? where.file);
      const remedy = ref ? 'the Secret, or use --os-cloud, --kubeconfig' : 'its OpenStackCluster, or use --os-cloud';
      unchecked.add(`no credentials for ${what}; add ${remedy} or --offline`);
      return undefined;
    });
    if (!project) return;
    const key = `${project.id} ${project.region}`;
    if (!loads.has(key)) progress(`Checking against project ${project.name}...`);
    const load = loads.get(key) ?? { context: { project, findings, readNetwork: networkReader(project) }, needs: [] };
    loads.set(key, load);
    const needs = await run({ ...load.context, project, isLocalLogin });
    if (!needs || !cluster) return;
    load.needs.push({ ...needs, cluster });
    const quota = await project.references.metadataQuota().catch(() => undefined);
    if (quota) metadataQuotas.set(cluster, quota);
  };
  await Promise.all(tasks.map((task) => unlessDown(perform(task))));

  const quotas = await Promise.all(
    [...loads.values()].map(async ({ context, needs: unordered }) => {
      const { project } = context;
      const needs = unordered.toSorted((a, b) => byPlace(a.demand.where, b.demand.where));
      const clusters = [...new Set(needs.map(({ cluster }) => cluster))];
      const addresses = needs.flatMap((each) => each.addresses);
      const demands = needs.map(({ demand }) => demand);
      await unlessDown(checkAddresses(context, clusters, addresses));
      await unlessDown(checkServerGroups(context, needs));
      const resources = await unlessDown(checkQuota(context, clusters, demands));
      return resources?.length ? [{ project: project.name, region: project.region, resources }] : [];
    }),
  );
  return {
    quotas: quotas.flat().sort((a, b) => a.project.localeCompare(b.project)),
    unchecked: [...unchecked].sort(),
    metadataQuotas,
  };
}
