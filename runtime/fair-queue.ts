/** It must call `done` once, when it no longer needs its place. */
type Job = (done: () => void) => void;

/** Runs a few jobs at a time. Namespaces take turns, so a long line in one delays the others by one job each turn. */
export class FairQueue {
  /** In the order of their turns. */
  readonly #lines = new Map<string, Set<Job>>();
  #running = 0;

  constructor(private readonly concurrency: number) {}

  get idle(): boolean {
    return this.#running === 0;
  }

  waiting(namespace: string): number {
    return this.#lines.get(namespace)?.size ?? 0;
  }

  /** The result takes the job out of its line, and has no effect once the job has begun. */
  add(namespace: string, job: Job): () => void {
    const line = this.#lines.get(namespace) ?? new Set();
    this.#lines.set(namespace, line.add(job));
    this.#dispatch();
    return () => {
      if (line.delete(job) && line.size === 0) this.#lines.delete(namespace);
    };
  }

  #dispatch(): void {
    for (const [namespace, line] of this.#lines) {
      const [job] = line;
      if (!job || this.#running >= this.concurrency) return;
      line.delete(job);
      this.#lines.delete(namespace);
      if (line.size > 0) this.#lines.set(namespace, line);
      this.#running++;
      job(() => {
        this.#running--;
        this.#dispatch();
      });
    }
  }
}
