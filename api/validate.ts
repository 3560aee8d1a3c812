import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { convert } from './conversion/convert.js';
import { isList, isObject, type JsonObject, type Path } from './json.js';
import { kinds } from './kinds.js';
import { GROUP, type StoredObject } from './resources.js';
import { metadata } from './schema/metadata.js';
import { admit } from './validation/admit.js';
import type { FieldError } from './validation/contents.js';

/** Far deeper than any of our schemas. */
const MAX_DEPTH = 32;

/** The API server drops fields that are null, as `key:` with no value is in YAML. */
function withoutNulls(value: unknown, depth = 0): unknown {
  if (depth > MAX_DEPTH) return value;
  if (isList(value)) return value.map((item) => withoutNulls(item, depth + 1));
  if (!isObject(value)) return value;
  const present = Object.entries(value).filter(([, field]) => field !== null && field !== undefined);
  return Object.fromEntries(present.map(([key, field]) => [key, withoutNulls(field, depth + 1)]));
}

function unknownField(key: string, known: string[]): string {
  const nearest = closest(key, known);
  const near = known.length > 0 && distance(key.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, key.length / 4);
  return near ? `unknown field; did you mean "${nearest}"?` : 'unknown field';
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
    return issue.keys.map((key) => unknownField(key, known)).join('\n');
  }
  if (issue.code === 'invalid_key') return issue.issues[0]?.message;
  if (issue.input === undefined) return 'is required';
  if (issue.code === 'invalid_type' && issue.expected === 'string' && typeof issue.input !== 'object') {
    return 'must be a string: put it in quotes';
  }
  return undefined;
}

function problemsOf(issue: z.core.$ZodIssue): FieldError[] {
  const path: Path = issue.path.filter((step) => typeof step !== 'symbol');
  if (issue.code !== 'unrecognized_keys') return [{ path, message: issue.message }];
  const messages = issue.message.split('\n');
  return issue.keys.map((key, index) => ({ path: [...path, key], message: messages[index] ?? issue.message }));
}

function parse(object: unknown): { problems: FieldError[]; stored?: JsonObject } {
  const refuse = (path: Path, message: string) => ({ problems: [{ path, message }] });
  if (!isObject(object)) return refuse([], 'must be an object');
  const kind = kinds.find((known) => known.kind === object.kind);
  if (!kind) return refuse(['kind'], `must be one of ${kinds.map((known) => known.kind).join(', ')}`);
  const version = kind.versions.find(({ name }) => object.apiVersion === `${GROUP}/${name}`);
  if (!version)
    return refuse(['apiVersion'], `must be ${kind.versions.map(({ name }) => `${GROUP}/${name}`).join(' or ')}`);

  // A create ignores the status, which `kubectl get` prints.
  const { status, ...written } = object;
  const schema = z.strictObject({ apiVersion: z.string(), kind: z.string(), metadata, spec: version.spec });
  const { data, error } = schema.safeParse(withoutNulls(written), { error: explain });
  if (error) return { problems: error.issues.flatMap(problemsOf) };
  return { problems: admit(data), stored: convert(data, kind.apiVersion) };
}

/** Finds, offline, every error for which the API server or the webhook would refuse to create the object. */
export function validateObject(object: unknown): FieldError[] {
  return parse(object).problems;
}

type Written<T> = T extends StoredObject ? Pick<T, 'kind' | 'spec'> & { metadata: z.output<typeof metadata> } : never;
export type StoredManifest = Written<StoredObject>;

/** Returns the manifest in the stored version and with defaults, or undefined if it does not fit its schema. */
export function readManifest(object: unknown): StoredManifest | undefined {
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- parsed by the schema that gives the type
  return parse(object).stored as StoredManifest | undefined;
}
