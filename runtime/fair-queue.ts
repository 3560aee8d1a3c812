/** A job must call `done` once, to let the next one start. */
type Job = (done: () => void) => void;

/** Runs a few jobs at a time, round-robin over namespaces, so that a busy namespace cannot starve the others. */
export class FairQueue {
  /** The map's order is the round-robin order. */
  readonly #queues = new Map<string, Set<Job>>();
  #running = 0;

  constructor(private readonly concurrency: number) {}

  get idle(): boolean {
    return this.#running === 0;
  }

  waiting(namespace: string): number {
    return this.#queues.get(namespace)?.size ?? 0;
  }

  /** Returns a function that removes the job from the queue, unless it has already started. */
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
