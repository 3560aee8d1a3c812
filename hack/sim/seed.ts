import type { Cloud } from './cloud.js';

/** Gives a region what the OpenStack lab has. */
export function seed(cloud: Cloud, name: string): void {
  const region = cloud.region(name);
  for (const zone of ['az1', 'az2', 'az3']) {
    for (const number of [1, 2]) region.hosts.set(`${zone}-host${number}`, zone);
  }
  cloud.addImage({ name: 'ubuntu-24.04', tags: ['lab'] }, name);
  cloud.addFlavor({ name: 'm1.small', vcpus: 1, ram: 2048, disk: 20 }, name);
  cloud.addFlavor({ name: 'm1.medium', vcpus: 2, ram: 4096, disk: 40 }, name);

  const asAdmin = { project: 'admin', region: name };
  cloud.call('network', 'POST', '/networks', { network: { name: 'public', 'router:external': true } }, asAdmin);
  const network_id = region.networks.all()[0]?.id;
  const subnet = { name: 'public', network_id, ip_version: 4, cidr: '127.100.0.0/20', enable_dhcp: false };
  cloud.call('network', 'POST', '/subnets', { subnet }, asAdmin);
}
