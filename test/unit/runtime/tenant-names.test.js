import http from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { expect } from 'chai';
import { eventually } from '#hack/lab/wait.js';
import { KubeClient } from '#runtime/client.js';
import { Tenants } from '#runtime/tenant.js';
import { ManualClock } from '../../support/clock.js';
import { call, catalogEntry, closeAll, failure, get, listen, stubCloud } from '../openstack/stub-cloud.js';
import { dnsServer } from './dns-server.js';

const IN_A_POD = 'search team.svc.cluster.test svc.cluster.test\noptions ndots:5\n';
const nodes = { apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false };

describe('names that a tenant chooses', () => {
  let dns, clock, tenants, tenant;

  async function serve(zone, files) {
    dns = await dnsServer(zone, files);
    clock = new ManualClock();
    tenants = new Tenants({ clock, dns: dns.sources });
    tenant = tenants.of(() => ['team']);
  }

  afterEach(async () => {
    await clock.advance(60_000);
    dns.close();
    await closeAll();
  });

  it('resolve while those of another tenant hang, which alone is refused past its limit', async () => {
    await serve({ 'cloud.test': ['127.0.0.1'], 'nova.test': ['127.0.0.1'] });
    const other = tenants.of(() => ['other']);
    const hung = Array.from({ length: 128 }, (_, index) => failure(other.resolve(`n${index}.hangs.test`)));
    await eventually(() => expect(dns.asked).to.include('n0.hangs.test'));
    const cloud = await stubCloud();
    const { port } = new URL(cloud.url);
    cloud.url = `http://cloud.test:${port}`;
    cloud.catalog = [catalogEntry('compute', `http://nova.test:${port}/v2.1`)];

    const refused = await failure(cloud.session({ tenant: other }).identity(call));
    expect(refused.message).to.include('this namespace is waiting for the limit of 128 names in DNS');
    await cloud.session({ tenant }).send(get(), call);
    expect(cloud.requests.map(({ headers }) => headers.host)).to.eql([`nova.test:${port}`]);

    await clock.advance(20_000);
    expect((await Promise.all(hung))[0].message).to.equal('cannot resolve "n0.hangs.test": DNS does not answer');
    expect(await other.resolve('cloud.test')).to.eql(['127.0.0.1']);
  });

  it('are found in the hosts file first, by any alias and in any case', async () => {
    const hosts = '::1 localhost\n127.0.0.1 localhost\n# 127.0.0.9 keystone\n127.0.0.2\tcloud.test Keystone # alias\n';
    await serve({ 'cloud.test': ['127.0.0.3'] }, { hosts });
    expect(await tenant.resolve('localhost')).to.eql(['127.0.0.1', '::1']);
    expect(await tenant.resolve('KEYSTONE')).to.eql(['127.0.0.2']);
    expect(await tenant.resolve('cloud.test.')).to.eql(['127.0.0.2']);
    expect(dns.asked).to.eql([]);
  });

  for (const [what, resolvConf, name, asked] of [
    ['a Service of the namespace', IN_A_POD, 'api', ['api.team.svc.cluster.test']],
    ['one of another', IN_A_POD, 'api.team', ['api.team.team.svc.cluster.test', 'api.team.svc.cluster.test']],
    ['an outside name', IN_A_POD, 'a.test', ['a.test.team.svc.cluster.test', 'a.test.svc.cluster.test', 'a.test']],
    ['a name that ends in a dot', IN_A_POD, 'a.test.', ['a.test']],
    ['a name with enough dots', 'domain svc.cluster.test\n', 'api.team', ['api.team', 'api.team.svc.cluster.test']],
  ]) {
    it(`follow the search domains: ${what}`, async () => {
      await serve({ 'api.team.svc.cluster.test': ['127.0.0.2'], 'a.test': ['127.0.0.2'] }, { resolvConf });
      expect(await tenant.resolve(name)).to.eql(['127.0.0.2']);
      expect(dns.asked).to.eql(asked);
    });
  }

  it('may have only an IPv6 address, and otherwise IPv4 comes first', async () => {
    await serve({ 'six.test': ['::1'], 'both.test': ['::1', '127.0.0.1'] });
    expect(await tenant.resolve('six.test')).to.eql(['::1']);
    expect((await tenant.resolve('both.test'))[0]).to.equal('127.0.0.1');
  });

  it('are asked for once while their record lasts, and for 30 s at most', async () => {
    const zone = { 'a.test': ['127.0.0.1'] };
    await serve(zone);
    await Promise.all([tenant.resolve('a.test'), tenant.resolve('a.test')]);
    await clock.advance(9000);
    await tenant.resolve('a.test');
    expect(dns.asked).to.have.length(1);
    dns.ttl = 255;
    for (const [waitMs, address] of [
      [1000, '127.0.0.2'],
      [30_000, '127.0.0.3'],
    ]) {
      zone['a.test'] = [address];
      await clock.advance(waitMs);
      expect(await tenant.resolve('a.test')).to.eql([address]);
    }
  });

  it("that DNS lacks go to the host's other sources, one at a time and with a deadline", async () => {
    const asked = [];
    const systemLookup = (name) => {
      asked.push(name);
      return name === 'printer.local' ? Promise.resolve([{ address: '127.0.0.5' }]) : new Promise(() => {});
    };
    await serve({ 'a.test': ['127.0.0.1'] }, { systemLookup });
    expect(await tenant.resolve('printer.local')).to.eql(['127.0.0.5']);
    const absent = ['x.test', 'y.test'].map((name) => failure(tenant.resolve(name)));
    await eventually(() => expect(clock.pending.filter((ms) => ms === 2000)).to.have.length(2));
    expect(await tenant.resolve('a.test')).to.eql(['127.0.0.1']);
    await clock.advance(2000);
    for (const { message } of await Promise.all(absent)) expect(message).to.include('DNS has no address for it');
    expect(asked).to.have.length(2);
  });

  it("include a kubeconfig's server and proxy, but not what the proxy resolves", async () => {
    await serve({ 'api.test': ['127.0.0.1'], 'proxy.test': ['127.0.0.1'] });
    const port = await listen(http.createServer((request, response) => response.end(`"${request.headers.host}"`)));
    const proxy = http.createServer().on('connect', (_, socket) => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});
    });
    for (const [host, proxyUrl] of [
      [`api.test:${port}`, undefined],
      [`behind.test:${port}`, `http://proxy.test:${await listen(proxy)}`],
    ]) {
      const connection = { server: new URL(`http://${host}`), proxyUrl, credentials: async () => ({}) };
      const client = new KubeClient(connection, { tenant });
      expect(await client.get(nodes, { name: 'n' }, call.signal)).to.equal(host);
      await client.close();
    }
    expect(dns.asked).to.eql(['api.test', 'proxy.test']);
  });
});
