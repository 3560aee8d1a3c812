// A volume restored from a backup has the original's mark, and may be the last copy of somebody's data. The copies
// here are the strangers', so each test fails if one is changed or deleted.

import { expect } from 'chai';
import { machineSpec } from '../support/manifests.js';
import { VOLUMES } from './cluster.js';
import { life, restore, up } from './life.js';
import { FIRST_RELEASE } from './release.js';
import { buildWithCapo, CAPO_FEATURES } from './takeover.js';

const MACHINE = { volumes: VOLUMES };

async function deleteServer(run, name) {
  run.rig.cloud.call('compute', 'DELETE', `/servers/${run.one('servers', { name }).id}`);
  await run.until(() => expect(run.all('volumes')).to.eql([]));
}

const dropProviderId = ({ rig }) => rig.patch('OpenStackMachine', 'm', { spec: { providerID: null } });

for (const [made, release] of Object.entries({ 'this release': undefined, 'the first release': FIRST_RELEASE })) {
  describe(`A restored copy of a volume that ${made} made survives, after status was lost,`, () => {
    life('a machine that is deleted at once, and is named in an event', { release }, async (run) => {
      await up(run, MACHINE);
      const [copy] = run.restoreVolumes();
      await restore(run, () => run.cluster.removeMachine('m'));
      await run.gone('OpenStackMachine', 'm');
      expect(run.rig.events.join()).to.include(`openstack volume delete ${copy}`);
    });

    life('a machine whose server had been deleted', { release }, async (run) => {
      await up(run, MACHINE);
      run.restoreVolumes();
      await deleteServer(run, 'm');
      await restore(run);
      await run.condition('OpenStackMachine', 'm', 'Ready', 'False', 'InstanceDeleted');
      await run.wait(70_000);
    });

    life('a machine whose server is stopped', { release }, async (run) => {
      await up(run, MACHINE);
      run.restoreVolumes();
      run.rig.cloud.setServerState(run.one('servers').id, 'SHUTOFF');
      await restore(run);
      await run.condition('OpenStackMachine', 'm', 'InstanceReady', 'False', 'InstanceNotReady');
    });

    life('a machine on which it has taken the place of the original', { release }, async (run) => {
      const { cloud } = run.rig;
      await up(run, { volumes: ['etcd'] });
      const original = run.one('volumes');
      const [copy] = run.restoreVolumes();
      const attachments = `/servers/${run.one('servers').id}/os-volume_attachments`;
      cloud.call('compute', 'DELETE', `${attachments}/${original.id}`);
      await run.wait(5000);
      cloud.call('volume', 'DELETE', `/volumes/${original.id}`);
      cloud.call('compute', 'POST', attachments, { volumeAttachment: { volumeId: copy } });
      await restore(run, () => run.wait(5000));
      await run.condition('OpenStackMachine', 'm', 'TagsSynced');
      expect(cloud.state.volumes.get(copy).status).to.equal('in-use');
    });

    // Only Cinder's own note tells a copy of the first release's volume from a volume that was never used.
    const note = release && { src_backup_id: 'a-backup' };

    life('a machine from a backup that predates its server, which is gone', { release }, async (run) => {
      await up(run, MACHINE);
      run.restoreVolumes(note);
      await deleteServer(run, 'm');
      await restore(run, () => dropProviderId(run));
      await run.converge();
    });

    life('a bastion whose server had been deleted', { release }, async (run) => {
      await up(run, undefined, { bastion: { spec: machineSpec({ rootVolume: { sizeGiB: 1 } }) } });
      run.restoreVolumes(note);
      await restore(run, () => deleteServer(run, 'demo-bastion'));
      await run.condition('OpenStackCluster', 'demo', 'BastionReady');
      expect(run.one('volumes').status).to.equal('in-use');
    });
  });
}

life(
  "A restored copy of CAPO's volume survives the takeover of a machine whose server is gone",
  { features: CAPO_FEATURES },
  async (run) => {
    await run.rig.whileStopped(async () => {
      await buildWithCapo(run);
      // A volume that is older than the machine is known for a namesake anyway.
      const { volumes } = run.rig.cloud.state;
      for (const copy of volumes.all().filter(({ description, status }) => description && status !== 'in-use'))
        copy.created_at = run.one('volumes').created_at;
      await deleteServer(run, 'cp');
    });
    await run.condition('OpenStackMachine', 'cp', 'TakenOver');
  },
);

life('The original is deleted beside its copy, though status was lost and Nova left it attached', {}, async (run) => {
  await up(run, MACHINE);
  run.restoreVolumes();
  run.rig.cloud.settings.failDetach = true;
  await restore(run, async () => {
    run.rig.cloud.call('compute', 'DELETE', `/servers/${run.one('servers').id}`);
    await run.wait(5000);
    expect(run.all('volumes', { status: 'in-use' })).to.have.length(2);
  });
});
