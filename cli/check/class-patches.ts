// A ClusterClass's patches, as far as they can be worked out without Go's template engine.
import { isList, objectsIn, valueAt, type JsonObject, type Path } from '../../api/json.js';
import { YamlError } from '../../runtime/yaml-input.js';
import type { Submitted } from './admission.js';
import { whereIn, type Findings, type Where } from './findings.js';
import { applyEdit, parsePointer, startsWith } from './json-patch.js';
import { textAt, type Entry } from './objects.js';
import { readDocuments } from './yaml-values.js';

const VARIABLE = String.raw`\.(\w+(?:\.\w+)*)`;
const CONDITIONAL = new RegExp(String.raw`\{\{-? ?if ${VARIABLE} ?-?\}\}([^{]*)\{\{-? ?end ?-?\}\}`, 'g');
const HAS_KEY = /\{\{ ?hasKey \. "(\w+)" ?\}\}/g;
const SUBSTITUTION = new RegExp(String.raw`\{\{ ?(?:(toJson|quote) )?${VARIABLE}(?: ?\| ?(toJson|quote))? ?\}\}`, 'g');

/** The variables of one part of a topology. `where` is absent for a default of the class. */
export type Variables = Map<string, { value: unknown; where?: Where }>;

/** Which of a patch's `matchResources` this use of a template is. */
export type Target = 'infrastructureCluster' | 'controlPlane' | { workerClass: string };

/** Applies the class's patches to a template, as Cluster API would for one cluster. */
export function patched(
  template: Entry,
  clusterClass: Entry,
  target: Target,
  variables: Variables,
  findings: Findings,
): Submitted {
  const object = structuredClone(template.object);
  const unknown: Path[] = [];
  const origins: { path: Path; where: Where }[] = [];

  objectsIn(valueAt(clusterClass.object, 'spec', 'patches')).forEach((patch, index) => {
    const where = whereIn(clusterClass, 'spec', 'patches', index);
    const condition = render(textAt(patch, 'enabledIf') ?? 'true', variables);
    if (condition !== undefined && condition.trim() !== 'true') return;
    if (patch.external) {
      findings.warning(where, 'an extension makes this patch, so the references of its templates are not checked');
      unknown.push(['spec']);
    }
    const definitions = objectsIn(patch.definitions).filter(({ selector }) => selects(selector, template, target));
    for (const edit of definitions.flatMap(({ jsonPatches }) => objectsIn(jsonPatches))) {
      const pointer = textAt(edit, 'path') ?? '';
      const path = parsePointer(pointer);
      const operation = edit.op === 'add' || edit.op === 'remove' ? edit.op : 'replace';
      const result = condition === undefined ? undefined : valueOf(edit, variables);
      if (result && applyEdit(object, operation, path, structuredClone(result.value))) {
        origins.push({ path, where: result.where ?? where });
      } else {
        findings.warning(where, `only Cluster API can work out this patch, so ${pointer} is not checked`);
        unknown.push(path.filter((step) => step !== '-'));
      }
    }
  });
  // An error in `flavor` is reported at the variable that was patched into `flavor.filter.name`.
  const related = (a: Path, b: Path): boolean => startsWith(a, b) || (a.length > 3 && startsWith(b, a));
  const originOf = (path: Path) => origins.findLast((origin) => related(path, origin.path))?.where;
  return { ...template, object, unknown, originOf };
}

function selects(selector: unknown, { kind, object }: Entry, target: Target): boolean {
  if (textAt(selector, 'kind') !== kind || textAt(selector, 'apiVersion') !== object.apiVersion) return false;
  if (typeof target === 'string') return valueAt(selector, 'matchResources', target) === true;
  const names = valueAt(selector, 'matchResources', 'machineDeploymentClass', 'names');
  const fits = (name: string): boolean =>
    name === target.workerClass ||
    (name.startsWith('*') && target.workerClass.endsWith(name.slice(1))) ||
    (name.endsWith('*') && target.workerClass.startsWith(name.slice(0, -1)));
  return isList(names) && names.map(String).some(fits);
}

function valueOf(edit: JsonObject, variables: Variables): { value: unknown; where?: Where } | undefined {
  const variable = textAt(edit, 'valueFrom', 'variable');
  if (variable) {
    const found = lookUp(variable, variables);
    return found.value === undefined ? undefined : found;
  }
  const template = textAt(edit, 'valueFrom', 'template');
  if (!template) return { value: edit.value };
  const text = render(template, variables);
  try {
    const [document] = text === undefined ? [] : readDocuments(text).filter(({ value }) => value !== null);
    const [, first = ''] = new RegExp(String.raw`\{\{[^.}]*${VARIABLE}`).exec(template) ?? [];
    return document && { value: document.value, where: lookUp(first, variables).where };
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}

function lookUp(dotted: string, variables: Variables): { value: unknown; where?: Where } {
  const [name = '', ...path] = dotted.split('.');
  const variable = variables.get(name);
  return { value: valueAt(variable?.value, ...path), where: variable?.where };
}

/** Undefined if the template does more than test and insert the variables that are known. */
function render(template: string, variables: Variables): string | undefined {
  const text = template
    .replace(HAS_KEY, (_, name: string) => String(variables.has(name)))
    .replace(CONDITIONAL, (whole, name: string, body: string) => {
      const { value } = lookUp(name, variables);
      if (name.startsWith('builtin.')) return whole;
      return (typeof value === 'object' && value ? Object.keys(value).length : value) ? body : '';
    })
    .replace(SUBSTITUTION, (whole, before: string | undefined, name: string, after: string | undefined) => {
      const { value } = lookUp(name, variables);
      if (value === undefined) return whole;
      return typeof value === 'string' && !before && !after ? value : JSON.stringify(value);
    });
  return text.includes('{{') ? undefined : text;
}
