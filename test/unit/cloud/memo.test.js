import { expect } from 'chai';
import { Memo } from '#cloud/cache/memo.js';
import { ManualClock } from '../../support/clock.js';

describe('memoised look-ups', () => {
  let clock, calls, charged;
  const tenant = { reserveForCache: () => ({ resize: (bytes) => (charged = bytes) }) };
  const count = async () => ++calls;

  beforeEach(() => ([clock, calls, charged] = [new ManualClock(), 0, 0]));

  it('are shared for as long as they are in flight, and expire by the injected clock after that', async () => {
    const memo = new Memo(clock, 1000);
    await memo.get('other', count);
    let finish;
    const slow = memo.get('a', () => new Promise((resolve) => (finish = resolve)));
    clock.jump(60_000);
    expect(memo.get('a', count)).to.equal(slow);
    finish('slow');
    await slow;
    clock.jump(999);
    expect(await memo.get('a', count)).to.equal('slow');
    clock.jump(2);
    expect(await memo.get('a', count)).to.equal(2);
  });

  it('keep no answer when the time to keep them is zero', async () => {
    const memo = new Memo(clock, 0);
    expect(await Promise.all([memo.get('a', count), memo.get('a', count)])).to.eql([1, 1]);
    expect(await memo.get('a', count)).to.equal(2);
  });

  it('keep a failure for two seconds', async () => {
    const memo = new Memo(clock, 60_000);
    await memo.get('a', () => Promise.reject(new Error('down'))).catch(String);
    clock.jump(1999);
    expect(await memo.get('a', count).catch(String)).to.equal('Error: down');
    clock.jump(2);
    expect(await memo.get('a', count)).to.equal(1);
  });

  it('charge the tenant for each answer until it has expired', async () => {
    const memo = new Memo(clock, 1000, tenant);
    await memo.get('a', count);
    const one = charged;
    await memo.get('b', count);
    expect(one).to.be.above(0);
    expect(charged).to.equal(2 * one);
    clock.jump(1001);
    await memo.get('a', count);
    expect(charged).to.equal(one);
  });
});
