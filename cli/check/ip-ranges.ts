// Addresses and ranges of them, as Neutron reads them.
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { familyOf, isInCidr } from '../../cloud/ip.js';

export interface Range {
  first: bigint;
  last: bigint;
}

export function isAddress(text: string): boolean {
  return isIP(text) !== 0 && ipaddr.isValid(text);
}

export function isCidr(text: string): boolean {
  return isAddress(text.replace(/\/\d+$/, '')) && ipaddr.isValidCIDR(text);
}

export function prefixLengthOf(cidr: string): number {
  return ipaddr.parseCIDR(cidr)[1];
}

export function toNumber(address: string): bigint {
  return BigInt(`0x${Buffer.from(ipaddr.parse(address).toByteArray()).toString('hex')}`);
}

export function toAddress(value: bigint, family: 4 | 6): string {
  const bytes = Buffer.from(value.toString(16).padStart(family === 4 ? 8 : 32, '0'), 'hex');
  return ipaddr.fromByteArray([...bytes]).toString();
}

export function rangeOfPool({ start, end }: { start: string; end: string }): Range {
  return { first: toNumber(start), last: toNumber(end) };
}

function rangeOf(cidr: string): Range {
  const [address, length] = ipaddr.parseCIDR(cidr);
  const size = 1n << BigInt((familyOf(cidr) === 4 ? 32 : 128) - length);
  const first = (toNumber(address.toString()) / size) * size;
  return { first, last: first + size - 1n };
}

/** All but the network's own address and, with IPv4, the broadcast address. */
export function hostRangeOf(cidr: string): Range {
  const { first, last } = rangeOf(cidr);
  return { first: first + 1n, last: familyOf(cidr) === 4 ? last - 1n : last };
}

export function isHostOf(address: string, cidr: string): boolean {
  if (!isInCidr(address, cidr)) return false;
  const value = toNumber(address);
  return familyOf(cidr) === 6 || overlap(hostRangeOf(cidr), { first: value, last: value });
}

/** The gateway that Neutron gives an IPv4 subnet by default. */
export function gatewayOf(cidr: string): string | undefined {
  return familyOf(cidr) === 4 && prefixLengthOf(cidr) < 32 ? toAddress(hostRangeOf(cidr).first, 4) : undefined;
}

export function overlap(a: Range, b: Range): boolean {
  return a.first <= b.last && b.first <= a.last;
}

export function cidrsOverlap(a: string, b: string): boolean {
  return familyOf(a) === familyOf(b) && overlap(rangeOf(a), rangeOf(b));
}
