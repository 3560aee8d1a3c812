import { expect } from 'chai';
import { eventually } from '#hack/lab/wait.js';
import { applyLate, hang, loseReply, rateLimit, refuse } from '#hack/proxy/faults.js';
import { startCloudProxy } from '#hack/proxy/openstack.js';
import { api, isZed, neutron } from './cloud.js';

describe('The fault proxy', () => {
  let proxy;
  let token;
  let roots;

  const send = (url, { body, ...options } = {}) =>
    fetch(url, {
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json', ...(token && { 'x-auth-token': token }) },
      body: JSON.stringify(body),
      ...options,
    });
  const create = (name, options) => send(`${roots.network}/v2.0/networks`, { body: { network: { name } }, ...options });
  const count = async (name) => (await neutron.get(`/networks?name=${name}`)).body.networks.length;
  const next = (fault) => proxy.traffic.intercept({ method: 'POST', path: '/networks' }, fault, { times: 1 });
  const failure = (request) => request.then(() => expect.fail('it was answered'), String);

  before(async () => {
    const { account, userId, projectId } = await api();
    proxy = await startCloudProxy({ authUrl: account.entry.auth.auth_url, cacert: account.cacert });
    const identity = {
      methods: ['password'],
      password: { user: { id: userId, password: account.entry.auth.password } },
    };
    const auth = { identity, scope: { project: { id: projectId } } };
    const answer = await send(`${proxy.authUrl}/auth/tokens`, { body: { auth } });
    token = answer.headers.get('x-subject-token');
    const { catalog } = (await answer.json()).token;
    roots = Object.fromEntries(catalog.map(({ type, endpoints }) => [type, endpoints[0].url]));
  });

  afterEach(() => proxy.traffic.heal());
  after(() => proxy.stop());

  it('keeps a client to itself through the catalogue, version documents and links, and counts', async () => {
    proxy.traffic.reset();
    const { version } = await (await send(`${roots.compute}/`)).json();
    const { flavors_links: links } = await (await send(`${roots.compute}/flavors?limit=1`)).json();
    for (const url of [...Object.values(roots), version.links[0].href, links[0].href])
      expect(url).to.include(proxy.url);
    expect((await send(`${roots[isZed ? 'volumev3' : 'block-storage']}/volumes`)).status).to.equal(200);
    expect(proxy.traffic.counts()).to.eql({ 'compute GET /': 1, 'compute GET /flavors': 1, 'volume GET /volumes': 1 });
  });

  it("refuses in the service's own words, as often as asked", async () => {
    next(refuse(409, { type: 'OverQuota' }));
    expect((await (await create('refused')).json()).NeutronError.type).to.equal('OverQuota');
    expect((await create('refused')).status).to.equal(201);
    expect(await count('refused')).to.equal(1);
  });

  it('applies a request and loses its reply', async () => {
    next(loseReply());
    expect(await failure(create('lost'))).to.include('fetch failed');
    expect(await count('lost')).to.equal(1);
  });

  it('applies a request after it has failed', async () => {
    next(applyLate(100, 504));
    expect((await create('late')).status).to.equal(504);
    await eventually(async () => expect(await count('late')).to.equal(1));
  });

  it('holds a request until the client gives up', async () => {
    const { caught } = next(hang());
    const client = new AbortController();
    const outcome = failure(create('hung', { signal: client.signal }));
    await eventually(() => expect(caught).to.have.length(1));
    client.abort();
    expect(await outcome).to.include('AbortError');
    expect(await count('hung')).to.equal(0);
  });

  it('limits the rate, and says how long to wait', async () => {
    proxy.traffic.intercept({ service: 'compute' }, rateLimit(1, 3_600_000));
    const [first, second] = [await send(`${roots.compute}/limits`), await send(`${roots.compute}/limits`)];
    expect([first.status, second.status]).to.deep.equal([200, 429]);
    expect(Number(second.headers.get('retry-after'))).to.be.within(1, 3600);
  });
});
