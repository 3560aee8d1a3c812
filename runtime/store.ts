export type Indexes<T> = Record<string, (object: T) => string[]>;

interface Index<T> {
  valuesOf: (object: T) => string[];
  /** Most values belong to one object, and a Set of one costs about 200 bytes. */
  keys: Map<string, string | Set<string>>;
}

/** Objects by key, with look-up by other values. */
export class Store<T> {
  readonly #objects = new Map<string, T>();
  readonly #indexes: Map<string, Index<T>>;

  constructor(indexes: Indexes<T> = {}) {
    this.#indexes = new Map(Object.entries(indexes).map(([name, valuesOf]) => [name, { valuesOf, keys: new Map() }]));
  }

  get objects(): ReadonlyMap<string, T> {
    return this.#objects;
  }

  byIndex(index: string, value: string): T[] {
    const keys = this.#lookUp(index, value) ?? [];
    return (typeof keys === 'string' ? [keys] : [...keys]).flatMap((key) => this.#objects.get(key) ?? []);
  }

  count(index: string, value: string): number {
    const keys = this.#lookUp(index, value);
    return typeof keys === 'string' ? 1 : (keys?.size ?? 0);
  }

  /** Stores `object`, or with `undefined` removes the key. */
  set(key: string, object: T | undefined): void {
    const before = this.#objects.get(key);
    // Computed first, so that an index function that throws leaves everything as it was.
    const changes = [...this.#indexes.values()].map(({ valuesOf, keys }) => ({
      keys,
      old: before ? valuesOf(before) : [],
      current: object ? valuesOf(object) : [],
    }));
    for (const { keys, old, current } of changes) {
      for (const value of old) if (!current.includes(value)) unlink(keys, value, key);
      for (const value of current) link(keys, value, key);
    }
    if (object) this.#objects.set(key, object);
    else this.#objects.delete(key);
  }

  #lookUp(index: string, value: string): string | Set<string> | undefined {
    const found = this.#indexes.get(index);
    if (!found) throw new Error(`there is no index called ${index}`);
    return found.keys.get(value);
  }
}

function link(keys: Index<never>['keys'], value: string, key: string): void {
  const present = keys.get(value);
  if (present === undefined) keys.set(value, key);
  else if (typeof present !== 'string') present.add(key);
  else if (present !== key) keys.set(value, new Set([present, key]));
}

function unlink(keys: Index<never>['keys'], value: string, key: string): void {
  const present = keys.get(value);
  if (present === key || (typeof present === 'object' && present.delete(key) && present.size === 0)) keys.delete(value);
}
