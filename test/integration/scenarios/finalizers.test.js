// The API server lets a delete that is under way pass a finalizer that is added meanwhile. That race cannot be had at
// will, so these tests get to the same place by taking the finalizers off by hand.
import { expect } from 'chai';
import { delay } from '#hack/proxy/faults.js';
import { identityRef, infrastructure, machine } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';

async function vanish(t, kind, name) {
  await t.remove(kind, name);
  await t.patch(kind, name, { metadata: { finalizers: null } });
  await t.gone(kind, name);
}

async function expectCleanUpWithout(t, kind, name) {
  await t.machine('m');
  await vanish(t, kind, name);
  for (const user of [
    ['OpenStackCluster', 'demo'],
    ['OpenStackMachine', 'm'],
  ])
    await t.condition(...user, 'CloudReachable', 'False', `${name} not found`);
  await t.delete('Cluster', 'demo');
  expect(await t.snapshot()).to.eql([]);
}

describe('when a delete gets past our finalizer', () => {
  scenario('on the Secret, its cluster reports that, and can still be cleaned up', async (t) => {
    await t.cluster();
    await expectCleanUpWithout(t, 'Secret', identityRef.name);
  });

  scenario('on the ClusterIdentity, the same holds', async (t) => {
    const secretRef = { name: identityRef.name, namespace: t.namespace };
    await t.apply(infrastructure('OpenStackClusterIdentity', t.namespace, { secretRef }));
    await t.cluster({ identityRef: { ...identityRef, type: 'ClusterIdentity', name: t.namespace } });
    await expectCleanUpWithout(t, 'OpenStackClusterIdentity', t.namespace);
  });

  scenario('on a machine, nothing more is created for it', { cloud: {} }, async (t) => {
    await t.cluster();
    let release;
    const held = delay(new Promise((resolve) => (release = resolve)));
    const { caught } = t.cloud.traffic.intercept({ method: 'POST', path: '/ports' }, held, { times: 1 });
    await t.apply(machine('lost'));
    await t.eventually(() => expect(caught).to.have.length(1));
    await vanish(t, 'OpenStackMachine', 'lost');

    // The first shows that the manager has seen it go, and the second that its pass has had its chance.
    await t.machine('before');
    release();
    await t.machine('after');
    expect(t.serverCreates().map(({ name }) => name)).to.eql(['before', 'after']);
  });
});
