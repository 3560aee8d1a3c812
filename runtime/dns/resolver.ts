// `dns.lookup` cannot be cancelled, and the process runs only two at once. Two names whose zone never answers would
// therefore hold up every other connection, so names that tenants choose are resolved here.
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { LRUCache } from 'lru-cache';
import { whenAborted } from '../abort.js';
import type { Clock } from '../clock.js';
import { asError } from '../errors.js';
import { FairQueue } from '../fair-queue.js';
import { Quota, type Namespaces } from '../quota.js';
import { addressesInHostsFile, readSearchList } from './files.js';
import { searchDns, type Found, type NotFound } from './search.js';

const DEADLINE_MS = 20_000;
const MAX_LOOKUPS = 128;
const MAX_NAME_LENGTH = 254;
const CACHE = { size: 4096, maxMs: 30_000, failureMs: 2000 };
const SYSTEM_DEADLINE_MS = 2000;

/** Where answers come from. Each defaults to the host's own. */
export interface DnsSources {
  hostsFile?: string;
  resolvConf?: string;
  servers?: string[];
  systemLookup?: (name: string) => Promise<{ address: string }[]>;
}

export class DnsError extends Error {
  override readonly name = 'DnsError';

  constructor(
    host: string,
    readonly kind: NotFound,
  ) {
    const why = kind === 'absent' ? 'DNS has no address for it' : 'DNS does not answer';
    super(`cannot resolve ${JSON.stringify(host.slice(0, MAX_NAME_LENGTH))}: ${why}`);
  }
}

export class NameResolver {
  readonly #pending = new Map<string, Promise<Found | NotFound>>();
  readonly #cache: LRUCache<string, Found | NotFound>;
  /** These run one at a time, which leaves the other thread free for names that the operator chose. */
  readonly #systemLookups = new FairQueue(1);
  readonly #quota = new Quota({
    namespace: {
      amount: MAX_LOOKUPS,
      message: `this namespace is waiting for the limit of ${MAX_LOOKUPS} names in DNS; correct the names that get no answer`,
    },
  });

  constructor(
    private readonly clock: Clock,
    private readonly sources: DnsSources = {},
  ) {
    this.#cache = new LRUCache({ maxSize: CACHE.size, ttlResolution: 0, perf: clock });
  }

  /** Returns at least one address, IPv4 first, or throws a `DnsError` or a `LimitError`. */
  async resolve(host: string, namespaces: Namespaces): Promise<string[]> {
    if (host.length > MAX_NAME_LENGTH) throw new DnsError(host, 'absent');
    const name = host.toLowerCase();
    const answer = this.#cache.get(name) ?? (await (this.#pending.get(name) ?? this.#begin(name, namespaces)));
    if (typeof answer === 'string') throw new DnsError(host, answer);
    return answer.addresses.toSorted((a, b) => isIP(a) - isIP(b));
  }

  /** The same, in the form that sockets take. */
  lookupFor(namespaces: Namespaces): LookupFunction {
    return (host, { all }, callback) => {
      this.resolve(host, namespaces).then(
        (addresses) => {
          const [first = ''] = addresses;
          const found = addresses.map((address) => ({ address, family: isIP(address) }));
          callback(null, all ? found : first, isIP(first));
        },
        (error: unknown) => callback(asError(error), ''),
      );
    };
  }

  #begin(name: string, namespaces: Namespaces): Promise<Found | NotFound> {
    const reservation = this.#quota.reserve(namespaces);
    reservation.resize(1);
    const deadline = new AbortController();
    const cancelDeadline = this.clock.after(DEADLINE_MS, () => deadline.abort());
    const [namespace = ''] = namespaces();
    const pending = this.#find(name, namespace, deadline.signal)
      .then((answer) => {
        const keepMs = typeof answer === 'string' ? CACHE.failureMs : Math.min(answer.ttlMs, CACHE.maxMs);
        if (keepMs > 0) this.#cache.set(name, answer, { size: 1, ttl: keepMs - 1 });
        return answer;
      })
      .finally(() => {
        cancelDeadline();
        reservation.release();
        this.#pending.delete(name);
      });
    this.#pending.set(name, pending);
    return pending;
  }

  async #find(name: string, namespace: string, signal: AbortSignal): Promise<Found | NotFound> {
    const { hostsFile = '/etc/hosts', resolvConf = '/etc/resolv.conf', servers } = this.sources;
    const listed = await addressesInHostsFile(hostsFile, name.replace(/\.$/, ''));
    if (listed.length > 0) return { addresses: listed, ttlMs: CACHE.maxMs };
    const answer = await searchDns(name, { ...(await readSearchList(resolvConf)), servers }, signal);
    return answer === 'absent' ? this.#lookUpWithSystem(name, namespace) : answer;
  }

  /** Outside a Pod, a name that is not in DNS may be known to mDNS, a VPN or another source of the host's. */
  async #lookUpWithSystem(name: string, namespace: string): Promise<Found | NotFound> {
    const { systemLookup = (host: string) => lookup(host, { all: true }) } = this.sources;
    const finished = new AbortController();
    let addresses: string[] = [];
    const cancelDeadline = this.clock.after(SYSTEM_DEADLINE_MS, () => finished.abort());
    const leaveQueue = this.#systemLookups.add(namespace, (done) => {
      void systemLookup(name)
        .catch(() => [])
        .then((found) => {
          addresses = found.map(({ address }) => address);
          finished.abort();
          done();
        });
    });
    await whenAborted(finished.signal);
    cancelDeadline();
    leaveQueue();
    return addresses.length > 0 ? { addresses, ttlMs: CACHE.maxMs } : 'absent';
  }
}
