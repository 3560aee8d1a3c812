import { isObject, valueAt, type Path } from '../../api/json.js';
import { GROUP } from '../../api/resources.js';
import { nearMisses } from '../../cloud/lookup/choice.js';
import type { Labels } from '../../cloud/tags/select.js';
import type { Source } from './manifest-files.js';
import { whereIn, type Findings } from './findings.js';
import { groupOf, isClusterApiGroup, kindProblem, referenceProblems } from './kinds.js';

/** A manifest of any kind, with the namespace that it would be applied to. */
export interface Entry extends Source {
  group: string;
  kind: string;
  name: string;
  namespace: string;
}

/** The manifests, by kind and name. */
export class Objects {
  readonly all: Entry[];
  readonly #byKey = new Map<string, Entry>();

  constructor(
    sources: Source[],
    namespace: string,
    private readonly findings: Findings,
  ) {
    this.all = sources.map((source) => ({
      ...source,
      group: groupOf(String(source.object.apiVersion)),
      kind: String(source.object.kind),
      name: textAt(source.object, 'metadata', 'name') ?? '',
      namespace: textAt(source.object, 'metadata', 'namespace') ?? namespace,
    }));
    for (const entry of this.all) {
      const own = kindProblem(entry.object);
      const inSpec = isClusterApi(entry) && !isOurs(entry) ? referenceProblems(entry.object.spec, ['spec']) : [];
      for (const { severity, path, message } of own ? [own] : inSpec)
        findings[severity](whereIn(entry, ...path), message);
    }
    for (const entry of this.all.filter((each) => each.name && (isClusterApi(each) || each.group === ''))) {
      const key = keyOf(entry.kind, entry.namespace, entry.name);
      const earlier = this.#byKey.get(key)?.placeOf([]);
      if (earlier && isClusterApi(entry)) {
        const place = `${earlier.file}:${earlier.line ?? 1}`;
        findings.warning(whereIn(entry), `replaces the object of the same name at ${place}`);
      }
      this.#byKey.set(key, entry);
    }
  }

  ofKind(kind: string): Entry[] {
    return [...this.#byKey.values()].filter((entry) => entry.kind === kind);
  }

  get(kind: string, namespace: string, name: string): Entry | undefined {
    return this.#byKey.get(keyOf(kind, namespace, name));
  }

  /** Finds the object that a reference names. A missing one is only a warning, since it may already be applied. */
  follow(from: Entry, path: Path, reference = valueAt(from.object, ...path)): Entry | undefined {
    const [kind, name] = [textAt(reference, 'kind'), textAt(reference, 'name')];
    if (!kind || !name) return undefined;
    const namespace = textAt(reference, 'namespace') ?? from.namespace;
    const found = this.get(kind, namespace, name);
    // A misspelt kind has been reported already.
    if (found || (isObject(reference) && kindProblem(reference))) return found;

    const where = whereIn(from, ...path);
    const others = this.ofKind(kind).filter((entry) => entry.namespace === namespace);
    const names = others.map((entry) => entry.name);
    const [near] = nearMisses(name, names);
    const missing = `${kind} "${name}" is not among the manifests`;
    if (near) this.findings.error(where, `${missing}; did you mean "${near}"?`);
    else this.findings.warning(where, `${missing}, so what depends on it is not checked`);
    return undefined;
  }
}

export function isClusterApi({ group }: Entry): boolean {
  return isClusterApiGroup(group);
}

/** This also matches a misspelt kind or group, so that the mistake is reported. */
export function isOurs({ group, kind }: Entry): boolean {
  const mistaken = /^OpenStack(Cluster|Machine)(Template)?$/.test(kind);
  return mistaken || (group === GROUP && /^openstack/i.test(kind) && kind !== 'OpenStackServer');
}

/** Returns the first of the dotted paths that is set, and its value. Cluster API moved fields between its versions. */
export function fieldAt(object: unknown, ...paths: string[]): { path: string[]; value: unknown } {
  const fields = paths
    .map((dotted) => dotted.split('.'))
    .map((path) => ({ path, value: valueAt(object, ...path) ?? undefined }));
  return fields.find(({ value }) => value !== undefined) ?? { path: fields[0]?.path ?? [], value: undefined };
}

export function textAt(object: unknown, ...path: string[]): string | undefined {
  const value = valueAt(object, ...path);
  return typeof value === 'string' && value ? value : undefined;
}

export function labelsOf(object: unknown): Labels {
  const labels = valueAt(object, 'metadata', 'labels');
  return Object.fromEntries(
    Object.entries(isObject(labels) ? labels : {}).map(([key, value]) => [key, typeof value === 'string' ? value : '']),
  );
}

function keyOf(kind: string, namespace: string, name: string): string {
  return [kind, ['OpenStackClusterIdentity', 'Namespace'].includes(kind) ? '' : namespace, name].join('/');
}
