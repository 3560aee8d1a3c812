import { expect } from 'chai';
import { addCheckedBalancer, wholeListener } from '../support/ovn.js';
import { api, createNetwork, deleteBalancer, expectAnswer, expectNeutronError, isZed } from './cloud.js';
import { BALANCERS, neutron, octavia, once, postBalancer, settled, withQuota } from './cloud.js';

describe('A refused load balancer', () => {
  const place = once(() => createNetwork('10.21.0.0/24', { enable_dhcp: false }));
  const post = async (fields) => postBalancer({ vip_subnet_id: (await place()).subnet.id, ...fields });

  /** Gives the port that still holds the address, after checking that it is in the way of a second try. */
  async function leftAt(vip_address, provider) {
    const { network } = await place();
    expect((await octavia.get(`${BALANCERS}?vip_network_id=${network.id}`)).body.loadbalancers).to.be.empty;
    const { ports } = (await neutron.get(`/ports?network_id=${network.id}&fixed_ips=ip_address%3D${vip_address}`)).body;
    expect(ports).to.have.length(1);
    expectAnswer(await post({ provider, vip_address }), isZed ? 500 : 409, 'already allocated');
    expectAnswer(await neutron.delete(`/ports/${ports[0].id}`), 204);
    return ports[0];
  }

  it("leaves amphora's VIP port, when a part is over its quota", async () => {
    await withQuota('load-balancer', '/lbaas/quotas', 'quota', { listener: 0 }, async () => {
      const answer = await post({ vip_address: '10.21.0.10', listeners: [wholeListener('ROUND_ROBIN')] });
      expectAnswer(answer, 403, 'Quota has been met');
    });
    const port = await leftAt('10.21.0.10', 'amphora');
    expect(port).to.include({ name: `octavia-${port.device_id}`, device_owner: 'Octavia' });
  });

  if (!isZed) {
    const unsupported = {
      'allowed CIDRs': ['10.21.0.11', wholeListener('SOURCE_IP_PORT', { allowed_cidrs: ['10.0.0.0/8'] })],
      ROUND_ROBIN: ['10.21.0.12', wholeListener('ROUND_ROBIN')],
    };
    for (const [what, [vip_address, refused]] of Object.entries(unsupported)) {
      it(`leaves OVN's VIP port, when it asks for ${what}`, async () => {
        expectAnswer(await post({ provider: 'ovn', vip_address, listeners: [refused] }), 501, 'does not support');
        const port = await leftAt(vip_address, 'ovn');
        expect(port).to.include({ name: port.device_id.replace('lb-', 'ovn-lb-vip-'), device_owner: 'ovn-lb:vip' });
      });
    }
  }
});

const checkedFrom = async (source) => addCheckedBalancer(await api(), source);

if (!isZed) {
  describe('The OVN provider', () => {
    const neighbour = once(() => checkedFrom('10.22.0.21'));

    it('checks health from a port of its own', async () => {
      const { subnet, monitorPorts } = await neighbour();
      const [port] = await monitorPorts();
      expect(port).to.include({ name: `ovn-lb-hm-${subnet.id}`, device_owner: 'ovn-lb-hm:distributed' });
      expect(port.fixed_ips).to.eql([{ subnet_id: subnet.id, ip_address: '10.22.0.21' }]);
    });

    it("refuses a member outside the VIP's subnet, unless it names its own", async () => {
      const { network, balancer, members } = await neighbour();
      await settled(balancer);
      const other = { network_id: network.id, ip_version: 4, cidr: '10.23.0.0/24', enable_dhcp: false };
      const subnet_id = (await neutron.create('/subnets', 'subnet', other)).id;
      const member = { address: '10.23.0.5', protocol_port: 6443 };
      expectAnswer(await octavia.post(members, { member }), 501, 'Subnet is required');
      expectAnswer(await octavia.post(members, { member: { ...member, subnet_id } }), 201);
      await settled(balancer);
    });

    it("leaves that port if its address is part of another network's, where it blocks the subnet", async () => {
      await neighbour();
      const { subnet, balancer, backEnd, monitorPorts } = await checkedFrom('10.22.0.2');
      await deleteBalancer(balancer);
      expectAnswer(await neutron.delete(`/ports/${backEnd.id}`), 204);
      expectNeutronError(await neutron.delete(`/subnets/${subnet.id}`), 409, 'SubnetInUse');
      const [left] = await monitorPorts();
      expectAnswer(await neutron.delete(`/ports/${left.id}`), 204);
      expectAnswer(await neutron.delete(`/subnets/${subnet.id}`), 204);
    });

    it('otherwise removes that port with the load balancer', async () => {
      const { balancer, monitorPorts } = await neighbour();
      await deleteBalancer(balancer);
      expect(await monitorPorts()).to.be.empty;
    });
  });
}
