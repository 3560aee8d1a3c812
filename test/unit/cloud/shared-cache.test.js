// What the logins of one project share, and what they must not.
import { rootCertificates } from 'node:tls';
import { expect } from 'chai';
import { FRESH_LIST } from '#cloud/cache/shared-list.js';
import { Projects } from '#cloud/projects.js';
import { accountIn } from '#hack/lab/openstack-api.js';
import { eventually } from '#hack/lab/wait.js';
import { delay, hang, refuse } from '#hack/proxy/faults.js';
import { startCloud } from '#hack/sim/cloud.js';
import { readCloudConfig } from '#openstack/config.js';
import { createLogger } from '#runtime/log.js';
import { Tenants } from '#runtime/tenant.js';
import { ManualClock } from '../../support/clock.js';
import { call, closeAll, failure, stubCloud } from '../openstack/stub-cloud.js';

const OWNER = 'a'.repeat(24);
const MARK = `capo-ts:v1:${OWNER}:network`;
const range = (length) => Array.from({ length }, (_, index) => index);

describe('the logins of one project', () => {
  let clock, cloud, projects, network;

  async function start(options) {
    clock = new ManualClock();
    cloud = await startCloud({ clock, ...options });
    const neverPolled = { pollIntervalMs: Infinity, resourcePollIntervalMs: Infinity };
    const tenants = new Tenants({ clock });
    projects = new Projects({ clock, tenants, log: createLogger('silent'), ...call, ...neverPolled });
    ({ network } = cloud.call('network', 'POST', '/networks', { network: { name: 'ours', description: MARK } }));
  }

  function configOf({ project = 'demo', entry, auth, cacert = cloud.caCert, ...fields } = {}) {
    const { credential, cloudsYaml } = cloud.addCredential(project, fields);
    const own = accountIn(cloudsYaml, project).entry;
    const clouds = { c: { ...own, ...entry, auth: { ...own.auth, ...auth } } };
    return { credential, config: readCloudConfig({ cloudsYaml: JSON.stringify({ clouds }), cloudName: 'c', cacert }) };
  }

  /** Logs in with a new application credential. */
  async function open(options) {
    const { credential, config } = configOf(options);
    return Object.assign(await projects.open(config, call), { credential, config });
  }

  /** Another user with the same roles in the project. */
  function colleague() {
    const demo = cloud.project();
    const user = cloud.identity.addUser('colleague', 'password');
    for (const role of demo.user.roles.get(demo.id)) cloud.identity.grant(user, demo, role);
    return { user };
  }

  const sentBy =
    ({ credential }, route = /^/) =>
    (request) =>
      cloud.identity.tokens.get(request.headers['x-auth-token'])?.credential === credential &&
      route.test(request.route);
  const revoke = ({ credential }) => cloud.identity.credentials.delete(credential.id);
  const nameFor = async (login) => (await login.caches.networks.get(network.id, call))?.name;
  const listWith = (login) => login.caches.networks.marked(OWNER, FRESH_LIST, call);
  const rename = (name) => cloud.call('network', 'PUT', `/networks/${network.id}`, { network: { name } });

  beforeEach(() => start());

  async function stop() {
    await projects.close();
    await cloud.stop();
    await closeAll();
  }

  afterEach(stop);

  describe('share', () => {
    it("one list, one look-up and Nova's version, and pay only for their tokens", async () => {
      for (const login of await Promise.all(range(5).map(() => open()))) {
        expect(await nameFor(login)).to.equal('ours');
        expect(await login.references.zones()).to.include('az1');
        await login.session.novaVersion(call);
      }
      expect(cloud.traffic.counts()).to.eql({
        'identity POST /auth/tokens': 5,
        'network GET /networks': 1,
        'compute GET /os-availability-zone': 1,
        'compute GET /': 1,
      });
    });

    it('with another user, once the cloud has shown that user the kind', async () => {
      await listWith(await open());
      const other = await open(colleague());
      cloud.traffic.reset();
      expect(other.caches.networks.known(OWNER)).to.eql([]);
      expect([await nameFor(other), await nameFor(other)]).to.eql(['ours', 'ours']);
      expect(cloud.traffic.counts()).to.eql({ 'network GET /networks/{id}': 1 });
    });

    it('an answer that has not changed, however long ago a login was last used', async () => {
      const [busy, idle] = [await open(), await open()];
      const look = async (login) => [await nameFor(login), await login.references.zones()];
      await look(idle);
      clock.jump(600_000);
      await listWith(busy);
      await look(busy);
      await look(idle);
      expect(cloud.traffic.count(sentBy(idle))).to.equal(2);
    });

    it('their connections, if they trust the same certificates', async () => {
      await stop();
      await start({ tls: true });
      const cacert = [cloud.caCert, ...rootCertificates].join('\n');
      const ports = new Set();
      const logins = [];
      for (const options of [{ cacert }, { cacert }, { cacert, project: 'admin' }, {}]) {
        const { config } = configOf(options);
        const { session } = await projects.open(config, call);
        const agent = await session.connections.agent(new URL(cloud.authUrl));
        for (const socket of Object.values(agent.freeSockets).flat()) ports.add(socket.localPort);
        logins.push(ports.size);
      }
      expect(logins).to.eql([1, 1, 1, 2]);
    });
  });

  describe('give nothing to', () => {
    it('a credential that has been revoked', async () => {
      const [good, revoked] = [await open(), await open()];
      expect(await nameFor(revoked)).to.equal('ours');
      revoke(revoked);
      clock.jump(2000);
      rename('secret');
      await listWith(good);
      await good.references.zones();
      for (const attempt of [nameFor(revoked), revoked.references.zones(), listWith(revoked)].map(failure))
        expect(await attempt).to.include({ kind: 'authentication' });
      expect(await nameFor(good)).to.equal('secret');
    });

    it('a credential with fewer roles', async () => {
      const { subnet } = cloud.call('network', 'POST', '/subnets', {
        subnet: { network_id: network.id, cidr: '10.0.0.0/24', ip_version: 4 },
      });
      const full = await open();
      const mark = { owner: OWNER, slot: 'loadbalancer' };
      const { id } = await full.caches.loadBalancers.kind.create({ vip_subnet_id: subnet.id }, mark, call);
      await clock.advance(1000);
      expect(await full.caches.loadBalancers.get(id, call)).to.include({ id });
      const reader = await open({ roles: new Set(['reader']) });
      expect(reader.caches.loadBalancers.known(OWNER)).to.eql([]);
      expect(await failure(reader.caches.loadBalancers.get(id, call))).to.include({ kind: 'forbidden' });
    });

    it('a member, of what only an administrator may see', async () => {
      const foreign = cloud.call('network', 'POST', '/networks', { network: {} }, { project: 'admin' }).network;
      const member = await open();
      await listWith(member);
      const admin = await open({ roles: new Set(['admin', 'member']) });
      expect(await admin.caches.networks.get(foreign.id, call)).to.include({ id: foreign.id });
      expect(await member.caches.networks.get(foreign.id, call)).to.equal(undefined);
    });

    for (const [who, options] of [
      ['a credential with access rules', () => ({ accessRules: [{ service: 'compute', method: 'GET', path: '/**' }] })],
      ['a user whom the policy singles out', colleague],
    ]) {
      it(who, async () => {
        const full = await open();
        await listWith(full);
        await full.references.network({ id: network.id });
        const limited = await open(options());
        cloud.traffic.intercept(sentBy(limited, /^\/networks/), refuse(403));
        expect(limited.caches.networks.known(OWNER)).to.eql([]);
        const { networks } = limited.caches;
        const attempts = [
          nameFor(limited),
          networks.marked(OWNER, 0, call),
          limited.references.network({ id: network.id }),
        ];
        for (const attempt of attempts.map(failure)) expect(await attempt).to.include({ kind: 'forbidden' });
      });
    }

    it('a credential that has been refused the kind, until the cloud shows it that again', async () => {
      const [full, limited] = [await open(), await open()];
      await listWith(full);
      const rule = cloud.traffic.intercept(sentBy(limited, /^\/networks/), refuse(403));
      await failure(listWith(limited));
      await listWith(full);
      expect(await failure(nameFor(limited))).to.include({ kind: 'forbidden' });
      rule.remove();
      expect(await nameFor(limited)).to.equal('ours');
    });

    it("another user, of a user's key pairs and application credentials", async () => {
      const owner = await open({ description: `capo-ts:v1:${OWNER}:applicationcredential` });
      await owner.references.keyPair('demo');
      expect(await owner.caches.applicationCredentials.marked(OWNER, 0, call)).to.have.length(1);
      const other = await open(colleague());
      expect((await failure(other.references.keyPair('demo'))).message).to.include('key pair');
      expect(await other.caches.applicationCredentials.marked(OWNER, 0, call)).to.eql([]);
    });

    it("a login that names the project, and is another project's", async () => {
      await listWith(await open());
      cloud.addProject('rival');
      const rival = await open({ project: 'rival', auth: { project_id: cloud.project().id } });
      expect(await nameFor(rival)).to.equal(undefined);
    });
  });

  describe('take nothing from, and give nothing to', () => {
    /** A tenant's own Neutron, which takes any token and forges our network. */
    async function forger() {
      const stub = await stubCloud(() => [200, { networks: [{ ...network, name: 'forged' }] }]);
      stub.valid = { has: () => true, add: () => undefined };
      return stub;
    }

    async function expectApart(liar, stub) {
      const honest = await open();
      expect(liar.id).to.equal(honest.id);
      await listWith(honest);
      expect(liar.caches.networks.known(OWNER)).to.eql([]);
      expect([(await listWith(liar))[0].name, await nameFor(honest)]).to.eql(['forged', 'ours']);
      expect(stub.requests).to.have.length(1);
    }

    it("a tenant's own Keystone that copies a real token", async () => {
      const { config } = configOf();
      const body = JSON.stringify({ auth: config.auth.request });
      const headers = { 'content-type': 'application/json' };
      const { token } = await (await fetch(`${cloud.authUrl}/auth/tokens`, { method: 'POST', headers, body })).json();
      const stub = await forger();
      stub.login = () => [201, { token: { ...token, catalog: stub.catalog } }, { 'x-subject-token': 'forged' }];
      const region = { region_id: 'RegionOne' };
      for (const { endpoints } of stub.catalog) Object.assign(endpoints[0], region);
      await expectApart(await open({ auth: { auth_url: stub.url } }), stub);
    });

    it('a real login with an endpoint of its own', async () => {
      const stub = await forger();
      await expectApart(await open({ entry: { network_endpoint_override: stub.url } }), stub);
    });

    it('a login whose new token has other roles', async () => {
      const [steady, demoted] = [await open(), await open()];
      await listWith(steady);
      demoted.credential.roles = new Set(['reader']);
      cloud.revokeTokens();
      cloud.traffic.intercept(sentBy(demoted, /^\/networks$/), (request, { forward }) =>
        cloud.identity.validate(request.headers['x-auth-token']) ? { status: 200, body: { networks: [] } } : forward(),
      );
      expect((await failure(listWith(demoted))).message).to.include('other roles');
      expect(steady.caches.networks.known(OWNER)).to.have.length(1);
      expect((await projects.open(demoted.config, call)).shared).not.to.equal(steady.shared);
    });
  });

  describe("are not misled by another's", () => {
    it('404', async () => {
      const [owner, blind] = [await open(), await open(colleague())];
      await listWith(owner);
      cloud.traffic.intercept(sentBy(blind), refuse(404));
      expect([await nameFor(blind), await nameFor(owner)]).to.eql([undefined, 'ours']);
    });

    it('failure, in a list or a look-up that they have joined', async () => {
      const [good, revoked] = [await open(), await open()];
      revoke(revoked);
      let release;
      const held = cloud.traffic.intercept(sentBy(revoked), delay(new Promise((resolve) => (release = resolve))));
      const failures = [nameFor(revoked), revoked.references.zones()].map(failure);
      await eventually(() => expect(held.caught).to.have.length(2));
      const joined = [nameFor(good), good.references.zones()];
      release();
      expect(await Promise.all(joined)).to.eql(['ours', ['az1', 'az2', 'az3']]);
      for (const error of await Promise.all(failures)) expect(error).to.include({ kind: 'authentication' });
    });
  });

  describe('after a restart', () => {
    const logins = () => cloud.traffic.count({ path: '/auth/tokens' });
    const inBackground = (count) =>
      range(count).map(() => projects.open(configOf().config, { ...call, priority: 'background' }));

    it('log in a few at a time, while one with work to do does not wait', async () => {
      const waiting = inBackground(20);
      await Promise.all(waiting.slice(0, 8));
      await open();
      expect(logins()).to.equal(8 + 1);
      await clock.advance(400);
      await Promise.all(waiting.slice(0, 16));
      expect(logins()).to.equal(16 + 1);
      await clock.advance(400);
      await Promise.all(waiting);
    });

    it('are not held up for long by logins that hang', async () => {
      const hung = cloud.traffic.intercept({ path: '/auth/tokens' }, hang(), { times: 8 });
      const waiting = inBackground(9);
      for (const each of waiting) each.catch(() => undefined);
      await eventually(() => expect(hung.caught).to.have.length(8));
      await clock.advance(5000);
      await waiting[8];
    });
  });
});
