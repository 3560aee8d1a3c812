// An update by a client built on CAPO's types replaces the whole object with one that lacks our added fields. A webhook
// is told neither the HTTP method nor the client, and gets a patch as the same kind of update, so it has to go by the
// name of the field manager and by what else the request has lost.
import { addedFields } from '../added-fields.js';
import { fieldOf, isList, isObject, type JsonObject, type Path, valueAt } from '../json.js';
import { restoreOwners, wroteAddedField } from './managed-fields.js';

function has(value: unknown, [step, ...rest]: Path): boolean {
  if (step === undefined) return value !== undefined;
  if (typeof step === 'string') return has(valueAt(value, step), rest);
  return isList(value) && value.some((item) => has(item, rest));
}

/** For a request that has none of the added fields left. */
function isDeliberate(object: JsonObject, old: JsonObject, fieldManager: string): boolean {
  if (fieldManager === 'kubectl-replace') return false;
  if (/^kubectl(-|$)/.test(fieldManager)) return true;
  // The status is still as it was sent. A patch leaves it whole, and CAPO's types have no `ownership`.
  if (has(old, ['status', 'ownership'])) return has(object, ['status', 'ownership']);
  return wroteAddedField(old, fieldManager);
}

/** `value` with what `old` has at the path. */
function restored(value: unknown, old: unknown, path: Path, added: Path[]): unknown {
  const [step, ...rest] = path;
  if (step === undefined) return old;
  if (!has(old, path)) return value;
  const below = added.filter(([first]) => first === step).map((each) => each.slice(1));
  if (typeof step === 'number') {
    if (!isList(value) || !isList(old) || value.length !== old.length) return value;
    return value.map((item, index) => restored(item, old[index], rest, below));
  }
  // A client leaves out an object in which it knows nothing. If it knew something there, it has removed the object.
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
