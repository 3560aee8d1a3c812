import { expect } from 'chai';
import fc from 'fast-check';
import { KubeError } from '#runtime/errors.js';
import { Informer } from '#runtime/informer.js';
import { createLogger } from '#runtime/log.js';
import { ManualClock } from '../../support/clock.js';

const widgets = { apiVersion: 'test/v1', kind: 'Widget', plural: 'widgets', namespaced: false };

/** An API server whose lists and watch events arrive only when the test lets them. */
class SlowServer {
  version = 7;
  objects = new Map();
  history = [];

  #record(type, metadata) {
    const object = { metadata: { ...metadata, resourceVersion: String(++this.version) } };
    this.history.push({ type, object });
    return object;
  }

  write(name, metadata) {
    const old = this.objects.get(name)?.metadata ?? { name, uid: `uid-${this.version}` };
    this.objects.set(name, this.#record('MODIFIED', { ...old, ...metadata }));
    return this.objects.get(name);
  }

  /** Gives the answer to a write that removed the last finalizer. */
  remove(name) {
    const { metadata } = this.objects.get(name);
    this.objects.delete(name);
    this.#record('DELETED', metadata);
    return { metadata: { ...metadata, deletionTimestamp: 'now' } };
  }

  async *pages() {
    if (this.listError) throw this.listError;
    const page = { metadata: { resourceVersion: String(this.version) }, items: [...this.objects.values()] };
    await new Promise((resolve) => (this.deliver = resolve));
    yield page;
  }

  watch(_resource, _selection, version, onEvent) {
    const unsent = () => this.history.find(({ object }) => Number(object.metadata.resourceVersion) > Number(version));
    this.deliver = () => {
      const event = unsent();
      if (!event) return;
      version = event.object.metadata.resourceVersion;
      onEvent(event);
    };
    return new Promise((_, reject) => {
      this.fail = (status) => {
        this.deliver = this.fail = undefined;
        reject(new KubeError('broken', status));
      };
    });
  }
}

function follow(options, server = new SlowServer()) {
  const clock = new ManualClock();
  const informer = new Informer(server, widgets, { clock, log: createLogger('silent'), ...options });
  const synced = informer.start(new AbortController().signal);
  const step = async () => {
    server.deliver?.();
    await clock.advance(server.fail ? 0 : 30_000);
  };
  const catchUp = async () => {
    for (let i = 0; i < 3; i++) await step();
    server.history.forEach(() => server.deliver());
  };
  return { server, informer, synced, step, catchUp, clock };
}

