import { expect } from 'chai';
import { loseReply } from '#hack/proxy/faults.js';
import { startCloudProxy } from '#hack/proxy/openstack.js';
import { cluster, credentials, GROUP, identityRef, infrastructure, machine } from '../support/manifests.js';
import { scenario } from '../support/scenario.js';

const KILLS = { up: 12, down: 8 };

/** Longer than any request takes on a loaded lab. The default would only add to the wait. */
const options = { manager: { args: ['--settle-time=45s'] } };

const isWrite = ({ service, method }) => service !== 'identity' && method !== 'GET';
const isCreate = (request) =>
  isWrite(request) &&
  (request.method === 'POST' ? !request.route.endsWith('/metadata') : request.route.endsWith('/add_router_interface'));

/** Sends the manager's requests through a fault proxy, and gives its traffic. */
async function throughProxy(t) {
  const { account } = t.api;
  const proxy = await startCloudProxy({ authUrl: account.entry.auth.auth_url, cacert: account.cacert });
  t.defer(() => proxy.stop());
  await t.apply(credentials(account, { auth: { auth_url: proxy.authUrl } }));
  return proxy.traffic;
}

/** A cluster with one of each kind of resource. */
async function comeUp(t) {
  await t.apply(
    infrastructure('OpenStackFloatingIPPool', 'public', { identityRef, reclaimPolicy: 'Delete' }),
    cluster({
      apiServer: { managedLoadBalancer: {} },
      managedServerGroups: { controlPlane: { policy: 'soft-anti-affinity' } },
    }),
    machine(
      'cp',
      {
        trunk: true,
        rootVolume: { sizeGiB: 1 },
        floatingIPPoolRef: { apiGroup: GROUP, kind: 'OpenStackFloatingIPPool', name: 'public' },
      },
      { controlPlane: true },
    ),
  );
  await t.provisioned('OpenStackMachine', 'cp');
  await t.eventually(async () => {
    const server = await t.server('cp');
    expect((await t.get('OpenStackMachine', 'cp')).spec.providerID).to.include(server.id);
    const port = await t.one('ports', { name: 'cp-0' });
    expect(port.device_id).to.equal(server.id);
    await t.one('floatingIPs', { port_id: port.id });
    expect(await t.owned('floatingIPs')).to.have.length(2);
    for (const kind of ['loadBalancers', 'serverGroups', 'volumes', 'trunks', 'routers']) await t.one(kind);
  });
}

async function goDown(t) {
  await t.delete('Cluster', 'demo');
  await t.delete('OpenStackFloatingIPPool', 'public');
}

describe('through a fault proxy', () => {
  scenario('the project ends as it began when the reply to each kind of create is lost once', options, async (t) => {
    const before = await t.snapshot();
    const traffic = await throughProxy(t);
    const lost = new Set();
    const isFirstOfItsKind = (request) => isCreate(request) && lost.size < lost.add(request.route).size;
    traffic.intercept(isFirstOfItsKind, loseReply());

    await comeUp(t);
    await goDown(t);

    expect(await t.snapshot()).to.eql(before);
    expect([...lost]).to.include.members([
      ...['/networks', '/subnets', '/routers', '/routers/{id}/add_router_interface', '/security-groups'],
      ...['/security-group-rules', '/floatingips', '/ports', '/trunks', '/volumes', '/os-server-groups', '/servers'],
      ...['/lbaas/loadbalancers', '/lbaas/pools/{id}/members'],
    ]);
    t.notes.push(`replies lost: ${lost.size}`);
  });

  scenario('the project ends as it began when the manager is killed 20 times', options, async (t) => {
    const before = await t.snapshot();
    const traffic = await throughProxy(t);
    let kills = 0;
    let restart;

    // Only the first of each write, so that the kills spread over the cluster's life.
    const seen = new Set();
    const killUpTo = (limit) =>
      traffic.intercept(isWrite, async ({ method, path }, { forward }) => {
        if (restart || kills >= limit || seen.size === seen.add(`${method} ${path}`).size) return forward();
        kills++;
        // The request is on its way, and the next manager may well start before it has been carried out.
        const reply = forward();
        restart = t.manager.stop('SIGKILL').then(() => t.manager.start());
        await restart;
        restart = undefined;
        return reply;
      });

    const rule = killUpTo(KILLS.up);
    await comeUp(t);
    rule.remove();
    killUpTo(KILLS.up + KILLS.down);
    await goDown(t);

    expect(await t.snapshot()).to.eql(before);
    expect(kills).to.equal(KILLS.up + KILLS.down);
  });
});
