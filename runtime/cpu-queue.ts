import { FairQueue } from './fair-queue.js';

/** Work that keeps the event loop busy, such as parsing megabytes. It runs a piece at a time, and namespaces take turns. */
export class CpuQueue {
  readonly #queue = new FairQueue(1);

  /** What `work` sets off through promises counts as part of it. The result cancels it, unless it has begun. */
  add(namespace: string, work: () => void): () => void {
    return this.#queue.add(namespace, (done) => {
      const startedAt = performance.now();
      work();
      // The next piece waits as long as this one took, which leaves time for leases and for everybody's small requests.
      setImmediate(() => setTimeout(done, performance.now() - startedAt));
    });
  }
}
