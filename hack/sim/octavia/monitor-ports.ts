import type { Call } from '../call.js';
import type { Port } from '../neutron/model.js';
import { createPort, removePort } from '../neutron/ports.js';
import type { Region } from '../region.js';
import type { LoadBalancer, Member } from './model.js';

const portName = (subnetId: string): string => `ovn-lb-hm-${subnetId}`;
const addressOf = (port: Port): string => port.fixed_ips[0]?.ip_address ?? '';

function addMapping(call: Call, { id, project_id, loadbalancer_id, address }: Member, subnet_id: string): void {
  const { ports, monitorMappings } = call.region;
  const target = ports.by('subnet', subnet_id).find((port) => port.fixed_ips.some((ip) => ip.ip_address === address));
  if (!target) return;
  const name = portName(subnet_id);
  const port =
    ports.by('name', name)[0] ??
    createPort(
      { ...call, projectId: target.project_id, admin: true },
      {
        name,
        network_id: target.network_id,
        fixed_ips: [{ subnet_id }],
        device_id: name,
        device_owner: 'ovn-lb-hm:distributed',
        port_security_enabled: false,
      },
    );
  monitorMappings.add({ id, project_id, loadbalancer_id, subnet_id, source: addressOf(port) });
}

function cleanUp(region: Region, subnetId: string): void {
  if (region.settings.monitorPortStays) return;
  for (const port of region.ports.by('name', portName(subnetId))) {
    // The provider compares text, over the whole cloud: 10.6.0.21 in another project keeps 10.6.0.2 here.
    if (!region.monitorMappings.all().some(({ source }) => source.includes(addressOf(port)))) removePort(region, port);
  }
}

/** Makes and removes the ports that the OVN provider checks health from, after a change to a load balancer. */
export function syncMonitorPorts(call: Call, balancer: LoadBalancer): void {
  const { region } = call;
  if (balancer.provider !== 'ovn') return;
  const checked = region.pools
    .by('loadbalancer_id', balancer.id)
    .filter((pool) => region.monitors.count('pool_id', pool.id) > 0)
    .flatMap((pool) => region.members.by('pool_id', pool.id));
  for (const member of checked) {
    if (!region.monitorMappings.get(member.id)) addMapping(call, member, member.subnet_id ?? balancer.vip_subnet_id);
  }
  for (const mapping of region.monitorMappings.by('loadbalancer_id', balancer.id)) {
    if (checked.some(({ id }) => id === mapping.id)) continue;
    region.monitorMappings.remove(mapping);
    cleanUp(region, mapping.subnet_id);
  }
}
