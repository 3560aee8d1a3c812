import { expect } from 'chai';
import { z } from 'zod';
import { call, catalogEntry, closeAll, failure, get, stubCloud } from './stub-cloud.js';

describe('finding OpenStack services', () => {
  afterEach(closeAll);

  for (const [service, type, listed, used] of [
    ['compute', 'compute', '/compute', '/compute/v2.1'],
    ['compute', 'compute', '/v2/p1', '/v2.1/p1'],
    ['network', 'network', '/', '/v2.0'],
    ['network', 'network', '/net/v2.0/', '/net/v2.0'],
    ['image', 'image', '/image', '/image/v2'],
    ['volume', 'block-storage', '/v3', '/v3'],
    ['volume', 'volume', '/v1/p1', '/v3/p1'],
    ['volume', 'volumev3', '/v3/%(project_id)s', '/v3/p1'],
    ['volume', 'block-store', '/volume', '/volume/v3/p1'],
    ['load-balancer', 'load-balancer', '/lb/v2', '/lb/v2.0'],
  ]) {
    it(`reaches ${type} listed at ${listed} with no discovery request`, async () => {
      const cloud = await stubCloud();
      cloud.catalog = [catalogEntry(type, cloud.url + listed)];
      await cloud.session().send(get(service, ['things']), call);
      expect(cloud.requests.map(({ url }) => url)).to.deep.equal([`${used}/things`]);
    });
  }

  it('chooses by region and interface, and prefers an override', async () => {
    const cloud = await stubCloud();
    cloud.catalog = ['one', 'two'].flatMap((region) =>
      ['public', 'internal'].map((kind) =>
        catalogEntry('compute', `${cloud.url}/${region}/${kind}`, { interface: kind, region_id: region }),
      ),
    );
    const entry = { region_name: 'two', interface: 'internalURL', network_endpoint_override: `${cloud.url}/mine` };
    const session = cloud.session({ entry });
    await session.send(get('compute', ['a']), call);
    await session.send(get('network', ['a']), call);
    expect(cloud.requests.map(({ url }) => url)).to.deep.equal(['/two/internal/v2.1/a', '/mine/v2.0/a']);
    expect((await failure(cloud.session().identity(call))).message).to.include('several regions ("one", "two")');
    expect((await failure(cloud.session({ entry: { region_name: 'Two' } }).identity(call))).message).to.equal(
      'the cloud has no region "Two"; it has "one", "two"',
    );
  });

  it('notices a missing service only when it is used, and names it', async () => {
    const cloud = await stubCloud();
    cloud.catalog.pop();
    const session = cloud.session();
    await session.send(get(), call);
    expect(await failure(session.send(get('load-balancer'), call))).to.include({
      kind: 'noService',
      message: 'the catalogue has no Octavia (load-balancer) in region "one"',
    });
  });

  it('discovers a version once, and ignores the addresses in the document', async () => {
    const links = [{ rel: 'self', href: 'http://127.0.0.1:1/v2.1' }];
    const cloud = await stubCloud(() => [200, { version: { id: 'v2.1', version: '2.100', links } }]);
    const session = cloud.session();
    const versions = await Promise.all([session.novaVersion(call), session.novaVersion(call)]);
    expect([...versions, await session.novaVersion(call)]).to.deep.equal([100, 100, 100]);
    await session.send({ ...get(), microversion: 52 }, call);
    expect(cloud.requests).to.have.length(2);
    expect(cloud.requests[1].headers['openstack-api-version']).to.equal('compute 2.52');
  });

  it("falls back on Nova's root document, and tries again after a failure", async () => {
    const cloud = await stubCloud(() => [404, { itemNotFound: { message: 'no' } }]);
    const session = cloud.session();
    expect(await failure(session.novaVersion(call))).to.include({ kind: 'unavailable' });
    const versions = [
      { id: 'v2.0', version: '' },
      { id: 'v2.1', version: '2.42' },
    ];
    cloud.answer = ({ url }) => (url === '/nova/' ? [300, { versions }] : [404]);
    expect(await session.novaVersion(call)).to.equal(42);
  });

  it("keeps users' text as text in paths and queries", async () => {
    const cloud = await stubCloud();
    const session = cloud.session();
    await session.send(
      { ...get('compute', ['tags', 'a b?#%2e']), query: { name: 'x&y=z', id: ['1', '2'], no: undefined } },
      call,
    );
    for (const segment of ['', '.', '..', 'a/b', '\ud800']) {
      expect(await failure(session.send(get('compute', ['tags', segment]), call))).to.include({ kind: 'invalid' });
    }
    expect(cloud.requests.map(({ url }) => url)).to.deep.equal([
      '/nova/v2.1/tags/a%20b%3F%23%252e?name=x%26y%3Dz&id=1&id=2',
    ]);
  });
});

describe('listing an OpenStack collection', () => {
  afterEach(closeAll);
  const list = (cloud, service = 'network') =>
    cloud.session().list({ ...get(service, ['ports']), query: { tag: ['a', 'b'] } }, 'ports', z.number(), call);
  const page = (ports, href) => [200, { ports, ports_links: [{ rel: 'next', href }] }];

  it('takes only the query from a link to another host, and keeps the filters', async () => {
    const elsewhere = await stubCloud();
    const cloud = await stubCloud(({ url }) =>
      url.includes('marker') ? [200, { ports: [2] }] : page([1], `${elsewhere.url}/wrong?marker=m&limit=1`),
    );
    expect((await list(cloud)).items).to.deep.equal([1, 2]);
    expect(cloud.requests[1].url).to.equal('/neutron/v2.0/ports?tag=a&tag=b&marker=m&limit=1');
    expect(elsewhere.requests).to.deep.equal([]);
  });

  it("follows Glance's relative links below a path prefix", async () => {
    const cloud = await stubCloud(({ url }) => [
      200,
      url.includes('marker') ? { ports: [] } : { ports: [1], next: '/v2/ports?marker=m' },
    ]);
    expect((await list(cloud, 'image')).items).to.deep.equal([1]);
    expect(cloud.requests[1].url).to.equal('/glance/v2/ports?tag=a&tag=b&marker=m');
  });

  it('refuses pages that loop', async () => {
    const cloud = await stubCloud(() => page([1], '?marker=same'));
    expect((await failure(list(cloud))).message).to.equal('Neutron links its pages in a loop');
    expect(cloud.requests).to.have.length(2);
  });

  it('refuses a list that never ends', async () => {
    const cloud = await stubCloud(() => page([], `?marker=${cloud.requests.length}`));
    expect((await failure(list(cloud))).message).to.include('limit of 2000 pages');
    cloud.answer = () => page(Array(50_000).fill(1), `?marker=${cloud.requests.length}`);
    expect((await failure(list(cloud))).message).to.include('limit of 200000 items');
    cloud.answer = () => [200, { ports: [], next: `?marker=${cloud.requests.length}`, filler: 'x'.repeat(20 << 20) }];
    expect((await failure(list(cloud))).message).to.include('limit of 128 MiB');
  });

  it("dates a list by the cloud's clock, no later than it began", async () => {
    const date = 'Sat, 01 Jan 2000 00:00:00 GMT';
    const { startedAt } = await list(await stubCloud(() => [200, { ports: [] }, { date }]));
    expect(startedAt).to.be.within(Date.parse(date) - 3_600_000, Date.parse(date) - 1);
  });

  it('never takes a reply without the collection for an empty one', async () => {
    const error = await failure(list(await stubCloud(() => [200, { other: [] }])));
    expect(error.message).to.include('unexpected body (ports:');
  });
});
