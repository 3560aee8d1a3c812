// What can happen at one write. Each gets `{ rig, cluster }`, and is otherwise a fault of hack/proxy/faults.ts.

import { loseReply, refuse } from '#hack/proxy/faults.js';

const HOLD_MS = 20_000;

/** Answers 504 now, and applies the request `ms` later. */
export function late({ rig }, ms) {
  return (request, context) => {
    rig.later(ms, () => {
      rig.note('a late request arrives');
      return context.forward();
    });
    return refuse(504)(request, context);
  };
}

/** Keeps watch events from the manager, and then delivers them or, with `lose`, ends the watches with 410. */
export function holdWatches({ rig }, { lose, ms = HOLD_MS }) {
  const { watches } = rig.proxy;
  watches.hold();
  rig.later(ms, () => {
    rig.note(lose ? 'the watches expire' : 'the watches catch up');
    if (lose) watches.expire();
    watches.release();
  });
}

const before = (action, fault) => (run) => async (request, context) => {
  await action(run);
  return fault ? fault(run)(request, context) : context.forward();
};

const lateInSettleTime = (run) => late(run, 45_000);

export const DISTURBANCES = {
  refused: () => refuse(503),
  'reply lost': () => loseReply(),
  'applied late': lateInSettleTime,
  'killed before':
    ({ rig }) =>
    () =>
      void rig.kill(),
  'killed after':
    ({ rig }) =>
    async (_request, { forward }) => {
      await forward();
      rig.kill();
    },
  'stale watches': before((run) => holdWatches(run, { lose: false })),
  'missed updates': before((run) => holdWatches(run, { lose: true })),
  'cluster deleted': before(({ cluster }) => cluster.prune()),
  'cluster deleted, applied late': before(({ cluster }) => cluster.prune(), lateInSettleTime),
};

/** The write is applied, and then the objects are moved or restored, and so are the volumes that servers use. */
export const STATUS_LOST = {
  'status lost':
    (run) =>
    async (_request, { forward }) => {
      await forward();
      run.rig.kill();
      run.restoreVolumes();
      await run.cluster.loseStatus();
    },
};
