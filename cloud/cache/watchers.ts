import type { Priority } from '../../runtime/priority.js';

export type Enqueue = (priority: Priority) => void;

/** Who is to hear of changes in one project. A key is either a resource's id, or the owner in a mark. */
export class Watchers {
  readonly #byKey = new Map<string, (() => void)[]>();

  /** `onFirst` is called when somebody begins to watch a project that nobody was watching. */
  constructor(private readonly onFirst: () => void) {}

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
    if (wasEmpty) this.onFirst();
  }

  remove(key: string, listener: () => void): void {
    const others = this.#byKey.get(key)?.filter((each) => each !== listener);
    if (others?.length) this.#byKey.set(key, others);
    else this.#byKey.delete(key);
  }

  notify(key: string | undefined): void {
    for (const listener of this.#byKey.get(key ?? '') ?? []) listener();
  }

  clear(): void {
    this.#byKey.clear();
  }
}
