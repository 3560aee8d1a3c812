import { expect } from 'chai';
import { conditionsOf, outdatedConditions } from '#controllers/framework/conditions.js';
import { needsAction, done, failed, waiting } from '#controllers/framework/result.js';
import { StepHistory, StepRunner } from '#controllers/framework/steps.js';
import { OWNER_KINDS } from '#controllers/kinds.js';
import { kinds } from '#api/kinds.js';

const outage = { ...failed('OpenStackError', '503'), transient: true };

/** One object, over several passes. Each step is given as its fields and the `result` that it returns. */
function object() {
  const history = new StepHistory();
  const clock = { now: () => state.now };
  const state = {
    now: 0,
    history,
    conditions: {},
    async pass(steps, { startedByTimer = false } = {}) {
      const ran = [];
      const runner = new StepRunner(history, { clock, startedByTimer, onError: () => outage });
      const run = (name, result) => () => (ran.push(name), result);
      await runner.runAll(steps.map(({ result, ...step }) => ({ ...step, run: run(step.name, result) })));
      for (const each of conditionsOf(runner.reports, Object.values(state.conditions)))
        state.conditions[each.type] = each;
      return { ran, ...runner.requeue() };
    },
  };
  return state;
}

describe('the step runner', () => {
  it('runs the steps that block Ready first, and only those whose needs are done', async () => {
    const { ran } = await object().pass([
      { name: 'tags' },
      { name: 'network', blocksReady: true, result: waiting('WaitingForOwner', '') },
      { name: 'router', blocksReady: true, needs: ['network'] },
      { name: 'bastion', needs: ['router'] },
      { name: 'zones', blocksReady: true },
    ]);
    expect(ran).to.eql(['network', 'zones', 'tags']);
  });

  it('refuses a need that does not run earlier', async () => {
    const error = await object()
      .pass([{ name: 'a', blocksReady: true, needs: ['b'] }, { name: 'b' }])
      .catch((error) => error);
    expect(error.message).to.equal('step "a" needs "b", which does not run before it');
  });

  it('skips a finished step until its inputs change, a need fails, or the history is invalidated', async () => {
    const { pass, history } = object();
    const ran = async (input, result) =>
      (
        await pass([
          { name: 'a', result },
          { name: 'b', needs: ['a'], inputs: () => input, result: done },
        ])
      ).ran.includes('b');
    expect([await ran(1), await ran(1), await ran(2), await ran(2)]).to.eql([true, false, true, false]);
    expect([await ran(2, outage), await ran(2), await ran(2)]).to.eql([false, true, false]);
    history.invalidate();
    expect(await ran(2)).to.equal(true);
  });

  it('takes the soonest requeue, and lets a timer not cut a back-off short', async () => {
    const state = object();
    const steps = [
      { name: 'typo', result: failed('ReferenceNotFound', '', 30_000) },
      { name: 'poll', result: waiting('WaitingForLoadBalancer', '', 1000) },
    ];
    expect(await state.pass(steps)).to.eql({ ran: ['typo', 'poll'], failed: true, requeueAfterMs: 1000 });
    state.now = 29_500;
    expect(await state.pass(steps, { startedByTimer: true })).to.eql({
      ran: ['poll'],
      failed: true,
      requeueAfterMs: 500,
    });
    expect((await state.pass(steps)).ran).to.eql(['typo', 'poll']);
  });
});

describe('the conditions of steps', () => {
  const steps = (network) => [
    { name: 'network', condition: 'NetworkReady', blocksReady: true, result: network },
    { name: 'router', needs: ['network'], condition: 'RouterReady', blocksReady: true, result: done },
    { name: 'bastion', condition: 'BastionReady', result: failed('ReferenceNotFound', '') },
  ];
  const statusAfter = async (state, network) => {
    await state.pass(steps(network));
    return ['Ready', 'NetworkReady', 'RouterReady'].map((type) => state.conditions[type]?.status);
  };

  it('stay True through three transient errors in a row, however often another step has failed', async () => {
    const state = object();
    for (let pass = 0; pass < 5; pass++) await statusAfter(state, done);
    for (let pass = 0; pass < 3; pass++) expect(await statusAfter(state, outage)).to.eql(['True', 'True', 'True']);
    expect(await statusAfter(state, outage)).to.eql(['False', 'False', 'Unknown']);
  });

  it('are removed once a step that had failed has nothing to say', () => {
    const previous = [
      { type: 'BastionReady', status: 'False' },
      { type: 'TakenOver', status: 'True' },
      { type: 'Other', status: 'False' },
    ];
    const reports = ['BastionReady', 'TakenOver'].map((condition) => ({ step: { condition }, reached: true }));
    expect(outdatedConditions(reports, previous)).to.eql(['BastionReady']);
  });

  it('are absent for a step that has never been reached', async () => {
    expect(await statusAfter(object(), needsAction('InvalidSpec', ''))).to.eql(['False', 'False', undefined]);
  });
});

describe('the kinds that own cloud resources', () => {
  it('are all those whose status has an ownership record', () => {
    const hasRecord = ({ versions }) => versions[0].status?.shape.ownership;
    expect(OWNER_KINDS.map(({ resource }) => resource.kind)).to.have.members(
      kinds.filter(hasRecord).map(({ kind }) => kind),
    );
  });
});
