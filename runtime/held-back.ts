import type { Clock } from './clock.js';

const LOOK_EVERY_MS = 50;

interface Options<T> {
  clock: Clock;
  isCongested: (namespace: string) => boolean;
  /** How many items of one namespace are released at a time. */
  batch: number;
  release: (item: T) => void;
}

/**
 * Work that waits until its namespace is no longer congested. It is released in order and in batches, since thousands
 * of items that went at once would congest the namespace again, and nearly all come back.
 */
export class HeldBack<T> {
  readonly #byNamespace = new Map<string, Set<T>>();

  constructor(private readonly options: Options<T>) {}

  add(namespace: string, item: T): void {
    if (this.#byNamespace.size === 0) this.#lookLater();
    this.#byNamespace.set(namespace, (this.#byNamespace.get(namespace) ?? new Set<T>()).add(item));
  }

  /** Forgets every item, which also ends the timer. */
  clear(): void {
    this.#byNamespace.clear();
  }

  #lookLater(): void {
    this.options.clock.after(LOOK_EVERY_MS, () => {
      for (const [namespace, items] of this.#byNamespace) {
        if (!this.options.isCongested(namespace)) this.#releaseBatch(items);
        if (items.size === 0) this.#byNamespace.delete(namespace);
      }
      if (this.#byNamespace.size > 0) this.#lookLater();
    });
  }

  #releaseBatch(items: Set<T>): void {
    const toStay = items.size - this.options.batch;
    for (const item of items) {
      if (items.size <= toStay) return;
      items.delete(item);
      this.options.release(item);
    }
  }
}
