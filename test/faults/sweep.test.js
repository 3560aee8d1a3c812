import { expect } from 'chai';
import { Failures } from './failures.js';
import { FULL } from './lanes.js';
import { recordCases, sweep, titleOf } from './sweep.js';

/** A prime, so that the slice meets each fault at different writes. */
const STRIDE = 37;

/** The only cases that need a Kubernetes write to be waited out before an object is let go. */
const ALWAYS = /^cluster deleted, applied late .* kubernetes POST/;

function select(cases) {
  const { FAULT_CASES } = process.env;
  if (FAULT_CASES) return cases.filter((each) => new RegExp(FAULT_CASES).test(titleOf(each)));
  return FULL ? cases : cases.filter((each, index) => index % STRIDE === 0 || ALWAYS.test(titleOf(each)));
}

describe('The fault sweep', () => {
  it(`leaks, duplicates, harms and strands nothing, at ${FULL ? 'every write' : 'a slice of the writes'}`, async () => {
    const { writes, cases } = await recordCases();
    const chosen = select(cases);
    const toKubernetes = writes.filter(({ write }) => write.startsWith('kubernetes')).length;
    console.log(`      ${writes.length - toKubernetes} writes to OpenStack and ${toKubernetes} to Kubernetes`);
    console.log(`      trying ${chosen.length} of ${cases.length} cases`);

    const failures = new Failures();
    const { lives, passed, failed, missed } = await sweep(chosen, failures.add);
    for (const each of missed) console.log(`      not reached: ${titleOf(each)}`);
    console.log(
      `      ${passed} cases passed, ${failed} failed and ${missed.length} were not reached, in ${lives} lives`,
    );
    failures.assertNone();
    // How many passes and status writes there are depends on timing, but what the cloud is asked to do must not.
    const creates = missed.filter(({ write }) => /^(?!kubernetes)\S+ POST .* #1$/.test(write));
    expect(creates.map(titleOf), 'cases that were not reached').to.be.empty;
    expect(passed).to.be.above(0);
  }).timeout(0);
});
