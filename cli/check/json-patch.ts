import jsonPatch from 'fast-json-patch';
import type { Path } from '../../api/json.js';

export function parsePointer(pointer: string): Path {
  const [, ...steps] = pointer.split('/');
  return steps.map((step) => (/^\d+$/.test(step) ? Number(step) : jsonPatch.unescapePathComponent(step)));
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((step, index) => path[index] === step);
}

/** Applies one operation of a JSON patch in place. Returns false if the field's parent is missing. */
export function applyEdit(root: unknown, op: 'add' | 'replace' | 'remove', path: Path, value?: unknown): boolean {
  const pointer = path.map((step) => `/${jsonPatch.escapePathComponent(String(step))}`).join('');
  try {
    jsonPatch.applyOperation(root, { op, path: pointer, value });
    return true;
  } catch {
    return false;
  }
}
