import { expect } from 'chai';
import { deleteBalancer, expectAnswer, isZed, octavia, postBalancer, reaches, settled } from './cloud.js';

const TIMING = { delay: 10, timeout: 5, max_retries: 5 };
const READYZ = { type: 'HTTPS', http_method: 'GET', url_path: '/readyz', expected_codes: '200' };
const timeouts = (ms) => ({ timeout_client_data: ms, timeout_member_data: ms });

for (const provider of isZed ? ['amphora'] : ['amphora', 'ovn']) {
  describe(`Octavia's ${provider} provider`, () => {
    let balancer, listener, pool;
    const create = async (kind, fields) => {
      const made = await octavia.create(`/lbaas/${kind}s`, kind, fields);
      await settled(balancer);
      return made;
    };

    before(async () => {
      balancer = await settled(expectAnswer(await postBalancer({ provider }), 201).loadbalancer);
      listener = await create('listener', { loadbalancer_id: balancer.id, protocol: 'TCP', protocol_port: 6443 });
      const lb_algorithm = provider === 'ovn' ? 'SOURCE_IP_PORT' : 'ROUND_ROBIN';
      pool = await create('pool', { listener_id: listener.id, protocol: 'TCP', lb_algorithm });
    });
    after(() => deleteBalancer(balancer));

    it("stores a listener's timeouts, and takes null for the default", async () => {
      const path = `/lbaas/listeners/${listener.id}`;
      expect(listener).to.include(timeouts(50_000));
      for (const ms of [2_073_600_000, null]) {
        expectAnswer(await octavia.put(path, { listener: timeouts(ms) }), 200);
        await settled(balancer);
        await reaches(octavia, path, timeouts(ms ?? 50_000));
      }
    });

    if (provider === 'ovn') {
      it('refuses an HTTPS monitor', async () => {
        const healthmonitor = { pool_id: pool.id, ...TIMING, ...READYZ };
        expectAnswer(await octavia.post('/lbaas/healthmonitors', { healthmonitor }), 501);
      });
    } else {
      it('takes an HTTPS monitor for a TCP pool, and a change of its path but not of its type', async () => {
        const path = `/lbaas/healthmonitors/${(await create('healthmonitor', { pool_id: pool.id, ...TIMING, ...READYZ })).id}`;
        await reaches(octavia, path, READYZ);
        expectAnswer(await octavia.put(path, { healthmonitor: { type: 'TCP' } }), 400);
        await settled(balancer);
        expectAnswer(await octavia.put(path, { healthmonitor: { url_path: '/livez' } }), 200);
        await reaches(octavia, path, { url_path: '/livez' });
      });
    }
  });
}
