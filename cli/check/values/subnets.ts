// What Neutron refuses in a cluster's own network and subnets.
import type { ClusterSpec } from '../../../api/index.js';
import { familyOf } from '../../../cloud/ip.js';
import {
  gatewayOf,
  hostRangeOf,
  isAddress,
  isCidr,
  overlap,
  prefixLengthOf,
  rangeOfPool,
  toAddress,
  toNumber,
  type Range,
} from '../ip-ranges.js';
import { error, under, warning, type Problem } from '../problems.js';

type ManagedSubnet = NonNullable<ClusterSpec['managedSubnets']>[number];

/** Neutron's default for `max_dns_nameservers`. */
const MOST_NAMESERVERS = 5;
const LEAST_MTU = { 4: 68, 6: 1280 };
const LONGEST_PREFIX_WITH_DHCP = { 4: 30, 6: 126 };

/** `isKnown` says whether a subnet's range is its real one, and not a placeholder. */
export function* subnetProblems(spec: ClusterSpec, isKnown: (index: number) => boolean): Iterable<Problem> {
  const { managedSubnets = [], managedNetwork: { mtu = 0 } = {} } = spec;
  for (const [index, subnet] of managedSubnets.entries()) {
    const cidr = isKnown(index) && isCidr(subnet.cidr) ? subnet.cidr : undefined;
    yield* under(['managedSubnets', index, 'dnsNameservers'], nameserverProblems(subnet.dnsNameservers ?? [], cidr));
    if (!cidr) continue;
    yield* under(['managedSubnets', index], rangeProblems(subnet));
    const least = LEAST_MTU[familyOf(cidr)];
    // Older releases of Neutron accept an MTU that is too small for IPv6.
    const problem = mtu < LEAST_MTU[4] ? error : warning;
    if (mtu !== 0 && mtu < least)
      yield problem(['managedNetwork', 'mtu'], `subnet ${cidr} needs an MTU of at least ${least}; raise or remove it`);
  }
}

function* nameserverProblems(servers: string[], cidr: string | undefined): Iterable<Problem> {
  for (const [index, server] of servers.entries()) {
    const name = `DNS server ${JSON.stringify(server)}`;
    if (!isAddress(server)) {
      const several = /\S[\s,;]+\S/.test(server);
      const advice = several ? 'give each address as an item of its own' : 'give an address such as 192.0.2.53';
      yield error([index], `${name} is not an IP address; ${advice}`);
    } else if (servers.indexOf(server) < index) {
      yield error([index], `${name} is listed twice; remove one`);
    } else if (cidr && familyOf(server) !== familyOf(cidr)) {
      yield error([index], `${name} is not of the family of subnet ${cidr}; give an IPv${familyOf(cidr)} address`);
    }
  }
  if (servers.length > MOST_NAMESERVERS) {
    const message = `there are ${servers.length} DNS servers, and by default Neutron takes at most ${MOST_NAMESERVERS}`;
    yield warning([], `${message}; remove some, unless the cloud's operator has raised that limit`);
  }
}

function* rangeProblems({ cidr, ipv6Mode, allocationPools = [] }: ManagedSubnet): Iterable<Problem> {
  const family = familyOf(cidr);
  const longest = LONGEST_PREFIX_WITH_DHCP[family];
  if (prefixLengthOf(cidr) > longest) {
    yield error(['cidr'], `${cidr} is too small for a subnet with DHCP; use a /${longest} or a larger range`);
    return;
  }
  if (ipv6Mode && ipv6Mode !== 'dhcpv6-stateful' && prefixLengthOf(cidr) !== 64)
    yield error(['cidr'], `ipv6Mode ${ipv6Mode} needs a /64, and ${cidr} is not one; use a /64, or dhcpv6-stateful`);

  const earlier: Range[] = [];
  for (const [index, pool] of allocationPools.entries()) {
    const problem = poolProblem(pool, cidr, earlier);
    if (problem) yield error(['allocationPools', index], `the pool from ${pool.start} to ${pool.end} ${problem}`);
    else earlier.push(rangeOfPool(pool));
  }
}

function poolProblem(pool: { start: string; end: string }, cidr: string, earlier: Range[]): string | undefined {
  const family = familyOf(cidr);
  const hosts = hostRangeOf(cidr);
  const gateway = gatewayOf(cidr);
  const advice = `keep it between ${toAddress(hosts.first + (gateway ? 1n : 0n), family)} and ${toAddress(hosts.last, family)}`;
  if (![pool.start, pool.end].every((address) => isAddress(address) && familyOf(address) === family))
    return `needs an IPv${family} address at each end; ${advice}`;
  const range = rangeOfPool(pool);
  if (range.first > range.last) return 'ends before it starts; swap the two';
  if (range.first < hosts.first || range.last > hosts.last) return `goes beyond the hosts of ${cidr}; ${advice}`;
  if (gateway && range.first <= toNumber(gateway)) return `includes the subnet's gateway, ${gateway}; ${advice}`;
  return earlier.some((other) => overlap(range, other)) ? 'overlaps an earlier one; merge the two' : undefined;
}
