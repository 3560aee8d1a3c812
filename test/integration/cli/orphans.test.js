import { expect } from 'chai';
import { abandon, capoTsIn } from '../../support/command.js';
import { story } from '../../support/scenario.js';
import { FROM_VOLUME } from '../scenarios/steps.js';

const list = async (t) => JSON.parse((await capoTsIn(t, ['orphans', '-o', 'json'])).stdout).orphans;
const remove = (t, ids) => capoTsIn(t, ['orphans', '--os-cloud', 'openstack', '--yes', '--delete', ...ids]);

story('capo-ts orphans, beside the object whose mark they have,', { cloud: { failDetach: true } }, (step) => {
  let duplicate, copy;

  step('lists a duplicate and a restored volume, and names the object', async (t) => {
    await t.cluster();
    await t.machine('m', FROM_VOLUME);
    const { description, network_id } = await t.one('ports', { name: 'm-0' });
    const { metadata } = await t.one('volumes');
    duplicate = await t.api.create('network', '/ports', 'port', { description, network_id });
    copy = await t.api.create('volume', '/volumes', 'volume', { size: 1, metadata });
    const object = `OpenStackMachine ${t.namespace}/m`;
    expect((await list(t)).map((each) => [each.id, each.object])).to.have.deep.members([
      [duplicate.id, object],
      [copy.id, object],
    ]);
    expect((await remove(t, [duplicate.id])).code).to.equal(0);
  });

  step('never offers what an object that has lost its status may be using', async (t) => {
    await t.patch('OpenStackMachine', 'm', { metadata: { annotations: { 'cluster.x-k8s.io/paused': 'true' } } });
    await t.condition('OpenStackMachine', 'm', 'Paused');
    await t.patch('OpenStackMachine', 'm', { status: null }, { subresource: 'status' });
    expect((await list(t)).map(({ id }) => id)).to.eql([copy.id]);
    const { code, stderr } = await remove(t, [(await t.server('m')).id]);
    expect(stderr).to.include(`have yet to record: OpenStackMachine ${t.namespace}/m`);
    expect(code).to.equal(2);
  });

  step('deletes a volume that Nova has left attached, and a subnet that a route leads into', async (t) => {
    const routes = [{ destination: '192.168.1.0/24', nexthop: '10.6.0.20' }];
    await t.api.put('network', `/routers/${(await t.one('routers')).id}`, { router: { routes } });
    await abandon(t, 'OpenStackMachine', 'Machine', 'm');
    await abandon(t, 'OpenStackCluster', 'Cluster', 'demo');
    const { code, stderr } = await remove(
      t,
      (await list(t)).map(({ id }) => id),
    );
    expect(code, stderr).to.equal(0);
    expect(await t.snapshot()).to.eql([]);
  });
});
