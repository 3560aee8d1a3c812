import { isList, isObject, put, type Path } from '../../api/json.js';

export type Operation = 'add' | 'replace' | 'remove';

export function parsePointer(pointer: string): Path {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll('~1', '/').replaceAll('~0', '~')));
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((step, index) => path[index] === step);
}

/** One operation of a JSON patch, in place. False if what should hold the field is missing. */
export function applyEdit(root: unknown, operation: Operation, path: Path, value?: unknown): boolean {
  const parent = path.slice(0, -1).reduce(childOf, root);
  const last = path.at(-1);
  if (isList(parent) && (typeof last === 'number' || last === '-')) {
    const added = operation === 'remove' ? [] : [value];
    parent.splice(last === '-' ? parent.length : last, operation === 'add' ? 0 : 1, ...added);
    return true;
  }
  if (!isObject(parent) || last === undefined) return false;
  put(parent, String(last), operation === 'remove' ? undefined : value);
  return true;
}

function childOf(parent: unknown, step: string | number): unknown {
  if (isList(parent)) return typeof step === 'number' ? parent[step] : undefined;
  return isObject(parent) && Object.hasOwn(parent, step) ? parent[step] : undefined;
}
