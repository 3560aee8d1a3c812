import type { CloudResource } from '../resource-kind.js';

/** Stands in for a list that fails, by reading a few of the resources at each poll until all have had their turn. */
export class ReadsInTurn {
  #waiting: string[] = [];

  /** It throws only if every read fails, since one resource may be out of reach while the others are not. */
  async next(resources: Pick<CloudResource, 'id'>[], most: number, read: (id: string) => Promise<unknown>) {
    const wanted = new Set(resources.map(({ id }) => id));
    this.#waiting = this.#waiting.filter((id) => wanted.has(id));
    if (this.#waiting.length === 0) this.#waiting = [...wanted];
    const results = await Promise.allSettled(this.#waiting.splice(0, most).map(read));
    const [first] = results;
    if (first?.status === 'rejected' && results.every(({ status }) => status === 'rejected')) throw first.reason;
  }
}
