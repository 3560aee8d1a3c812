/** A prefix this long is taken to leave out the servers of others. */
const LONG_ENOUGH = 8;

/**
 * At most `most` prefixes, as long as they can be, such that every name begins with one of them. Undefined if there are
 * none. They have only letters, digits and hyphens, which mean the same in a regular expression.
 */
export function namePrefixes(names: string[], most: number): string[] | undefined {
  const sorted = [...new Set(names.map((name) => /^[a-z\d-]*/i.exec(name)?.[0] ?? ''))].sort();
  const cuts = sorted
    .slice(1)
    .map((name, index) => ({ at: index + 1, shared: commonPrefix(sorted[index] ?? '', name).length }))
    .filter(({ shared }) => shared < LONG_ENOUGH)
    .sort((a, b) => a.shared - b.shared)
    .slice(0, most - 1);
  const starts = [0, ...cuts.map(({ at }) => at).sort((a, b) => a - b)];
  // The names are sorted, so the first and the last of a group have the least in common.
  const prefixes = starts.map((start, index) =>
    commonPrefix(sorted[start] ?? '', sorted[(starts[index + 1] ?? sorted.length) - 1] ?? ''),
  );
  if (prefixes.includes('')) return undefined;
  return [...new Set(prefixes)].filter(
    (prefix, _, all) => !all.some((other) => other < prefix && prefix.startsWith(other)),
  );
}

function commonPrefix(a: string, b: string): string {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return a.slice(0, length);
}
