// Meets each write of a life (see lives.js) with each of its faults.

import { overlap, progress } from './lanes.js';
import { play } from './run.js';

/** A write may depend on timing, and so not happen in every run. */
const ATTEMPTS = 3;

const deletes = ({ fault }) => fault.startsWith('cluster deleted');

export const titleOf = ({ phase, write, fault }) => `${fault} at ${phase}: ${write}`;

/** One life, with the faults of `cases`. Gives the writes that it saw, and the cases that it reached. */
async function live({ features, phases, faults, calmPhases = [] }, cases) {
  const writes = [];
  const reached = [];
  const outcome = await play(features, async (run) => {
    for (const [phase, begin] of Object.entries(phases)) {
      if (run.cluster.pruned) break;
      const counts = new Map();
      run.choose = (_request, write) => {
        if (!write || calmPhases.includes(phase)) return undefined;
        const count = (counts.get(write.name) ?? 0) + 1;
        counts.set(write.name, count);
        // Events are all alike to the manager, which waits for none of them.
        if (write.isEvent && count > 1) return undefined;
        const name = `${write.name} #${count}`;
        writes.push({ phase, write: name, isCreate: write.isCreate });
        const due = cases.find((each) => each.phase === phase && each.write === name);
        if (!due) return undefined;
        reached.push(due);
        run.rig.note(`FAULT: ${titleOf(due)}`);
        run.rig.faultsEndAt = run.rig.clock.now();
        return faults[due.fault](run);
      };
      run.rig.note(`PHASE: ${phase}`);
      await begin(run);
      await run.converge();
    }
  });
  return { ...outcome, writes, reached };
}

/** Every write of an undisturbed life, with every fault. */
export async function recordCases(life) {
  const { writes, failure, trace } = await live(life, []);
  if (failure) throw new Error(`with no fault at all, ${failure}\n${trace.join('\n')}`);
  const applies = (fault, { phase, isCreate }) =>
    !deletes({ fault }) || (phase !== 'deletion' && (fault === 'cluster deleted' || isCreate));
  const cases = Object.keys(life.faults).flatMap((fault) =>
    writes
      .filter((write) => (life.isSwept?.(write) ?? true) && applies(fault, write))
      .map(({ phase, write }) => ({ phase, write, fault })),
  );
  return { writes, cases };
}

/** Takes from `waiting` one case for each phase, up to the first that ends the cluster's life. */
function takeLife({ phases }, waiting) {
  const cases = [];
  for (const phase of Object.keys(phases)) {
    const ofPhase = waiting.filter((each) => each.phase === phase);
    // A case that has been missed runs alone, where the life is as it was recorded.
    const next = ofPhase.find((each) => !each.attempts || cases.length === 0);
    if (!next) continue;
    cases.push(...waiting.splice(waiting.indexOf(next), 1));
    if (deletes(next) || next.attempts) break;
  }
  return cases.length > 0 ? cases : undefined;
}

/** Tries every case. The phases are independent, so one life serves a case from each. */
export async function sweep(life, cases, onFailure) {
  const waiting = cases.map((each) => ({ ...each, attempts: 0 }));
  const result = { lives: 0, passed: 0, failed: 0, missed: [] };
  const report = progress();
  while (waiting.length > 0) {
    await overlap(
      () => takeLife(life, waiting),
      async (chosen) => {
        const { failure, trace, reached, writes } = await live(life, chosen);
        result.lives++;
        result.passed += reached.length - (failure && reached.length > 0 ? 1 : 0);
        if (failure) {
          result.failed++;
          onFailure({ title: reached.map(titleOf).join(' + '), failure, trace });
        }
        for (const each of chosen.filter((one) => !reached.includes(one))) {
          const hadItsChance = !failure || reached.length === 0 || writes.some(({ phase }) => phase === each.phase);
          if (hadItsChance && ++each.attempts === ATTEMPTS) result.missed.push(each);
          else waiting.push(each);
        }
        if (waiting.length === 0) return;
        report(`${result.passed} of ${cases.length} cases passed, ${result.failed} failed, in ${result.lives} lives`);
      },
    );
  }
  return result;
}
