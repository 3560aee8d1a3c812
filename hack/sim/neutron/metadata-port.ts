import type { Call } from '../call.js';
import type { Region } from '../region.js';
import { allocate, release } from './fixed-ips.js';
import type { Network, Port } from './model.js';
import { createPort } from './ports.js';

const OWNER = 'network:distributed';

/** Whether it is the port from which OVN serves DHCP and metadata. Neutron deletes that with its network. */
export const isMetadataPort = (port: Port): boolean => port.device_owner === OWNER;

export function addMetadataPort(call: Call, { id }: Network): void {
  if (!call.region.settings.metadataPorts) return;
  createPort(call, { network_id: id, device_id: `ovnmeta-${id}`, device_owner: OWNER, port_security_enabled: false });
}

/** Gives a network's metadata port an address of each subnet that has DHCP, and of no other. */
export function addressMetadataPort(region: Region, networkId: string): void {
  const [port] = region.ports.by('device_id', `ovnmeta-${networkId}`);
  if (!port) return;
  const served = region.subnets.by('network_id', networkId).filter((subnet) => subnet.enable_dhcp);
  const kept = port.fixed_ips.filter((ip) => served.some(({ id }) => id === ip.subnet_id));
  const missing = served.filter(({ id }) => !kept.some((ip) => ip.subnet_id === id));
  release(
    region,
    port.fixed_ips.filter((ip) => !kept.includes(ip)),
  );
  const added = allocate(
    region,
    networkId,
    missing.map(({ id }) => ({ subnet_id: id })),
  );
  region.ports.update(port, { fixed_ips: [...kept, ...added] });
}
