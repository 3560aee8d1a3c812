import type { CloudConfig } from '../../openstack/config.js';
import type { KubeClient } from '../../runtime/client.js';
import { EXIT } from '../shared/exit.js';
import { localConfigs, storedConfig, withManagement } from '../shared/management.js';
import { readManifests } from './manifest-files.js';
import type { CloudFlags, Format, KubeFlags } from '../shared/options.js';
import { printResult, progress as printProgress } from '../shared/output.js';
import { withProjects } from '../shared/session.js';
import { configFromManifests } from './credentials.js';
import { Findings } from './findings.js';
import { isClusterApi, isOurs, Objects } from './objects.js';
import { checkInCloud, tasksOf, type ConfigFinder } from './online.js';
import { planOf } from './plan.js';
import { attempt } from './references.js';
import { drawReport, type Report } from './report.js';
import { checkTags } from './tags.js';
import { checkValues } from './values/values.js';
import { checkWorkloadManifests } from './workload.js';

export interface CheckFlags extends CloudFlags, Omit<KubeFlags, 'allNamespaces'> {
  filename: string[];
  offline?: boolean;
  output?: Format;
}

export async function check(flags: CheckFlags): Promise<number> {
  const report = await ((flags.kubeconfig ?? flags.context)
    ? withManagement(flags, ({ kube }) => buildReport(flags, printProgress, kube))
    : buildReport(flags, printProgress));
  printResult(flags.output, report, (screen) => drawReport(screen, report));
  if (report.findings.some(({ severity }) => severity === 'error')) return EXIT.foundProblems;
  return report.unchecked.length > 0 ? EXIT.couldNotRun : EXIT.ok;
}

export async function buildReport(
  flags: CheckFlags,
  progress: (message: string) => void,
  kube?: KubeClient,
): Promise<Report> {
  const findings = new Findings();
  const { sources, problems } = await readManifests(flags.filename);
  for (const { severity, message, ...place } of problems) findings[severity](place, message);
  const objects = new Objects(sources, flags.namespace || 'default', findings);
  // A generator that failed leaves an empty pipe, and that must not pass the check.
  const readable = findings.list().every(({ severity }) => severity !== 'error');
  if (readable && !objects.all.some((entry) => isClusterApi(entry) || isOurs(entry))) {
    throw new Error('there are no Cluster API objects to check');
  }

  const plan = planOf(objects, findings);
  checkValues(plan, objects, findings);
  await checkWorkloadManifests(plan, objects, findings);
  const tasks = tasksOf(plan);
  for (const { namespace, identity } of tasks) {
    const { ref, where } = identity;
    if (ref) await attempt(findings, where, () => configFromManifests(objects, namespace, ref));
  }
  const online = flags.offline
    ? undefined
    : await withProjects(async (projects) =>
        checkInCloud(tasks, { projects, findings, progress, configOf: await configFinder(flags, objects, kube) }),
      );

  const tags = plan.clusters.flatMap((cluster) => checkTags(cluster, findings, online?.metadataQuotas.get(cluster)));
  const { quotas = [], unchecked = [] } = online ?? {};
  return { objects: sources.length, findings: findings.list(), tags, quotas, unchecked };
}

/** Credentials come from `--os-cloud`, the manifests, the management cluster or `OS_CLOUD`, in that order. */
async function configFinder(flags: CheckFlags, objects: Objects, kube?: KubeClient): Promise<ConfigFinder> {
  const chosen = flags.osCloud === undefined ? undefined : await localConfigs(flags.osCloud, flags);
  let fromEnvironment: Promise<(region?: string) => CloudConfig> | undefined;
  return async (namespace, ref) => {
    if (chosen) return { config: chosen(ref?.region), local: true };
    const config =
      ref && (configFromManifests(objects, namespace, ref) ?? (kube && (await storedConfig(kube, namespace, ref))));
    const { OS_CLOUD } = process.env;
    if (config || !OS_CLOUD) return { config };
    return { config: (await (fromEnvironment ??= localConfigs(OS_CLOUD, flags)))(ref?.region), local: true };
  };
}
