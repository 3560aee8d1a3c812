// In each case the field under test is all that tells the wanted resource from a decoy.

import { expect } from 'chai';
import { machine } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';
import { addNetwork, addSubnet } from '../../support/seed.js';

const WANTED = { description: 'wanted', tags: ['a', 'b'] };
const DECOY = { description: 'decoy', tags: ['a', 'c'] };

const COMMON_FILTERS = [
  { description: 'wanted' },
  { tags: ['a', 'b'] },
  { tagsAny: ['b', 'z'] },
  { notTags: ['a', 'c'] },
  { notTagsAny: ['c', 'z'] },
];

/** Boots a machine with these ports, and gives them as the cloud has them. */
async function portsFor(t, name, ports) {
  await t.machine(name, { ports });
  return Promise.all(ports.map((_, index) => t.one('ports', { name: `${name}-${index}` })));
}

story('a filter', { cloud: {} }, (step) => {
  step('finds a network by description and by tags', async (t) => {
    await t.cluster();
    await addNetwork(t.api, 'twin', '10.2.0.0/24', DECOY);
    const wanted = await addNetwork(t.api, 'twin', '10.1.0.0/24', WANTED);
    const ports = COMMON_FILTERS.map((filter) => ({ network: { filter: { name: 'twin', ...filter } } }));
    for (const port of await portsFor(t, 'networks', ports)) expect(port.network_id, port.name).to.equal(wanted.id);
  });

  step('that finds several names them, and nothing is created', async (t) => {
    await t.apply(machine('ambiguous', { ports: [{ network: { filter: { name: 'twin' } } }] }));
    const { message } = await t.condition('OpenStackMachine', 'ambiguous', 'Ready', 'False', 'twin');
    for (const { id } of await t.owned('networks', { name: 'twin' })) expect(message).to.include(id);
    expect(await t.owned('ports', { name: 'ambiguous-0' })).to.eql([]);
  });

  step('finds a subnet by description, tags, range and gateway', async (t) => {
    const network = await addNetwork(t.api, 'many', '10.3.0.0/24');
    await addSubnet(t.api, network, '10.4.0.0/24', { name: 'sibling', ...DECOY });
    const wanted = await addSubnet(t.api, network, '10.5.0.0/24', {
      name: 'sibling',
      gateway_ip: '10.5.0.254',
      ...WANTED,
    });
    const filters = [...COMMON_FILTERS, { cidr: '10.5.0.0/24' }, { gatewayIP: '10.5.0.254' }];
    const ports = filters.map((filter) => ({ fixedIPs: [{ subnet: { filter: { name: 'sibling', ...filter } } }] }));
    for (const port of await portsFor(t, 'subnets', ports)) {
      expect(
        port.fixed_ips.map(({ subnet_id }) => subnet_id),
        port.name,
      ).to.eql([wanted.id]);
    }
  });

  step('finds a subnet by address family and IPv6 modes', async (t) => {
    const decoy = await addNetwork(t.api, 'family', '10.8.0.0/24');
    const network = await addNetwork(t.api, 'six', 'fd00:1::/64');
    const modes = { ipv6_address_mode: 'dhcpv6-stateful', ipv6_ra_mode: 'dhcpv6-stateful' };
    const wanted = await addSubnet(t.api, network, 'fd00:2::/64', { name: decoy.subnet.name, ...modes });
    const filters = [{ ipVersion: 6 }, { ipv6AddressMode: 'dhcpv6-stateful' }, { ipv6RAMode: 'dhcpv6-stateful' }];
    const ports = filters.map((filter) => ({ fixedIPs: [{ subnet: { filter: { name: 'family', ...filter } } }] }));
    for (const port of await portsFor(t, 'families', ports)) {
      expect(
        port.fixed_ips.map(({ subnet_id }) => subnet_id),
        port.name,
      ).to.eql([wanted.id]);
    }
  });

  step('finds a network or a subnet by project', async (t) => {
    await addNetwork(t.api, 'common', '10.9.0.0/24');
    const wanted = await addNetwork(t.admin, 'common', '10.10.0.0/24', { shared: true });
    const filter = { name: 'common', projectID: t.admin.projectId };
    const ports = await portsFor(t, 'projects', [{ network: { filter } }, { fixedIPs: [{ subnet: { filter } }] }]);
    for (const port of ports) expect(port.network_id, port.name).to.equal(wanted.id);
  });
});
