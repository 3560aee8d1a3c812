// Finds misspelt kinds and API groups. Such an object would otherwise be taken for somebody else's, and skipped.
import { minBy } from 'es-toolkit/array';
import { distance } from 'fastest-levenshtein';
import { isList, isObject, type Path } from '../../api/json.js';
import { kinds } from '../../api/kinds.js';
import { GROUP } from '../../api/resources.js';
import { error, warning, type Problem } from './problems.js';

const CORE = 'cluster.x-k8s.io';

const KINDS_BY_GROUP = {
  [CORE]: [
    'Cluster',
    'ClusterClass',
    'Machine',
    'MachineDeployment',
    'MachineDrainRule',
    'MachineHealthCheck',
    'MachinePool',
    'MachineSet',
  ],
  [`addons.${CORE}`]: ['ClusterResourceSet', 'ClusterResourceSetBinding'],
  [`bootstrap.${CORE}`]: ['KubeadmConfig', 'KubeadmConfigTemplate'],
  [`controlplane.${CORE}`]: ['KubeadmControlPlane', 'KubeadmControlPlaneTemplate'],
  [`ipam.${CORE}`]: ['IPAddress', 'IPAddressClaim'],
  [GROUP]: [...kinds.map(({ kind }) => kind), 'OpenStackServer'],
};

const KNOWN = Object.entries(KINDS_BY_GROUP).flatMap(([group, names]) => names.map((kind) => ({ group, kind })));

/** Other providers share most of these groups, and their kinds differ from the known ones by more than this. */
const MOST_EDITS = 2;

/** Kubermatic's machine controller has Machines and MachineDeployments in this group. */
const SIMILAR_GROUP = 'cluster.k8s.io';

export function isClusterApiGroup(group: string): boolean {
  return group === CORE || group.endsWith(`.${CORE}`);
}

export function groupOf(apiVersion: string): string {
  return apiVersion.replace(/\/[^/]*$|^v\d\w*$/, '');
}

/** What is wrong with the `kind` and the `apiVersion` or `apiGroup` of an object, or of a reference to one. */
export function kindProblem({ kind, apiVersion, apiGroup }: Record<string, unknown>): Problem | undefined {
  const group = typeof apiVersion === 'string' ? groupOf(apiVersion) : apiGroup;
  if (typeof kind !== 'string' || typeof group !== 'string' || group === SIMILAR_GROUP) return undefined;
  const letters = kind.normalize('NFKC').replace(/\W/g, '').toLowerCase();
  const edits = (known: { kind: string }): number => distance(letters, known.kind.toLowerCase());
  const nearest = minBy(KNOWN, edits);
  if (!nearest || edits(nearest) > MOST_EDITS) {
    const advice = `Cluster API has ${KINDS_BY_GROUP[CORE].join(', ')}`;
    return group === CORE ? warning(['kind'], `unknown kind, so it is not checked; ${advice}`) : undefined;
  }
  if (group === nearest.group) {
    if (kind !== nearest.kind) return error(['kind'], `unknown kind; did you mean "${nearest.kind}"?`);
    return apiVersion === group ? error(['apiVersion'], `has no version; add one, as in ${group}/v1beta2`) : undefined;
  }
  if (kind !== nearest.kind || !(isClusterApiGroup(group) || distance(group, nearest.group) <= MOST_EDITS))
    return undefined;
  const field = typeof apiVersion === 'string' ? 'apiVersion' : 'apiGroup';
  return error([field], `the group "${group}" has no kind ${kind}; did you mean "${nearest.group}"?`);
}

/** The same for each reference in a Cluster API object's spec, and each selector of a ClusterClass's patches. */
export function referenceProblems(value: unknown, path: Path): Problem[] {
  if (isList(value)) return value.flatMap((item, index) => referenceProblems(item, [...path, index]));
  // A variable's value is the user's own data.
  if (!isObject(value) || path.includes('variables')) return [];
  const problem = /(^ref|Ref|^selector)$/.test(String(path.at(-1))) ? kindProblem(value) : undefined;
  if (problem) return [{ ...problem, path: [...path, ...problem.path] }];
  return Object.entries(value).flatMap(([key, item]) => referenceProblems(item, [...path, key]));
}
