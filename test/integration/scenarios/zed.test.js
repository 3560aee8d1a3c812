import { expect } from 'chai';
import { addressOf, listenersOf, metadataOf, tagsOf } from '../../support/inspect.js';
import { machineSpec } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';
import { BALANCED, CLUSTER, CONTROL_PLANE, FROM_VOLUME } from './steps.js';

const expectMember = (t, name) =>
  t.eventually(async () => {
    const { members, pool } = (await listenersOf(t))[6443];
    expect(members.map(({ address }) => address)).to.eql([addressOf(await t.one('ports', { name: `${name}-0` }))]);
    for (const part of [pool, ...members]) expect(part.provisioning_status).to.equal('ACTIVE');
  });

story('a cluster on OpenStack Zed', { cloud: { release: 'zed' } }, (step) => {
  step('comes up with a load balancer, a bastion and a machine that boots from a volume', async (t) => {
    await t.cluster({ ...BALANCED, bastion: { spec: machineSpec() } }, { labels: { team: 'web' } });
    const { status } = await t.machine('old', { ...FROM_VOLUME, trunk: true }, CONTROL_PLANE);
    expect((await t.one('volumes')).attachments[0].server_id).to.equal(status.instanceID);
    await expectMember(t, 'old');
    for (const type of ['BastionReady', 'LoadBalancerSynced']) await t.condition(CLUSTER, 'demo', type);
  });

  step('follows a label edit', async (t) => {
    await t.patch('Cluster', 'demo', { metadata: { labels: { team: 'shop' } } });
    await t.eventually(async () => {
      const tagged = [await t.one('loadBalancers'), await t.server('old'), await t.one('ports', { name: 'old-0' })];
      for (const resource of tagged) expect(tagsOf(resource)).to.eql(['team=shop']);
      expect(metadataOf(await t.one('volumes'))).to.include({ team: 'shop' });
    });
  });

  step('replaces its machine', async (t) => {
    await t.machine('new', FROM_VOLUME, CONTROL_PLANE);
    await t.delete('Machine', 'old');
    await expectMember(t, 'new');
    expect((await t.one('volumes')).name).to.equal('new-root');
  });

  step('leaves nothing', async (t) => {
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql([]);
  });
});
