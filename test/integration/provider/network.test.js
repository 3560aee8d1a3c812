import { expect } from 'chai';
import { addressOf, networkName } from '../../support/inspect.js';
import { cluster, named } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import { addNetwork, addRouter, addSubnet, externalNetwork, REFERENCES } from '../../support/seed.js';

const routedSubnets = async (t, router) =>
  (await t.owned('ports', { device_id: router.id })).flatMap(({ fixed_ips }) =>
    fixed_ips.map(({ subnet_id }) => subnet_id),
  );

story('a managed network', (step) => {
  const subnetSpec = { cidr: '10.6.0.0/24', allocationPools: [{ start: '10.6.0.100', end: '10.6.0.150' }] };

  step('has the subnet and settings of the spec, and a router to the external network', async (t) => {
    const { status } = await t.cluster({
      managedSubnets: [{ ...subnetSpec, dnsNameservers: ['192.0.2.53'] }],
      managedNetwork: { mtu: 1400 },
    });
    const name = networkName(t);
    const [network, subnet, router] = await Promise.all(
      ['networks', 'subnets', 'routers'].map((kind) => t.one(kind, { name })),
    );
    expect(network).to.include({ id: status.network.id, mtu: 1400, port_security_enabled: true });
    expect(subnet).to.deep.include({
      id: status.network.subnets[0].id,
      cidr: '10.6.0.0/24',
      dns_nameservers: ['192.0.2.53'],
      allocation_pools: subnetSpec.allocationPools,
    });
    expect(router.id).to.equal(status.router.id);
    expect(router.external_gateway_info.network_id)
      .to.equal((await externalNetwork(t.api)).id)
      .and.equal(status.externalNetwork.id);
    expect(await routedSubnets(t, router)).to.eql([subnet.id]);
  });

  step('follows an edit of its DNS servers', async (t) => {
    const dnsNameservers = ['192.0.2.54', '192.0.2.55'];
    await t.patch('OpenStackCluster', 'demo', { spec: { managedSubnets: [{ ...subnetSpec, dnsNameservers }] } });
    await t.eventually(async () => expect((await t.one('subnets')).dns_nameservers).to.eql(dnsNameservers));
  });

  step('refuses another range, naming the field', async (t) => {
    const spec = { managedSubnets: [{ ...subnetSpec, cidr: '10.6.0.0/16' }] };
    expect(await t.refusal(t.patch('OpenStackCluster', 'demo', { spec }))).to.include('spec.managedSubnets[0].cidr');
  });

  step('is deleted with the cluster, after its machines', async (t) => {
    await t.machine('m', {}, { controlPlane: true });
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql([]);
  });
});

describe("a cluster's network", () => {
  scenario('can be dual stack', async (t) => {
    await t.cluster({ managedSubnets: [{ cidr: '10.6.0.0/24' }, { cidr: 'fd00:6::/64', ipv6Mode: 'slaac' }] });
    expect(await t.one('subnets', { ip_version: 6 })).to.include({ ipv6_address_mode: 'slaac', ipv6_ra_mode: 'slaac' });
    expect(await routedSubnets(t, await t.one('routers'))).to.have.members(
      (await t.owned('subnets')).map(({ id }) => id),
    );
    const { status } = await t.machine('m');
    const addresses = status.addresses.filter(({ type }) => type === 'InternalIP').map(({ address }) => address);
    expect(addresses.join(' ')).to.match(/^10\.6\.0\.\d+ fd00:6:\S+$/);
  });

  scenario('can go without port security, and its ports then have no groups', async (t) => {
    await t.cluster({ managedNetwork: { enablePortSecurity: false } });
    await t.machine('m');
    expect((await t.one('networks')).port_security_enabled).to.equal(false);
    expect(await t.one('ports', { name: 'm-0' })).to.deep.include({
      port_security_enabled: false,
      security_groups: [],
    });
  });

  scenario('can go without an external network', async (t) => {
    await t.cluster({ enableExternalNetwork: false, apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.10' } });
    expect(await t.owned('routers')).to.eql([]);
    expect(await t.owned('floatingIPs')).to.eql([]);
  });

  scenario('names the candidates when the cloud has several external networks', { cloud: {} }, async (t) => {
    await addNetwork(t.admin, 'public-2', '127.101.0.0/24', { 'router:external': true });
    await t.apply(cluster());
    const { message } = await t.condition('OpenStackCluster', 'demo', 'Ready', 'False', 'public-2');
    expect(message).to.match(/public(?!-)/);
  });

  scenario('names the near miss of a network that does not exist', async (t) => {
    await addNetwork(t.api, 'backbone', '10.1.0.0/24');
    await t.apply(cluster({ managedSubnets: undefined, network: named('backbon') }));
    await t.condition('OpenStackCluster', 'demo', 'Ready', 'False', /"backbon".*"backbone"/);
  });

  for (const [way, refer] of Object.entries(REFERENCES)) {
    scenario(
      `takes its external network and router address by ${way}`,
      { cloud: { deniedPolicies: [] } },
      async (t) => {
        const external = await addNetwork(t.admin, 'public-2', '127.101.0.0/24', {
          'router:external': true,
          shared: true,
        });
        const managedRouter = { externalIPs: [{ subnet: refer(external.subnet), fixedIP: '127.101.0.77' }] };
        const { status } = await t.cluster({ externalNetwork: refer(external), managedRouter });
        expect((await t.one('routers')).external_gateway_info).to.deep.include({
          network_id: external.id,
          external_fixed_ips: [{ subnet_id: external.subnet.id, ip_address: '127.101.0.77' }],
        });
        expect(status.router.ips).to.eql(['127.101.0.77']);
        expect((await t.one('floatingIPs')).floating_network_id).to.equal(external.id);
      },
    );

    scenario(
      `can be an existing network, subnets and router, given by ${way}, which are left as they were`,
      async (t) => {
        const network = await addNetwork(t.api, 'existing', '10.1.0.0/24');
        const second = await addSubnet(t.api, network, '10.2.0.0/24', { name: 'second' });
        await addSubnet(t.api, network, '10.3.0.0/24', { name: 'unused' });
        const router = await addRouter(t.api, 'edge', network.subnet, second);
        const before = await t.snapshot();

        const { status } = await t.cluster({
          managedSubnets: undefined,
          network: refer(network),
          subnets: [refer(network.subnet), refer(second)],
          primarySubnet: refer(second),
          router: refer(router),
          tags: ['ours'],
        });
        expect(status.network.subnets.map(({ id }) => id)).to.eql([network.subnet.id, second.id]);
        expect(status.router.id).to.equal(router.id);
        await t.machine('m');
        expect(addressOf(await t.one('ports', { name: 'm-0', network_id: network.id }))).to.match(/^10\.2\.0\./);

        await t.delete('Cluster', 'demo');
        expect(await t.snapshot()).to.eql(before);
        expect((await t.one('networks')).tags).to.eql([]);
      },
    );
  }

  scenario('can be a managed subnet on an existing router, which is left as it was', async (t) => {
    const router = await addRouter(t.api, 'edge');
    const before = await t.snapshot();
    await t.cluster({ router: { id: router.id } });
    expect(await routedSubnets(t, await t.one('routers'))).to.eql([(await t.one('subnets')).id]);
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql(before);
  });
});
