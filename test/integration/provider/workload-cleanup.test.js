import { expect } from 'chai';
import { eachHasEvent, idsOf, leftoversOf, serviceName, survivors } from '../../support/leftovers.js';
import { scenario } from '../../support/scenario.js';

const CLUSTER = ['OpenStackCluster', 'demo'];
const EVERYTHING = { loadBalancers: 'Delete', floatingIPs: 'Delete', volumes: 'Delete' };

const setCleanup = (t, workloadCleanup) => t.patch(...CLUSTER, { spec: { workloadCleanup } });
const blockedBy = (t, message) => t.condition(...CLUSTER, 'Ready', 'False', message);

/** The cluster `demo` on the network of the cluster `host`. Gives the status of both. */
async function onOthersNetwork(t, workloadCleanup) {
  const { status: host } = await t.cluster({ workloadCleanup }, { name: 'host' });
  const { status } = await t.cluster({ managedSubnets: undefined, network: { id: host.network.id }, workloadCleanup });
  return { host, status };
}

describe('workloadCleanup', () => {
  scenario('is named by a deletion that a Service holds up, which ends once it is set', async (t) => {
    const stock = leftoversOf(t, (await t.cluster()).status, 'kubernetes');
    const [balancer, address] = await stock.service('web');
    await t.remove('Cluster', 'demo');
    await blockedBy(t, 'set spec.workloadCleanup.loadBalancers of OpenStackCluster demo to Delete');
    expect(await survivors(t, [balancer, address])).to.have.length(2);

    await setCleanup(t, { loadBalancers: 'Delete' });
    await t.gone(...CLUSTER);
    expect(await t.snapshot()).to.eql([`floatingIPs ${address.id} `]);
    await eachHasEvent(t, 'demo', 'Deleted', [balancer]);
    await eachHasEvent(t, 'demo', 'LeftBehind', [address]);
  });

  scenario("deletes all that is provably the cluster's, each with an event", async (t) => {
    const { status } = await t.cluster({ workloadCleanup: EVERYTHING });
    const [named, stock] = [leftoversOf(t, status), leftoversOf(t, status, 'kubernetes')];
    const volume = await named.volume();
    const tags = ['web', 'api'].map((service) => serviceName(status.workloadClusterName, service));
    const all = [
      ...(await named.service('web', { tags })),
      ...(await stock.service('old', { provider: 'ovn' })),
      await named.address('detached'),
      await named.group('web'),
      volume,
      await named.snapshot(volume),
    ];
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql([]);
    await eachHasEvent(t, 'demo', 'Deleted', all);
  });

  scenario('keeps volumes unless it is told otherwise', async (t) => {
    const { status } = await t.cluster({ workloadCleanup: { ...EVERYTHING, volumes: 'Retain' } });
    const named = leftoversOf(t, status);
    const volume = await named.volume();
    const kept = [volume, await named.snapshot(volume)];
    await t.delete('Cluster', 'demo');
    expect(await survivors(t, kept)).to.eql(idsOf(kept));
  });

  scenario("takes only the cluster's exact name as proof on a network that it did not create", async (t) => {
    const { host, status } = await onOthersNetwork(t, EVERYTHING);
    const name = status.workloadClusterName;
    const others = [];
    for (const cluster of [
      'kubernetes',
      'demo',
      `${name}_default`,
      `${name}-2`,
      `x_${name}`,
      host.workloadClusterName,
    ]) {
      const theirs = leftoversOf(t, status, cluster);
      others.push(...(await theirs.service('web')), await theirs.address('detached'));
      others.push(await theirs.group('web'), await theirs.volume());
    }
    const named = leftoversOf(t, status);
    // Both were allocated once, kept, and then asked for by a Service of the other cluster.
    others.push(await named.address('moved', { port_id: (await leftoversOf(t, host).balancer('moved')).vip_port_id }));
    const balancer = await named.balancer('web');
    others.push(await leftoversOf(t, host).address('web', { port_id: balancer.vip_port_id }));

    await t.delete('Cluster', 'demo');
    expect(await survivors(t, [balancer, ...others])).to.eql(idsOf(others));
  });

  scenario('spares the load balancers of another cluster that uses its network', async (t) => {
    const { host, status } = await onOthersNetwork(t, EVERYTHING);
    await t.machine('guest');
    const others = [
      ...(await leftoversOf(t, status, 'kubernetes').service('web')),
      ...(await leftoversOf(t, status).service('web')),
    ];
    const own = await leftoversOf(t, host).service('web');
    await t.remove('Cluster', 'host');
    await t.condition('OpenStackCluster', 'host', 'Ready', 'False', 'spec.workloadCleanup spares');
    expect(await survivors(t, [...own, ...others])).to.eql(idsOf(others));
  });

  scenario("spares a load balancer that another cluster's Service shares", async (t) => {
    const { status } = await t.cluster({ workloadCleanup: EVERYTHING });
    const tags = [serviceName(status.workloadClusterName, 'web'), serviceName('kubernetes', 'web')];
    const [balancer, address] = await leftoversOf(t, status).service('web', { tags });
    await t.remove('Cluster', 'demo');
    await blockedBy(t, `openstack loadbalancer delete --cascade ${balancer.id}`);
    await eachHasEvent(t, 'demo', 'LeftBehind', [balancer]);
    expect(await survivors(t, [balancer, address])).to.have.length(2);

    await t.eventually(() =>
      t.api.put('load-balancer', `/lbaas/loadbalancers/${balancer.id}`, { loadbalancer: { tags: [tags[0]] } }),
    );
    await t.gone(...CLUSTER);
    expect(await t.snapshot()).to.eql([]);
  });

  scenario('waits for a load balancer that is PENDING, and deletes one in ERROR', async (t) => {
    const named = leftoversOf(t, (await t.cluster({ workloadCleanup: EVERYTHING })).status);
    const { id } = await named.balancer('web');
    await t.eventually(() => t.one('loadBalancers', { provisioning_status: 'ACTIVE' }));
    const stored = t.cloud.state.loadBalancers.get(id);
    stored.provisioning_status = 'PENDING_UPDATE';
    await t.remove('Cluster', 'demo');
    await blockedBy(t, `(${id}) to be deleted`);
    expect(t.requests({ method: 'DELETE', service: 'load-balancer' })).to.have.length(0);
    stored.provisioning_status = 'ERROR';
    await t.gone(...CLUSTER);
    expect(await t.snapshot()).to.eql([]);
  });

  scenario('keeps a volume that another server has taken over or that was restored, with its snapshot', async (t) => {
    await t.cluster({}, { name: 'next' });
    const { status: machine } = await t.machine('m', {}, { cluster: 'next' });
    const named = leftoversOf(t, (await t.cluster({ workloadCleanup: EVERYTHING })).status);
    const [moved, stale, restored] = [
      await named.volume(),
      await named.volume(),
      await named.volume({ src_backup_id: 'b' }),
    ];
    const kept = [moved, restored, await named.snapshot(moved)];
    const attach = ({ id }, instance_uuid) =>
      t.api.post('volume', '/attachments', { attachment: { volume_uuid: id, instance_uuid } });
    await attach(moved, machine.instanceID);
    await attach(stale, '00000000-0000-4000-8000-000000000000');

    await t.delete('Cluster', 'demo');
    expect(await survivors(t, [stale, ...kept])).to.eql(idsOf(kept));
    await eachHasEvent(t, 'demo', 'LeftBehind', [moved, restored]);
  });

  scenario("is held up by somebody else's snapshot, until volumes are set back to Retain", async (t) => {
    const named = leftoversOf(t, (await t.cluster({ workloadCleanup: EVERYTHING })).status);
    const [volume, other] = [await named.volume(), await named.volume()];
    const snapshot = await t.api.create('volume', '/snapshots', 'snapshot', { volume_id: volume.id });
    await t.remove('Cluster', 'demo');
    await blockedBy(
      t,
      `openstack volume snapshot delete ${snapshot.id}; or set spec.workloadCleanup.volumes to Retain`,
    );
    await t.eventually(async () => expect(await survivors(t, [other])).to.eql([]));
    await setCleanup(t, { volumes: 'Retain' });
    await t.gone(...CLUSTER);
    expect(await survivors(t, [volume, snapshot])).to.have.length(2);
  });

  scenario("does not believe another cluster's name in the status", async (t) => {
    const { status } = await t.cluster({}, { name: 'other' });
    const volume = await leftoversOf(t, status).volume();
    await t.cluster({ workloadCleanup: EVERYTHING });
    await t.patch('Cluster', 'demo', { spec: { paused: true } });
    await t.condition(...CLUSTER, 'Paused');
    await t.patch(
      ...CLUSTER,
      { status: { workloadClusterName: status.workloadClusterName } },
      { subresource: 'status' },
    );
    await t.remove(...CLUSTER);
    await t.patch('Cluster', 'demo', { spec: { paused: false } });
    await t.gone(...CLUSTER);
    expect(await survivors(t, [volume])).to.eql([volume.id]);
  });

  scenario(
    'needs neither Octavia nor Cinder',
    { cloud: { absentServices: ['load-balancer', 'volume'] } },
    async (t) => {
      await t.cluster({ workloadCleanup: EVERYTHING });
      await t.delete('Cluster', 'demo');
      expect(await t.snapshot()).to.eql([]);
    },
  );
});
