import { expect } from 'chai';
import { documented, documentedCluster } from '../docs.js';
import { metadataOf, tagsOf } from '../inspect.js';
import { deployment, machineTemplate } from '../manifests.js';

const [CENTRE, TEAM] = ['example.com/cost-centre', 'example.com/team'];

/** Checks the labels on the server of a MachineDeployment and on its port, and gives the server. */
function expectLabels(t, name, labels) {
  const metadata = Object.fromEntries(Object.entries(labels).map(([key, value]) => [key.replace('/', ':'), value]));
  const tags = Object.entries(metadata).map((pair) => pair.join('='));
  return t.eventually(async () => {
    const [machine] = await t.list('OpenStackMachine', `cluster.x-k8s.io/deployment-name=${name}`);
    expect(machine.metadata.labels).to.include.keys('machine-template-hash', 'topology.openstack.org/host-id');
    const server = await t.server(machine.metadata.name);
    expect(tagsOf(server)).to.have.members(tags);
    expect(metadataOf(server)).to.eql(metadata);
    expect(tagsOf(await t.one('ports', { device_id: server.id }))).to.have.members(tags);
    for (const { id } of server['os-extended-volumes:volumes_attached'])
      expect(metadataOf(await t.one('volumes', { id }))).to.eql(metadata);
    return server;
  });
}

const relabel = (t, labels) => t.patch('MachineDeployment', 'web', { spec: { template: { metadata: { labels } } } });

export function teamLabels(step) {
  let web;

  step("reach a team's server, port and volume, and win over the cluster's", async (t) => {
    await t.apply(
      documentedCluster('team-labels', { labels: { [CENTRE]: 'cc-100' } }),
      machineTemplate('web', { rootVolume: { sizeGiB: 1 } }),
      documented('team-labels').MachineDeployment,
      deployment('data', 1, { tags: ['example.com:cost-centre=cc-300'] }),
    );
    web = await expectLabels(t, 'web', { [CENTRE]: 'cc-200', [TEAM]: 'web' });
    expect(web['os-extended-volumes:volumes_attached']).to.have.length(1);
  });

  step('give a key one tag where the spec has a tag for it', (t) => expectLabels(t, 'data', { [CENTRE]: 'cc-300' }));

  step("follow an edit of the MachineDeployment in place, and the cluster's value returns", async (t) => {
    await relabel(t, { [CENTRE]: null, [TEAM]: 'shop' });
    expect((await expectLabels(t, 'web', { [CENTRE]: 'cc-100', [TEAM]: 'shop' })).id).to.equal(web.id);
  });

  step('pass the same filters', async (t) => {
    await relabel(t, { secret: 'x', tier: 'gold' });
    await t.patch('OpenStackCluster', 'demo', { spec: { labelPropagation: { exclude: ['secret'] } } });
    await expectLabels(t, 'web', { [CENTRE]: 'cc-100', [TEAM]: 'shop', tier: 'gold' });
  });

  step('leave the cloud when the field is unset', async (t) => {
    await t.patch('OpenStackCluster', 'demo', { spec: { labelPropagation: null } });
    await expectLabels(t, 'web', { [CENTRE]: 'cc-100' });
  });
}