describe('the informer', () => {
  it('never goes back, revives or repeats, however writes, watch events and lists interleave', async () => {
    const actions = [
      'ours',
      'ours',
      'theirs',
      'delete',
      'release',
      'answer',
      'answer',
      'step',
      'step',
      'drop',
      'expire',
    ];
    const scripts = fc.array(fc.tuple(fc.constantFrom(...actions), fc.constantFrom('a', 'b')), {
      maxLength: 50,
      size: 'max',
    });
    const property = fc.asyncProperty(scripts, async (script) => {
      const { server, informer, step, catchUp } = follow({
        indexes: { version: ({ metadata }) => [metadata.resourceVersion] },
      });
      const [changes, answers] = [[], []];
      informer.onChange((before, after) => changes.push({ before, after }));
      await step();
      for (const [action, name] of script) {
        const exists = server.objects.has(name);
        if (action === 'ours') answers.push(server.write(name));
        if (action === 'theirs') server.write(name);
        if (action === 'delete' && exists) server.remove(name);
        if (action === 'release' && exists) answers.push(server.remove(name));
        if (action === 'step') await step();
        if (action === 'drop' || action === 'expire') server.fail?.(action === 'expire' ? 410 : undefined);
        if (action !== 'answer' || answers.length === 0) continue;
        const { metadata } = informer.observe(name === 'a' ? answers.shift() : answers.pop());
        if (server.objects.get(metadata.name)?.metadata.uid !== metadata.uid) continue;
        expect(Number(informer.get(metadata.name)?.metadata.resourceVersion)).to.be.at.least(
          Number(metadata.resourceVersion),
        );
      }
      await catchUp();

      expect([...informer.all()]).to.have.deep.members([...server.objects.values()]);
      for (let version = 0; version <= server.version; version++) {
        const expected = [...server.objects.values()].filter(
          ({ metadata }) => metadata.resourceVersion === String(version),
        );
        expect(informer.byIndex('version', String(version))).to.eql(expected);
      }
      const [latest, gone] = [{}, new Set()];
      for (const { before, after } of changes) {
        if (before && before.metadata.uid !== after?.metadata.uid) gone.add(before.metadata.uid);
        if (!after) continue;
        const { name, uid, resourceVersion } = after.metadata;
        expect(gone, 'deleted objects').not.to.include(uid);
        expect(Number(resourceVersion)).to.be.above(latest[name] ?? 0);
        latest[name] = Number(resourceVersion);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 1500 });
  });

  it('follows the API server back when etcd is restored', async () => {
    const { server, informer, catchUp } = follow();
    const backup = server.write('a');
    server.write('a');
    server.write('b');
    await catchUp();
    Object.assign(server, { version: 8, history: [], objects: new Map([['a', backup]]) });
    server.fail(504);
    await catchUp();
    expect([...informer.all()]).to.eql([backup]);
  });

  /** The watch breaks in these ways while etcd is restored. The API server then takes any version, and says nothing. */
  async function restoreEtcd({ server, clock }, objects, ...statuses) {
    Object.assign(server, { history: [], objects: new Map(objects.map((object) => [object.metadata.name, object])) });
    for (const status of statuses) {
      await clock.advance(5000);
      server.fail(status);
      await clock.advance(0);
    }
  }

  for (const [how, status] of Object.entries({ 'a broken connection': undefined, "a proxy's 502": 502 })) {
    it(`notices a restore of etcd behind ${how}`, async () => {
      const following = follow();
      const { server, informer, catchUp } = following;
      const backup = server.write('a');
      server.write('a');
      server.write('b');
      await catchUp();
      await restoreEtcd(following, [backup], status);
      await catchUp();
      expect([...informer.all()]).to.eql([backup]);
    });
  }

  it('lists only every five minutes behind a proxy that cuts each watch, and at once if it cannot reconnect', async () => {
    const following = follow();
    const { server, informer, catchUp, clock } = following;
    const restored = async (...statuses) => {
      const object = server.write(`w${server.version}`);
      await restoreEtcd(following, [object], ...statuses);
      await clock.advance(400);
      return object;
    };
    await catchUp();
    const first = await restored(undefined);
    await catchUp();
    await restored(undefined);
    await catchUp();
    expect([...informer.all()]).to.eql([first]);

    await clock.advance(300_000);
    const third = await restored(undefined);
    await catchUp();
    expect([...informer.all()]).to.eql([third]);

    const fourth = await restored(undefined);
    server.fail(undefined);
    await catchUp();
    expect([...informer.all()]).to.eql([fourth]);
  });

  it('takes no write that its watch would never report on', async () => {
    const { server, informer, step } = follow({ labelSelector: 'ours,team=web' });
    await step();
    informer.observe(server.write('a', { labels: { ours: '', team: 'web' } }));
    informer.observe(server.write('b', { labels: { ours: '', team: 'db' } }));
    expect([...informer.all()].map(({ metadata }) => metadata.name)).to.eql(['a']);
  });

  it('goes on after an object that its index or a handler cannot take', async () => {
    const { server, informer, catchUp } = follow({ indexes: { team: ({ metadata }) => [metadata.labels.team] } });
    informer.onChange(expect.fail);
    server.write('odd');
    for (const name of ['a', 'b']) server.write(name, { labels: { team: 'web' } });
    await catchUp();
    expect(informer.count('team', 'web')).to.equal(2);
  });

  it('is synced and empty while an optional CRD is absent, and fills when it comes', async () => {
    const absent = Object.assign(new SlowServer(), { listError: new KubeError('absent', 404) });
    const { server, informer, synced, catchUp } = follow({ optional: true }, absent);
    await synced;
    server.listError = undefined;
    server.write('a');
    await catchUp();
    expect(informer.get('a')).to.eql(server.objects.get('a'));
  });

  it('backs off from a watch that keeps failing at once, to ten seconds at most', async () => {
    const { server, step, clock } = follow();
    await step();
    const waits = [];
    for (let i = 0; i < 8; i++) {
      server.fail(500);
      await clock.advance(0);
      waits.push(clock.pending[0]);
      await clock.advance(clock.pending[0]);
    }
    expect(waits[0]).to.be.within(250, 313);
    expect(waits[7]).to.be.within(8000, 10_000);
  });
});
