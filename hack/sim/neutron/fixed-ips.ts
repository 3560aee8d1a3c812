import { fail } from '../refusal.js';
import type { Region } from '../region.js';
import { contains } from './addresses.js';
import type { FixedIP, Subnet } from './model.js';

/** Whether every port of its network gets an address from it, asked for or not. */
export const isAutomatic = ({ ipv6_address_mode: mode }: Pick<Partial<Subnet>, 'ipv6_address_mode'>): boolean =>
  mode === 'slaac' || mode === 'dhcpv6-stateless';

export function release(region: Region, addresses: FixedIP[]): void {
  for (const { subnet_id, ip_address } of addresses) region.addressPools.get(subnet_id)?.release(ip_address);
}

function subnetFor(subnets: Subnet[], networkId: string, { subnet_id, ip_address }: Partial<FixedIP>): Subnet {
  const subnet = subnets.find(
    ({ id, cidr }) => id === (subnet_id ?? id) && (ip_address === undefined || contains(cidr, ip_address)),
  );
  if (subnet && (subnet_id ?? ip_address)) return subnet;
  if (ip_address === undefined) {
    const reason = `Failed to create port on network ${networkId}, because fixed_ips included invalid subnet`;
    return fail(400, `Invalid input for operation: ${reason} ${subnet_id ?? ''}.`, 'InvalidInput');
  }
  const message = `IP address ${ip_address} is not a valid IP for any of the subnets on the specified network.`;
  return fail(400, message, 'InvalidIpForNetwork');
}

/** Takes the addresses asked for or, if none is, one of each family. All of them or none. */
export function allocate(region: Region, networkId: string, wanted?: Partial<FixedIP>[]): FixedIP[] {
  const subnets = region.subnets.by('network_id', networkId);
  const taken: FixedIP[] = [];
  const takeFrom = (choices: Subnet[], address?: string): void => {
    for (const { id } of choices) {
      const pool = region.addressPools.get(id);
      const ip_address = address === undefined ? pool?.takeNext() : pool?.take(address);
      if (ip_address === undefined) continue;
      taken.push({ subnet_id: id, ip_address });
      return;
    }
    if (choices.length === 0) return;
    fail(409, `No more IP addresses available on network ${networkId}.`, 'IpAddressGenerationFailure');
  };
  try {
    if (wanted) {
      for (const request of wanted) takeFrom([subnetFor(subnets, networkId, request)], request.ip_address);
    } else {
      for (const version of [4, 6]) takeFrom(subnets.filter((s) => s.ip_version === version && !isAutomatic(s)));
      for (const subnet of subnets.filter(isAutomatic)) takeFrom([subnet]);
    }
  } catch (error) {
    release(region, taken);
    throw error;
  }
  return taken;
}
