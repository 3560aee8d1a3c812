// Joins the manifests into clusters, as the controllers will see them.
import type { ClusterSpec, MachineSpec, PoolSpec } from '../../api/index.js';
import { valueAt } from '../../api/json.js';
import { metadata } from '../../api/schema/metadata.js';
import { selectLabels, type Labels } from '../../cloud/tags/select.js';
import { NO_NETWORK } from '../../controllers/cluster/network.js';
import { MANAGED_BY } from '../../controllers/kubernetes/other-kinds.js';
import { admit, within, type Admitted, type Located, type Submitted } from './admission.js';
import { whereIn, type Findings, type Where } from './findings.js';
import { kindProblem } from './kinds.js';
import { isOurs, labelsOf, type Entry, type Objects } from './objects.js';
import { expandTopology, type ClusterParts } from './topology.js';
import { controlPlaneOf, otherWorkloads, type Workload } from './workloads.js';

export type Group = Workload<Located<MachineSpec>>;

export interface ClusterPlan {
  /** This is empty for objects that belong to no cluster among the manifests. */
  name: string;
  namespace: string;
  infrastructure?: Located<ClusterSpec>;
  /** Another tool makes its network and endpoint. */
  managedElsewhere?: boolean;
  /** The labels that are propagated to the cloud. */
  labels: Labels;
  labelAt(key: string): Where | undefined;
  groups: Group[];
}

export interface Plan {
  clusters: ClusterPlan[];
  pools: (Located<PoolSpec> & { namespace: string })[];
}

export function planOf(objects: Objects, findings: Findings): Plan {
  const admitted = new Map<Submitted, Admitted | undefined>();
  const used = new Set<Submitted>();
  const use = (written: Submitted | undefined): Admitted | undefined => {
    if (!written) return undefined;
    used.add(written);
    if (!admitted.has(written) && /^OpenStack/.test(String(written.object.kind)) && !kindProblem(written.object))
      admitted.set(written, admit(written, findings));
    return admitted.get(written);
  };
  for (const entry of objects.all.filter((each) => isOurs(each) && !kindProblem(each.object)))
    admitted.set(entry, admit(entry, findings));

  const clusters = new Map<string, ClusterPlan>();
  const clusterNamed = (namespace: string, name: string): ClusterPlan => {
    const key = `${namespace}/${name}`;
    const plan = clusters.get(key) ?? { name, namespace, labels: {}, labelAt: () => undefined, groups: [] };
    clusters.set(key, plan);
    return plan;
  };
  const addWorkload = (plan: ClusterPlan, workload: Workload): void => {
    const machine = machineSpecOf(use(workload.machine));
    if (machine) plan.groups.push({ ...workload, machine });
  };

  for (const cluster of objects.ofKind('Cluster')) {
    checkLabels(cluster, findings);
    const plan = clusterNamed(cluster.namespace, cluster.name);
    const { infrastructure, workloads } = partsOf(cluster, objects, findings);
    setInfrastructure(plan, use(infrastructure), cluster);
    for (const workload of workloads) addWorkload(plan, workload);
  }
  for (const entry of objects.ofKind('OpenStackCluster').filter((each) => !used.has(each))) {
    const plan = clusterNamed(entry.namespace, entry.name);
    if (!plan.infrastructure) setInfrastructure(plan, use(entry));
  }
  for (const { namespace, cluster, workload } of otherWorkloads(objects, findings)) {
    addWorkload(clusterNamed(namespace, cluster), workload);
  }

  // The templates of a class hold placeholders, and have been checked as each cluster patches them.
  const classes = new Set(objects.ofKind('ClusterClass').map(({ namespace }) => namespace));
  for (const entry of ['OpenStackMachineTemplate', 'OpenStackMachine'].flatMap((kind) => objects.ofKind(kind))) {
    if (used.has(entry) || classes.has(entry.namespace) || valueAt(entry.object, 'metadata', 'ownerReferences'))
      continue;
    const [only, another] = [...clusters.values()].filter(({ namespace }) => namespace === entry.namespace);
    const plan = only && !another ? only : clusterNamed(entry.namespace, '');
    const scale = { replicas: 0, surge: 0, where: whereIn(entry) };
    addWorkload(plan, { name: entry.name, role: 'unused', ...scale, machine: entry });
  }

  for (const { infrastructure, managedElsewhere } of clusters.values()) {
    const { managedSubnets, network, subnets, failureDomainSubnets } = infrastructure?.spec ?? {};
    const hasSubnets = [managedSubnets, subnets, failureDomainSubnets].some((list) => list?.length);
    if (!infrastructure?.isKnown() || managedElsewhere || hasSubnets || network) continue;
    findings.error(infrastructure.at(), NO_NETWORK);
  }

  const pools = objects.ofKind('OpenStackFloatingIPPool').flatMap((entry) => {
    const pool = use(entry);
    if (pool?.spec.kind !== 'OpenStackFloatingIPPool') return [];
    return [{ ...within(pool, ['spec'], pool.spec.spec), namespace: entry.namespace }];
  });
  return { clusters: [...clusters.values()], pools };
}

