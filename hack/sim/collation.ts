/** Text as MariaDB's default collation compares it: without case, accents or trailing spaces. */
export function fold(text: string): string {
  const plain = /^[ -~]*$/.test(text) ? text : text.normalize('NFD').replace(/\p{M}/gu, '');
  return plain.toLowerCase().replace(/ +$/, '');
}

/** Whether the database's three-byte UTF-8 can hold it. */
export function storable(text: string): boolean {
  return !/[\u{10000}-\u{10ffff}]/u.test(text);
}

/** Whether these can be the tags of one resource, which are a primary key. */
export function storableTogether(tags: readonly string[]): boolean {
  return tags.every(storable) && new Set(tags.map(fold)).size === tags.length;
}
