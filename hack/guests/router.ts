// The lab's own namespace is every router and the external network. The tests run in it too.
import { writeFileSync } from 'node:fs';
import { run } from '../lab/processes.js';
import type { Subnet } from '../sim/neutron/model.js';
import { routerBetween } from '../sim/neutron/routers.js';
import type { Region } from '../sim/region.js';
import { ip } from './namespaces.js';
import type { Wanted } from './running.js';
import { routerLinkOf, tenantSubnets } from './switch.js';

export const EXTERNAL_CIDR = '172.24.4.0/24';
/** Where OpenStack's APIs are: the gateway of the external network, which Neutron gives to nobody else. */
export const API_ADDRESS = '172.24.4.1';
export const METADATA_ADDRESS = '169.254.169.254';

export async function createRouter(): Promise<void> {
  writeFileSync('/proc/sys/net/ipv4/ip_forward', '1');
  // All of the external network is local, so a floating IP that leads nowhere refuses connections.
  const prefix = EXTERNAL_CIDR.replace(/.*\//, '');
  await ip([`address add ${API_ADDRESS}/${prefix} dev lo`, `address add ${METADATA_ADDRESS}/32 dev lo`]);
}

/** Gives the lab's namespace an address on a network. */
export function addressOn(networkId: string, cidr: string): Wanted {
  const where = `${cidr} dev ${routerLinkOf(networkId)}`;
  return {
    key: `address ${where}`,
    async start() {
      await ip([`address add ${where}`]);
      return () => ip([`address delete ${where}`]);
    },
  };
}

export function gateways(region: Region): Wanted[] {
  const subnets = tenantSubnets(region);
  if (new Set(subnets.map(({ cidr }) => cidr)).size < subnets.length) {
    throw new Error('guests share one router, so no two subnets may have the same CIDR at the same time');
  }
  return subnets.flatMap(({ network_id, gateway_ip, cidr }) =>
    gateway_ip ? addressOn(network_id, cidr.replace(/.*\//, `${gateway_ip}/`)) : [],
  );
}

/** The address that a subnet's packets have on the external network, if a router leads there. */
function externalAddressOf(region: Region, subnet: Subnet): string | undefined {
  const [router] = region.networks
    .where({ 'router:external': true })
    .flatMap(({ id }) => routerBetween(region, subnet, id) ?? []);
  return router?.external_gateway_info?.external_fixed_ips[0]?.ip_address;
}

/** Networks reach each other only by floating IPs, and the external network only through a router. */
export function routing(region: Region): Wanted {
  const subnets = tenantSubnets(region).map((subnet) => ({ ...subnet, external: externalAddressOf(region, subnet) }));
  const floatingIPs = region.floatingIPs.all().filter(({ fixed_ip_address }) => fixed_ip_address);
  const rules = [
    '*raw',
    ...subnets.flatMap(({ cidr, external }) =>
      external ? [] : `-A PREROUTING -s ${cidr} -d ${EXTERNAL_CIDR} -j DROP`,
    ),
    'COMMIT',
    '*nat',
    ...floatingIPs.flatMap(({ floating_ip_address: floating, fixed_ip_address: fixed }) =>
      ['PREROUTING', 'OUTPUT'].map((chain) => `-A ${chain} -d ${floating} -j DNAT --to-destination ${fixed ?? ''}`),
    ),
    ...subnets.flatMap(({ cidr, external }) =>
      external ? `-A POSTROUTING -s ${cidr} -m conntrack --ctstate DNAT -j SNAT --to-source ${external}` : [],
    ),
    'COMMIT',
    '*filter',
    '-A FORWARD -m conntrack ! --ctstate DNAT -j DROP',
    'COMMIT',
    '',
  ].join('\n');
  return { key: rules, start: () => run('iptables-restore', [], { input: rules }).then(() => undefined) };
}
