import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isAlias, isMap, isNode, isScalar, isSeq, type Document, type SchemaOptions, type Tags } from 'yaml';
import { isList, isObject, type JsonObject, type Path } from '../../api/json.js';
import { parseYaml, plainData, YamlError, type YamlFile } from '../../runtime/yaml-input.js';
import { inputName, readInput } from '../shared/files.js';

const LIMITS = { bytes: 8 * 2 ** 20, tokens: 1_500_000 };

// Kubernetes reads YAML 1.1, in which `yes` is true, but keeps dates, `12:30` and names such as `e1` as text.
const AS_KUBERNETES: SchemaOptions = {
  schema: 'yaml-1.1',
  customTags: (tags) =>
    tags.flatMap((tag): Tags => {
      if (typeof tag === 'string' || tag.collection || !tag.test) return [tag];
      if (tag.tag.endsWith(':timestamp') || tag.format === 'TIME') return [];
      return [tag.tag.endsWith(':float') ? { ...tag, test: new RegExp(`^(?=[-+]?\\.?\\d)${tag.test.source}`) } : tag];
    }),
};

export interface Place {
  file: string;
  line?: number;
}

/** One Kubernetes object, and where it was written. */
export interface Source {
  object: JsonObject;
  /** Where the field is or, if it is absent, the nearest thing above it. */
  placeOf(path: Path): Place;
}

export interface Manifests {
  sources: Source[];
  /** What could not be read as Kubernetes objects. */
  faults: (Place & { message: string })[];
}

/** Reads files, directories and `-`: YAML of any number of documents, or JSON, with Lists opened. */
export async function readManifests(paths: string[]): Promise<Manifests> {
  const manifests: Manifests = { sources: [], faults: [] };
  const seen = new Set<string>();
  for (const given of paths) {
    const found = await filesIn(given);
    if (found?.length === 0) throw new Error(`${given} holds no .yaml, .yml or .json file`);
    for (const path of found ?? [given]) {
      if (seen.has(join(path))) continue;
      seen.add(join(path));
      const bytes = await readInput(path, LIMITS.bytes);
      // A directory also holds kustomizations, chart values and patches.
      addFile(manifests, inputName(path), bytes, { onlyObjects: !found });
    }
  }
  return manifests;
}

/** Undefined for what is not a directory. Hidden entries, such as .git and .github, are passed over. */
async function filesIn(path: string): Promise<string[] | undefined> {
  if (path === '-' || !(await stat(path).catch(() => undefined))?.isDirectory()) return undefined;
  const files: string[] = [];
  for (const entry of await readdir(path, { withFileTypes: true })) {
    if (entry.name.startsWith('.')) continue;
    if (entry.isDirectory()) files.push(...((await filesIn(join(path, entry.name))) ?? []));
    else if (/\.(ya?ml|json)$/i.test(entry.name)) files.push(join(path, entry.name));
  }
  return files.sort();
}

function addFile(
  { sources, faults }: Manifests,
  file: string,
  bytes: Buffer,
  { onlyObjects }: { onlyObjects: boolean },
): void {
  try {
    const { documents, lineOf } = parseYaml(bytes, LIMITS, AS_KUBERNETES);
    for (const document of documents) {
      const add = (value: unknown, prefix: Path): void => {
        const placeOf = (path: Path): Place => ({ file, line: lineAt(document, [...prefix, ...path], lineOf) });
        if (isList(value)) {
          value.forEach((item, index) => add(item, [...prefix, index]));
        } else if (isObject(value) && typeof value.kind === 'string' && typeof value.apiVersion === 'string') {
          if (value.kind.endsWith('List') && 'items' in value) add(value.items, [...prefix, 'items']);
          else sources.push({ object: value, placeOf });
        } else if (value !== null && (onlyObjects || (isObject(value) && 'metadata' in value))) {
          faults.push({ ...placeOf([]), message: 'not a Kubernetes object: it needs apiVersion and kind' });
        }
      };
      add(plainData(document), []);
    }
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    faults.push({ file, line: error.line, message: error.message });
  }
}

function lineAt(document: Document.Parsed, path: Path, lineOf: YamlFile['lineOf']): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.source === String(step)) : undefined;
    const item: unknown = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined;
    const start = pair?.key ?? item;
    if (!isNode(start) || !start.range) break;
    offset = start.range[0];
    node = pair ? pair.value : item;
  }
  return lineOf(offset);
}
