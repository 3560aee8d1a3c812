import { Resolver } from 'node:dns/promises';
import { networkInterfaces } from 'node:os';
import { onAbort } from '../abort.js';
import type { SearchList } from './files.js';

/** For each name server. The second try waits twice as long. */
const QUERY = { timeout: 3000, tries: 2 };
const MAX_ADDRESSES_PER_FAMILY = 16;

export interface Found {
  addresses: string[];
  ttlMs: number;
}

export type NotFound = 'absent' | 'timeout';

/** Asks DNS for a name and for its forms under the search domains, in the C library's order. It holds no thread. */
export async function searchDns(
  name: string,
  { domains, ndots, servers }: SearchList & { servers?: string[] },
  signal: AbortSignal,
): Promise<Found | NotFound> {
  const expanded = name.endsWith('.') ? [] : domains.map((domain) => `${name}.${domain}`);
  const asGivenFirst = name.split('.').length > ndots;
  let result: NotFound = 'absent';
  for (const candidates of asGivenFirst ? [[name], expanded] : [expanded, [name]]) {
    for (const candidate of candidates) {
      const answer = signal.aborted ? 'timeout' : await query(candidate, servers, signal);
      if (typeof answer !== 'string') return answer;
      if (answer === 'absent') continue;
      // The remaining domains would use up the deadline, and the name as given has still to be tried.
      result = answer;
      break;
    }
  }
  return result;
}

async function query(name: string, servers: string[] | undefined, signal: AbortSignal): Promise<Found | NotFound> {
  // Each name gets its own resolver. A resolver can only cancel all of its queries, and quick answers for the search
  // domains would shorten its time-out to less than a distant zone may need.
  const resolver = new Resolver(QUERY);
  if (servers) resolver.setServers(servers);
  onAbort(signal, () => resolver.cancel());
  const results = await Promise.allSettled([
    resolver.resolve4(name, { ttl: true }),
    resolver.resolve6(name, { ttl: true }),
  ]);
  const [v4 = [], v6 = []] = results.map((result) =>
    result.status === 'fulfilled' ? result.value.slice(0, MAX_ADDRESSES_PER_FAMILY) : [],
  );
  // Node.js gives up a slow connection for the next address, so one that cannot be reached must not be offered.
  const records = v4.length > 0 && v6.length > 0 && !hasIpv6() ? v4 : [...v4, ...v6];
  const addresses = records.map(({ address }) => address);
  if (addresses.length > 0) return { addresses, ttlMs: 1000 * Math.min(...records.map(({ ttl }) => ttl)) };
  return results.some((result) => result.status === 'rejected' && isTimeout(result.reason)) ? 'timeout' : 'absent';
}

function isTimeout(error: unknown): boolean {
  return error instanceof Error && 'code' in error && (error.code === 'ETIMEOUT' || error.code === 'ECANCELLED');
}

/** Whether this host has an IPv6 address that reaches beyond its own link. */
function hasIpv6(): boolean {
  return Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .some(({ family, internal, scopeid }) => family === 'IPv6' && !internal && !scopeid);
}
