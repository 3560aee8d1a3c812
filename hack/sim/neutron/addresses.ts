import ipaddr from 'ipaddr.js';
import { fail } from '../refusal.js';

export interface Range {
  start: string;
  end: string;
}

export function toNumber(address: string): bigint {
  return BigInt(`0x${Buffer.from(ipaddr.parse(address).toByteArray()).toString('hex')}`);
}

export function toAddress(value: bigint, version: number): string {
  const bytes = Buffer.from(value.toString(16).padStart(version === 4 ? 8 : 32, '0'), 'hex');
  return ipaddr.fromByteArray([...bytes]).toString();
}

/** The first and last addresses of a CIDR, and how Neutron writes it. */
export function bounds(cidr: string): { first: bigint; last: bigint; version: number; canonical: string } {
  const [address, length] = ipaddr.parseCIDR(cidr);
  const version = address.kind() === 'ipv4' ? 4 : 6;
  const hostMask = (1n << BigInt((version === 4 ? 32 : 128) - length)) - 1n;
  const first = toNumber(address.toString()) & ~hostMask;
  return { first, last: first | hostMask, version, canonical: `${toAddress(first, version)}/${length}` };
}

export function contains(cidr: string, address: string): boolean {
  const { first, last, version } = bounds(cidr);
  const value = toNumber(address);
  return address.includes(':') === (version === 6) && value >= first && value <= last;
}

export function overlap(a: string, b: string): boolean {
  const [one, other] = [bounds(a), bounds(b)];
  return one.version === other.version && one.first <= other.last && other.first <= one.last;
}

/** The addresses of one subnet. */
export class AddressPool {
  readonly #used = new Set<string>();
  readonly #ranges: { start: bigint; size: bigint; cursor: bigint }[];

  constructor(
    private readonly subnet: { id: string; ip_version: number },
    ranges: Range[],
  ) {
    this.#ranges = ranges.map(({ start, end }) => ({
      start: toNumber(start),
      size: toNumber(end) - toNumber(start) + 1n,
      cursor: 0n,
    }));
  }

  take(wanted: string): string {
    const address = ipaddr.parse(wanted).toString();
    if (this.#used.has(address)) {
      fail(409, `IP address ${address} already allocated in subnet ${this.subnet.id}`, 'IpAddressAlreadyAllocated');
    }
    this.#used.add(address);
    return address;
  }

  /** Goes round the ranges, so that it neither scans what is in use nor hands a freed address straight back. */
  takeNext(): string | undefined {
    for (const range of this.#ranges) {
      for (let tried = 0n; tried < range.size; tried++) {
        const address = toAddress(range.start + (range.cursor++ % range.size), this.subnet.ip_version);
        if (!this.#used.has(address)) return this.take(address);
      }
    }
    return undefined;
  }

  release(address: string): void {
    this.#used.delete(address);
  }
}
