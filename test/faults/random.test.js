import { Failures } from './failures.js';
import { FULL, overlap, progress } from './lanes.js';
import { playSeed } from './random.js';

/** FAULT_SEEDS is one seed, or a range such as 501-1000. */
const [first, last = first] = (process.env.FAULT_SEEDS ?? (FULL ? '1-500' : '1-6')).split('-').map(Number);

describe('Random edits and faults', () => {
  it(`leak, duplicate, harm and strand nothing, with seeds ${first} to ${last}`, async () => {
    if (!(first <= last)) throw new Error('FAULT_SEEDS must be a number, or a range such as 501-1000');
    const failures = new Failures();
    const report = progress();
    const counts = { passed: 0, failed: 0 };
    let next = first;
    await overlap(
      () => (next <= last ? next++ : undefined),
      async (seed) => {
        const { failure, trace } = await playSeed(seed);
        if (failure) failures.add({ title: `FAULT_SEEDS=${seed}`, failure, trace });
        counts[failure ? 'failed' : 'passed']++;
        report(`${counts.passed} of ${last - first + 1} seeds passed, ${counts.failed} failed`);
      },
    );
    console.log(`      ${counts.passed} seeds passed and ${counts.failed} failed`);
    failures.assertNone();
  }).timeout(0);
});
