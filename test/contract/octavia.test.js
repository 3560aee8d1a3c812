import { expect } from 'chai';
import { api, BALANCERS, expectAnswer, gone, ids, isZed, neutron, NO_SUCH_ID, octavia, once } from './cloud.js';
import { postBalancer, reaches, settled, withQuota } from './cloud.js';

const healthmonitor = { type: 'TCP', delay: 10, timeout: 5, max_retries: 5, max_retries_down: 3 };
const pool = { name: 'api', protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN', healthmonitor };
const listener = {
  name: 'api',
  protocol: 'TCP',
  protocol_port: 6443,
  allowed_cidrs: ['10.0.0.0/8'],
  default_pool: pool,
};

describe('Octavia', () => {
  /** A load balancer made whole in one call, and what a change got while it was pending. */
  const whole = once(async () => {
    const fields = { name: 'api', description: 'a mark', tags: ['a/b', 'k=v'], listeners: [listener] };
    const { loadbalancer: pending } = expectAnswer(await postBalancer(fields), 201);
    const path = `${BALANCERS}/${pending.id}`;
    const early = await Promise.all([
      octavia.put(path, { loadbalancer: { name: 'other' } }),
      octavia.delete(`${path}?cascade=true`),
    ]);
    const balancer = await settled(pending);
    return { pending, early, balancer, path, members: `/lbaas/pools/${balancer.pools[0].id}/members` };
  });

  /** The same once its pool takes members. Zed needs an update of the pool for that, and refuses them before. */
  const usable = once(async () => {
    const { balancer, members } = await whole();
    const poolPath = `/lbaas/pools/${balancer.pools[0].id}`;
    const listenerPath = `/lbaas/listeners/${balancer.listeners[0].id}`;
    const parts = [(await octavia.get(poolPath)).body.pool, (await octavia.get(listenerPath)).body.listener];
    const made = { balancer, members, listenerPath, statuses: parts.map((part) => part.provisioning_status) };
    if (!isZed) return made;
    const stuck = await octavia.post(members, { member: { address: '10.7.0.10', protocol_port: 6443 } });
    expectAnswer(await octavia.put(poolPath, { pool: { name: 'api' } }), 200);
    await settled(balancer);
    return { ...made, stuck };
  });

  it('lists its providers', async () => {
    const names = (await octavia.get('/lbaas/providers')).body.providers.map(({ name }) => name);
    expect(names).to.have.members(isZed ? ['amphora', 'octavia'] : ['amphora', 'octavia', 'ovn']);
  });

  it('refuses an unknown provider, flavor or zone, and an unnamed pool', async () => {
    expectAnswer(await postBalancer({ provider: 'other' }), 400, "Provider 'other' is not enabled");
    expectAnswer(await postBalancer({ flavor_id: NO_SUCH_ID }), 400, 'Invalid flavor_id');
    expectAnswer(await postBalancer({ availability_zone: 'other' }), 400, 'Invalid availability zone');
    expectAnswer(await postBalancer({ listeners: [{ ...listener, default_pool: { ...pool, name: undefined } }] }), 400);
  });

  it('answers 403 at its quota', () =>
    withQuota('load-balancer', '/lbaas/quotas', 'quota', { load_balancer: 0 }, async () => {
      expectAnswer(await postBalancer(), 403, 'Quota has been met');
      const { quota } = (await octavia.get(`/lbaas/quotas/${(await api()).projectId}`)).body;
      expect(quota).to.include({ load_balancer: 0, listener: -1 });
    }));

  it('answers 409 to any change while PENDING', async () => {
    const { pending, early } = await whole();
    expect(pending).to.include({ provisioning_status: 'PENDING_CREATE', provider: 'amphora' });
    for (const answer of early) expectAnswer(answer, 409, pending.id);
  });

  it('creates a listener, a pool and a monitor along with the load balancer', async () => {
    const { balancer } = await whole();
    const { listeners } = (await octavia.get(`/lbaas/listeners?load_balancer_id=${balancer.id}`)).body;
    expect(ids(listeners)).to.deep.equal(ids(balancer.listeners));
    expect(listeners[0]).to.deep.include({ allowed_cidrs: ['10.0.0.0/8'], default_pool_id: balancer.pools[0].id });
    expect(listeners[0]).to.include({ timeout_client_data: 50_000, timeout_member_data: 50_000 });
    expect(listeners[0]).to.include({ timeout_member_connect: 5000, timeout_tcp_inspect: 0, connection_limit: -1 });
    const { pools } = (await octavia.get(`/lbaas/pools?loadbalancer_id=${balancer.id}`)).body;
    expect(pools[0]).to.deep.include({ listeners: balancer.listeners, loadbalancers: [{ id: balancer.id }] });
    await reaches(octavia, `/lbaas/healthmonitors/${pools[0].healthmonitor_id}`, healthmonitor);
  });

  if (isZed) {
    it('leaves those parts PENDING_CREATE, and the pool closed to members, until the pool is updated', async () => {
      const { statuses, stuck, balancer, listenerPath } = await usable();
      expect(statuses).to.eql(['PENDING_CREATE', 'PENDING_CREATE']);
      expectAnswer(stuck, 409, `Pool ${balancer.pools[0].id} is immutable`);
      await reaches(octavia, listenerPath, { provisioning_status: 'ACTIVE' });
    });
  } else {
    it('makes those parts ACTIVE along with it', async () => {
      expect((await usable()).statuses).to.eql(['ACTIVE', 'ACTIVE']);
    });
  }

  it('finds it by name, description or tag', async () => {
    const { balancer } = await whole();
    const found = async (query) => ids((await octavia.get(`${BALANCERS}?${query}`)).body.loadbalancers);
    for (const query of ['name=api', 'description=a+mark', 'tags=k=v'])
      expect(await found(query)).to.eql([balancer.id]);
    expect(await found('description=mark')).to.be.empty;
  });

  it("puts the VIP on a port in the user's project", async () => {
    const { balancer } = await whole();
    const { port } = (await neutron.get(`/ports/${balancer.vip_port_id}`)).body;
    expect(port).to.include({ name: `octavia-lb-${balancer.id}`, device_owner: 'Octavia' });
    expect(port.fixed_ips[0].ip_address).to.equal(balancer.vip_address);
  });

  it('refuses a second listener on a port, and a second monitor on a pool', async () => {
    const { balancer } = await usable();
    const twin = { loadbalancer_id: balancer.id, protocol: 'TCP', protocol_port: 6443 };
    expectAnswer(await octavia.post('/lbaas/listeners', { listener: twin }), 409, 'already using');
    const monitor = { ...healthmonitor, pool_id: balancer.pools[0].id };
    expectAnswer(await octavia.post('/lbaas/healthmonitors', { healthmonitor: monitor }), 409, 'already has');
  });

  it('adds a member once, and removes it by id', async () => {
    const { balancer, members } = await usable();
    const member = { name: 'm', address: '10.7.0.11', protocol_port: 6443 };
    const { id, provisioning_status } = await octavia.create(members, 'member', member);
    expect(provisioning_status).to.equal('PENDING_CREATE');
    await reaches(octavia, `${members}/${id}`, { provisioning_status: 'ACTIVE' });
    await settled(balancer);
    expectAnswer(await octavia.post(members, { member }), 409, 'already using ip 10.7.0.11');
    expectAnswer(await octavia.delete(`${members}/${id}`), 204);
    await gone(octavia, `${members}/${id}`);
    await settled(balancer);
  });

  it('clears allowed CIDRs and replaces tags in place', async () => {
    const { balancer, path } = await whole();
    const listenerPath = `/lbaas/listeners/${balancer.listeners[0].id}`;
    expectAnswer(await octavia.put(listenerPath, { listener: { allowed_cidrs: [] } }), 200);
    await reaches(octavia, listenerPath, { allowed_cidrs: null, provisioning_status: 'ACTIVE' });
    await settled(balancer);
    expectAnswer(await octavia.put(path, { loadbalancer: { tags: ['new'] } }), 200);
    await reaches(octavia, path, { tags: ['new'], provisioning_status: 'ACTIVE' });
  });

  it('deletes its parts and its port only in a cascade', async () => {
    const { balancer, path } = await whole();
    expectAnswer(await octavia.delete(path), 400, 'it has children');
    expectAnswer(await octavia.delete(`${path}?cascade=true`), 204);
    await gone(octavia, path);
    await gone(neutron, `/ports/${balancer.vip_port_id}`);
    expectAnswer(await octavia.get(`/lbaas/pools/${balancer.pools[0].id}`), 404);
  });
});
