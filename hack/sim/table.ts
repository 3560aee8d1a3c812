export interface Row {
  id: string;
  project_id: string;
}

type Indexes<T> = Record<string, (row: T) => string | null | readonly string[]>;

const NONE = new Set<never>();

/** Rows by id, oldest first, with indexes that ignore case as OpenStack's databases do. */
export class Table<T extends Row> {
  readonly #rows = new Map<string, T>();
  readonly #indexes: Map<string, { keysOf: Indexes<T>[string]; entries: Map<string, Set<T>> }>;

  constructor(indexes: Indexes<T> = {}) {
    const all: Indexes<T> = { project_id: (row) => row.project_id, ...indexes };
    this.#indexes = new Map(Object.entries(all).map(([name, keysOf]) => [name, { keysOf, entries: new Map() }]));
  }

  get size(): number {
    return this.#rows.size;
  }

  get(id: string): T | undefined {
    return this.#rows.get(id);
  }

  all(): T[] {
    return [...this.#rows.values()];
  }

  /** The rows that have exactly these values. It scans, so it is for tests, not for requests. */
  where(fields: Partial<T>): T[] {
    const wanted = Object.entries(fields);
    return this.all().filter((row) => wanted.every(([name, value]) => Reflect.get(row, name) === value));
  }

  hasIndex(name: string): boolean {
    return this.#indexes.has(name);
  }

  by(index: string, key: string): T[] {
    return [...this.#entry(index, key)];
  }

  count(index: string, key: string): number {
    return this.#entry(index, key).size;
  }

  add(row: T): T {
    this.#rows.set(row.id, row);
    this.#reindex(row, undefined, row);
    return row;
  }

  /** The only safe way to change an indexed field. */
  update(row: T, fields: Partial<T>): T {
    if (this.#rows.has(row.id)) this.#reindex(row, row, { ...row, ...fields });
    return Object.assign(row, fields);
  }

  remove(row: T): void {
    if (this.#rows.delete(row.id)) this.#reindex(row, row, undefined);
  }

  #entry(index: string, key: string): ReadonlySet<T> {
    return this.#indexes.get(index)?.entries.get(key.toLowerCase()) ?? NONE;
  }

  #reindex(row: T, before: T | undefined, after: T | undefined): void {
    for (const { keysOf, entries } of this.#indexes.values()) {
      const keys = (state: T | undefined): string[] =>
        [(state && keysOf(state)) ?? []].flat().map((key) => key.toLowerCase());
      const kept = keys(after);
      for (const key of keys(before)) {
        if (!kept.includes(key) && entries.get(key)?.delete(row) && entries.get(key)?.size === 0) entries.delete(key);
      }
      for (const key of kept) entries.set(key, (entries.get(key) ?? new Set<T>()).add(row));
    }
  }
}
