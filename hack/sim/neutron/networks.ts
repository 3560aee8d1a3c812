import { z } from 'zod';
import type { Call, Routes } from '../call.js';
import { fail } from '../refusal.js';
import type { Region } from '../region.js';
import { AddressPool, bounds, contains, overlap, toAddress, toNumber, type Range } from './addresses.js';
import { collection, find, standard } from './collection.js';
import { isAutomatic } from './fixed-ips.js';
import { addMetadataPort, addressMetadataPort, isMetadataPort } from './metadata-port.js';
import { networkEdit, networkInput, subnetEdit, subnetInput, type Subnet } from './model.js';
import { networks, subnets } from './network-kinds.js';

const invalid = (reason: string): never => fail(400, `Invalid input for operation: ${reason}.`, 'InvalidInput');

function checkPools(range: string, gateway: string | null, pools: Range[]): void {
  for (const { start, end } of pools) {
    if (!contains(range, start) || !contains(range, end) || toNumber(start) > toNumber(end)) {
      const message = `The allocation pool ${start}-${end} spans beyond the subnet cidr ${range}.`;
      fail(400, message, 'OutOfBoundsAllocationPool');
    }
    if (gateway && toNumber(start) <= toNumber(gateway) && toNumber(gateway) <= toNumber(end)) {
      const message = `Gateway ip ${gateway} conflicts with allocation pool ${start}-${end}.`;
      fail(409, message, 'GatewayConflictWithAllocationPools');
    }
  }
}

function createSubnet(call: Call, input: z.infer<typeof subnetInput>): Subnet {
  const { region } = call;
  const network = find(call, networks, input.network_id);
  const { first, last, version, canonical } = bounds(input.cidr);
  if (version !== input.ip_version) invalid(`Cidr ${input.cidr} does not match the IP version ${input.ip_version}`);
  if (version === 4 && (input.ipv6_address_mode ?? input.ipv6_ra_mode)) {
    invalid('ipv6_ra_mode and ipv6_address_mode are not valid when ip_version is 4');
  }
  if (isAutomatic(input) && !canonical.endsWith('/64')) {
    invalid(`Invalid CIDR ${canonical} for IPv6 address mode. The EUI-64 address format requires the prefix to be /64`);
  }
  if (region.subnets.by('network_id', network.id).some((other) => overlap(other.cidr, canonical))) {
    invalid(`Requested subnet with cidr: ${canonical} for network: ${network.id} overlaps with another subnet`);
  }
  const gateway_ip = input.gateway_ip === undefined ? toAddress(first + 1n, version) : input.gateway_ip;
  const whole = { start: toAddress(first + 2n, version), end: toAddress(version === 4 ? last - 1n : last, version) };
  if (input.allocation_pools) checkPools(canonical, gateway_ip, input.allocation_pools);
  const subnet = region.subnets.add({
    ...standard(call),
    name: '',
    enable_dhcp: true,
    dns_nameservers: [],
    host_routes: [],
    ipv6_address_mode: null,
    ipv6_ra_mode: null,
    allocation_pools: [whole],
    ...input,
    cidr: canonical,
    gateway_ip,
  });
  region.addressPools.set(subnet.id, new AddressPool(subnet, subnet.allocation_pools));
  network.subnets.push(subnet.id);
  addressMetadataPort(region, network.id);
  return subnet;
}

function dropSubnet(region: Region, subnet: Subnet): void {
  region.subnets.remove(subnet);
  region.addressPools.delete(subnet.id);
  const network = region.networks.get(subnet.network_id);
  if (network) network.subnets = network.subnets.filter((id) => id !== subnet.id);
}

export const networkRoutes: Routes = {
  ...collection(networks, {
    createInput: networkInput,
    updateInput: networkEdit,
    create(call, input) {
      if ((input.shared || input['router:external']) && !call.admin) {
        fail(
          403,
          '(rule:create_network and rule:create_network:shared) is disallowed by policy',
          'PolicyNotAuthorized',
        );
      }
      const network = call.region.networks.add({
        ...standard(call),
        name: '',
        status: 'ACTIVE',
        admin_state_up: true,
        port_security_enabled: true,
        mtu: 1450,
        dns_domain: '',
        shared: false,
        'router:external': false,
        subnets: [],
        ...input,
      });
      addMetadataPort(call, network);
      return network;
    },
    update: (_call, _network, input) => input,
    remove({ region }, network) {
      const all = region.ports.by('network_id', network.id);
      const ports = all.filter((port) => !isMetadataPort(port)).map((port) => port.id);
      if (ports.length > 0) {
        const reason = `There are one or more ports still in use on the network, id for these ports is: ${ports.join()}.`;
        fail(409, `Unable to complete operation on network ${network.id}. ${reason}`, 'NetworkInUse');
      }
      for (const subnet of region.subnets.by('network_id', network.id)) dropSubnet(region, subnet);
      for (const port of all) region.ports.remove(port);
      region.networks.remove(network);
    },
  }),
  ...collection(subnets, {
    createInput: subnetInput,
    updateInput: subnetEdit,
    create: createSubnet,
    update({ region }, subnet, input) {
      subnet.enable_dhcp = input.enable_dhcp ?? subnet.enable_dhcp;
      addressMetadataPort(region, subnet.network_id);
      return input;
    },
    remove({ region }, subnet) {
      const ports = region.ports.by('subnet', subnet.id);
      const users = ports.filter((port) => !isMetadataPort(port));
      if (users.some((port) => !isAutomatic(subnet) || port.device_owner === 'network:router_interface')) {
        const reason = 'One or more ports have an IP allocation from this subnet.';
        fail(409, `Unable to complete operation on subnet ${subnet.id}: ${reason}`, 'SubnetInUse');
      }
      for (const port of ports) {
        region.ports.update(port, { fixed_ips: port.fixed_ips.filter((ip) => ip.subnet_id !== subnet.id) });
      }
      dropSubnet(region, subnet);
    },
  }),
};
