import { expect } from 'chai';
import { admin, api, createNetwork, createPort, expectAnswer, expectNeutronError, isZed, neutron } from './cloud.js';
import { reaches } from './cloud.js';

describe('What else uses a network', () => {
  it(`is ${isZed ? 'no port' : "OVN's metadata port, with an address where there is DHCP"}, when it is new`, async () => {
    const { network, subnet } = await createNetwork('10.24.0.0/24');
    const plain = { network_id: network.id, ip_version: 4, cidr: '10.25.0.0/24', enable_dhcp: false };
    await neutron.create('/subnets', 'subnet', plain);
    const { ports } = (await neutron.get(`/ports?network_id=${network.id}`)).body;
    const metadataPort = [
      'network:distributed',
      `ovnmeta-${network.id}`,
      [{ subnet_id: subnet.id, ip_address: '10.24.0.2' }],
    ];
    expect(ports.map((port) => [port.device_owner, port.device_id, port.fixed_ips])).to.eql(
      isZed ? [] : [metadataPort],
    );
    expectAnswer(await neutron.delete(`/subnets/${subnet.id}`), 204);
    expectAnswer(await neutron.delete(`/networks/${network.id}`), 204);
  });

  it("is a route, which holds the router's interface on its next hop's subnet", async () => {
    const { subnet } = await createNetwork('10.26.0.0/24');
    const path = `/routers/${(await neutron.create('/routers', 'router', {})).id}`;
    const edit = (action, ...routes) => neutron.put(`${path}${action}`, { router: { routes } });
    const removeInterface = () => neutron.put(`${path}/remove_router_interface`, { subnet_id: subnet.id });
    const [one, two] = [1, 2].map((n) => ({ destination: `10.244.${n}.0/24`, nexthop: '10.26.0.9' }));

    expectNeutronError(await edit('', one), 400, 'InvalidRoutes');
    expectAnswer(await neutron.put(`${path}/add_router_interface`, { subnet_id: subnet.id }), 200);
    expectAnswer(await edit('', one), 200);
    expect(expectAnswer(await edit('/add_extraroutes', one, two), 200).router.routes).to.have.deep.members([one, two]);
    expect(expectAnswer(await edit('/remove_extraroutes', one), 200).router.routes).to.eql([two]);
    expectNeutronError(await removeInterface(), 409, 'RouterInterfaceInUseByRoute');
    expectAnswer(await edit('/remove_extraroutes', one, two), 200);
    expectAnswer(await removeInterface(), 200);
  });

  it("is a trunk's subport, which stays when the trunk goes and no longer says whose it was", async () => {
    const [parent, child] = [await createPort(), await createPort()];
    const path = `/ports/${child.id}`;
    const trunk = await neutron.create('/trunks', 'trunk', { port_id: parent.id });
    const sub_ports = [{ port_id: child.id, segmentation_type: 'vlan', segmentation_id: 7 }];
    expectAnswer(await neutron.put(`/trunks/${trunk.id}/add_subports`, { sub_ports }), 200);
    // It is the back end that sets the owner.
    if (!isZed) await reaches(neutron, path, { device_owner: 'trunk:subport', device_id: '' });
    expectNeutronError(await neutron.delete(path), 409, 'PortInUseAsSubPort');
    expectAnswer(await neutron.delete(`/trunks/${trunk.id}`), 204);
    await reaches(neutron, path, { device_owner: '', device_id: '' });
    expectAnswer(await neutron.delete(path), 204);
  });

  it("is another project, which may choose a port's subnet but not its addresses or its security", async () => {
    const owner = admin('network');
    const network = await owner.create('/networks', 'network', {
      name: `for-${(await api()).projectId}`,
      shared: true,
    });
    const network_id = network.id;
    try {
      const subnet = await owner.create('/subnets', 'subnet', { network_id, ip_version: 4, cidr: '10.27.0.0/24' });
      const pairs = { allowed_address_pairs: [{ ip_address: '10.27.0.9' }] };
      const refused = [
        pairs,
        { allowed_address_pairs: [] },
        { fixed_ips: [{ ip_address: '10.27.0.9' }] },
        { mac_address: 'fa:16:3e:ff:ff:01' },
        { port_security_enabled: false },
      ];
      for (const fields of refused) {
        const answer = await neutron.post('/ports', { port: { network_id, ...fields } });
        expectNeutronError(answer, 403, 'PolicyNotAuthorized');
      }
      const { id } = await createPort({ network_id, fixed_ips: [{ subnet_id: subnet.id }] });
      expectNeutronError(await neutron.put(`/ports/${id}`, { port: pairs }), 403, 'PolicyNotAuthorized');
    } finally {
      const { ports } = (await owner.get(`/ports?network_id=${network_id}`)).body;
      for (const { id } of ports) await owner.delete(`/ports/${id}`);
      await owner.delete(`/networks/${network_id}`);
    }
  });
});
