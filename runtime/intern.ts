/** Most strings are ids that never come again, so the table is emptied often. What recurs is back in it at once. */
const MAX_STRINGS = 2000;
const MAX_LENGTH = 256;

const table = new Map<string, string>();

/**
 * Has parsed JSON that is to be kept share its strings with what was kept just before. Hosts, times, labels and ids of
 * networks repeat across a fleet, and each parse makes its own copy. It changes `json` in place, to an equal value.
 */
export function intern<T extends object>(json: T): T {
  for (const key in json) {
    const value = json[key];
    if (typeof value === 'string') Reflect.set(json, key, shared(value));
    else if (typeof value === 'object' && value !== null) intern(value);
  }
  return json;
}

function shared(text: string): string {
  const known = text.length > MAX_LENGTH ? text : table.get(text);
  if (known !== undefined) return known;
  if (table.size >= MAX_STRINGS) table.clear();
  table.set(text, text);
  return text;
}
