import { expect } from 'chai';
import { credentials, GROUP, identityRef, infrastructure } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';

const MOVE = 'clusterctl.cluster.x-k8s.io/move';
const WATCHED = `${GROUP}/capo-ts-credentials`;
const [POOL, IDENTITY] = ['OpenStackFloatingIPPool', 'OpenStackClusterIdentity'];

const labelOf = async (t, name = identityRef.name) => (await t.get('Secret', name)).metadata.labels?.[MOVE];
const labelBecomes = (t, value, name) => t.eventually(async () => expect(await labelOf(t, name)).to.equal(value));

/** Has an identity name the Secret, and gives the reference to that. */
async function share(t, name = identityRef.name) {
  const identity = `${t.namespace}-${name}`;
  await t.apply(infrastructure(IDENTITY, identity, { secretRef: { name, namespace: t.namespace } }));
  return { ...identityRef, type: 'ClusterIdentity', name: identity };
}

async function use(t, name, identityRef) {
  await t.apply(infrastructure(POOL, name, { identityRef, reclaimPolicy: 'Delete' }));
  await t.condition(POOL, name, 'Ready');
}

describe('the label by which clusterctl move takes a Secret away', () => {
  scenario('is on a Secret only while no identity names it, although its own namespace uses it', async (t) => {
    await use(t, 'direct', identityRef);
    expect(await labelOf(t)).to.equal('');
    const shared = await share(t);
    await use(t, 'shared', shared);
    await labelBecomes(t, undefined);
    await use(t, 'direct-too', identityRef);
    expect(await labelOf(t)).to.equal(undefined);

    await t.delete(POOL, 'shared');
    await t.delete(IDENTITY, shared.name);
    await labelBecomes(t, '');
  });

  scenario('comes off a shared Secret that an earlier release labelled, although nothing uses it', async (t) => {
    const labels = JSON.stringify({ metadata: { labels: { [MOVE]: '', [WATCHED]: '' } } });
    // The second has been moved here, labels and all.
    for (const manager of ['capo-ts', 'clusterctl']) {
      await t.apply(credentials(t.api.account, { name: manager }));
      await share(t, manager);
      await t.kubectl(['patch', 'secret', manager, `--field-manager=${manager}`, '-p', labels]);
      await labelBecomes(t, undefined, manager);
    }
  });

  scenario('stays as the user wrote it, with a warning if the Secret is shared', async (t) => {
    for (const [name, value] of Object.entries({ 'with-value': 'true', empty: '' })) {
      await t.apply({ ...credentials(t.api.account), metadata: { name, labels: { [MOVE]: value } } });
      await use(t, name, await share(t, name));
      await t.eventually(async () =>
        expect((await t.events(name)).map(({ reason }) => reason)).to.include('SharedSecretWouldMove'),
      );
      expect(await labelOf(t, name)).to.equal(value);
    }
  });
});
