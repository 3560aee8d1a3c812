import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isAlias, isMap, isNode, isScalar, isSeq, type Document } from 'yaml';
import { isList, isObject, type JsonObject, type Path } from '../../api/json.js';
import { YamlError, type YamlFile } from '../../runtime/yaml-input.js';
import { inputName, readInput } from '../shared/files.js';
import { readDocuments } from './yaml-values.js';

const MAX_BYTES = 8 * 2 ** 20;
const ENCODINGS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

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
  /** An error for what kubectl would refuse, and a warning for what it would silently drop. */
  problems: (Place & { severity: 'error' | 'warning'; message: string })[];
}

/** Reads the objects in files, directories and `-` as kubectl does. */
export async function readManifests(paths: string[]): Promise<Manifests> {
  const manifests: Manifests = { sources: [], problems: [] };
  const seen = new Set<string>();
  for (const given of paths) {
    const found = await filesIn(given);
    if (found?.length === 0) throw new Error(`${given} holds no .yaml, .yml or .json file`);
    for (const path of found ?? [given]) {
      if (seen.has(join(path))) continue;
      seen.add(join(path));
      const bytes = await readInput(path, MAX_BYTES);
      // A directory also holds kustomizations, chart values and patches.
      addFile(manifests, inputName(path), bytes, !found);
    }
  }
  return manifests;
}

/** Returns undefined if the path is not a directory. Hidden directories, such as .git and .github, are skipped. */
async function filesIn(path: string): Promise<string[] | undefined> {
  if (path === '-' || !(await stat(path).catch(() => undefined))?.isDirectory()) return undefined;
  const files: string[] = [];
  for (const entry of await readdir(path, { withFileTypes: true })) {
    if (entry.isDirectory() && entry.name.startsWith('.')) continue;
    if (entry.isDirectory()) files.push(...((await filesIn(join(path, entry.name))) ?? []));
    else if (/\.(ya?ml|json)$/i.test(entry.name)) files.push(join(path, entry.name));
  }
  return files.sort();
}

function addFile({ sources, problems }: Manifests, file: string, bytes: Buffer, onlyObjects: boolean): void {
  const warn = (line: number, message: string) => void problems.push({ severity: 'warning', file, line, message });
  try {
    const text = new TextDecoder(ENCODINGS[bytes.toString('hex', 0, 2)]).decode(bytes);
    for (const { value, document, lineOf } of readDocuments(text, warn)) {
      for (const [object, prefix] of objectsOf(value)) {
        const placeOf = (path: Path): Place => ({ file, line: lineAt(document, [...prefix, ...path], lineOf) });
        const named = isObject(object) && typeof object.kind === 'string' && typeof object.apiVersion === 'string';
        if (named && !('items' in object)) {
          sources.push({ object, placeOf });
        } else if (named || onlyObjects || (isObject(object) && 'metadata' in object)) {
          const reason = named ? '"items" must be a list, and not inside another List' : 'it needs apiVersion and kind';
          problems.push({ severity: 'error', ...placeOf([]), message: `not a Kubernetes object: ${reason}` });
        }
      }
    }
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    problems.push({ severity: 'error', file, line: error.line, message: error.message });
  }
}

/** kubectl opens any kind that has `items`. An item that names no kind or version gets those of its list. */
function objectsOf(document: unknown): [unknown, Path][] {
  if (document === null) return [];
  if (!isObject(document) || typeof document.kind !== 'string') return [[document, []]];
  const { apiVersion, kind, items } = document;
  if (!isList(items)) return items === null ? [] : [[document, []]];
  return items.map((item, index) => [
    isObject(item) && !item.kind && !item.apiVersion
      ? { ...item, apiVersion, kind: kind.replace(/List$/, '') || undefined }
      : item,
    ['items', index],
  ]);
}

function lineAt(document: Document.Parsed, path: Path, lineOf: YamlFile['lineOf']): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node)
      ? node.items.findLast(({ key }) => isScalar(key) && key.source === String(step))
      : undefined;
    const item: unknown = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined;
    const start = pair?.key ?? item;
    if (!isNode(start) || !start.range) break;
    offset = start.range[0];
    node = pair ? pair.value : item;
  }
  return lineOf(offset);
}
