// The contract suite covers what a real cloud can be made to do. These are the controls that only the simulation has.

import { expect } from 'chai';
import { accountIn, signIn } from '#hack/lab/openstack-api.js';
import { startCloud } from '#hack/sim/cloud.js';
import { ManualClock } from '../../support/clock.js';

describe('the simulated cloud', () => {
  let clock;
  let cloud;

  async function start(options) {
    clock = new ManualClock();
    cloud = await startCloud({ clock, buildMs: 10_000, ...options });
    return signIn(accountIn(cloud.cloudsYaml(), 'demo', cloud.caCert));
  }

  function boot(fields, options) {
    const [flavorRef, imageRef] = [cloud.state.flavors.all()[0].id, cloud.state.images.all()[0].id];
    const server = { name: 'web', flavorRef, imageRef, networks: 'none', availability_zone: 'az1', ...fields };
    return cloud.state.servers.get(cloud.call('compute', 'POST', '/servers', { server }, options).server.id);
  }

  function createPort() {
    const network_id = cloud.call('network', 'POST', '/networks', { network: {} }).network.id;
    cloud.call('network', 'POST', '/subnets', { subnet: { network_id, ip_version: 4, cidr: '10.0.0.0/24' } });
    return cloud.state.ports.get(cloud.call('network', 'POST', '/ports', { port: { network_id } }).port.id);
  }

  afterEach(() => cloud.stop());

  it('builds servers, dates its answers and expires tokens on the clock that it is given', async () => {
    const api = await start({ tokenMs: 20_000 });
    const server = boot();
    await clock.advance(9999);
    expect(server.status).to.equal('BUILD');
    await clock.advance(10_001);
    expect(server.status).to.equal('ACTIVE');
    const { headers } = await api.request('compute', 'GET', '/limits');
    expect(Date.parse(headers.date)).to.equal(clock.now());
    expect(cloud.identity.tokens.size).to.equal(2);
  });

  it('finishes a build when its timers fire latest first, as they can in a busy process', async () => {
    const timers = [];
    const after = (ms, action) => (timers.push({ ms, action }), () => undefined);
    await start({ clock: { now: () => Date.now(), after } });
    const server = boot();
    while (timers.length > 0)
      timers
        .sort((a, b) => a.ms - b.ms)
        .pop()
        .action();
    expect(server.status).to.equal('ACTIVE');
  });

  it('accepts two servers on one port, and lets the loser unplug the winner', async () => {
    await start();
    const port = createPort();
    const servers = [boot({ networks: [{ port: port.id }] }), boot({ networks: [{ port: port.id }] })];
    await clock.advance(10_000);
    expect(servers.map(({ status }) => status)).to.eql(['ACTIVE', 'ERROR']);
    expect(port.device_id).to.equal('');
  });

  it("omits a down cell's servers from filtered lists, and shows stubs from 2.69", async () => {
    const api = await start();
    const { id } = boot();
    await clock.advance(10_000);
    cloud.setCellDown('az1');
    const get = (path, microversion = 69) => api.request('compute', 'GET', path, { microversion });
    expect((await get('/servers/detail?name=web')).body.servers).to.be.empty;
    expect((await get('/servers/detail')).body.servers[0]).to.include({ id, status: 'UNKNOWN' });
    expect((await get(`/servers/${id}`)).body.server).not.to.have.property('metadata');
    expect((await get(`/servers/${id}`, 68)).status).to.equal(500);
  });

  it('keeps a soft-deleted server, and its port bound, until it is deleted by force', async () => {
    const api = await start({ softDelete: true });
    const port = createPort();
    const server = boot({ networks: [{ port: port.id }] });
    await clock.advance(10_000);
    await api.remove('compute', `/servers/${server.id}`);
    await clock.advance(1000);
    expect([server.status, port.device_id]).to.eql(['SOFT_DELETED', server.id]);
    expect(await api.list('compute', '/servers', 'servers')).to.be.empty;
    await api.post('compute', `/servers/${server.id}/action`, { forceDelete: null });
    await clock.advance(1000);
    expect([server.status, port.device_id]).to.eql(['DELETED', '']);
  });

  it('lacks the services and extensions that it is told to, and names the wrong host in links', async () => {
    const linkOrigin = 'http://internal.invalid';
    const api = await start({ absentServices: ['volume'], absentExtensions: ['port-security'], linkOrigin, tls: true });
    expect(api.root('volume')).to.equal(undefined);
    const body = { network: { port_security_enabled: false } };
    expect((await api.request('network', 'POST', '/networks', { body })).status).to.equal(400);
    expect((await api.get('compute', '/flavors?limit=1')).flavors_links[0].href).to.include(linkOrigin);
  });

  it('keeps projects and regions apart', async () => {
    await start({ regions: ['one', 'two'] });
    cloud.addProject('other');
    const path = `/servers/${boot().id}`;
    for (const elsewhere of [{ project: 'other' }, { region: 'two' }]) {
      expect(() => cloud.call('compute', 'GET', path, undefined, elsewhere)).to.throw('could not be found');
    }
    expect([cloud.resources('demo').length, cloud.resources('other').length]).to.eql([1, 0]);
  });

  it('lets a host that returns finish the delete that it missed', async () => {
    await start();
    const server = boot();
    await clock.advance(10_000);
    cloud.setHostDown(server.host);
    cloud.call('compute', 'DELETE', `/servers/${server.id}`);
    await clock.advance(600_000);
    expect(server).to.include({ status: 'ACTIVE', task: 'deleting' });
    cloud.setHostDown(server.host, false);
    await clock.advance(1000);
    expect(server.status).to.equal('DELETED');
  });

  it('takes a port with a resource request from 2.72', async () => {
    await start({ portResourceRequests: true });
    const fields = { networks: [{ port: createPort().id }] };
    expect(() => boot(fields, { microversion: 71 })).to.throw('until microversion 2.72');
    expect(boot(fields, { microversion: 72 }).status).to.equal('BUILD');
  });

  it('can put a volume in the default zone when Cinder lacks the one asked for', async () => {
    await start({ volumeZoneFallback: true });
    const zoneFor = (availability_zone) =>
      cloud.call('volume', 'POST', '/volumes', { volume: { size: 1, availability_zone } }).volume.availability_zone;
    expect([zoneFor('elsewhere'), zoneFor('az2')]).to.eql(['az1', 'az2']);
  });
});
