// A ClusterClass's variables, which Cluster API fills with defaults and checks against their schemas.
import { isDeepStrictEqual } from 'node:util';
import { mapValues, omitBy } from 'es-toolkit/object';
import { isList, isObject, objectsIn, valueAt, type JsonObject, type Path } from '../../api/json.js';
import { nearMisses } from '../../cloud/lookup/choice.js';
import { few } from '../../cloud/user-error.js';
import type { Variables } from './class-patches.js';
import { error, under, type Problem } from './problems.js';

const TYPES: Record<string, [noun: string, fits: (value: unknown) => boolean]> = {
  string: ['a string: put it in quotes', (value) => typeof value === 'string'],
  integer: ['a whole number, without quotes', Number.isInteger],
  number: ['a number, without quotes', (value) => typeof value === 'number'],
  boolean: ['true or false, without quotes', (value) => typeof value === 'boolean'],
  array: ['a list', isList],
  object: ['an object', isObject],
};

function schemasOf(classSpec: unknown): Map<string, unknown> {
  const declared = objectsIn(valueAt(classSpec, 'variables'));
  return new Map(declared.map((each) => [String(each.name), valueAt(each, 'schema', 'openAPIV3Schema')]));
}

export function withDefaults(given: Variables, classSpec: unknown): Variables {
  const variables = new Map(given);
  for (const [name, schema] of schemasOf(classSpec)) {
    const value = defaulted(given.get(name)?.value, schema);
    if (value !== undefined) variables.set(name, { ...given.get(name), value });
  }
  return variables;
}

/** Fills in defaults as Kubernetes does: at every depth, but only inside objects that exist. */
function defaulted(given: unknown, schema: unknown): unknown {
  if (schema === undefined) return given;
  const value = given ?? valueAt(schema, 'default');
  if (isList(value)) return value.map((item) => defaulted(item, valueAt(schema, 'items')));
  if (!isObject(value)) return value;
  const fields: JsonObject = { ...propertiesOf(schema), ...value };
  const filled = mapValues(fields, (_, key) => defaulted(valueAt(value, key), schemaOfField(schema, key)));
  return omitBy(filled, (field) => field === undefined);
}

function propertiesOf(schema: unknown): JsonObject {
  const properties = valueAt(schema, 'properties');
  return isObject(properties) ? properties : {};
}

function schemaOfField(schema: unknown, key: string): unknown {
  return propertiesOf(schema)[key] ?? valueAt(schema, 'additionalProperties');
}

/** The variables that the class requires, and that have neither a value nor a default. */
export function* missingVariables(variables: Variables, classSpec: unknown): Iterable<Problem> {
  for (const { name, required } of objectsIn(valueAt(classSpec, 'variables'))) {
    if (required === true && !variables.has(String(name)))
      yield error([], `the class requires the variable "${String(name)}"; add it here`);
  }
}

/** Checks a list of variables, as written in a Cluster. */
export function* variableProblems(list: unknown, classSpec: unknown): Iterable<Problem> {
  const schemas = schemasOf(classSpec);
  const extensionAddsMore = objectsIn(valueAt(classSpec, 'patches')).some((patch) => patch.external);
  for (const [index, variable] of objectsIn(list).entries()) {
    const name = String(variable.name);
    const schema = schemas.get(name);
    if (schemas.has(name)) yield* under([index, 'value'], valueProblems(defaulted(variable.value, schema), schema, []));
    else if (!extensionAddsMore)
      yield error([index, 'name'], `the class has no variable "${name}"; ${advice(name, [...schemas.keys()])}`);
  }
}

/** Covers types, `enum`, `required` and unknown fields. Patterns, bounds and CEL rules are left to Cluster API. */
function* valueProblems(value: unknown, schema: unknown, path: Path): Iterable<Problem> {
  if (!isObject(schema) || value === undefined) return;
  const [noun, fits] = TYPES[String(schema.type)] ?? [];
  if (fits && !fits(value)) {
    yield error(path, `must be ${noun ?? ''}`);
  } else if (isList(schema.enum) && !schema.enum.some((choice) => isDeepStrictEqual(choice, value))) {
    yield error(path, `must be one of ${few(schema.enum.map((choice) => JSON.stringify(choice)))}`);
  } else if (isList(value)) {
    for (const [index, item] of value.entries()) yield* valueProblems(item, schema.items, [...path, index]);
  } else if (isObject(value)) {
    for (const key of isList(schema.required) ? schema.required.map(String) : []) {
      if (!Object.hasOwn(value, key)) yield error(path, `the class requires the field "${key}"; add it here`);
    }
    for (const [key, field] of Object.entries(value)) {
      const ofField = schemaOfField(schema, key);
      if (ofField !== undefined) yield* valueProblems(field, ofField, [...path, key]);
      else if (schema['x-kubernetes-preserve-unknown-fields'] !== true)
        yield error([...path, key], `unknown field; ${advice(key, Object.keys(propertiesOf(schema)))}`);
    }
  }
}

function advice(name: string, declared: string[]): string {
  const [near] = nearMisses(name, declared);
  return near ? `did you mean "${near}"?` : 'remove it, or declare it in the ClusterClass';
}
