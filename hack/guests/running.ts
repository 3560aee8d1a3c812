export type Stop = () => Promise<unknown>;

/** Something real that the simulated cloud's state calls for. When `key` changes it is stopped and started anew. */
export interface Wanted {
  key: string;
  start: () => Promise<Stop | undefined>;
}

/** What has been started so far. */
export class Running {
  readonly #stops = new Map<string, Stop | undefined>();

  /** Stops what is no longer wanted, newest first, and then starts what is missing, in the order given. */
  async keep(wanted: Wanted[]): Promise<void> {
    const keys = new Set(wanted.map(({ key }) => key));
    for (const [key, stop] of [...this.#stops].reverse()) {
      if (keys.has(key)) continue;
      await stop?.();
      this.#stops.delete(key);
    }
    for (const { key, start } of wanted) if (!this.#stops.has(key)) this.#stops.set(key, await start());
  }
}
