import { expect } from 'chai';
import fc from 'fast-check';
import {
  isUnsettled,
  createMayBeApplied,
  mayHaveDuplicate,
  SETTLED,
  transition,
} from '#cloud/ownership/create-states.js';
import { PendingCreates } from '#cloud/ownership/pending-creates.js';
import { check } from './arbitrary.js';

const SETTLE_MS = 60_000;
const UNKNOWN = { name: 'Unknown', deadline: SETTLE_MS };

/** What can happen to a slot. A request is always followed by its outcome. */
const happenings = fc.array(
  fc.tuple(
    fc.constantFrom(0, 1000, SETTLE_MS - 1, SETTLE_MS),
    fc.constantFrom(
      ['send', 'answer'],
      ['send', 'noAnswer'],
      ['assumeSent'],
      ['supersede'],
      ['expire'],
      ['suspectDuplicate'],
    ),
  ),
  { maxLength: 12 },
);
const start = fc.constantFrom(SETTLED, UNKNOWN);

/** Gives each state on the way, with the time and with when the last request without an answer ended. */
function* play(state, steps) {
  let now = 0;
  let lostAt = state === UNKNOWN ? 0 : -Infinity;
  for (const [ms, events] of steps) {
    for (const event of events) {
      now += ms;
      state = transition(state, event, now, SETTLE_MS);
      if (event === 'noAnswer') lostAt = now;
      yield { event, state, now, lostAt };
    }
  }
}

describe('the states of a create', () => {
  it('allow for a lost request until the settle time has passed, whatever happens meanwhile', () => {
    check(50, start, happenings, (first, steps) => {
      for (const { state, now, lostAt } of play(first, steps))
        if (now < lostAt + SETTLE_MS) expect(createMayBeApplied(state), state.name).to.equal(true);
    });
  });

  it('always end, once the settle time has passed', () => {
    check(51, start, happenings, (first, steps) => {
      for (const { state, now } of play(first, steps)) {
        if (state.name === 'InFlight') continue;
        expect(createMayBeApplied(transition(state, 'expire', now + SETTLE_MS, SETTLE_MS))).to.equal(false);
      }
    });
  });

  it('never forget that a request got no answer, so that a late duplicate is looked for', () => {
    check(52, happenings, (steps) => {
      for (const { state, lostAt } of play(SETTLED, steps))
        if (lostAt >= 0) expect(mayHaveDuplicate(state), state.name).to.equal(true);
    });
  });

  it('leave nothing pending when every request is answered', () => {
    check(53, happenings, (steps) => {
      const answered = steps.filter(([, events]) => !events.includes('noAnswer'));
      for (const { event, state } of play(SETTLED, answered)) expect(isUnsettled(state)).to.equal(event === 'send');
    });
  });

  it('are Superseded only while no request has been lost since, so that each lost one loses its ports', () => {
    check(54, start, happenings, (first, steps) => {
      let isSuperseded = false;
      for (const { event, state } of play(first, steps)) {
        if (event === 'supersede' || event === 'noAnswer') isSuperseded = event === 'supersede';
        if (state.name === 'Superseded') expect(isSuperseded).to.equal(true);
      }
    });
  });
});

describe('pending creates in status', () => {
  const clockAt = (now) => ({ now: () => now });

  it('are read as the first release stored them, and wait a whole settle time again', () => {
    const stored = { until: '2001-01-01T00:00:00Z', slots: ['edits', 'port.0', 'server'] };
    const pending = new PendingCreates(clockAt(0), SETTLE_MS, { stored, unknown: false });
    expect(pending.slots()).to.eql(['port.0', 'server']);
    expect(pending.hasEdits).to.equal(true);
    expect(pending.toStatus()).to.eql({ until: '1970-01-01T00:01:00Z', slots: stored.slots });
  });

  it('reach the next leader', () => {
    check(
      55,
      fc.boolean(),
      fc.dictionary(fc.constantFrom('server', 'port.0', 'volume.root'), happenings),
      (unknown, bySlot) => {
        const pending = new PendingCreates(clockAt(0), SETTLE_MS, { stored: undefined, unknown });
        for (const [slot, steps] of Object.entries(bySlot))
          for (const event of steps.flatMap(([, events]) => events)) pending.apply(slot, event);
        const next = new PendingCreates(clockAt(5), SETTLE_MS, { stored: pending.toStatus(), unknown: false });
        for (const [slot, steps] of Object.entries(bySlot)) {
          if (steps.some(([, events]) => events.includes('noAnswer')))
            expect(next.createMayBeApplied(slot)).to.equal(true);
        }
        expect(next.slots()).to.eql(pending.slots());
      },
    );
  });
});
