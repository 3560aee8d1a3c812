import { getEventListeners, once } from 'node:events';
import { createServer } from 'node:http';
import { pipeline, Readable } from 'node:stream';
import { expect } from 'chai';
import { eventually } from '#hack/lab/wait.js';
import { KubeClient } from '#runtime/client.js';
import { ManualClock } from '../../support/clock.js';

const nodes = { apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false };
const node = { name: 'n' };
const failure = (request) => request.then(expect.fail, (error) => error);

describe('the Kubernetes client, with a server that misbehaves', () => {
  let server, answer, seen, clock, client, signal, fenced;

  beforeEach(async () => {
    [seen, clock, { signal }, fenced] = [[], new ManualClock(), new AbortController(), false];
    server = createServer((request, response) => answer(response, seen.push(request)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const connection = {
      server: new URL(`http://127.0.0.1:${server.address().port}/prefix/`),
      credentials: async (refused) => ({ authorization: refused ? 'Bearer new' : 'Bearer old' }),
      untrusted: true,
    };
    const beforeWrite = () => {
      if (fenced) throw new Error('fenced');
    };
    client = new KubeClient(connection, { clock, beforeWrite, timeoutMs: 30_000 });
  });

  afterEach(async () => {
    await client.close();
    server.close().closeAllConnections();
  });

  it('gives up at the deadline, with no status', async () => {
    answer = (response) => response.write('{');
    const result = failure(client.get(nodes, node, signal));
    await eventually(() => expect(seen).to.have.length(1));
    await clock.advance(30_000);
    expect((await result).message).to.match(/^get Node n: no answer from .* in 30 s$/);
    expect((await result).status).to.equal(undefined);
  });

  it('refuses an endless reply', async () => {
    const endless = new Readable({ read: () => endless.push(Buffer.alloc(65_536, ' ')) });
    answer = (response) => pipeline(endless, response, () => {});
    expect((await failure(client.get(nodes, node, signal))).message).to.include('limit of 4 MiB');
  });

  it('ends a paging loop', async () => {
    answer = (response) => response.end('{"metadata":{"continue":"same"},"items":[]}');
    expect((await failure(client.list(nodes, {}, signal))).message).to.equal('list nodes: the pages do not end');
  });

  it("repeats nothing of a proxy's HTML page, and follows no redirect", async () => {
    for (const [status, message] of [
      [502, 'HTTP 502'],
      [302, 'HTTP 302'],
      [200, 'the reply is not JSON'],
    ]) {
      answer = (response) => response.writeHead(status, { location: '/elsewhere' }).end('<html>marker</html>');
      expect((await failure(client.get(nodes, node, signal))).message).to.equal(`get Node n: ${message}`);
    }
    expect(seen.map(({ url }) => url)).to.eql(Array(3).fill('/prefix/api/v1/nodes/n'));
  });

  it('waits for Retry-After, then sends a write again', async () => {
    answer = (response, count) => response.writeHead(count === 1 ? 429 : 200, { 'retry-after': 7 }).end('{"ok":1}');
    const result = client.patch(nodes, node, {}, signal);
    await eventually(() => expect(clock.pending).to.eql([7000]));
    await clock.advance(7000);
    expect(await result).to.eql({ ok: 1 });
  });

  it('reports a 429 whose Retry-After is too long to wait for', async () => {
    answer = (response) => response.writeHead(429, { 'retry-after': 86_400 }).end();
    expect(await failure(client.get(nodes, node, signal))).to.include({ status: 429 });
  });

  it('tries new credentials once after a 401', async () => {
    answer = (response) => response.writeHead(401).end();
    expect(await failure(client.get(nodes, node, signal))).to.include({ status: 401 });
    expect(seen.map(({ headers }) => headers.authorization)).to.eql(['Bearer old', 'Bearer new']);
  });

  it('repeats a read on a kept connection that was reset, but never a write', async () => {
    answer = (response, count) => (count % 2 ? response.end('{}') : response.destroy());
    await client.get(nodes, node, signal);
    expect(await client.get(nodes, node, signal)).to.eql({});
    expect(await failure(client.create(nodes, {}, signal))).to.include({ status: undefined });
    expect(seen.map(({ method }) => method)).to.eql(['GET', 'GET', 'GET', 'POST']);
  });

  it('fences the writes that were waiting for a connection, and no read', async () => {
    const held = [];
    answer = (response) => held.push(response);
    const writes = Promise.allSettled(Array.from({ length: 24 }, () => client.patch(nodes, node, {}, signal)));
    await eventually(() => expect(held).to.have.length(16));
    expect(getEventListeners(signal, 'abort')).to.have.length(1);
    fenced = true;
    answer = (response) => response.end('{}');
    held.forEach(answer);
    expect((await writes).flatMap(({ reason }) => reason?.message ?? [])).to.eql(Array(8).fill('fenced'));
    await client.get(nodes, node, signal);
    expect(seen).to.have.length(17);
    expect(clock.pending).to.eql([]);
  });

  it('keeps a name from becoming a path or a query', async () => {
    answer = (response) => response.end('{}');
    for (const name of ['', '..', '../secrets', '%2e']) {
      expect(await failure(client.get(nodes, { name }, signal))).to.include({ status: 400 });
    }
    await client.get(nodes, { name: 'a?watch=true' }, signal);
    expect(seen.map(({ url }) => url)).to.eql(['/prefix/api/v1/nodes/a%3Fwatch%3Dtrue']);
  });

  it('takes it as no fault that a watch has nothing to say until the server ends it', async () => {
    let stream;
    answer = (response) => (stream = response).flushHeaders();
    const watch = client.watch(nodes, {}, '1', expect.fail, signal);
    await eventually(() => expect(seen).to.have.length(1));
    await clock.advance(Number(/timeoutSeconds=(\d+)/.exec(seen[0].url)[1]) * 1000);
    stream.end();
    expect(await watch).to.equal(undefined);
  });

  it('keeps a watch that speaks, however its lines are split, and drops one that falls silent', async () => {
    const line = Buffer.from('{"type":"ADDED","object":{"metadata":{"name":"é"}}}\n');
    const split = line.indexOf('é') + 1;
    const names = [];
    let stream;
    answer = (response) => (stream = response).write(line.subarray(0, split));
    const result = failure(client.watch(nodes, {}, '1', ({ object }) => names.push(object.metadata.name), signal));
    await eventually(() => expect(seen).to.have.length(1));
    for (let count = 1; count <= 4; count++) {
      stream.write(Buffer.concat([line.subarray(split), line.subarray(0, split)]));
      await eventually(() => expect(names).to.eql(Array(count).fill('é')));
      await clock.advance(60_000);
    }
    await clock.advance(150_000);
    expect((await result).message).to.include('watch nodes: no answer');
  });
});
