import { expect } from 'chai';
import { eventually } from '#hack/lab/wait.js';
import { manualClock } from './manual-clock.js';
import { call, closeAll, failure, get, post, stubCloud } from './stub-cloud.js';

const hundred = (work) => Promise.all(Array.from({ length: 100 }, (_, index) => work(index)));
const SERVICES = ['compute', 'network', 'image', 'volume', 'load-balancer'];

describe('logging in to OpenStack', () => {
  afterEach(closeAll);

  it('shares one login between every service and caller', async () => {
    const cloud = await stubCloud();
    const session = cloud.session();
    await hundred((index) => session.send(get(SERVICES[index % 5]), call));
    const { scope, ...identity } = await session.identity(call);
    expect(identity).to.deep.equal({ projectId: 'p1', projectName: 'demo', region: 'one', userId: '' });
    expect(scope).to.match(/^[0-9a-f]{64}$/);
    expect(cloud.logins).to.have.length(1);
    expect(cloud.requests).to.have.length(100);
  });

  it('logs in once when the token is revoked under 100 writes, and applies each once', async () => {
    let applied = 0;
    const cloud = await stubCloud(() => [202, { count: ++applied }]);
    const session = cloud.session();
    await session.identity(call);
    cloud.valid.clear();
    await hundred(() => session.send(post(), call));
    expect({ applied, logins: cloud.logins.length }).to.deep.equal({ applied: 100, logins: 2 });
    expect(cloud.logged.filter(({ level }) => level > 20)).to.deep.equal([]);
  });

  for (const skewHours of [-5, 0, 5]) {
    it(`renews a 4 s token before it expires when the cloud's clock is ${skewHours} h from ours`, async () => {
      const clock = manualClock();
      const cloud = await stubCloud();
      Object.assign(cloud, { lifeMs: 4000, now: () => clock.now() + skewHours * 3_600_000 });
      const session = cloud.session({ clock });
      await session.send(get(), call);
      await clock.advance(400);
      await session.send(get(), call);
      expect(cloud.logins).to.have.length(1);
      await clock.advance(3000);
      await session.send(get(), call);
      expect(cloud.logins).to.have.length(2);
      expect(cloud.requests).to.have.length(3);
    });
  }

  it('goes on with a valid token while an early renewal fails', async () => {
    const clock = manualClock();
    const cloud = await stubCloud();
    const session = cloud.session({ clock });
    await session.identity(call);
    cloud.login = () => [401, {}];
    await clock.advance(57 * 60_000);
    await session.send(get(), call);
    await eventually(() => expect(cloud.logged).to.have.length(1));
    await session.send(get(), call);
    expect(cloud.logins).to.have.length(2);
  });

  it('backs off from a rejected password, and recovers', async () => {
    const clock = manualClock();
    const cloud = await stubCloud();
    cloud.login = () => [401, { error: { message: 'The request you have made requires authentication.' } }];
    const session = cloud.session({ clock });
    const messages = new Set();
    for (let second = 0; second < 600; second++) {
      const error = await failure(session.send(post(), call));
      expect(error).to.include({ kind: 'authentication', ambiguous: false });
      messages.add(error.message);
      await clock.advance(1000);
    }
    expect(cloud.logins).to.have.length(9);
    expect([...messages]).to.deep.equal([
      'login failed: Keystone answered 401: The request you have made requires authentication.',
    ]);
    cloud.login = undefined;
    await clock.advance(300_000);
    await session.send(post(), call);
  });

  it('reports a deleted application credential as an authentication failure, not a missing server', async () => {
    const cloud = await stubCloud();
    cloud.login = () => [404, { error: { message: 'Could not find Application Credential: 68.' } }];
    expect(await failure(cloud.session().send(get(), call))).to.include({
      kind: 'authentication',
      service: 'identity',
    });
  });

  it('does not log in for each request when a service refuses every token', async () => {
    const cloud = await stubCloud(() => [401, {}]);
    const session = cloud.session({ clock: manualClock() });
    for (let count = 0; count < 10; count++) {
      expect(await failure(session.send(get(), call))).to.include({ kind: 'authentication' });
    }
    expect(cloud.logins).to.have.length(2);
  });

  it('lets one caller give up without failing the others who wait for the login', async () => {
    const session = (await stubCloud()).session();
    const impatient = new AbortController();
    const first = failure(session.identity({ signal: impatient.signal }));
    const second = session.identity(call);
    impatient.abort();
    expect((await first).name).to.equal('AbortError');
    expect((await second).projectId).to.equal('p1');
  });

  it('says to set a project when the token has none', async () => {
    const cloud = await stubCloud();
    cloud.login = () => [201, { token: { expires_at: '2030-01-01T00:00:00.471935' } }, { 'x-subject-token': 't' }];
    expect((await failure(cloud.session().identity(call))).message).to.include('set auth.project_id');
  });
});
