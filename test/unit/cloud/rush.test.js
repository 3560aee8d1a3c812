import { expect } from 'chai';
import { Rush } from '#cloud/cache/rush.js';
import { ManualClock } from '../../support/clock.js';

describe('a rush of builds', () => {
  let clock, rush, woken;
  const wake = (priority) => woken.push(priority);

  function look(ids, building) {
    for (const id of ids) rush.note(id, building);
    rush.review();
  }

  beforeEach(() => {
    [clock, woken] = [new ManualClock(), []];
    rush = new Rush(clock);
  });

  it('takes five servers at once', () => {
    look('abcd', true);
    expect(rush.holds(wake)).to.equal(false);
    look('e', true);
    expect(rush.holds(wake)).to.equal(true);
  });

  it('lasts until the last is built, and then wakes each who waits once', () => {
    look('abcde', true);
    rush.holds(wake);
    look('abcd', false);
    expect(rush.holds(wake)).to.equal(true);
    expect(woken).to.eql([]);
    look('e', false);
    look('f', true);
    expect(woken).to.eql(['background']);
    expect(rush.holds(wake)).to.equal(false);
  });

  it('ends after five minutes, and the builds that outlast it start no other', () => {
    look('abcde', true);
    rush.holds(wake);
    clock.jump(300_000);
    look('f', true);
    expect(woken).to.eql(['background']);
    look('g', true);
    expect(rush.holds(wake)).to.equal(false);
    look('abcdefg', false);
    look('hijkl', true);
    expect(rush.holds(wake)).to.equal(true);
  });
});
