/** It must call `done` once, when it no longer needs its place. */
type Job = (done: () => void) => void;

/** Runs a few jobs at a time. Namespaces take turns, so a long line in one delays the others by one job each turn. */
export class FairQueue {
  /** In the order of their turns. */
  readonly #queues = new Map<string, Set<Job>>();
  #running = 0;

  constructor(private readonly concurrency: number) {}

  get idle(): boolean {
    return this.#running === 0;
  }

  waiting(namespace: string): number {
    return this.#queues.get(namespace)?.size ?? 0;
  }

  /** The result takes the job out of its line, and has no effect once the job has begun. */
  add(namespace: string, job: Job): () => void {
    const queue = this.#queues.get(namespace) ?? new Set();
    this.#queues.set(namespace, queue.add(job));
    this.#dispatch();
    return () => {
      if (queue.delete(job) && queue.size === 0) this.#queues.delete(namespace);
    };
  }

  #dispatch(): void {
    for (const [namespace, queue] of this.#queues) {
      const [job] = queue;
      if (!job || this.#running >= this.concurrency) return;
      queue.delete(job);
      this.#queues.delete(namespace);
      if (queue.size > 0) this.#queues.set(namespace, queue);
      this.#running++;
      job(() => {
        this.#running--;
        this.#dispatch();
      });
    }
  }
}
