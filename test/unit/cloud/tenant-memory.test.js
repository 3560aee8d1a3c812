// A tenant can point any number of Secrets at servers of its own.

import { expect } from 'chai';
import { z } from 'zod';
import { Projects } from '#cloud/projects.js';
import { eventually } from '#hack/lab/wait.js';
import { readCloudConfig } from '#openstack/config.js';
import { systemClock as clock } from '#runtime/clock.js';
import { createLogger } from '#runtime/log.js';
import { registry } from '#runtime/metrics.js';
import { Tenants } from '#runtime/tenant.js';
import { call, catalogEntry, closeAll, failure, get, post, stubCloud } from '../openstack/stub-cloud.js';

const MIB = 2 ** 20;
const OWNER = 'a'.repeat(24);
const range = (length) => Array.from({ length }, (_, index) => index);
const text = (mib) => 'x'.repeat(mib * MIB);

describe("a tenant's memory", () => {
  let projects;

  function start(namespaceMemoryMiB) {
    const tenants = new Tenants({ clock, namespaceMemoryMiB });
    projects = new Projects({
      clock,
      tenants,
      log: createLogger('silent'),
      ...call,
      pollIntervalMs: Infinity,
      resourcePollIntervalMs: Infinity,
    });
  }

  function open(cloud, namespace, user = namespace) {
    const auth = { auth_url: cloud.url, user_id: String(user), password: 'secret', project_id: 'p1' };
    const config = readCloudConfig({ cloudsYaml: JSON.stringify({ clouds: { c: { auth } } }), cloudName: 'c' });
    return projects.open(config, call, namespace);
  }

  /** Sends a request with each of many Secrets, and gathers the messages of those that fail. */
  function withManySecrets(cloud, namespace, count, send = (session) => session.send(get(), call)) {
    const refusals = [];
    for (const index of range(count)) {
      open(cloud, namespace, `${namespace}-${index}`)
        .then(({ session }) => send(session))
        .catch(({ message }) => refusals.push(message));
    }
    return refusals;
  }

  const unfinishedReplies = (mib) => stubCloud((_, response) => void response.write(text(mib)));
  const unfinishedLists = (mib) =>
    stubCloud(({ url }) => !url.includes('marker') && [200, { ports: [text(mib)], next: '?marker=1' }]);
  const largeReplies = (mib) => stubCloud(() => [200, { filler: text(mib) }]);
  const listPorts = (session) => session.list(get('network', ['ports']), 'ports', z.string(), call);

  afterEach(async () => {
    await projects.close();
    await closeAll();
  });

  it('is limited over the replies to all of its logins, while another tenant is served', async () => {
    start(8);
    const refusals = withManySecrets(await unfinishedReplies(3), 'greedy', 6);
    await eventually(() => expect(refusals).to.have.length(4));
    expect(refusals[0]).to.match(
      /^Nova at .*this namespace is receiving exceed the limit of 8 MiB.*--namespace-memory/,
    );
    await (await open(await largeReplies(7), 'modest')).session.send(get(), call);
    expect(refusals).to.have.length(4);
  });

  it('is limited over lists whose last page never comes', async () => {
    start(8);
    const cloud = await unfinishedLists(3);
    const refusals = withManySecrets(cloud, 'greedy', 6, listPorts);
    await eventually(() => expect(refusals).to.have.length(4));
    expect(refusals[0]).to.match(/^Neutron at .*exceed the limit of 8 MiB/);
  });

  it('is limited over requests that get no answer, and a write is refused before it is sent', async () => {
    start(1);
    const cloud = await stubCloud(() => undefined);
    const { session } = await open(cloud, 'greedy');
    for (const each of range(16).map(() => session.send(get('image'), call))) each.catch(() => undefined);
    await eventually(() => expect(cloud.requests).to.have.length(16));
    const error = await failure(session.send(post(), call));
    expect(error).to.include({ ambiguous: false });
    expect(error.message).to.include('limit of 1 MiB');
    expect(cloud.requests).to.have.length(16);
  });

  it('is limited over a reply that comes a byte at a time', async () => {
    start(1);
    const cloud = await stubCloud((_, response) => range(5000).forEach(() => response.write(' ')));
    expect((await failure((await open(cloud, 'greedy')).session.send(get(), call))).message).to.include(
      'limit of 1 MiB',
    );
  });

  it('is given back however a request ends', async () => {
    start(4);
    const cloud = await stubCloud();
    const { session } = await open(cloud, 'team');
    for (const answer of [
      (_, response) => void response.write(text(2), () => response.destroy()),
      () => [400, text(0.5)],
      () => [200, text(5)],
      () => [200, { ports: [text(1)], next: '?marker=same' }],
    ]) {
      cloud.answer = answer;
      await failure(listPorts(session));
    }
    const stop = new AbortController();
    cloud.answer = (_, response) => void response.write(text(3), () => stop.abort());
    await failure(session.send(get(), { signal: stop.signal }));
    cloud.answer = () => [200, { ports: [text(3.9)] }];
    await eventually(() => listPorts(session));
  });

  it('gives way to a tenant with less when the process as a whole is full', async () => {
    start(8);
    const cloud = await unfinishedLists(7);
    const refusals = ['a', 'b'].map((namespace) => withManySecrets(cloud, namespace, 1, listPorts));
    await eventually(() => expect(cloud.requests).to.have.length(4));
    await (await open(await largeReplies(4), 'modest')).session.send(get(), call);
    await eventually(() => expect(refusals.flat()).to.have.length(1));
    expect(refusals.flat()[0]).to.include('the limit of 16 MiB, and this namespace has the largest part');
  });

  it('does not hold up a login that another namespace shares', async () => {
    start(8);
    const shared = await largeReplies(4);
    const { session } = await open(shared, 'greedy', 'both');
    const own = await unfinishedLists(7);
    withManySecrets(own, 'greedy', 1, listPorts);
    await eventually(() => expect(own.requests).to.have.length(2));
    expect((await failure(session.send(get(), call))).message).to.include('limit of 8 MiB');
    await (await open(shared, 'modest', 'both')).session.send(get(), call);
    expect(shared.logins).to.have.length(1);
  });

  it('is limited over its logins, until they have gone unused', async () => {
    start(1);
    const cloud = await stubCloud();
    for (const user of range(15)) await open(cloud, 'greedy', user);
    expect((await failure(open(cloud, 'greedy'))).message).to.include(
      'logins and cached resources exceed the limit of 2 MiB',
    );
    await open(cloud, 'greedy', 0);
    await open(cloud, 'modest');
    await projects.expire();
    await projects.expire();
    await open(cloud, 'greedy');
  });

  it("is limited over a login's catalogue", async () => {
    start(4);
    const cloud = await stubCloud();
    cloud.catalog.push(catalogEntry('filler', text(3)));
    for (const user of range(2)) await open(cloud, 'greedy', user);
    expect((await failure(open(cloud, 'greedy'))).message).to.include('cached resources exceed the limit of 8 MiB');
  });

  const nova = (servers) =>
    stubCloud(({ url }) => [
      200,
      url.includes('/servers') ? servers(url) : { version: { version: '2.96', id: 'v2.1' } },
    ]);
  const marked = (id, more) => ({
    id,
    status: 'ACTIVE',
    metadata: { 'capo-ts:owner': `capo-ts:v1:${OWNER}:server` },
    ...more,
  });

  it('is limited over the marked servers that each poll adds, until they have gone', async () => {
    start(2);
    let next = 0;
    let name = text(1);
    const cloud = await nova(() => ({ servers: [marked(`s${next++}`, { name })] }));
    const { servers } = (await open(cloud, 'greedy')).caches;
    for (const count of [1, 2, 3]) expect(await servers.marked(OWNER, Infinity, call)).to.have.length(count);
    expect((await failure(servers.marked(OWNER, Infinity, call))).message).to.include('exceed the limit of 4 MiB');
    name = 'short';
    expect((await servers.marked(OWNER, Infinity, call)).map(({ id }) => id)).to.eql(['s4']);
  });

  it('is limited over the answers of look-ups that are kept', async () => {
    start(2);
    const cloud = await stubCloud(() => [200, { extra_specs: { filler: text(1) } }]);
    const { references } = await open(cloud, 'greedy');
    for (const flavor of ['a', 'b', 'c']) await references.extraSpecs(flavor);
    expect((await failure(references.extraSpecs('d'))).message).to.include('exceed the limit of 4 MiB');
  });

  it('keeps no answer to a write that it has no room for, and then lists before it says what an owner has', async () => {
    start(2);
    const cloud = await nova(() => ({ servers: [] }));
    const { servers } = (await open(cloud, 'greedy')).caches;
    await servers.marked(OWNER, 0, call);
    servers.put(marked('large', { name: text(5) }));
    expect(servers.known(OWNER)).to.eql([]);
    cloud.answer = () => [200, { servers: [marked('large')] }];
    expect(await servers.marked(OWNER, 0, call)).to.have.length(1);
  });

  it('has room by default for 10,000 servers, listed with three credentials at once', async () => {
    start();
    const detail = Object.fromEntries(range(60).map((index) => [`OS-EXT:field_${index}`, 'x'.repeat(40)]));
    const cloud = await nova((url) => {
      const page = Number(/marker=(\d+)/.exec(url)?.[1] ?? 0);
      const servers = range(1000).map((index) => marked(`${page}-${index}`, detail));
      return { servers, servers_links: page < 9 ? [{ rel: 'next', href: `?marker=${page + 1}` }] : [] };
    });
    const list = async (user) => (await open(cloud, 'large', user)).caches.servers.marked(OWNER, 0, call);
    for (const servers of await Promise.all(range(3).map(list))) expect(servers).to.have.length(10_000);
  });

  it('is not spent on parsing a small reply of very many values', async () => {
    start();
    const keys = range(10_001).map((key) => `"${key}":0`);
    const cloud = await stubCloud(() => [200, `{"ports":[${'0,'.repeat(2_000_000)}0]}`]);
    const { session } = await open(cloud, 'greedy');
    expect((await failure(listPorts(session))).message).to.include('limit of 2000000 values');
    cloud.answer = () => [200, `{"ports":[${'{},'.repeat(250_000)}0]}`];
    expect((await failure(listPorts(session))).message).to.include('limit of 250000 objects');
    cloud.answer = () => [200, `{"ports":[{${keys.join()}}]}`];
    expect((await failure(listPorts(session))).message).to.include('limit of 10000 keys');
    cloud.answer = () => [200, { ports: [`\\"${keys.join()}`] }];
    expect((await listPorts(session)).items).to.have.length(1);
  });

  it('is not spent on finding every wrong value of a reply', async () => {
    start();
    const { session } = await open(await stubCloud(() => [200, { ports: range(1000) }]), 'greedy');
    let examined = 0;
    const name = z.preprocess((value) => (examined++, value), z.string());
    await failure(session.list(get(), 'ports', name, call));
    await failure(session.fetch(get(), z.object({ ports: z.array(name) }), call));
    expect(examined).to.equal(2);
  });

  it('does not grow through the labels of metrics', async () => {
    start();
    const cloud = await stubCloud(() => [777, '']);
    await failure((await open(cloud, 'greedy')).session.send(post({ operation: 'odd' }), call));
    expect(await registry.metrics()).to.include('operation="odd",status="other"');
    cloud.catalog = [catalogEntry('compute', cloud.url, { region_id: 'x'.repeat(256) })];
    expect((await failure(open(cloud, 'greedy', 'again'))).message).to.include('limit of 255 characters');
  });
});
