// The first release's own code builds the cluster, so these start from what it really stored.

import { expect } from 'chai';
import { HOOK } from '../support/stories/api-rollouts.js';
import { EVERY_FEATURE, VOLUMES } from './cluster.js';
import { createsAndDeletes, life } from './life.js';
import { FIRST_RELEASE } from './release.js';
import { buildWithCapo, CAPO_FEATURES } from './takeover.js';

const idsOf = (run) => run.ours().map(({ id }) => id);

async function expectNewSettingsOff({ rig }, writes) {
  expect(writes.filter((write) => !/\/(tags|metadata)\b/.test(write))).to.eql([]);
  expect((await rig.get('Machine', 'cp')).metadata.annotations ?? {}).not.to.have.property(HOOK);
}

async function upgrade(run, withStatus, afterSwap = () => undefined) {
  await run.converge();
  run.restoreVolumes();
  const before = idsOf(run);
  const swap = () => run.rig.whileStopped(() => withStatus || run.cluster.loseStatus());
  const earlier = run.rig.cloudWrites.length;
  expect(await createsAndDeletes(run, swap)).to.eql([]);
  await afterSwap(run, run.rig.cloudWrites.slice(earlier));
  await run.converge();
  expect(idsOf(run)).to.have.members(before);

  // Only if the notes of its tags were read are they known to be ours.
  run.forbid = () => undefined;
  await run.cluster.relabel({ team: 'shop', tier: null });
  await run.converge();
}

for (const withStatus of [true, false]) {
  describe(`An upgrade from the first release, ${withStatus ? 'with' : 'without'} status, creates and deletes nothing`, () => {
    const release = FIRST_RELEASE;

    for (const endpoint of ['load balancer', 'VIP', 'floating IP']) {
      life(`for a cluster with a ${endpoint}`, { release, features: { ...EVERY_FEATURE, endpoint } }, async (run) => {
        await run.cluster.create();
        await run.cluster.addMachine('cp', { controlPlane: true, volumes: VOLUMES });
        await run.cluster.addMachine('worker', { trunk: true, pool: true });
        await upgrade(run, withStatus, expectNewSettingsOff);
      });
    }

    life('for a cluster that it had taken over from CAPO', { release, features: CAPO_FEATURES }, async (run) => {
      await run.rig.whileStopped(() => buildWithCapo(run), release);
      await upgrade(run, withStatus);
    });
  });
}
