import { join } from 'node:path';
import { Daemon } from '../lab/processes.js';
import type { Port } from '../sim/neutron/model.js';
import type { Region } from '../sim/region.js';
import { RUN } from './paths.js';
import type { Wanted } from './running.js';
import { tenantSubnets } from './switch.js';

const OPTIONS = ['--no-daemon', '--conf-file', '--port=0', '--leasefile-ro', '--dhcp-authoritative', '--no-ping'];

/** dnsmasq, as in Neutron, gives these ports their addresses. It names itself as the gateway. */
export function dhcp(region: Region, ports: Port[]): Wanted {
  const subnets = tenantSubnets(region).filter(({ enable_dhcp }) => enable_dhcp);
  const leases = ports.flatMap(({ mac_address, fixed_ips }) =>
    fixed_ips
      .filter(({ subnet_id }) => subnets.some(({ id }) => id === subnet_id))
      .map(({ ip_address }) => `--dhcp-host=${mac_address},${ip_address}`),
  );
  const ranges = subnets.map(({ cidr }) => `--dhcp-range=${cidr.replace(/\/.*/, '')},static,infinite`);
  const args = [...OPTIONS, ...ranges, ...leases];
  return {
    key: args.join(' '),
    async start() {
      const daemon = await new Daemon({ command: 'dnsmasq', args, logFile: join(RUN, 'dnsmasq.log') }).start();
      return () => daemon.stop();
    },
  };
}
