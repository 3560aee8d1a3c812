import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { createLogger } from '#runtime/log.js';
import { registry } from '#runtime/metrics.js';
import { WorkQueue } from '#runtime/queue.js';
import { ManualClock } from '../../support/clock.js';

describe('the work queue', () => {
  const congested = new Set();
  let clock, stop, stopped, queue, running, started, groups, asked;

  async function settle() {
    await nextTurn();
    await nextTurn();
  }

  async function finish(key, outcome) {
    running.get(key).finish(outcome);
    await settle();
  }

  async function add(keys, priority) {
    for (const key of keys.split(' ')) queue.add(key, priority);
    await settle();
  }

  beforeEach(() => {
    [clock, stop, running, started, groups] = [new ManualClock(), new AbortController(), new Map(), [], {}];
    asked = 0;
    congested.clear();
    queue = new WorkQueue({
      name: 'widget',
      clock,
      log: createLogger('silent'),
      workersPerGroup: 2,
      groupOf: (key) => groups[key] ?? key[0],
      isCongested: (namespace) => (asked++, congested.has(namespace)),
      async work(key, pass) {
        started.push(key);
        const outcome = await new Promise((finish) => running.set(key, { ...pass, finish }));
        running.delete(key);
        if (outcome instanceof Error) throw outcome;
        return outcome;
      },
    });
    stopped = queue.start(stop.signal);
  });

  afterEach(async () => {
    stop.abort();
    for (const pass of running.values()) pass.finish();
    await stopped;
  });

  it('merges adds, and runs a key that was added during its pass once more, afterwards', async () => {
    await add('a1 a1 a1');
    await add('a1 a1');
    expect(started).to.eql(['a1']);
    await finish('a1');
    expect(queue.idle).to.equal(false);
    await finish('a1');
    expect(started).to.eql(['a1', 'a1']);
    expect(queue.idle).to.equal(true);
  });

  it('starts the background work of many groups a little at a time, and lets urgent work in between', async () => {
    const keys = Array.from({ length: 100 }, (_, index) => `resync-${index}`);
    for (const key of keys) queue.add((groups[key] = key), 'background');
    await nextTurn();
    queue.add('urgent');
    while (started.length < keys.length + 1) await nextTurn();
    expect(started.indexOf('urgent')).to.be.below(keys.length / 2);
  });

  it('holds back the keys of a congested namespace, and no others', async () => {
    congested.add('a');
    await add('a/1 b/1');
    await clock.advance(1000);
    expect([started, queue.idle]).to.eql([['b/1'], false]);
    congested.clear();
    await clock.advance(50);
    await settle();
    expect(started).to.eql(['b/1', 'a/1']);
  });

  it('asks about a namespace and not about each of its groups, and then starts them in order, urgent ones first', async () => {
    const keys = Array.from({ length: 1000 }, (_, index) => `a/${index}`);
    for (const key of [...keys, 'a/urgent']) groups[key] = key;
    congested.add('a');
    await add(keys.join(' '), 'background');
    await add('a/urgent');
    asked = 0;
    for (let look = 0; look < 10; look++) await clock.advance(50).then(settle);
    expect([started, asked]).to.eql([[], 2 * 10]);

    congested.clear();
    await clock.advance(50).then(settle);
    expect(started).to.have.members([...keys.slice(0, 16), 'a/urgent']);
    for (let look = 0; look < keys.length / 16; look++) await clock.advance(50).then(settle);
    expect(started.filter((key) => key !== 'a/urgent')).to.eql(keys);
  });

  it('tells a pass whether only its timer asked for it', async () => {
    await add('a1');
    expect(running.get('a1').startedByTimer).to.equal(false);
    await finish('a1', { requeueAfterMs: 1000 });
    await clock.advance(1000);
    await settle();
    expect(running.get('a1').startedByTimer).to.equal(true);
    await add('a1');
    await finish('a1', { requeueAfterMs: 1000 });
    expect(running.get('a1').startedByTimer).to.equal(false);
  });

  it('keeps an urgent retry urgent when a background pass comes between', async () => {
    await add('a1');
    await finish('a1', { requeueAfterMs: 1000 });
    await add('a1', 'background');
    await finish('a1', { requeueAfterMs: 1000 });
    await clock.advance(1000);
    await settle();
    expect(running.get('a1').priority).to.equal('normal');
  });

  it('lets a stalled group stall no other', async () => {
    await add('a1 a2 a3 b1');
    expect(started).to.eql(['a1', 'a2', 'b1']);
  });

  it('moves a waiting key out of a stalled group when its group changes', async () => {
    await add('a1 a2 a3');
    groups.a3 = 'b';
    await add('a3');
    await finish('a1');
    expect(started).to.eql(['a1', 'a2', 'a3']);
  });

  it('keeps half of the workers from background work, and serves normal work first', async () => {
    await add('a1 a2', 'background');
    expect(started).to.eql(['a1']);
    await add('a3 a4');
    await finish('a1');
    expect(started).to.eql(['a1', 'a3', 'a4']);
  });

  it('promotes a waiting key, and never demotes one', async () => {
    await add('a1 a2', 'background');
    queue.add('a2');
    await add('a2', 'background');
    expect(running.get('a2').priority).to.equal('normal');
    await finish('a1');
    await finish('a2');
    expect(started).to.eql(['a1', 'a2']);
  });

  it('backs off from a quarter of a second to a minute, and forgets that after a success', async () => {
    await add('a1');
    for (let failures = 0; failures < 12; failures++) {
      expect(running.get('a1').failures).to.equal(failures);
      await finish('a1', failures % 2 ? { failed: true } : new Error('bug'));
      const least = Math.min(250 * 2 ** failures, 48_000);
      expect(clock.pending[0]).to.be.within(least, least * 1.25);
      await clock.advance(60_000);
    }
    await finish('a1');
    await add('a1');
    expect(running.get('a1').failures).to.equal(0);
  });

  it('waits requeueAfterMs after a failure, unless the key is added', async () => {
    await add('a1');
    await finish('a1', { failed: true, requeueAfterMs: 300_000 });
    expect(clock.pending).to.eql([300_000]);
    await add('a1');
    await finish('a1');
    expect(clock.pending).to.eql([]);
  });

  it('runs a key again after requeueAfterMs, at the priority of its pass', async () => {
    await add('a1', 'background');
    await finish('a1', { requeueAfterMs: 5000 });
    await clock.advance(4999);
    expect(running.size).to.equal(0);
    await clock.advance(1);
    expect(running.get('a1').priority).to.equal('background');
  });

  it('keeps the earliest of the delayed adds of a key', () => {
    for (const ms of [900, 300, 600]) queue.addAfter('a1', ms);
    expect(clock.pending).to.eql([300]);
  });

  it('stops only when the running passes have ended, and starts no other', async () => {
    await add('a1 a2 a3');
    queue.addAfter('b1', 1000);
    let done = false;
    stopped.then(() => (done = true));
    stop.abort();
    await finish('a1', { requeueAfterMs: 1 });
    expect(done).to.equal(false);
    await finish('a2');
    expect({ done, started, timers: clock.pending }).to.eql({ done: true, started: ['a1', 'a2'], timers: [] });
  });

  it("shows its state under controller-runtime's metric names", async () => {
    await add('a1 a2 a3');
    await clock.advance(4000);
    expect((await registry.metrics()).split('\n')).to.include.members([
      'workqueue_depth{controller="widget",name="widget"} 1',
      'workqueue_unfinished_work_seconds{controller="widget",name="widget"} 8',
      'workqueue_longest_running_processor_seconds{controller="widget",name="widget"} 4',
      'controller_runtime_active_workers{controller="widget"} 2',
    ]);
  });
});
