import type { CloudConfig } from '../openstack/config.js';
import { Connections } from '../openstack/http.js';
import type { Identity } from '../openstack/session.js';
import { sleep, type Clock } from '../runtime/clock.js';
import { FairQueue } from '../runtime/fair-queue.js';
import { PollBudget } from './cache/poll-budget.js';

/** Requests a second. */
const DEFAULT_POLL_BUDGET = 10;

/**
 * Logins that nobody is waiting for go this many at a time. Each keeps its place for some time, which spreads the lists
 * that follow it, and loses it in the end if it hangs.
 */
const BACKGROUND_LOGINS = { atOnce: 8, leastMs: 400, mostMs: 5000 };

/** What all the logins at one Keystone share, whatever their projects. */
export class SharedCloud {
  readonly budget: PollBudget;
  /** How many caches each project has, by its id and region. */
  readonly #cacheCounts = new Map<string, number>();
  readonly #logins = new FairQueue(BACKGROUND_LOGINS.atOnce);
  readonly #connections = new Map<string | boolean, Connections>();

  constructor(private readonly options: { clock: Clock; signal: AbortSignal; pollBudget?: number }) {
    this.budget = new PollBudget(options.clock, options.pollBudget ?? DEFAULT_POLL_BUDGET);
  }

  /** Counts one more cache for a project, until `remove` is called. `count` includes it. */
  addCache({ projectId, region }: Identity): { count: () => number; remove: () => void } {
    const key = JSON.stringify([projectId, region]);
    const count = () => this.#cacheCounts.get(key) ?? 0;
    this.#cacheCounts.set(key, count() + 1);
    const remove = (): void => {
      if (count() > 1) this.#cacheCounts.set(key, count() - 1);
      else this.#cacheCounts.delete(key);
    };
    return { count, remove };
  }

  hasConnectionsFor(config: CloudConfig): boolean {
    return this.#connections.has(trustOf(config));
  }

  connectionsFor(config: CloudConfig): Connections {
    const key = trustOf(config);
    const connections = this.#connections.get(key) ?? new Connections(config);
    this.#connections.set(key, connections);
    return connections;
  }

  /** Ends the connections that no login uses any more. */
  async closeConnectionsBut(inUse: Set<Connections>): Promise<void> {
    const unused = [...this.#connections].filter(([, connections]) => !inUse.has(connections));
    for (const [key] of unused) this.#connections.delete(key);
    await Promise.all(unused.map(([, connections]) => connections.close()));
  }

  /** Runs `logIn` when its turn has come. Namespaces take turns. */
  logInInTurn<T>(namespace: string, logIn: () => Promise<T>): Promise<T> {
    const { clock, signal } = this.options;
    const { leastMs, mostMs } = BACKGROUND_LOGINS;
    return new Promise((resolve) => {
      this.#logins.add(namespace, (done) => {
        const login = logIn();
        resolve(login);
        const ended = Promise.allSettled([login, sleep(clock, leastMs, signal)]);
        void Promise.race([ended, sleep(clock, mostMs, signal)]).then(done);
      });
    });
  }
}

/** Connections are shared by the logins that trust the same servers. */
const trustOf = ({ cacert, verify }: CloudConfig) => cacert ?? verify;
