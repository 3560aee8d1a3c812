// A client that is built on CAPO's types replaces the whole object with one that lacks our added fields. A webhook
// cannot tell such an update from a patch, because it sees neither the HTTP method nor the client. So it decides by the
// name of the field manager, and by which other fields the request lacks.
import { addedFields } from '../added-fields.js';
import { fieldOf, isList, isObject, type JsonObject, type Path, valueAt } from '../json.js';
import { restoreOwners, wroteAddedField } from './managed-fields.js';

function has(value: unknown, [step, ...rest]: Path): boolean {
  if (step === undefined) return value !== undefined;
  if (typeof step === 'string') return has(valueAt(value, step), rest);
  return isList(value) && value.some((item) => has(item, rest));
}

/** Whether a request that has none of the added fields removed them on purpose. */
function isDeliberate(object: JsonObject, old: JsonObject, fieldManager: string): boolean {
  if (fieldManager === 'kubectl-replace') return false;
  if (/^kubectl(-|$)/.test(fieldManager)) return true;
  // The webhook sees the status as it was sent. A patch keeps `ownership`, which CAPO's types lack.
  if (has(old, ['status', 'ownership'])) return has(object, ['status', 'ownership']);
  return wroteAddedField(old, fieldManager);
}

/** Returns `value` with the field at `path` copied from `old`. */
function restored(value: unknown, old: unknown, path: Path, added: Path[]): unknown {
  const [step, ...rest] = path;
  if (step === undefined) return old;
  if (!has(old, path)) return value;
  const below = added.filter(([first]) => first === step).map((each) => each.slice(1));
  if (typeof step === 'number') {
    if (!isList(value) || !isList(old) || value.length !== old.length) return value;
    return value.map((item, index) => restored(item, old[index], rest, below));
  }
  // A client omits an object that has only added fields. If the object had other fields, it was removed on purpose.
  const heldOnlyAdded = isObject(old) && Object.keys(old).every((key) => added.some(([first]) => first === key));
  const parent = value ?? (heldOnlyAdded ? {} : undefined);
  if (!isObject(parent)) return value;
  return { ...parent, [step]: restored(parent[step], valueAt(old, step), rest, below) };
}

/** Puts back the added fields that an update has dropped without knowing them, and returns their names. */
export function keepAddedFields(object: JsonObject, old: JsonObject, fieldManager = ''): string[] {
  const added = addedFields(String(object.kind), object.apiVersion);
  const lost = added.filter((path) => has(old, path));
  if (lost.length === 0 || added.some((path) => has(object, path)) || isDeliberate(object, old, fieldManager))
    return [];
  for (const path of lost) Object.assign(object, restored(object, old, path, added));
  restoreOwners(object, old);
  return lost.filter((path) => has(object, path)).map(fieldOf);
}
