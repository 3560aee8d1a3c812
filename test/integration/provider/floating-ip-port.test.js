import { expect } from 'chai';
import { scenario } from '../../support/scenario.js';
import { addNetwork, addRouter, addSubnet } from '../../support/seed.js';
import { FROM_POOL, INTERNAL_API, onNetwork, pool } from '../scenarios/steps.js';

describe("A pool's floating IP", () => {
  scenario('passes over a first port that has no IPv4 address', async (t) => {
    const ipv6 = await addNetwork(t.api, 'ipv6', 'fd00:1::/64');
    await t.apply(pool());
    await t.cluster(INTERNAL_API);
    await t.machine('m', { ...FROM_POOL, ports: [{ network: { id: ipv6.id } }, {}] });
    expect((await t.one('floatingIPs')).port_id).to.equal((await t.one('ports', { name: 'm-1' })).id);
  });

  scenario("goes to the one of a port's IPv4 addresses that a router leads to", async (t) => {
    const network = await addNetwork(t.api, 'nodes', '10.1.0.0/24');
    const routed = await addSubnet(t.api, network, '10.6.0.0/24');
    await addRouter(t.api, 'gateway', routed);
    await t.apply(pool());
    await t.cluster({ ...onNetwork(network), ...INTERNAL_API });
    const fixedIPs = [network.subnet, routed].map(({ id }) => ({ subnet: { id } }));
    await t.machine('m', { ...FROM_POOL, ports: [{ fixedIPs }] });
    expect((await t.one('floatingIPs')).fixed_ip_address).to.match(/^10\.6\.0\./);
  });
});
