import { expect } from 'chai';
import { Budget } from '#runtime/budget.js';
import { EventRecorder } from '#runtime/events.js';
import { createLogger } from '#runtime/log.js';
import { ManualClock } from '../../support/clock.js';

describe('the event recorder', () => {
  const object = { apiVersion: 'v1', kind: 'Widget', metadata: { name: 'w', namespace: 'n', uid: 'u' } };
  let clock, written;

  function recorder({ burst = 100, answer = async () => {} } = {}) {
    [clock, written] = [new ManualClock(), []];
    const client = { create: (_, event) => (written.push(event.message), answer()) };
    const budget = new Budget(clock, { perSecond: 1, burst });
    return new EventRecorder(client, {
      clock,
      budget,
      log: createLogger('silent'),
      signal: new AbortController().signal,
    });
  }

  it('tells a thing once an hour, however messages alternate', async () => {
    const events = recorder();
    for (const message of ['a', 'b', 'a', 'b']) events.emit(object, 'Warning', 'Failed', message);
    await clock.advance(3_600_000);
    events.emit(object, 'Warning', 'Failed', 'a');
    expect(written).to.eql(['a', 'b', 'a']);
  });

  it('drops Normal events while the budget is spent, but no warning', async () => {
    const events = recorder({ burst: 1 });
    events.emit(object, 'Normal', 'Created', 'first');
    events.emit(object, 'Normal', 'Created', 'dropped');
    events.emit(object, 'Warning', 'Failed', 'warning');
    await clock.advance(60_000);
    events.emit(object, 'Normal', 'Created', 'later');
    events.emit(object, 'Normal', 'Created', 'beyond the burst');
    await clock.advance(0);
    expect(written).to.eql(['first', 'warning', 'later']);
  });

  it('holds a bounded number while the API server hangs, and goes on after its errors', async () => {
    let fail;
    const answer = new Promise((_, reject) => (fail = reject));
    const events = recorder({ answer: () => answer });
    for (let i = 0; i < 26_000; i++) events.emit(object, 'Warning', 'Failed', String(i));
    fail(new Error('namespace is terminating'));
    await clock.advance(0);
    expect(written).to.have.length(4 + 25_000);
    expect(events.idle).to.equal(true);
  });
});
