import { expect } from 'chai';
import { awkwardLabels, listenersOf, managedGroup, metadataOf, networkName, tagsOf } from '../../support/inspect.js';
import { machineSpec } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';

const relabel = (t, labels, kind = 'Cluster') => t.patch(kind, 'demo', { metadata: { labels } });
const serverTagged = (t, tags) => t.eventually(async () => expect(tagsOf(await t.server('m'))).to.have.members(tags));

story("a cluster's labels", (step) => {
  step('are on the server from the start, as tags and metadata, beside those of the specs', async (t) => {
    await t.cluster(
      { tags: ['of-cluster'] },
      { labels: { 'example.com/team': 'web', 'topology.cluster.x-k8s.io/x': 'y' } },
    );
    await t.machine('m', { tags: ['of-machine'], serverMetadata: [{ key: 'owner', value: 'a/b' }] });
    expect(tagsOf(t.serverCreates()[0])).to.eql(['example.com:team=web', 'of-cluster', 'of-machine']);
    expect(metadataOf(await t.server('m'))).to.eql({ 'example.com:team': 'web', owner: 'a/b' });
    await t.condition('OpenStackMachine', 'm', 'TagsSynced');
  });

  step("follow edits, and leave other people's tags and metadata alone", async (t) => {
    const { id } = await t.server('m');
    await t.api.put('compute', `/servers/${id}/tags/theirs=1`);
    await t.api.post('compute', `/servers/${id}/metadata`, { metadata: { theirs: '1' } });
    await relabel(t, { 'example.com/team': null, tier: 'gold' });
    await serverTagged(t, ['of-cluster', 'of-machine', 'theirs=1', 'tier=gold']);
    await t.eventually(async () =>
      expect(metadataOf(await t.server('m'))).to.eql({ owner: 'a/b', theirs: '1', tier: 'gold' }),
    );
  });

  step("include the OpenStackCluster's, and the Cluster's win", async (t) => {
    await relabel(t, { tier: 'tin', site: 'north' }, 'OpenStackCluster');
    await serverTagged(t, ['of-cluster', 'of-machine', 'theirs=1', 'tier=gold', 'site=north']);
  });

  step('are joined by edited tags and metadata, on the same server', async (t) => {
    const { id } = await t.server('m');
    await t.patch('OpenStackCluster', 'demo', { spec: { tags: ['cluster-2'] } });
    await t.patch('OpenStackMachine', 'm', {
      spec: { tags: ['machine-2'], serverMetadata: [{ key: 'new', value: 'x' }] },
    });
    await serverTagged(t, ['cluster-2', 'machine-2', 'theirs=1', 'tier=gold', 'site=north']);
    await t.eventually(async () => {
      expect(metadataOf(await t.server('m'))).to.eql({ new: 'x', theirs: '1', tier: 'gold', site: 'north' });
    });
    expect((await t.server('m')).id).to.equal(id);
  });
});

describe('labels', () => {
  scenario('are narrowed by include and exclude, and withdrawn when propagation is turned off', async (t) => {
    const labels = { 'example.com/team': 'web', 'example.com/secret': 'x', 'example-com/team': 'no', env: 'dev' };
    await t.cluster(
      { labelPropagation: { include: ['example.com/*'], exclude: ['*/secret'] }, tags: ['kept'] },
      { labels },
    );
    await t.machine('m');
    expect(tagsOf(await t.server('m'))).to.eql(['example.com:team=web', 'kept']);

    await t.patch('OpenStackCluster', 'demo', { spec: { labelPropagation: { enabled: false } } });
    await serverTagged(t, ['kept']);
    await t.eventually(async () => expect(metadataOf(await t.server('m'))).to.eql({}));
  });

  scenario('never stop a boot, and the condition names what did not fit', async (t) => {
    await t.cluster({}, { labels: awkwardLabels() });
    await t.machine('m');
    const server = await t.server('m');
    expect(server.tags.length).to.be.within(45, 50);
    expect(Object.keys(metadataOf(server))).to.have.length(60);
    expect(metadataOf(server)).to.include({ 'example.com:long': 'v'.repeat(63), empty: '' });
    const { status } = await t.get('OpenStackMachine', 'm');
    expect(status.conditions.find(({ type }) => type === 'TagsSynced').message).to.match(/example\.com.key-\d+/);
    await t.condition('OpenStackMachine', 'm', 'Ready');
  });

  scenario('edited while the controller was down reach the server when it is back', { manager: {} }, async (t) => {
    await t.cluster({}, { labels: { old: '1', team: 'web' } });
    await t.machine('m');
    await t.manager.stop();
    await relabel(t, { old: null, team: 'shop' });
    await t.manager.start();
    await serverTagged(t, ['team=shop']);
    await t.eventually(async () => expect(metadataOf(await t.server('m'))).to.eql({ team: 'shop' }));
  });

  scenario('reach every kind of resource, and follow an edit there', async (t) => {
    await t.cluster(
      { apiServer: { managedLoadBalancer: {} }, bastion: { spec: machineSpec() } },
      { labels: { team: 'web' } },
    );
    await t.machine('m', { trunk: true, rootVolume: { sizeGiB: 20 } }, { controlPlane: true });

    const expectEverywhere = async (team) => {
      const name = networkName(t);
      const balancer = await t.one('loadBalancers');
      const listener = (await listenersOf(t))[6443];
      const resources = {
        network: await t.one('networks', { name }),
        subnet: await t.one('subnets', { name }),
        router: await t.one('routers', { name }),
        group: await managedGroup(t, 'worker'),
        address: await t.one('floatingIPs', { port_id: balancer.vip_port_id }),
        port: await t.one('ports', { name: 'm-0' }),
        trunk: await t.one('trunks'),
        bastion: await t.server('demo-bastion'),
        balancer,
        listener,
        pool: listener.pool,
      };
      for (const [kind, resource] of Object.entries(resources)) expect(tagsOf(resource), kind).to.eql([`team=${team}`]);
      expect(metadataOf(await t.one('volumes')), 'volume').to.include({ team });
    };
    await t.eventually(() => expectEverywhere('web'));
    await relabel(t, { team: 'shop' });
    await t.eventually(() => expectEverywhere('shop'));
  });
});
