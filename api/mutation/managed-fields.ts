// Who wrote which field, as the API server records it in `metadata.managedFields`.
import { isDeepStrictEqual } from 'node:util';
import { addedFields } from '../added-fields.js';
import { convert } from '../conversion/convert.js';
import { isObject, type JsonObject, objectsIn, type Path, put, putDeep, unlessEmpty, valueAt } from '../json.js';
import { V1BETA1, V1BETA2 } from '../resources.js';

export function managedFieldsOf(object: { metadata?: unknown }): JsonObject[] {
  return objectsIn(valueAt(object.metadata, 'managedFields'));
}

/** Whether an entry records writes of our own manager. */
export const isByManager = (entry: JsonObject) => entry.manager === 'capo-ts';

/** A list without keys has one owner for all of its items. */
function upToList(path: Path): string[] {
  const index = path.findIndex((step) => typeof step === 'number');
  return (index < 0 ? path : path.slice(0, index)).map(String);
}

const inEntry = (path: Path) => ['fieldsV1', ...upToList(path).map((key) => `f:${key}`)];

/** Whether an entry of `managedFields` has the field, or the list that it is in. */
export function owns(entry: JsonObject, path: Path): boolean {
  return valueAt(entry, ...inEntry(path)) !== undefined;
}

/** Whether this field manager has itself written one of our added fields. Any client may have rewritten a whole list. */
export function wroteAddedField(object: JsonObject, manager: string): boolean {
  return managedFieldsOf(object).some(
    (entry) =>
      entry.manager === manager &&
      addedFields(String(object.kind), entry.apiVersion).some(
        (path) => owns(entry, path) && (entry.operation === 'Apply' || !path.includes(0)),
      ),
  );
}

const isSameWriter = (a: JsonObject, b: JsonObject) =>
  ['manager', 'operation', 'apiVersion', 'subresource'].every((key) => a[key] === b[key]);

/**
 * Gives unchanged added fields back to their earlier field managers. The API server removes those entries before it
 * calls a webhook, and server-side apply can remove a field only if the applier owns it.
 */
export function restoreOwners(object: JsonObject, old: JsonObject): void {
  const [entries, oldEntries] = [managedFieldsOf(object), managedFieldsOf(old)];
  const removed = oldEntries.filter((before) => !entries.some((entry) => isSameWriter(entry, before)));
  const emptied = removed.map((before): JsonObject => ({ ...before, fieldsV1: {} }));

  for (const entry of [...entries, ...emptied]) {
    const { apiVersion } = entry;
    const before = oldEntries.find((each) => isSameWriter(each, entry));
    const [now, then] = [object, old].map((each) => inVersion(each, apiVersion));
    for (const path of addedFields(String(object.kind), apiVersion)) {
      if (!isDeepStrictEqual(valueAt(now, ...upToList(path)), valueAt(then, ...upToList(path)))) continue;
      const keys = inEntry(path);
      const owned = valueAt(before, ...keys);
      const parent = valueAt(entry, ...keys.slice(0, -1));
      if (owned !== undefined) putDeep(entry, keys, owned);
      else if (isObject(parent)) put(parent, keys.at(-1) ?? '', undefined);
    }
  }
  const restoredEntries = emptied.filter(({ fieldsV1 }) => isObject(fieldsV1) && unlessEmpty(fieldsV1));
  if (oldEntries.length > 0) putDeep(object, ['metadata', 'managedFields'], [...entries, ...restoredEntries]);
}

/** An entry may be for a version that CAPO once served. */
function inVersion(object: JsonObject, apiVersion: unknown): JsonObject {
  return apiVersion === V1BETA1 || apiVersion === V1BETA2 ? convert(object, apiVersion) : object;
}
