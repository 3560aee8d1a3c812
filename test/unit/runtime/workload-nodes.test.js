import http from 'node:http';
import { expect } from 'chai';
import { readHosts } from '#controllers/node/hosts.js';
import { KubeClient } from '#runtime/client.js';
import { systemClock } from '#runtime/clock.js';
import { Tenants } from '#runtime/tenant.js';
import { call, closeAll, failure, listen } from '../openstack/stub-cloud.js';

const LABEL = 'topology.openstack.org/host-id';
const hostsOf = (count, from = 0) => new Map(Array.from({ length: count }, (_, i) => [`n${from + i}`, `h${from + i}`]));

describe("reading a workload cluster's Nodes", () => {
  let sent;

  /** A client of a cluster whose Nodes are labelled as `hostsOf` wants, apart from n1. */
  async function workload(count, { annotationBytes = 0, namespaceMemoryMiB } = {}) {
    sent = 0;
    const node = (index) => ({
      metadata: {
        name: `n${index}`,
        labels: { [LABEL]: index === 1 ? 'x'.repeat(1000) : `h${index}` },
        annotations: { filler: 'x'.repeat(annotationBytes) },
      },
    });
    const server = http.createServer(({ url }, response) => {
      const query = new URLSearchParams(url.split('?')[1]);
      const only = /^metadata\.name=n(\d+)$/.exec(query.get('fieldSelector'))?.[1];
      const from = Number(only ?? query.get('continue'));
      const end = Math.min(count, from + (only ? 1 : Number(query.get('limit'))));
      const items = Array.from({ length: end - from }, (_, index) => node(from + index));
      sent += items.length;
      response.end(JSON.stringify({ metadata: { continue: !only && end < count ? String(end) : '' }, items }));
    });
    const url = new URL(`http://127.0.0.1:${await listen(server)}`);
    const tenant = new Tenants({ clock: systemClock, namespaceMemoryMiB }).of(() => ['team']);
    return new KubeClient({ server: url, credentials: async () => ({}), untrusted: true }, { tenant });
  }

  afterEach(closeAll);

  it('works for 5,000 of them, and keeps no value that it did not expect', async () => {
    const wanted = hostsOf(5000);
    const actual = await readHosts(await workload(5000, { annotationBytes: 5000 }), wanted, call.signal);
    expect([...wanted].filter(([name, hostId]) => actual.get(name) !== hostId)).to.eql([['n1', 'h1']]);
    expect(actual.get('n1')).to.have.length(1);
  });

  it('asks for a few by name, and stops a list once it has those that it wants', async () => {
    const client = await workload(Infinity);
    expect(await readHosts(client, hostsOf(3, 50_000), call.signal)).to.eql(hostsOf(3, 50_000));
    expect(sent).to.equal(3);
    expect(await readHosts(client, hostsOf(20, 90), call.signal)).to.eql(hostsOf(20, 90));
    expect(sent).to.equal(3 + 200);
  });

  it('ends at the limit when the pages do not', async () => {
    const error = await failure(readHosts(await workload(Infinity), hostsOf(20, 50_000), call.signal));
    expect(error.message).to.equal('list nodes: there are more than the limit of 100 pages of 100');
  });

  it('is charged to the namespace', async () => {
    const client = await workload(100, { annotationBytes: 20_000, namespaceMemoryMiB: 1 });
    expect((await failure(readHosts(client, hostsOf(20), call.signal))).message).to.include('limit of 1 MiB');
  });
});