function partsOf(cluster: Entry, objects: Objects, findings: Findings): ClusterParts {
  const reference = valueAt(cluster.object, 'spec', 'infrastructureRef');
  // A topology that `kubectl get` printed has been expanded already.
  if (!reference && valueAt(cluster.object, 'spec', 'topology')) return expandTopology(cluster, objects, findings);
  return {
    infrastructure: objects.follow(cluster, ['spec', 'infrastructureRef']),
    workloads: controlPlaneOf(cluster, objects, findings),
  };
}

function setInfrastructure(plan: ClusterPlan, admitted: Admitted | undefined, cluster?: Entry): void {
  const stored = admitted?.spec;
  if (admitted && stored?.kind === 'OpenStackCluster') plan.infrastructure = within(admitted, ['spec'], stored.spec);
  if (admitted && stored?.kind === 'OpenStackClusterTemplate') {
    plan.infrastructure = within(admitted, ['spec', 'template', 'spec'], stored.spec.template.spec);
  }
  const { infrastructure } = plan;
  const ofCluster = labelsOf(cluster?.object);
  const own = stored?.kind === 'OpenStackClusterTemplate' ? stored.spec.template.metadata : stored?.metadata;
  plan.managedElsewhere = MANAGED_BY in { ...own?.annotations, ...own?.labels };
  plan.labels = selectLabels(ofCluster, own?.labels, infrastructure?.spec.labelPropagation);
  plan.labelAt = (key) => {
    if (!Object.hasOwn(plan.labels, key)) return undefined;
    return cluster && key in ofCluster
      ? whereIn(cluster, 'metadata', 'labels', key)
      : admitted?.at('metadata', 'labels', key);
  };

  const bastion = infrastructure?.spec.bastion;
  if (!infrastructure || !bastion?.enabled || !bastion.spec) return;
  plan.groups.push({
    name: 'bastion',
    role: 'bastion',
    replicas: 1,
    surge: 0,
    where: infrastructure.at('bastion'),
    zone: bastion.availabilityZone
      ? { name: bastion.availabilityZone, where: infrastructure.at('bastion', 'availabilityZone') }
      : undefined,
    machine: within(infrastructure, ['bastion', 'spec'], bastion.spec),
  });
}

function machineSpecOf(admitted: Admitted | undefined): Located<MachineSpec> | undefined {
  if (admitted?.spec.kind === 'OpenStackMachine') return within(admitted, ['spec'], admitted.spec.spec);
  if (admitted?.spec.kind !== 'OpenStackMachineTemplate') return undefined;
  return within(admitted, ['spec', 'template', 'spec'], admitted.spec.spec.template.spec);
}

/** A Cluster's labels become tags, so we check that Kubernetes would accept them. */
function checkLabels(cluster: Entry, findings: Findings): void {
  const labels = valueAt(cluster.object, 'metadata', 'labels') ?? undefined;
  for (const issue of metadata.safeParse({ name: cluster.name, labels }).error?.issues ?? []) {
    const unquoted = issue.code === 'invalid_type' && issue.expected === 'string';
    const message = issue.code === 'invalid_key' ? issue.issues[0]?.message : issue.message;
    const where = whereIn(cluster, 'metadata', ...issue.path.map(String));
    findings.error(where, unquoted ? 'must be a string: put it in quotes' : (message ?? issue.message));
  }
}
