import { expect } from 'chai';
import { range } from 'es-toolkit';
import { PollBudget } from '#cloud/cache/poll-budget.js';
import { ManualClock } from '../../support/clock.js';

describe('the budget for polling', () => {
  let clock, budget, started, urgenciesAsked, clockError;

  function add(name, { urgency = 1, requests = 1 } = {}) {
    return budget.add({ requests, urgency: () => (urgenciesAsked++, urgency), start: () => started.push(name) });
  }

  beforeEach(() => {
    [clock, started, urgenciesAsked, clockError] = [new ManualClock(), [], 0, 0];
    budget = new PollBudget({ now: () => clock.now() + clockError, after: (...timer) => clock.after(...timer) }, 10);
    add('the whole burst', { requests: 20 });
    started.length = 0;
  });

  it('starts the most urgent first, and none that was cancelled meanwhile', async () => {
    const cancel = [3, 1, 4, 2].map((urgency) => add(urgency, { urgency }));
    await clock.advance(100);
    cancel[0]();
    await clock.advance(1000);
    expect(started).to.eql([4, 2, 1]);
  });

  it('starts polls that are equally urgent in the order in which they fell due', async () => {
    for (const name of ['first', 'second', 'third']) add(name);
    await clock.advance(1000);
    expect(started).to.eql(['first', 'second', 'third']);
  });

  it('takes up an urgent poll within a second, without comparing a thousand others for each start', async () => {
    for (const index of range(1000)) add(index);
    await clock.advance(150);
    add('urgent', { urgency: 2 });
    await clock.advance(1000);
    expect(started).to.have.length(11).and.include('urgent');
    expect(urgenciesAsked).to.be.at.most(2002);
  });

  it('charges an endless list no more than a burst', async () => {
    add('endless', { requests: 10_000, urgency: 2 });
    add('next');
    await clock.advance(2000);
    expect(started).to.eql(['endless']);
    await clock.advance(200);
    expect(started).to.eql(['endless', 'next']);
  });

  it('goes on when the clock is set back', async () => {
    clockError = -3_600_000;
    add('poll');
    await clock.advance(100);
    expect(started).to.eql(['poll']);
  });
});
