import { visit } from 'yaml';
import { isObject } from '../runtime/json.js';
import { decode, parseYaml, plainData, YamlError } from '../runtime/yaml-input.js';
import { CloudConfigError } from './errors.js';

export const CLOUDS_YAML_LIMITS = { bytes: 256 * 1024, tokens: 20_000 };

/** One entry under `clouds`. Keys are spelt with underscores, and every scalar is the text that was typed. */
export type CloudEntry = Record<string, unknown>;

/** The entries of a `clouds.yaml` or `secure.yaml`, by name. `file` is what errors call it. */
export function readClouds(input: string | Uint8Array, file = 'clouds.yaml'): Map<string, CloudEntry> {
  const root = readRoot(input, file);
  if (!isObject(root) || !isObject(root.clouds)) {
    const hint = isObject(root) ? 'put the entry under it, by name' : hintForWrongContent(input);
    throw new CloudConfigError(`${file} has no top-level "clouds" mapping; ${hint}`);
  }
  return new Map(Object.entries(root.clouds).map(([name, entry]) => [name, normalise(entry)]));
}

export function chooseCloud(clouds: Map<string, CloudEntry>, name: string, file = 'clouds.yaml'): CloudEntry {
  const entry = clouds.get(name);
  if (entry) return entry;
  const names = [...clouds.keys()].slice(0, 10).map(quoted);
  throw new CloudConfigError(`${file} has no cloud named ${quoted(name)}; it has ${names.join(', ') || 'none'}`);
}

/** Merges `over` into `base`, as `secure.yaml` is merged into `clouds.yaml`. */
export function mergeEntries(base: CloudEntry, over: CloudEntry): CloudEntry {
  return { ...base, ...over, auth: { ...underscored(base.auth), ...underscored(over.auth) } };
}

/** Replaces hyphens with underscores in the keys of an entry and of its `auth`, and drops empty values. */
export function normalise(entry: unknown): CloudEntry {
  const result = underscored(entry);
  return isObject(result.auth) ? { ...result, auth: underscored(result.auth) } : result;
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > 64 ? `${text.slice(0, 64)}…` : text);
}

function underscored(value: unknown): CloudEntry {
  const entries = isObject(value) ? Object.entries(value).filter(([, item]) => (item ?? '') !== '') : [];
  return Object.fromEntries(entries.map(([key, item]) => [key.replaceAll('-', '_'), item]));
}

function readRoot(input: string | Uint8Array, file: string): unknown {
  try {
    // The failsafe schema keeps an id like 012345 and a password like 1e5 as they were typed.
    const { documents, lineOf } = parseYaml(input, CLOUDS_YAML_LIMITS, { schema: 'failsafe' });
    const roots = documents.flatMap((document) => {
      visit(document, {
        Scalar(role, node) {
          if (role !== 'key' && node.type === 'PLAIN' && /^(~|null|Null|NULL)$/.test(node.source ?? ''))
            node.value = '';
        },
      });
      const data = plainData(document);
      return data ? [{ data, line: lineOf(document.range[0]) }] : [];
    });
    if (roots[1]) throw new YamlError('a second document starts here; put every cloud in one', roots[1].line);
    return roots[0]?.data;
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw new CloudConfigError(`${file}${error.line ? ` line ${error.line}` : ''}: ${error.message}`);
  }
}

function hintForWrongContent(input: string | Uint8Array): string {
  const text = decode(input, CLOUDS_YAML_LIMITS.bytes);
  if (!text.trim()) return 'it is empty';
  if (/^[\w+/=\s]+$/.test(text) && Buffer.from(text, 'base64').includes('clouds')) {
    return 'it is still base64, so it was encoded twice: encode it once under "data", or not at all under "stringData"';
  }
  if (/\bOS_AUTH_URL=/.test(text)) return 'it is an openrc file, which "capo-ts secret --openrc" converts';
  return 'it should start with the line "clouds:"';
}
