import { isObject } from '../runtime/json.js';

export { isObject };
export type JsonObject = Record<string, unknown>;
export type Path = (string | number)[];

export function isList(value: unknown): value is unknown[] {
  return Array.isArray(value);
}

/** The value at a path, or undefined if anything on the way is missing. */
export function valueAt(value: unknown, ...path: Path): unknown {
  const child = (parent: unknown, key: Path[number]) =>
    isObject(parent) ? parent[key] : isList(parent) && typeof key === 'number' ? parent[key] : undefined;
  return path.reduce(child, value);
}

/** The objects in what should be a list of them. */
export function objectsIn(list: unknown): JsonObject[] {
  return isList(list) ? list.filter(isObject) : [];
}

/** Sets a field, or removes it if the value is undefined. */
export function put(object: JsonObject, key: string, value: unknown): void {
  if (value === undefined) Reflect.deleteProperty(object, key);
  else object[key] = value;
}

export function unlessEmpty(object: JsonObject): JsonObject | undefined {
  const entries = Object.entries(object).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** `spec.ports[0].tags` */
export function formatPath(path: Path): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index > 0 ? `.${step}` : step)).join('');
}

/** `spec.ports[].tags`: the field, whichever item of a list it is in. */
export function fieldOf(path: Path): string {
  return formatPath(path).replaceAll(/\[\d+]/g, '[]');
}

/** Sets a field, and makes the objects on the way to it. */
export function putDeep(object: JsonObject, [key = '', ...rest]: string[], value: unknown): void {
  const child = isObject(object[key]) ? object[key] : {};
  if (rest.length > 0) putDeep(child, rest, value);
  object[key] = rest.length > 0 ? child : value;
}
