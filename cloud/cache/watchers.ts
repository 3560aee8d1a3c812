import type { Priority } from '../../runtime/priority.js';

export type Enqueue = (priority: Priority) => void;

/** Who is to hear of changes in one project. A key is either a resource's id, or the owner in a mark. */
export class Watchers {
  readonly #byKey = new Map<string, (() => void)[]>();

  /** `onToggle` is called when the first begins to watch, and when the last has stopped. */
  constructor(private readonly onToggle: () => void) {}

  get isEmpty(): boolean {
    return this.#byKey.size === 0;
  }

  has(key: string | undefined): boolean {
    return key !== undefined && this.#byKey.has(key);
  }

  add(key: string, listener: () => void): void {
    const wasEmpty = this.isEmpty;
    const listeners = this.#byKey.get(key) ?? [];
    if (!listeners.includes(listener)) this.#byKey.set(key, listeners.concat(listener));
    if (wasEmpty) this.onToggle();
  }

  remove(key: string, listener: () => void): void {
    const others = this.#byKey.get(key)?.filter((each) => each !== listener);
    if (others?.length) this.#byKey.set(key, others);
    else if (this.#byKey.delete(key) && this.isEmpty) this.onToggle();
  }

  notify(key: string | undefined): void {
    for (const listener of this.#byKey.get(key ?? '') ?? []) listener();
  }
}
