import type { Call } from './call.js';
import { fold } from './collation.js';
import { fail } from './refusal.js';
import type { Row, Table } from './table.js';

export const TAG_FILTERS = ['tags', 'tags-any', 'not-tags', 'not-tags-any'];
export const LIST_OPTIONS = ['fields', 'limit', 'marker', 'sort_key', 'sort_dir', 'sort', 'page_reverse'];

/** The four tag filters that Nova, Neutron and Octavia share. `valuesOf` says what a repeated key means. */
export function tagFilter(valuesOf: (key: string) => string[], collate = fold): (tags: readonly string[]) => boolean {
  const [all, any, notAll, notAny] = TAG_FILTERS.map((key) => {
    const wanted = valuesOf(key).flatMap((value) => value.split(','));
    return wanted.length > 0 ? wanted.map(collate) : undefined;
  });
  if (!all && !any && !notAll && !notAny) return () => true;
  return (tags) => {
    const held = new Set(tags.map(collate));
    const has = (tag: string): boolean => held.has(tag);
    return (all?.every(has) ?? true) && (any?.some(has) ?? true) && !notAll?.every(has) && !notAny?.some(has);
  };
}

/**
 * The rows whose fields equal the query's values, any of them where a key is repeated. It reads the narrowest
 * index that applies. `scope` lists the values of the project_id index that the caller may see, or is undefined for all.
 */
export function select<T extends Row>(table: Table<T>, filters: Map<string, string[]>, scope?: string[]): T[] {
  const sizeOf = ([index, keys]: [string, string[]]): number =>
    keys.reduce((sum, key) => sum + table.count(index, key), 0);
  const usable = [...filters].filter(([field]) => table.hasIndex(field));
  if (scope) usable.push(['project_id', scope]);
  const [narrowest] = usable.sort((a, b) => sizeOf(a) - sizeOf(b));
  const candidates =
    filters.get('id')?.flatMap((id) => table.get(id) ?? []) ??
    narrowest?.[1].flatMap((key) => table.by(narrowest[0], key)) ??
    table.all();
  const wanted = [...filters].map(([field, values]) => ({ field, values: new Set(values.map(fold)) }));
  return [...new Set(candidates)].filter((row) =>
    wanted.every(({ field, values }) =>
      [Reflect.get(row, field) ?? ''].flat().some((value) => values.has(fold(String(value)))),
    ),
  );
}

/** The query without its paging, sorting and tag keys. */
export function fieldFilters(query: URLSearchParams): Map<string, string[]> {
  const keys = [...query.keys()].filter((key) => !LIST_OPTIONS.includes(key) && !TAG_FILTERS.includes(key));
  return new Map(keys.map((key) => [key === 'tenant_id' ? 'project_id' : key, query.getAll(key)]));
}

export function limitOf({ query, region }: Call): number {
  const limit = query.get('limit') ?? `${region.settings.pageSize}`;
  if (!/^\d+$/.test(limit)) fail(400, `Invalid input for query parameters limit. Value: ${limit}.`);
  return Math.min(Number(limit), region.settings.pageSize);
}

export function afterMarker<T extends { id: string }>({ query }: Call, rows: T[]): T[] {
  const marker = query.get('marker');
  if (marker === null) return rows;
  const position = rows.findIndex((row) => row.id === marker);
  return position < 0 ? fail(400, `marker [${marker}] not found`) : rows.slice(position + 1);
}

/** The first page of `rows`. A full page links onward, even when nothing follows it. */
export function page<T extends { id: string }>(call: Call, key: string, rows: T[], view: (row: T) => object): object {
  const limit = limitOf(call);
  const shown = rows.slice(0, limit);
  const last = shown.length === limit ? shown.at(-1) : undefined;
  if (!last) return { [key]: shown.map(view) };
  const query = new URLSearchParams(call.query);
  query.set('marker', last.id);
  return { [key]: shown.map(view), [`${key}_links`]: [{ rel: 'next', href: `${call.link}?${query.toString()}` }] };
}

/** Applies `fields=`. */
export function project({ query }: Call, view: object): object {
  const fields = query.getAll('fields');
  return fields.length === 0 ? view : Object.fromEntries(Object.entries(view).filter(([key]) => fields.includes(key)));
}
