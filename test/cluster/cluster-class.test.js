import { expect } from 'chai';
import { inLab, lab } from '../support/guests/lab.js';
import { VERSION, workload } from '../support/guests/workload.js';

inLab('a cluster of the ClusterClass', () => {
  const classy = workload('classy');

  it("has Ready Nodes after one apply, on the image of its Kubernetes version and with its own Pods' range", async () => {
    const image = lab.cloud.addImage({ name: `ubuntu-24.04-${VERSION}` });
    // This application credential may not make others, so the cluster gets a copy of it.
    const restricted = { OPENSTACK_CLOUD: `${classy.project}-appcred`, OPENSTACK_WORKLOAD_CREDENTIALS: 'Identity' };
    const objects = await classy.generate('topology-flannel', 1, restricted);
    const { spec } = objects.find(({ kind }) => kind === 'Cluster');
    spec.topology.variables.push({ name: 'addImageVersion', value: true });
    spec.clusterNetwork.pods.cidrBlocks = ['10.200.0.0/16'];
    await lab.management.apply(...objects);
    await classy.connect();
    await classy.ready(2);
    expect(classy.inCloud('servers').map(({ imageRef }) => imageRef)).to.deep.equal([image.id, image.id]);
    expect(await lab.management.list('machinehealthchecks')).to.have.length(2);

    await classy.serveWeb();
    for (const { status } of await classy.podsConnected(2)) expect(status.podIP).to.match(/^10\.200\./);
  });

  it('leaves nothing when it is deleted', async () => {
    await lab.management.run(['delete', 'cluster', 'classy', '--wait=false']);
    await classy.gone();
  });
});
