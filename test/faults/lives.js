// The lives that are swept. Each phase converges, and outlasts its faults, before the next begins.

import { named } from '../support/manifests.js';
import { EVERY_FEATURE, VOLUMES } from './cluster.js';
import { createCluster, DAY_TWO_FEATURES, markNodeReady, WITH_FALLBACK } from './day-two.js';
import { DISTURBANCES, STATUS_LOST } from './disturbances.js';
import { BLOCKED, buildWithCapo, CAPO_FEATURES } from './takeover.js';
import { addLeftovers } from './workload.js';

const MACHINE = 'cp';

const phases = {
  cluster: ({ cluster }) => cluster.create(),
  machine({ cluster, strangers }) {
    strangers.addMachine(MACHINE);
    return cluster.addMachine(MACHINE, { controlPlane: true, volumes: VOLUMES, trunk: true, pool: true });
  },
  edit(run) {
    run.restoreVolumes();
    for (const resource of run.ours().filter(({ name }) => name)) run.strangers.tag(resource, 'audited');
    run.rig.cloud.migrate(run.one('servers', { name: MACHINE }).id);
    return run.cluster.relabel({ team: 'shop', tier: null });
  },
  'scale-in': ({ cluster }) => cluster.removeMachine(MACHINE),
  deletion: ({ cluster }) => cluster.prune(),
};

export const WITH_FAULTS = { features: EVERY_FEATURE, phases, faults: DISTURBANCES };

export const WITH_STATUS_LOST = { features: EVERY_FEATURE, phases, faults: STATUS_LOST };

export const WITH_WORKLOAD = {
  features: { endpoint: 'floating IP', workload: true, staysLoggedIn: true },
  phases: {
    cluster: phases.cluster,
    rotation: ({ cluster }) => cluster.rotate('1'),
    async deletion(run) {
      await addLeftovers(run);
      await run.cluster.prune();
    },
  },
  faults: { ...DISTURBANCES, ...STATUS_LOST },
  // The other sweeps have the writes that make the cluster itself.
  isSwept: ({ phase, write }) => phase !== 'cluster' || /^identity|kube-system|\/status /.test(write),
};

export const ON_DAY_TWO = {
  features: DAY_TWO_FEATURES,
  phases: {
    cluster: createCluster,
    fallback: ({ cluster }) => cluster.addMachine(MACHINE, WITH_FALLBACK),
    edit: ({ cluster }) =>
      cluster.editMachine(MACHINE, { labels: { team: 'shop' }, spec: { securityGroups: [named('backup')] } }),
    async 'scale-out'(run) {
      for (const name of ['a', 'b']) await run.cluster.addMachine(name, { controlPlane: true, zone: 'az1' });
      for (const name of run.cluster.machineNames) await markNodeReady(run, name);
    },
    async 'shared host'(run) {
      const [a, b] = ['a', 'b'].map((name) => run.one('servers', { name }));
      run.rig.cloud.migrate(a.id, b.host);
      await run.wait(run.rig.cloud.settings.migrateMs);
    },
    'scale-in': ({ cluster }) => cluster.removeMachine('a'),
    deletion: phases.deletion,
  },
  calmPhases: ['scale-out', 'deletion'],
  faults: { ...DISTURBANCES, ...STATUS_LOST },
  // The other sweeps have the writes that make a cluster.
  isSwept: ({ phase, write }) => phase !== 'cluster' || /security-group-rules|listeners|healthmonitors/.test(write),
};

export const TAKEN_OVER = {
  features: CAPO_FEATURES,
  phases: {
    takeover: (run) => run.rig.whileStopped(() => buildWithCapo(run)),
    move: (run) =>
      run.rig.whileStopped(() => {
        run.restoreVolumes();
        return run.cluster.loseStatus();
      }),
    deletion: phases.deletion,
  },
  calmPhases: ['move', 'deletion'],
  faults: { ...DISTURBANCES, ...BLOCKED },
};
