import { expect } from 'chai';
import { refuse } from '#hack/proxy/faults.js';
import { cluster, credentials, GROUP, identityRef, infrastructure } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';

const [POOL, CLAIM] = ['OpenStackFloatingIPPool', 'IPAddressClaim'];
const poolRef = { apiGroup: GROUP, kind: POOL, name: 'pool' };
const pool = (spec) => infrastructure(POOL, 'pool', { identityRef, reclaimPolicy: 'Delete', ...spec });
const claim = (name, clusterName) => ({
  apiVersion: 'ipam.cluster.x-k8s.io/v1beta2',
  kind: CLAIM,
  metadata: { name },
  spec: { poolRef, clusterName },
});
/** Without its OpenStackCluster, so that it takes nothing from the cloud. */
const bareCluster = () => cluster()[1];

const answered = (t, name) => t.condition(CLAIM, name, 'Ready');
const addresses = async (t) => (await t.list('IPAddress')).map(({ metadata }) => metadata.name);
const told = (t, names, reason) =>
  t.eventually(async () => {
    for (const name of names) expect((await t.condition(CLAIM, name, 'Ready', 'False')).reason, name).to.equal(reason);
  });

describe('an IPAddressClaim', () => {
  scenario('is neither answered nor released while its Cluster has the paused annotation', async (t) => {
    const pause = (value) =>
      t.patch('Cluster', 'demo', { metadata: { annotations: { 'cluster.x-k8s.io/paused': value } } });
    await t.apply(pool(), bareCluster(), claim('going', 'demo'));
    await answered(t, 'going');
    await pause('');
    await t.condition('Cluster', 'demo', 'Paused');
    await t.remove(CLAIM, 'going');
    // Claims are answered oldest first.
    await t.apply(claim('coming', 'demo'), claim('witness'));
    await answered(t, 'witness');
    expect(await addresses(t)).to.have.members(['going', 'witness']);

    await pause(null);
    await answered(t, 'coming');
    await t.gone(CLAIM, 'going');
  });

  scenario('gets no address without its Cluster, and still gives one back', async (t) => {
    await t.apply(pool(), claim('early', 'demo'), claim('witness'));
    await answered(t, 'witness');
    expect(await addresses(t)).to.eql(['witness']);
    await t.condition(CLAIM, 'early', 'Ready', 'False', 'Cluster demo not found');

    await t.apply(bareCluster());
    await answered(t, 'early');
    await t.delete('Cluster', 'demo');
    await t.delete(CLAIM, 'early');
    expect(await t.owned('floatingIPs')).to.have.length(1);
  });

  scenario("is told in Cluster API's words why it waits, as is each behind it", async (t) => {
    const names = ['a', 'b', 'c'];
    await t.apply(names.map((name) => claim(name)));
    await told(t, names, 'PoolNotReady');

    await t.apply(credentials(t.api.account, { auth: { password: 'wrong' } }), pool({ maxIPs: 1 }));
    for (const name of names) await t.condition(CLAIM, name, 'Ready', 'False', /authenticat|password/i);
    await told(t, names, 'PoolNotReady');

    await t.apply(credentials(t.api.account));
    await answered(t, 'a');
    await told(t, ['b', 'c'], 'PoolExhausted');
    expect((await t.condition(POOL, 'pool', 'Ready', 'False')).reason).to.equal('MaxIPsReached');

    t.cloud.traffic.intercept({ project: t.namespace, method: 'POST', path: '/floatingips' }, refuse(403));
    await t.apply(pool({ maxIPs: 3 }));
    await told(t, ['b', 'c'], 'AllocationFailed');
  });

  scenario('and its IPAddress block the deletion of their owners, also those made without the flags', async (t) => {
    const name = 'm-floating-ip-address';
    const expected = {
      [CLAIM]: [['OpenStackMachine', true, true]],
      IPAddress: [
        [CLAIM, true, true],
        [POOL, false, true],
      ],
    };
    await t.apply(pool());
    await t.cluster();
    await t.machine('m', { floatingIPPoolRef: poolRef });
    for (const [kind, owners] of Object.entries(expected)) {
      const references = async () => (await t.get(kind, name)).metadata.ownerReferences;
      const flags = async () =>
        (await references()).map((each) => [each.kind, each.controller, each.blockOwnerDeletion]);
      expect(await flags()).to.eql(owners);
      const ownerReferences = (await references()).map(({ apiVersion, kind, name, uid }) => ({
        apiVersion,
        kind,
        name,
        uid,
      }));
      await t.patch(kind, name, { metadata: { ownerReferences } });
      await t.eventually(async () => expect(await flags()).to.eql(owners));
    }

    await t.kubectl(['delete', 'openstackmachine', 'm', '--cascade=foreground', '--wait=false']);
    await t.gone('OpenStackMachine', 'm');
    expect(await addresses(t)).to.eql([]);
  });

  scenario('goes with its machine, although a restore left it no owner, or one with the old UID', async (t) => {
    await t.apply(pool());
    await t.cluster({ apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.10' } });
    const restored = { none: () => null, old: (owner) => [{ ...owner, uid: 'of-the-original' }] };
    const pause = (value) => ({ metadata: { annotations: { 'cluster.x-k8s.io/paused': value } } });
    for (const [name, restore] of Object.entries(restored)) {
      await t.machine(name, { floatingIPPoolRef: poolRef });
      await t.patch('OpenStackMachine', name, pause(''));
      await t.condition('OpenStackMachine', name, 'Paused');
      const { metadata } = await t.get(CLAIM, `${name}-floating-ip-address`);
      await t.patch(CLAIM, metadata.name, { metadata: { ownerReferences: restore(metadata.ownerReferences[0]) } });
      await t.remove('OpenStackMachine', name);
      await t.patch('OpenStackMachine', name, pause(null));
      await t.gone(CLAIM, metadata.name);
    }
    expect(await t.owned('floatingIPs')).to.eql([]);
  });
});
