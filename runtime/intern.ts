/** Most strings are ids that never recur, so the table is emptied often. Common strings are soon added again. */
const MAX_STRINGS = 2000;
const MAX_LENGTH = 256;

const table = new Map<string, string>();

/**
 * Makes parsed JSON share its strings with recently interned objects, to save memory. Hosts, times, labels and network
 * ids repeat across machines, and each parse makes its own copy. It changes `json` in place.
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
