import ipaddr from 'ipaddr.js';

export function familyOf(addressOrCidr: string): 4 | 6 {
  return addressOrCidr.includes(':') ? 6 : 4;
}

/** One spelling for each range, as the cloud would store it. A bare address is a range of one. */
export function normalCidr(text: string): string {
  const cidr = text.includes('/') ? text : `${text}/${familyOf(text) === 4 ? 32 : 128}`;
  if (!ipaddr.isValidCIDR(cidr)) return text;
  const network = (familyOf(cidr) === 4 ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(cidr);
  return `${network.toString()}/${ipaddr.parseCIDR(cidr)[1]}`;
}

export function isInCidr(address: string, cidr: string): boolean {
  if (!ipaddr.isValid(address) || !ipaddr.isValidCIDR(cidr) || familyOf(address) !== familyOf(cidr)) return false;
  return ipaddr.parse(address).match(ipaddr.parseCIDR(cidr));
}

/** IPv6 has many spellings for one address. */
export function isSameAddress(a: string, b: string): boolean {
  return normalCidr(a) === normalCidr(b);
}
