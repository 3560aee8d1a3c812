import { expect } from 'chai';
import { eachHasEvent, idsOf, leftoversOf, survivors } from '../support/leftovers.js';
import { GROUP } from '../support/manifests.js';
import { story } from '../support/scenario.js';
import {
  cloudConfOf,
  credentialsPath,
  markedCredentials,
  signInAsWorkload,
  soleCredential,
  startWorkload,
} from '../support/workload.js';

const CLUSTER = ['OpenStackCluster', 'demo'];
const EVERYTHING = { loadBalancers: 'Delete', floatingIPs: 'Delete', volumes: 'Delete' };

/** One Service under the stock cluster name, one under the cluster's own, and a volume with a snapshot. */
async function addLeftovers(t, status) {
  const [named, stock] = [leftoversOf(t, status), leftoversOf(t, status, 'kubernetes')];
  const volume = await named.volume();
  const services = [...(await stock.service('web')), ...(await named.service('shop', { provider: 'ovn' }))];
  return [...services, await named.group('shop'), volume, await named.snapshot(volume)];
}

story('two clusters with the same Services in one project', { long: true }, (step) => {
  let before, credential, ours, theirs, stockVolume;

  step('come up, one of them with a cloud.conf that logs in', async (t) => {
    before = await t.snapshot();
    await startWorkload(t);
    const [demo, other] = await Promise.all([
      t.cluster({ workloadCloudConfig: {} }),
      t.cluster({ workloadCleanup: EVERYTHING }, { name: 'other' }),
    ]);
    credential = await soleCredential(t);
    const { LoadBalancer } = await cloudConfOf(t);
    expect(LoadBalancer).to.include({ 'subnet-id': demo.status.network.subnets[0].id, 'lb-provider': 'amphora' });

    // What the cloud controller creates, it creates with that credential.
    const asWorkload = { api: await signInAsWorkload(t), eventually: (attempt) => t.eventually(attempt) };
    [ours, theirs] = [await addLeftovers(asWorkload, demo.status), await addLeftovers(t, other.status)];
    stockVolume = await leftoversOf(t, demo.status, 'kubernetes').volume();
  });

  step('get a new credential on request, and when somebody deletes it', async (t) => {
    await t.patch(...CLUSTER, { spec: { workloadCloudConfig: { credentials: { rotation: '1', roles: ['member'] } } } });
    credential = await soleCredential(t, credential.id);
    await t.api.remove('identity', `${credentialsPath(t.api)}/${credential.id}`);
    await t.patch(...CLUSTER, { metadata: { annotations: { [`${GROUP}/check`]: 'now' } } });
    await soleCredential(t, credential.id);
  });

  step('are held up by their Services, and say which field ends that', async (t) => {
    await t.remove('Cluster', 'demo');
    await t.condition(...CLUSTER, 'Ready', 'False', 'spec.workloadCleanup.loadBalancers');
    expect(await survivors(t, ours)).to.eql(idsOf(ours));
    expect(await markedCredentials(t.api)).to.eql([]);
  });

  step('take only their own leftovers with them', async (t) => {
    await t.patch(...CLUSTER, { spec: { workloadCleanup: EVERYTHING } });
    await t.gone('Cluster', 'demo');
    expect(await survivors(t, [...ours, ...theirs, stockVolume])).to.eql(idsOf([...theirs, stockVolume]));
    await eachHasEvent(t, 'demo', 'Deleted', ours);
    for (const [balancer, address] of [theirs.slice(0, 2), theirs.slice(2, 4)])
      await t.one('floatingIPs', { id: address.id, port_id: balancer.vip_port_id });
  });

  step('leave nothing but the volume that has the stock name', async (t) => {
    await t.delete('Cluster', 'other');
    expect(await t.snapshot()).to.have.members([...before, `volumes ${stockVolume.id} pvc-data`]);
    await t.api.remove('volume', `/volumes/${stockVolume.id}`);
  });
});
