import { expect } from 'chai';
import { RECORD_ANNOTATION } from '#cloud/ownership/record.js';
import * as manifests from '../support/manifests.js';
import { createsAndDeletes, life, restore, up } from './life.js';
import { buildWithCapo, CAPO_FEATURES, renameUnmarked } from './takeover.js';

const MACHINE = 'OpenStackMachine';
const CLUSTER = 'OpenStackCluster';

const annotate = ({ rig }, kind, name, value) =>
  rig.patch(kind, name, { metadata: { annotations: { [RECORD_ANNOTATION]: value } } });
const setStatus = ({ rig }, kind, name, status) => rig.patch(kind, name, { status }, { subresource: 'status' });

describe('After a restore from a backup that was taken while Nova built it, a running server is kept', () => {
  const restoreEarly = (run, meanwhile) =>
    restore(run, async () => {
      await run.rig.patch(MACHINE, 'm', { spec: { providerID: null } });
      await meanwhile();
    });
  const isKept = async (run, id) => {
    await run.until(async () =>
      expect((await run.rig.get(MACHINE, 'm')).spec.providerID).to.equal(`openstack:///${id}`),
    );
    expect(run.one('servers').id).to.equal(id);
  };

  for (const swapped of [true, false]) {
    life(`whose port was ${swapped ? 'replaced' : 'deleted'}`, {}, async (run) => {
      const { cloud } = run.rig;
      await up(run, {});
      const { id, network_id, device_id, device_owner } = run.one('ports', { name: 'm-0' });
      const port = { network_id, device_id, device_owner };
      const other = swapped && cloud.call('network', 'POST', '/ports', { port }).port;
      const remove = (portId) => cloud.call('network', 'DELETE', `/ports/${portId}`, undefined, { project: 'admin' });
      const changes = createsAndDeletes(run, () => restoreEarly(run, () => remove(id)));
      expect(await changes).to.eql([]);
      await isKept(run, device_id);
      if (other) remove(other.id);
    });
  }

  life('whose cell is down, and so are its ports', {}, async (run) => {
    const { cloud } = run.rig;
    await up(run, {});
    const { id, availability_zone } = run.one('servers');
    expect(await createsAndDeletes(run, () => restoreEarly(run, () => cloud.setCellDown(availability_zone)))).to.eql(
      [],
    );
    cloud.setCellDown(availability_zone, false);
    await isKept(run, id);
  });
});

describe('The ownership record', () => {
  life('is put back in the annotation while the Cluster is paused, and so survives a move', {}, async (run) => {
    const pause = (paused) => run.rig.patch('Cluster', 'demo', { spec: { paused } });
    await up(run, {});
    await pause(true);
    await run.condition(MACHINE, 'm', 'Paused', 'True', 'Paused');
    await annotate(run, CLUSTER, 'demo', null);
    await run.rig.whileStopped(() => annotate(run, MACHINE, 'm', null));
    await run.wait(5000);
    expect(await createsAndDeletes(run, () => restore(run, () => pause(false)))).to.eql([]);
    await run.converge();
  });

  life('is not overwritten when status disagrees with it, and the condition says so', {}, async (run) => {
    await up(run, {});
    const annotation = async () => (await run.rig.get(MACHINE, 'm')).metadata.annotations[RECORD_ANNOTATION];
    const good = await annotation();
    await run.rig.whileStopped(() => setStatus(run, MACHINE, 'm', { ownership: { nonce: 'f'.repeat(32) } }));
    expect(await run.condition(MACHINE, 'm', 'Stalled', 'True', 'InvalidOwnershipRecord')).to.include('nonce');
    await run.condition(MACHINE, 'm', 'Ready');
    expect(await createsAndDeletes(run, () => run.cluster.removeMachine('m'))).to.eql([]);
    expect(await annotation()).to.equal(good);

    await setStatus(run, MACHINE, 'm', { ownership: null });
    await run.gone(MACHINE, 'm');
  });
});

describe('A takeover', () => {
  const features = CAPO_FEATURES;

  life('gives nothing to a renamed copy of the cluster that is deleted meanwhile', { features }, async (run) => {
    const { rig } = run;
    const paused = (value) => ({ metadata: { annotations: { 'cluster.x-k8s.io/paused': value } } });
    await rig.whileStopped(async () => {
      await buildWithCapo(run);
      // Without namesakes, so that CAPO's names lead to the original's resources alone.
      renameStrangers(run);
      const { metadata, spec } = await rig.get(CLUSTER, 'demo');
      const { labels, finalizers } = metadata;
      await rig.create(manifests.infrastructure(CLUSTER, 'copy', spec, { labels, finalizers }));
      await rig.patch(CLUSTER, 'demo', paused('true'));
      await rig.remove(CLUSTER, 'copy');
    });
    await run.gone(CLUSTER, 'copy');
    expect(run.one('networks').description).to.equal('');
    await rig.patch(CLUSTER, 'demo', paused(null));
    await run.converge();
  });

  life('that is unfinished goes on after a restore', { features }, async (run) => {
    const unblock = await run.rig.whileStopped(async () => {
      await buildWithCapo(run);
      renameStrangers(run);
      return renameUnmarked(run, ['networks']);
    });
    await run.condition(CLUSTER, 'demo', 'TakenOver', 'False', 'TakeoverBlocked');
    await restore(run, unblock);
    await run.converge();
  });
});

function renameStrangers({ rig: { cloud }, strangers }) {
  for (const { kind, id, name } of cloud.resources().filter((each) => strangers.owns(each.id) && each.name))
    cloud.state[kind].update(cloud.state[kind].get(id), { name: `other-${name}` });
}
