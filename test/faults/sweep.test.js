import { expect } from 'chai';
import { Failures } from './failures.js';
import { FULL } from './lanes.js';
import { ON_DAY_TWO, TAKEN_OVER, WITH_FAULTS, WITH_STATUS_LOST, WITH_WORKLOAD } from './lives.js';
import { recordCases, sweep, titleOf } from './sweep.js';

/** The slice takes every so many cases. These are primes, so that it meets each fault at different writes. */
const SWEEPS = [
  { name: 'The fault sweep', life: WITH_FAULTS, stride: 37 },
  { name: 'The sweep with status lost', life: WITH_STATUS_LOST, stride: 7 },
  { name: 'The takeover sweep', life: TAKEN_OVER, stride: 37 },
  { name: 'The workload sweep', life: WITH_WORKLOAD, stride: 23 },
  { name: 'The day two sweep', life: ON_DAY_TWO, stride: 59 },
];

/**
 * The slice always has these: a Kubernetes write that must be waited out before an object is let go, and the loss of a
 * first status, after which no step may be skipped.
 */
const ALWAYS = /^cluster deleted, applied late .* kubernetes POST|^refused at cluster: .*openstackclusters.*status #1/;

function select(cases, stride) {
  const { FAULT_CASES } = process.env;
  if (FAULT_CASES) return cases.filter((each) => new RegExp(FAULT_CASES).test(titleOf(each)));
  return FULL ? cases : cases.filter((each, index) => index % stride === 0 || ALWAYS.test(titleOf(each)));
}

for (const { name, life, stride } of SWEEPS)
  describe(name, () => {
    it(`leaks, duplicates, harms and strands nothing, at ${FULL ? 'every write' : 'a slice of the writes'}`, async () => {
      const { writes, cases } = await recordCases(life);
      const chosen = select(cases, stride);
      const toKubernetes = writes.filter(({ write }) => write.startsWith('kubernetes')).length;
      console.log(`      ${writes.length - toKubernetes} writes to OpenStack and ${toKubernetes} to Kubernetes`);
      console.log(`      trying ${chosen.length} of ${cases.length} cases`);

      const failures = new Failures();
      const { lives, passed, failed, missed } = await sweep(life, chosen, failures.add);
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
