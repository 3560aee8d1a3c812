// How damage shows in the lists that the manager polls.
import { expect } from 'chai';
import { eventually } from '#hack/lab/wait.js';
import { wholeListener } from '../support/ovn.js';
import { BALANCERS, createPort, createServer, deleteBalancer, expectAnswer, externalId, gone } from './cloud.js';
import { ids, isZed, neutron, NO_SUCH_ID, nova, octavia, postBalancer, reaches, routed, settled } from './cloud.js';

describe('Damage shows in', () => {
  it("Neutron's lists by id, which leave out what is gone and take in what is shared", async () => {
    const { network, subnet, router } = await routed();
    const port = await createPort();
    const resources = {
      networks: [network.id, await externalId()],
      subnets: [subnet.id],
      routers: [router.id],
      ports: [port.id],
      trunks: [(await neutron.create('/trunks', 'trunk', { port_id: port.id })).id],
      'security-groups': [(await neutron.create('/security-groups', 'security_group', { name: 'by-id' })).id],
      floatingips: [
        (await neutron.create('/floatingips', 'floatingip', { floating_network_id: await externalId() })).id,
      ],
    };
    for (const [collection, wanted] of Object.entries(resources)) {
      const listed = async (some) =>
        ids((await neutron.get(`/${collection}?id=${some.join('&id=')}`)).body[collection.replace('-', '_')]);
      expect(await listed([...wanted, NO_SUCH_ID]), collection).to.have.members(wanted);
      expect(await listed([NO_SUCH_ID]), collection).to.eql([]);
    }
  });

  it('a port that is detached, given another address or deleted, while its server stays ACTIVE', async () => {
    const port = await createPort();
    const id = await createServer({ networks: [{ port: port.id }] });
    const [path, portPath] = [`/servers/${id}`, `/ports/${port.id}`];
    await reaches(nova, path, { status: 'ACTIVE' });

    expectAnswer(await nova.delete(`${path}/os-interface/${port.id}`), 202);
    await reaches(neutron, portPath, { device_id: '' });
    expectAnswer(await nova.post(`${path}/os-interface`, { interfaceAttachment: { port_id: port.id } }), 200);
    await reaches(neutron, portPath, { device_id: id });

    const edited = expectAnswer(
      await neutron.put(portPath, { port: { fixed_ips: [{ ip_address: '10.7.0.251' }] } }),
      200,
    );
    expect(edited.port.fixed_ips.map(({ ip_address }) => ip_address)).to.eql(['10.7.0.251']);
    if (!isZed) {
      expectAnswer(await neutron.delete(portPath), 403, 'rule:delete_port');
      expectAnswer(await neutron.put(portPath, { port: { device_id: '', device_owner: '' } }), 200);
    }
    expectAnswer(await neutron.delete(portPath), 204);
    expect((await nova.get(path)).body.server.status).to.equal('ACTIVE');
    expectAnswer(await nova.delete(path), 204);
    await gone(nova, path);
  });

  for (const [provider, algorithm] of [['amphora', 'ROUND_ROBIN'], ...(isZed ? [] : [['ovn', 'SOURCE_IP_PORT']])]) {
    it(`the updated_at of an ${provider} load balancer, whichever part is changed`, async () => {
      const balancer = expectAnswer(await postBalancer({ provider }), 201).loadbalancer;
      const listed = async () => (await octavia.get(BALANCERS)).body.loadbalancers.find(({ id }) => id === balancer.id);
      const change = async (method, path, body) => {
        const before = (await settled(balancer)).updated_at;
        // It has whole seconds, and the lab's clock is this machine's.
        await eventually(() => expect(Date.now()).to.be.above(Date.parse(`${before}Z`) + 1000));
        const answer = await octavia[method](`/lbaas/${path}`, body);
        expect(answer.status, JSON.stringify(answer.body)).to.be.below(300);
        await settled(balancer);
        expect((await listed()).updated_at, `${method} ${path}`).not.to.equal(before);
        return Object.values(answer.body)[0]?.id;
      };

      const { default_pool, ...listener } = { ...wholeListener(algorithm), loadbalancer_id: balancer.id };
      const { healthmonitor, ...pool } = default_pool;
      const listener_id = await change('post', 'listeners', { listener });
      const pool_id = await change('post', 'pools', { pool: { ...pool, listener_id } });
      const members = `pools/${pool_id}/members`;
      const member = await change('post', members, { member: { address: '10.7.0.10', protocol_port: 6443 } });
      await change('put', `${members}/${member}`, { member: { admin_state_up: false } });
      await change('delete', `${members}/${member}`);
      const monitor = await change('post', 'healthmonitors', { healthmonitor: { ...healthmonitor, pool_id } });
      await change('put', `healthmonitors/${monitor}`, { healthmonitor: { delay: 60 } });
      await change('delete', `healthmonitors/${monitor}`);
      await change('delete', `listeners/${listener_id}`);
      // A pool outlives its listener, and another can take it.
      await change('post', 'listeners', { listener: { ...listener, default_pool_id: pool_id } });
      await change('delete', `pools/${pool_id}`);
      await deleteBalancer(balancer);
    });
  }
});
