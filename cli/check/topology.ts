// Works out the objects that Cluster API would create for a Cluster that names a ClusterClass.
import { objectsIn, valueAt, type JsonObject, type Path } from '../../api/json.js';
import type { Submitted } from './admission.js';
import { patched, type Target, type Variables } from './class-patches.js';
import { whereIn, type Findings } from './findings.js';
import { fieldAt, textAt, type Entry, type Objects } from './objects.js';
import type { Problem } from './problems.js';
import { scaleOf } from './scale.js';
import { missingVariables, variableProblems, withDefaults } from './variables.js';
import { labelsAt, zoneOf, type Workload } from './workloads.js';

const TOPOLOGY = ['spec', 'topology'];

export interface ClusterParts {
  infrastructure?: Submitted;
  workloads: Workload[];
}

export function expandTopology(cluster: Entry, objects: Objects, findings: Findings): ClusterParts {
  const topology = valueAt(cluster.object, ...TOPOLOGY);
  const className = fieldAt(topology, 'classRef.name', 'class');
  const namespace = fieldAt(topology, 'classRef.namespace', 'classNamespace').value;
  const classRef = { kind: 'ClusterClass', name: className.value, namespace };
  const clusterClass = objects.follow(cluster, [...TOPOLOGY, ...className.path], classRef);
  if (!clusterClass) return { workloads: [] };

  const classSpec = clusterClass.object.spec;
  const report = (prefix: Path, problems: Iterable<Problem>): void => {
    for (const { path, message } of problems) findings.error(whereIn(cluster, ...prefix, ...path), message);
  };
  const given = (list: unknown, prefix: Path): Variables => {
    report(prefix, variableProblems(list, classSpec));
    return new Map(
      objectsIn(list).map(({ name, value }, index) => [
        String(name),
        { value, where: whereIn(cluster, ...prefix, index, 'value') },
      ]),
    );
  };
  const variables = withDefaults(given(valueAt(topology, 'variables'), [...TOPOLOGY, 'variables']), classSpec);
  report([...TOPOLOGY, 'variables'], missingVariables(variables, classSpec));
  const instance = (holder: unknown, prefix: Path, field: string, target: Target, values: Variables) => {
    const { path, value } = fieldAt(holder, `${field}.templateRef`, `${field}.ref`, `template.${field}.ref`);
    const template = objects.follow(clusterClass, ['spec', ...prefix, ...path], value);
    return template && patched(template, clusterClass, target, values, findings);
  };
  // The version that every machine has once the rollout is over.
  const version = textAt(topology, 'version');
  const builtin = { controlPlane: { version }, machineDeployment: { version } };
  const overridden = (part: unknown, prefix: Path): Variables => {
    const overrides = given(valueAt(part, 'variables', 'overrides'), [...prefix, 'variables', 'overrides']);
    return withDefaults(new Map([...variables, ...overrides]), classSpec).set('builtin', { value: builtin });
  };
  const scale = (spec: unknown, prefix: Path, defaults?: JsonObject) =>
    scaleOf({ entry: cluster, prefix, spec, metadata: valueAt(spec, 'metadata') }, findings, defaults);

  const controlPlane = valueAt(topology, 'controlPlane');
  const controlPlanePath = [...TOPOLOGY, 'controlPlane'];
  const controlPlaneScale = scale(controlPlane, controlPlanePath);
  const values = overridden(controlPlane, controlPlanePath);
  const machine = instance(classSpec, [], 'controlPlane.machineInfrastructure', 'controlPlane', values);
  const labels = { ...labelsAt(clusterClass, ['spec', 'controlPlane']), ...labelsAt(cluster, controlPlanePath) };
  const workloads: Workload[] = [
    { name: 'control plane', role: 'controlPlane', ...controlPlaneScale, labels, machine },
  ];
  const workerClasses = objectsIn(valueAt(classSpec, 'workers', 'machineDeployments'));
  objectsIn(valueAt(topology, 'workers', 'machineDeployments')).forEach((deployment, position) => {
    const prefix = [...TOPOLOGY, 'workers', 'machineDeployments', position];
    const workerClass = textAt(deployment, 'class') ?? '';
    const index = workerClasses.findIndex((each) => each.class === workerClass);
    if (index < 0) {
      findings.error(whereIn(cluster, ...prefix, 'class'), `the ClusterClass has no worker class "${workerClass}"`);
      return;
    }
    const defaults = workerClasses[index];
    const inClass = ['workers', 'machineDeployments', index];
    workloads.push({
      name: textAt(deployment, 'name') ?? workerClass,
      role: 'deployment',
      ...scale(deployment, prefix, defaults),
      labels: { ...labelsAt(clusterClass, ['spec', ...inClass]), ...labelsAt(cluster, prefix) },
      zone: zoneOf(cluster, prefix, deployment) ?? zoneOf(clusterClass, ['spec', ...inClass], defaults),
      machine: instance(defaults, inClass, 'infrastructure', { workerClass }, overridden(deployment, prefix)),
    });
  });
  return { infrastructure: instance(classSpec, [], 'infrastructure', 'infrastructureCluster', variables), workloads };
}
