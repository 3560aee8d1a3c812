import { expect } from 'chai';
import { admin, api, createNetwork, createPort, expectAnswer, expectNeutronError, externalId, ids } from './cloud.js';
import { isZed, neutron, NO_SUCH_ID, once, portBody, reaches, routed, withQuota } from './cloud.js';

describe('Neutron', () => {
  const isolated = once(() => createNetwork('10.8.0.0/29'));
  const group = once(() => neutron.create('/security-groups', 'security_group', { name: 'nodes' }));

  it('lists its extensions', async () => {
    const aliases = (await neutron.get('/extensions')).body.extensions.map(({ alias }) => alias);
    expect(aliases).to.include.members(['standard-attr-tag', 'port-security', 'trunk', 'allowed-address-pairs']);
    expect(aliases).to.include.members(['extraroute', 'extraroute-atomic']);
    const recent = ['quota-check-limit-default', 'subnet-external-network'];
    expect(recent.filter((alias) => aliases.includes(alias))).to.eql(isZed ? [] : recent);
  });

  describe('lists', () => {
    const pair = once(async () => [
      await createPort({ name: 'one', description: 'first mark' }),
      await createPort({ name: 'two', description: 'second mark' }),
    ]);
    const found = async (query) => expectAnswer(await neutron.get(`/ports?${query}`), 200).ports;

    it('compare whole values without regard to case, and take any value of a repeated key', async () => {
      const [one, two] = await pair();
      expect(ids(await found('name=ONE'))).to.deep.equal([one.id]);
      expect(await found('description=mark')).to.be.empty;
      expect(ids(await found('description=first+mark&description=second+mark'))).to.have.members([one.id, two.id]);
      expect(ids(await found(`id=${one.id}&id=${NO_SUCH_ID}`))).to.deep.equal([one.id]);
      expect(ids(await found(`id=${one.id}&id=${two.id}`))).to.have.members([one.id, two.id]);
      expect(ids(await found(`fixed_ips=ip_address%3D${two.fixed_ips[0].ip_address}`))).to.deep.equal([two.id]);
    });

    it('give only the fields asked for, and page', async () => {
      const both = await pair();
      const { ports, ports_links } = (await neutron.get('/ports?name=one&name=two&fields=id&limit=1')).body;
      const rest = await found(new URL(ports_links.find(({ rel }) => rel === 'next').href).search.slice(1));
      expect([...ports, ...rest]).to.have.deep.members(both.map(({ id }) => ({ id })));
    });

    it('refuse an unknown filter', async () => expectAnswer(await neutron.get('/ports?colour=red'), 400, 'colour'));

    it(`show an external network ${isZed ? 'but not' : 'and'} its subnets`, async () => {
      const { network } = (await neutron.get(`/networks/${await externalId()}`)).body;
      expect(network.subnets).to.have.length(1);
      const { subnets } = (await neutron.get(`/subnets?network_id=${network.id}`)).body;
      expect(ids(subnets)).to.eql(isZed ? [] : network.subnets);
    });
  });

  describe('tags', () => {
    it('cannot be set at creation', async () => {
      expectAnswer(await neutron.post('/networks', { network: { tags: ['a'] } }), 400, 'not allowed in POST');
      expect((await createPort({ tags: ['a'] })).tags).to.be.empty;
    });

    it('are replaced as a set, of up to 255 characters each and with no duplicates', async () => {
      const path = `/networks/${(await isolated()).network.id}/tags`;
      expectAnswer(await neutron.put(path, { tags: ['a/b', 'x'.repeat(255)] }), 200);
      expectNeutronError(await neutron.put(path, { tags: ['x'.repeat(256)] }), 400, 'InvalidInput');
      expectNeutronError(await neutron.put(path, { tags: ['d', 'd'] }), 400, 'InvalidInput');
      expectAnswer(await neutron.put(path, { tags: ['Env=a', 'b'] }), 200);
      const count = async (query) => (await neutron.get(`/networks?${query}`)).body.networks.length;
      expect([await count('tags=Env=a,b'), await count('tags=b,c'), await count('tags-any=b,c')]).to.eql([1, 0, 1]);
    });

    it(`are compared ${isZed ? 'without' : 'with'} regard to case`, async () => {
      const path = `/ports/${(await createPort()).id}/tags`;
      expectAnswer(await neutron.put(path, { tags: ['Tier=a'] }), 200);
      expect((await neutron.get('/ports?tags=tier=A')).body.ports).to.have.length(isZed ? 1 : 0);
      expectAnswer(await neutron.delete(`${path}/tier=A`), isZed ? 204 : 404);
    });

    // Zed refuses this, but only after it has retried for minutes.
    if (!isZed) {
      it('may differ in case alone', async () => {
        const path = `/ports/${(await createPort()).id}/tags`;
        expectAnswer(await neutron.put(path, { tags: ['Env=b', 'env=b'] }), 200);
        expect((await neutron.get(path)).body.tags).to.have.members(['Env=b', 'env=b']);
      });
    }

    it('are edited singly, but not with a slash or the ending .json', async () => {
      const path = `/networks/${(await routed()).network.id}/tags`;
      for (const tag of ['k.v', 'k.json', 'gone']) expectAnswer(await neutron.put(`${path}/${tag}`), 201);
      expectAnswer(await neutron.put(`${path}/x%2Fy`), 404);
      expectAnswer(await neutron.delete(`${path}/gone`), 204);
      expectNeutronError(await neutron.delete(`${path}/gone`), 404, 'TagNotFound');
      expect((await neutron.get(path)).body.tags).to.have.members(['k', 'k.v']);
    });
  });

  describe('subnets and routers', () => {
    it('give a subnet its first address as gateway and the rest as a pool', async () => {
      const allocation_pools = [{ start: '10.8.0.2', end: '10.8.0.6' }];
      expect((await isolated()).subnet).to.deep.include({ gateway_ip: '10.8.0.1', allocation_pools });
    });

    it('refuse a second subnet with the same range', async () => {
      const subnet = { network_id: (await isolated()).network.id, ip_version: 4, cidr: '10.8.0.0/29' };
      expectAnswer(await neutron.post('/subnets', { subnet }), 400, 'overlaps with another subnet');
    });

    it('give a port an address of each family', async () => {
      const { network } = await createNetwork('10.9.0.0/24');
      const slaac = { ip_version: 6, cidr: 'fd00:9::/64', ipv6_address_mode: 'slaac', ipv6_ra_mode: 'slaac' };
      await neutron.create('/subnets', 'subnet', { network_id: network.id, ...slaac });
      const { fixed_ips } = await createPort({ network_id: network.id });
      expect(fixed_ips.map((ip) => ip.ip_address.slice(0, 7))).to.have.members(['10.9.0.', 'fd00:9:']);
    });

    it('join a subnet once, through a port of the router', async () => {
      const { router, subnet } = await routed();
      expect(router.external_gateway_info.external_fixed_ips).to.have.length(1);
      const again = await neutron.put(`/routers/${router.id}/add_router_interface`, { subnet_id: subnet.id });
      const reason = isZed ? 'Router already has a port on' : `overlaps with cidr ${subnet.cidr} of`;
      expectAnswer(again, 400, `${reason} subnet ${subnet.id}`);
      const { ports } = (await neutron.get(`/ports?device_id=${router.id}`)).body;
      expect(ports.map((port) => port.device_owner)).to.deep.equal(['network:router_interface']);
      expectNeutronError(await neutron.delete(`/ports/${ports[0].id}`), 409, 'ServicePortInUse');
      const other = { subnet_id: (await isolated()).subnet.id };
      const removal = await neutron.put(`/routers/${router.id}/remove_router_interface`, other);
      expectNeutronError(removal, 404, 'RouterInterfaceNotFoundForSubnet');
    });

    it('cannot be deleted while in use', async () => {
      const { router, subnet, network } = await routed();
      expectNeutronError(await neutron.delete(`/routers/${router.id}`), 409, 'RouterInUse');
      expectNeutronError(await neutron.delete(`/subnets/${subnet.id}`), 409, 'SubnetInUse');
      await createPort();
      expectNeutronError(await neutron.delete(`/networks/${network.id}`), 409, 'NetworkInUse');
    });

    it('go with their network', async () => {
      const { network, subnet } = await createNetwork('10.10.0.0/24');
      expectAnswer(await neutron.delete(`/networks/${network.id}`), 204);
      expectNeutronError(await neutron.get(`/subnets/${subnet.id}`), 404, 'SubnetNotFound');
    });
  });

  describe('ports', () => {
    const refusal = async (fields) => neutron.post('/ports', await portBody(fields));

    it("get the default group, and complete an address pair with the port's MAC", async () => {
      const port = await createPort({ allowed_address_pairs: [{ ip_address: '10.244.0.0/16' }] });
      expect(port.security_groups).to.have.length(1);
      expect(port.allowed_address_pairs).to.deep.equal([
        { ip_address: '10.244.0.0/16', mac_address: port.mac_address },
      ]);
    });

    it('refuse groups and address pairs without port security', async () => {
      const grouped = await refusal({ port_security_enabled: false, security_groups: [(await group()).id] });
      expectNeutronError(grouped, 400, 'PortSecurityAndIPRequiredForSecurityGroups');
      const paired = await refusal({
        port_security_enabled: false,
        allowed_address_pairs: [{ ip_address: '10.0.0.1' }],
      });
      expectNeutronError(paired, 409, 'AddressPairAndPortSecurityRequired');
    });

    it('refuse an address that is taken, an unknown attribute and a binding profile', async () => {
      expectNeutronError(
        await refusal({ fixed_ips: (await createPort()).fixed_ips }),
        409,
        'IpAddressAlreadyAllocated',
      );
      expectAnswer(await refusal({ colour: 'red' }), 400, 'colour');
      expectNeutronError(await refusal({ 'binding:profile': { trusted: true } }), 403, 'PolicyNotAuthorized');
      expectNeutronError(await refusal({ description: 'x'.repeat(256) }), 400, 'HTTPBadRequest');
    });

    it(`${isZed ? 'can' : 'cannot'} be given a quota below what is in use, unforced`, async () => {
      await createPort();
      const set = async (port) => admin('network').put(`/quotas/${(await api()).projectId}`, { quota: { port } });
      const answer = await set(0);
      await set(-1);
      expectAnswer(answer, ...(isZed ? [200] : [400, 'already used']));
    });

    it('run into a quota with 409', async () => {
      await createPort();
      const details = async () => (await neutron.get(`/quotas/${(await api()).projectId}/details`)).body.quota.port;
      const { used } = await details();
      await withQuota('network', '/quotas', 'quota', { port: used }, async () => {
        expectNeutronError(await refusal(), 409, 'OverQuota');
        expect(await details()).to.include({ limit: used, used });
      });
    });

    it('belong to one trunk, which must go first', async () => {
      const port_id = (await createPort()).id;
      const trunk = await neutron.create('/trunks', 'trunk', { port_id });
      expectAnswer(await neutron.post('/trunks', { trunk: { port_id } }), 409, 'in use');
      await reaches(neutron, `/ports/${port_id}`, { trunk_details: { trunk_id: trunk.id, sub_ports: [] } });
      expectNeutronError(await neutron.delete(`/ports/${port_id}`), 409, 'PortInUseAsTrunkParent');
      expectAnswer(await neutron.delete(`/trunks/${trunk.id}`), 204);
      expectAnswer(await neutron.delete(`/ports/${port_id}`), 204);
      expectNeutronError(await neutron.delete(`/ports/${port_id}`), 404, 'PortNotFound');
    });
  });

  describe('security groups', () => {
    const rule = async (port, fields) => ({
      ...{ security_group_id: (await group()).id, direction: 'ingress', protocol: 'tcp' },
      ...{ port_range_min: port, port_range_max: port, ...fields },
    });
    const add = (...rules) => neutron.post('/security-group-rules', { security_group_rules: rules });
    const rulesOf = async ({ id }) =>
      (await neutron.get(`/security-groups/${id}`)).body.security_group.security_group_rules;

    it('begin with two egress rules', async () => {
      const kinds = (await group()).security_group_rules.map(({ direction, ethertype }) => `${direction} ${ethertype}`);
      expect(kinds).to.have.members(['egress IPv4', 'egress IPv6']);
    });

    it('take rules in bulk, all or none, and no duplicate however it is written', async () => {
      expect(expectAnswer(await add(await rule(1), await rule(2)), 201).security_group_rules).to.have.length(2);
      const twin = await rule(1, { protocol: '6', remote_ip_prefix: '0.0.0.0/0', description: 'other' });
      expectNeutronError(await add(await rule(3), twin), 409, 'SecurityGroupRuleExists');
      expect((await rulesOf(await group())).map((each) => each.port_range_min)).not.to.include(3);
    });

    it('store a range of every port as none, and a bare address as a prefix', async () => {
      const wide = await rule(1, { protocol: 'UDP', port_range_max: 65_535, remote_ip_prefix: '10.1.2.3' });
      const [stored] = expectAnswer(await add(wide), 201).security_group_rules;
      expect(stored).to.include({ protocol: 'udp', port_range_min: null, remote_ip_prefix: '10.1.2.3/32' });
    });

    it('refuse a bulk of two groups, and lose the rules that name a deleted one', async () => {
      const other = await neutron.create('/security-groups', 'security_group', { name: 'other' });
      const mixed = await add(await rule(4), await rule(4, { security_group_id: other.id }));
      expectNeutronError(mixed, 400, 'SecurityGroupNotSingleGroupRules');
      expectAnswer(await add(await rule(5, { remote_group_id: other.id })), 201);
      expectAnswer(await neutron.delete(`/security-groups/${other.id}`), 204);
      expect((await rulesOf(await group())).map((each) => each.port_range_min)).not.to.include(5);
    });

    it('cannot be deleted while a port has them', async () => {
      const { id } = await group();
      await createPort({ security_groups: [id] });
      expectNeutronError(await neutron.delete(`/security-groups/${id}`), 409, 'SecurityGroupInUse');
    });
  });

  describe('floating IPs', () => {
    const create = async (fields) =>
      neutron.post('/floatingips', { floatingip: { floating_network_id: await externalId(), ...fields } });

    it('need a route to their port', async () => {
      const port = await createPort({ network_id: (await isolated()).network.id });
      expectNeutronError(await create({ port_id: port.id }), 404, 'ExternalGatewayForFloatingIPNotFound');
    });

    it('need a port with one IPv4 address, or to be told which', async () => {
      const { id: subnet_id } = (await routed()).subnet;
      const [none, two] = [
        await createPort({ fixed_ips: [] }),
        await createPort({ fixed_ips: [{ subnet_id }, { subnet_id }] }),
      ];
      expectAnswer(await create({ port_id: none.id }), 400, 'has no fixed IPv4 addresses');
      expectAnswer(await create({ port_id: two.id }), 400, 'has multiple fixed IPv4 addresses');
      const fixed_ip_address = two.fixed_ips[1].ip_address;
      expectAnswer(await create({ port_id: two.id, fixed_ip_address }), 201, `"${fixed_ip_address}"`);
    });

    it('cannot be asked for by address', async () => {
      expectNeutronError(await create({ floating_ip_address: '127.100.9.9' }), 403, 'PolicyNotAuthorized');
    });

    it('are one to a port, move between ports, hold the router and outlive the port', async () => {
      const { router, subnet } = await routed();
      const [first, second] = [await createPort(), await createPort()];
      const path = `/floatingips/${expectAnswer(await create({ port_id: first.id }), 201).floatingip.id}`;
      expectNeutronError(await create({ port_id: first.id }), 409, 'FloatingIPPortAlreadyAssociated');
      expectAnswer(await neutron.put(path, { floatingip: { port_id: second.id } }), 200, second.id);
      expectAnswer(await neutron.put(path, { floatingip: { description: 'kept' } }), 200, second.id);
      const removal = await neutron.put(`/routers/${router.id}/remove_router_interface`, { subnet_id: subnet.id });
      expectNeutronError(removal, 409, 'RouterInterfaceInUseByFloatingIP');
      expectAnswer(await neutron.delete(`/ports/${second.id}`), 204);
      await reaches(neutron, path, { port_id: null, status: 'DOWN' });
    });
  });
});
