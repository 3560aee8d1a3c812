import { systemClock } from './clock.js';
import { FairQueue } from './fair-queue.js';

/** Runs work that blocks the event loop, such as parsing megabytes, one job at a time and fairly by namespace. */
export class CpuQueue {
  readonly #queue = new FairQueue(1);

  constructor(private readonly clock = systemClock) {}

  /** Promise callbacks that `work` triggers count as part of it. Returns a function that cancels a waiting job. */
  add(namespace: string, work: () => void): () => void {
    return this.#queue.add(namespace, (done) => {
      const startedAt = performance.now();
      work();
      // The next job waits as long as this one took, which leaves time for lease renewals and small requests.
      setImmediate(() => this.clock.after(performance.now() - startedAt, done));
    });
  }
}
