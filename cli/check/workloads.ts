// The objects of Cluster API that make machines.
import { mapValues } from 'es-toolkit/object';
import { objectsIn, valueAt, type Path } from '../../api/json.js';
import { CONTROL_PLANE_LABEL, DEPLOYMENT_LABEL } from '../../controllers/kubernetes/other-kinds.js';
import type { Submitted } from './admission.js';
import { whereIn, type Findings, type Where } from './findings.js';
import { fieldAt, labelsOf, textAt, type Entry, type Objects } from './objects.js';
import { scaleOf, type Scale } from './scale.js';

/** A group of machines that have the same spec. */
export interface Workload<Machine = Submitted | undefined> extends Scale {
  name: string;
  /** `unused` is a template that nothing among the manifests uses. */
  role: 'controlPlane' | 'deployment' | 'worker' | 'bastion' | 'unused';
  zone?: { name: string; where: Where };
  /** The Secret with the bootstrap data, where the manifest names one. */
  bootstrapSecret?: string;
  /** Those that Cluster API gives its Machines, by key. */
  labels?: Record<string, { value: string; where: Where }>;
  machine: Machine;
}

export function controlPlaneOf(cluster: Entry, objects: Objects, findings: Findings): Workload[] {
  const entry = objects.follow(cluster, ['spec', 'controlPlaneRef']);
  if (!entry) return [];
  const { spec, metadata } = entry.object;
  const { path } = fieldAt(
    spec,
    'machineTemplate.spec.infrastructureRef',
    'machineTemplate.infrastructureRef',
    'infrastructureRef',
  );
  const scale = scaleOf({ entry, prefix: ['spec'], spec, metadata }, findings);
  const labels = labelsAt(entry, ['spec', 'machineTemplate']);
  return [
    { name: entry.name, role: 'controlPlane', ...scale, labels, machine: objects.follow(entry, ['spec', ...path]) },
  ];
}

/** Lists the MachineDeployments, and the MachineSets and Machines that have no owner among the manifests. */
export function otherWorkloads(objects: Objects, findings: Findings) {
  return ['MachineDeployment', 'MachineSet', 'Machine']
    .flatMap((kind) => objects.ofKind(kind))
    .filter((entry) => !isControlled(entry, objects))
    .map((entry) => {
      const { spec, metadata } = entry.object;
      const single = entry.kind === 'Machine';
      const prefix = single ? ['spec'] : ['spec', 'template', 'spec'];
      const scale = single
        ? { replicas: 1, surge: 0, where: whereIn(entry) }
        : scaleOf({ entry, prefix: ['spec'], spec, metadata }, findings);
      const common = {
        name: entry.name,
        zone: zoneOf(entry, prefix, valueAt(entry.object, ...prefix)),
        labels: labelsAt(entry, prefix.slice(0, -1)),
        bootstrapSecret: textAt(entry.object, ...prefix, 'bootstrap', 'dataSecretName'),
        machine: objects.follow(entry, [...prefix, 'infrastructureRef']),
      };
      const role = CONTROL_PLANE_LABEL in labelsOf(entry.object) ? 'controlPlane' : 'worker';
      const workload: Workload =
        entry.kind === 'MachineDeployment'
          ? { ...common, ...scale, role: 'deployment' }
          : { ...common, ...scale, surge: 0, role };
      return { namespace: entry.namespace, cluster: textAt(spec, 'clusterName') ?? '', workload };
    });
}

export function zoneOf(entry: Entry, prefix: Path, spec: unknown): Workload['zone'] {
  const name = textAt(spec, 'failureDomain');
  return name ? { name, where: whereIn(entry, ...prefix, 'failureDomain') } : undefined;
}

/** `prefix` leads to what holds the `metadata`. */
export function labelsAt(entry: Entry, prefix: Path): Workload['labels'] {
  return mapValues(labelsOf(valueAt(entry.object, ...prefix)), (value, key) => ({
    value,
    where: whereIn(entry, ...prefix, 'metadata', 'labels', key),
  }));
}

/** `kubectl get` prints a deployment's sets and machines as well, and they must not count twice. */
function isControlled({ object, namespace }: Entry, objects: Objects): boolean {
  const deployment = labelsOf(object)[DEPLOYMENT_LABEL];
  if (object.kind !== 'MachineDeployment' && deployment && objects.get('MachineDeployment', namespace, deployment))
    return true;
  return objectsIn(valueAt(object, 'metadata', 'ownerReferences')).some(
    ({ kind, name }) => kind !== 'Cluster' && objects.get(String(kind), namespace, String(name)),
  );
}
