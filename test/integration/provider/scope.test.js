import { expect } from 'chai';
import { tagsOf } from '../../support/inspect.js';
import { cluster, machine } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { addNetwork } from '../../support/seed.js';

const networkNames = async (t) => (await t.owned('networks')).map(({ name }) => name.split('-').pop());

describe('the controller', () => {
  scenario('does nothing for a paused Cluster, and catches up afterwards', async (t) => {
    await t.cluster({}, { labels: { team: 'web' } });
    await t.machine('m');
    await t.patch('Cluster', 'demo', { spec: { paused: true } });
    await t.condition('OpenStackCluster', 'demo', 'Paused');
    await t.condition('OpenStackMachine', 'm', 'Paused');

    await t.patch('Cluster', 'demo', { metadata: { labels: { team: 'shop' } } });
    // A cluster that was applied later and is done shows that the edit has had its turn.
    await t.cluster({}, { name: 'later' });
    expect(tagsOf(await t.server('m'))).to.eql(['team=web']);

    await t.patch('Cluster', 'demo', { spec: { paused: false } });
    await t.condition('OpenStackMachine', 'm', 'Paused', 'False');
    await t.eventually(async () => expect(tagsOf(await t.server('m'))).to.eql(['team=shop']));
  });

  scenario('does not delete the server of a machine with the paused annotation', async (t) => {
    const pause = (value) =>
      t.patch('OpenStackMachine', 'm', { metadata: { annotations: { 'cluster.x-k8s.io/paused': value } } });
    await t.cluster();
    await t.machine('m');
    await pause('');
    await t.condition('OpenStackMachine', 'm', 'Paused');
    await t.remove('Machine', 'm');
    await t.eventually(async () =>
      expect((await t.get('OpenStackMachine', 'm')).metadata).to.have.property('deletionTimestamp'),
    );
    await t.machine('later');
    expect((await t.server('m')).status).to.equal('ACTIVE');

    await pause(null);
    await t.gone('Machine', 'm');
    expect(await t.owned('servers', { name: 'm' })).to.eql([]);
  });

  scenario('leaves an externally managed cluster alone, and makes its machines', async (t) => {
    const network = await addNetwork(t.api, 'theirs', '10.1.0.0/24');
    const before = await t.snapshot();
    const annotations = { 'cluster.x-k8s.io/managed-by': 'another-system' };
    await t.apply(cluster({ controlPlaneEndpoint: { host: '10.1.0.10', port: 6443 } }, { annotations }), machine('m'));
    const status = { initialization: { provisioned: true }, network: { id: network.id, name: network.name } };
    await t.patch('OpenStackCluster', 'demo', { status }, { subresource: 'status' });

    await t.provisioned('OpenStackMachine', 'm');
    expect((await t.one('ports', { name: 'm-0' })).network_id).to.equal(network.id);
    const untouched = await t.get('OpenStackCluster', 'demo');
    expect(untouched.status).to.eql(status);
    expect(untouched.metadata).not.to.have.property('finalizers');
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql(before);
  });

  scenario(
    'with --watch-filter takes only the objects with that label',
    { manager: { args: ['--watch-filter=mine'] } },
    async (t) => {
      const labelled = (objects, value) =>
        objects.map((object) => ({
          ...object,
          metadata: { ...object.metadata, labels: { 'cluster.x-k8s.io/watch-filter': value } },
        }));
      await t.apply(labelled(cluster({}, { name: 'other' }), 'theirs'), cluster({}, { name: 'plain' }));
      await t.apply(labelled([...cluster(), ...machine('m')], 'mine'));
      await t.provisioned('OpenStackMachine', 'm');
      expect(await networkNames(t)).to.eql(['demo']);
    },
  );

  scenario('with --namespace takes only the objects in that namespace', { manager: {} }, async (t) => {
    const namespace = `${t.namespace}-other`;
    const moved = [await t.get('Secret', 'credentials'), ...cluster({}, { name: 'other' })].map((object) => ({
      ...object,
      metadata: { name: object.metadata.name, namespace },
    }));
    await t.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }, moved);
    await t.cluster();
    await t.machine('m');
    expect(await networkNames(t)).to.eql(['demo']);
  });
});
