// A tenant chooses the servers that we talk to on its behalf, so all that those can make us hold is charged to its
// namespace. docs/reference/limits.md gives the reason for each figure.
import type { LookupFunction } from 'node:net';
import type { Clock } from './clock.js';
import { NameResolver, type DnsSources } from './dns/resolver.js';
import { CpuQueue } from './cpu-queue.js';
import { Quota, type LimitError, type Namespaces, type Reservation } from './quota.js';

const MIB = 2 ** 20;
const ADVICE = 'remove credentials and clusters that are not needed, or ask the operator to raise --namespace-memory';

/** One namespace's share of the process, or that of the namespaces which use one login. */
export interface Tenant {
  /** The addresses of a name, IPv4 first. */
  resolve(host: string): Promise<string[]>;
  /** The same, for sockets. */
  lookup: LookupFunction;
  /** Bytes for a request in flight or a list that is being gathered. */
  reserveForReplies(onRevoked: (error: LimitError) => void): Reservation;
  /** Bytes that are kept between requests, until `close` at the latest. */
  reserveForCache(): Reservation;
  /** Queues `parse`, which blocks the event loop, fairly among tenants. Returns a function that cancels it. */
  queueParse(parse: () => void): () => void;
  close(): void;
}

export interface TenantsOptions {
  clock: Clock;
  namespaceMemoryMiB?: number;
  dns?: DnsSources;
}

export class Tenants {
  readonly #resolver: NameResolver;
  readonly #replies: Quota;
  readonly #cache: Quota;
  readonly #parses: CpuQueue;

  constructor({ clock, namespaceMemoryMiB = 256, dns }: TenantsOptions) {
    const limit = (mib: number, describe: (limit: string) => string) => ({
      amount: mib * MIB,
      message: `${describe(`the limit of ${mib} MiB`)}; ${ADVICE}`,
    });
    this.#parses = new CpuQueue(clock);
    this.#resolver = new NameResolver(clock, dns);
    this.#replies = new Quota({
      namespace: limit(namespaceMemoryMiB, (most) => `the replies that this namespace is receiving exceed ${most}`),
      process: limit(
        2 * namespaceMemoryMiB,
        (most) => `the replies that the manager is receiving exceed ${most}, and this namespace has the largest part`,
      ),
    });
    this.#cache = new Quota({
      namespace: limit(2 * namespaceMemoryMiB, (most) => `this namespace's logins and cached resources exceed ${most}`),
    });
  }

  of(namespaces: Namespaces): Tenant {
    const cached: Reservation[] = [];
    let closed = false;
    return {
      resolve: (host) => this.#resolver.resolve(host, namespaces),
      lookup: this.#resolver.lookupFor(namespaces),
      reserveForReplies: (onRevoked) => this.#replies.reserve(namespaces, onRevoked),
      reserveForCache: () => {
        const reservation = this.#cache.reserve(namespaces);
        if (closed) reservation.release();
        else cached.push(reservation);
        return reservation;
      },
      queueParse: (parse) => {
        const [namespace = ''] = namespaces();
        return this.#parses.add(namespace, parse);
      },
      close() {
        closed = true;
        for (const reservation of cached.splice(0)) reservation.release();
      },
    };
  }
}
