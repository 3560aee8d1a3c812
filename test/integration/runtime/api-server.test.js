import { setMaxListeners } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { ControlPlane, kubeconfigFor, kubectl } from '#hack/lab/control-plane.js';
import { resourceOf } from '#hack/lab/kinds.js';
import { adminClient } from '#hack/lab/kubelet.js';
import { eventually } from '#hack/lab/wait.js';
import { Budget } from '#runtime/budget.js';
import { KubeClient } from '#runtime/client.js';
import { systemClock } from '#runtime/clock.js';
import { EventRecorder } from '#runtime/events.js';
import { Informer } from '#runtime/informer.js';
import { loadConnection } from '#runtime/kubeconfig.js';
import { Election } from '#runtime/leader.js';
import { createLogger } from '#runtime/log.js';
import { writeStatus } from '#runtime/status.js';
import { ManualClock } from '../../support/clock.js';

const configMaps = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true };
const leases = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases', namespaced: true };
const nodes = resourceOf('Node');
const namespace = 'default';
const log = createLogger('silent');
const failure = (request) => request.then(expect.fail, (error) => error);

describe('the runtime, on a real API server', () => {
  let plane, kube, stop, signal;

  const put = (name, metadata, data) =>
    kube.create(configMaps, { metadata: { name, namespace, ...metadata }, data }, signal);

  async function follow(resource, options) {
    const informer = new Informer(kube, resource, { clock: systemClock, log, ...options });
    await informer.start(signal);
    return informer;
  }

  before(async () => {
    plane = await ControlPlane.start();
    kube = await adminClient(plane);
  });
  after(() => Promise.all([kube.close(), plane.stop()]));
  beforeEach(() => setMaxListeners(0, ({ signal } = stop = new AbortController()).signal));
  afterEach(() => stop.abort());

  it('fills a cache from several pages, without managedFields or the last applied configuration', async () => {
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{}', kept: 'yes' };
    await Promise.all(Array.from({ length: 260 }, (_, i) => put(`paged-${i}`, { labels: { paged: '' }, annotations })));
    const informer = await follow(configMaps, { labelSelector: 'paged' });
    expect([...informer.all()]).to.have.length(260);
    const { kind, metadata } = informer.get('default/paged-99');
    expect([kind, metadata.managedFields, metadata.annotations]).to.eql(['ConfigMap', undefined, { kept: 'yes' }]);
  });

  it('keeps no content in a cache of metadata', async () => {
    expect(await kube.list(configMaps, { labelSelector: 'slim', metadataOnly: true }, signal)).to.eql([]);
    await put('listed', { labels: { slim: '' } }, { a: 'b' });
    const informer = await follow(configMaps, { labelSelector: 'slim', metadataOnly: true });
    await put('watched', { labels: { slim: '' } }, { a: 'b' });
    informer.observe(await put('written', { labels: { slim: '' } }, { a: 'b' }));
    await eventually(() =>
      expect([...informer.all()].map(Object.keys)).to.eql(Array(3).fill(['apiVersion', 'kind', 'metadata'])),
    );
  });

  it('reports each of our own writes once, down to the removal of the last finalizer', async () => {
    const informer = await follow(configMaps, { labelSelector: 'own' });
    const changes = [];
    informer.onChange((_, after) =>
      changes.push(after?.metadata.deletionTimestamp ? 'deleting' : (after?.data.a ?? 'gone')),
    );
    const ref = { namespace, name: 'own' };
    informer.observe(await put('own', { labels: { own: '' }, finalizers: ['example.com/hold'] }, { a: '1' }));
    informer.observe(await kube.patch(configMaps, ref, { data: { a: '2' } }, signal));
    await kube.remove(configMaps, ref, signal);
    await eventually(() => expect(changes).to.include('deleting'));
    informer.observe(await kube.patch(configMaps, ref, { metadata: { finalizers: null } }, signal));
    expect(informer.get('default/own')).to.equal(undefined);
    await put('own', { labels: { own: '' } }, { a: 'again' });
    await eventually(() => expect(changes).to.eql(['1', '2', 'deleting', 'gone', 'again']));
  });

  it('leaves a namesake alone when it deletes by uid', async () => {
    const { metadata } = await put('namesake');
    await kube.remove(configMaps, metadata, signal);
    await kube.remove(configMaps, metadata, signal);
    await put('namesake');
    expect(await failure(kube.remove(configMaps, metadata, signal))).to.include({ status: 409 });
  });

  it('replaces a status only when it differs, and never from a stale object', async () => {
    const informer = await follow(nodes);
    const created = await kube.create(nodes, { metadata: { name: 'n' }, status: { phase: 'Running' } }, signal);
    const written = await writeStatus(
      kube,
      informer,
      created,
      { addresses: [{ type: 'Hostname', address: 'n' }] },
      signal,
    );
    expect(informer.get('n').status).to.include.keys('addresses').but.not.include.keys('phase');
    expect(await writeStatus(undefined, informer, written, { ...written.status, phase: undefined }, signal)).to.equal(
      written,
    );
    expect(await failure(writeStatus(kube, informer, created, { phase: 'Pending' }, signal))).to.include({
      status: 409,
    });
  });

  it('writes events that kubectl describe shows in order', async () => {
    const budget = new Budget(systemClock, { perSecond: 1, burst: 10 });
    const recorder = new EventRecorder(kube, { clock: systemClock, log, signal, budget });
    const object = await put('a-'.repeat(126) + 'z');
    for (const step of ['one', 'two', 'three']) recorder.emit(object, 'Normal', 'Step', step);
    await eventually(() => expect(recorder.idle).to.equal(true));
    expect(await kubectl(plane, ['describe', 'configmap', object.metadata.name])).to.match(
      /capo-ts +one\n.* two\n.* three\n/,
    );
  });

  it('goes on when its ServiceAccount token is replaced', async () => {
    const [tokenFile, kubeconfig] = ['token', 'rotating'].map((name) => join(plane.directory, name));
    const config = JSON.parse(kubeconfigFor(plane, ''));
    config.users[0].user = { tokenFile };
    writeFileSync(kubeconfig, JSON.stringify(config));
    writeFileSync(tokenFile, 'expired');
    const client = new KubeClient(await loadConnection({ kubeconfig }));
    const reviews = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview', plural: 'selfsubjectreviews' };
    expect(await failure(client.create(reviews, {}, signal))).to.include({ status: 401 });
    await kubectl(plane, ['create', 'serviceaccount', 'rotated']);
    writeFileSync(tokenFile, await kubectl(plane, ['create', 'token', 'rotated']));
    expect((await client.create(reviews, {}, signal)).status.userInfo.username).to.equal(
      'system:serviceaccount:default:rotated',
    );
    await client.close();
  });

  it('refuses a server that its kubeconfig does not vouch for', async () => {
    const client = new KubeClient({ ...(await loadConnection(plane)), ca: undefined });
    expect((await failure(client.list(nodes, {}, signal))).message).to.include('self-signed certificate');
  });

  describe('leader election', () => {
    /** A replica with a clock of its own. `tick` moves that and waits until the replica has had its turn. */
    function replica(name, identity, { monotonicStandsStill } = {}) {
      const [clock, quit, terms] = [new ManualClock(), new AbortController(), []];
      const timing = { leaseDurationMs: 15_000, renewDeadlineMs: 10_000, retryPeriodMs: 2000 };
      const monotonic = () => (monotonicStandsStill ? 0 : clock.now());
      const election = new Election(kube, { lease: { namespace, name }, identity, clock, monotonic, log, ...timing });
      const done = election.run(quit.signal, (term) => {
        terms.push(term);
        return new Promise((resolve) => term.signal.addEventListener('abort', resolve));
      });
      const leave = () => (quit.abort(), done);
      signal.addEventListener('abort', leave);
      const leads = () => terms.at(-1)?.signal.aborted === false;
      const tick = async (ms = 0) => {
        await clock.advance(ms);
        await eventually(() => expect(clock.pending).to.have.length(leads() ? 2 : 1));
        return leads();
      };
      return { clock, terms, tick, leave };
    }

    it('elects one of two, for as long as it renews, and the other as soon as it leaves', async () => {
      const both = [replica('race', 'a'), replica('race', 'b')];
      const won = await Promise.all(both.map((each) => each.tick()));
      expect(won).to.have.members([true, false]);
      const [leader, other] = won[0] ? both : both.reverse();
      for (let i = 0; i < 10; i++) expect([await leader.tick(2000), await other.tick(2000)]).to.eql([true, false]);
      await leader.leave();
      expect(await other.tick(2000)).to.equal(true);
      expect((await kube.get(leases, { namespace, name: 'race' }, signal)).spec.leaseTransitions).to.equal(1);
    });

    it('replaces a silent leader after the lease duration, and no sooner even if the Lease is deleted', async () => {
      expect(await replica('silent', 'a').tick()).to.equal(true);
      const other = replica('silent', 'b');
      await other.tick();
      await kube.remove(leases, { namespace, name: 'silent' }, signal);
      for (let i = 0; i < 7; i++) expect(await other.tick(2000)).to.equal(false);
      expect(await other.tick(1000)).to.equal(true);
    });

    for (const [what, monotonicStandsStill] of [
      ['process', false],
      ['virtual machine', true],
    ]) {
      it(`fences a leader whose ${what} was frozen, before any timer has run, and for good`, async () => {
        const leader = replica(`frozen-${monotonicStandsStill}`, 'a', { monotonicStandsStill });
        await leader.tick();
        const [{ beforeWrite }] = leader.terms;
        leader.clock.jump(9999);
        beforeWrite();
        leader.clock.jump(1);
        expect(beforeWrite).to.throw('no longer leads');
        await eventually(() => expect(leader.terms).to.have.length(2));
        expect(beforeWrite).to.throw('no longer leads');
        leader.terms[1].beforeWrite();
      });
    }
  });
});
