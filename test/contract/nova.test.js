import { createHash } from 'node:crypto';
import { expect } from 'chai';
import { eventually } from '#hack/lab/wait.js';
import { admin, api, createPort, createServer, expectAnswer, gone, ids, NO_SUCH_ID } from './cloud.js';
import { neutron, nova, once, reaches, routed, serverBody, withQuota } from './cloud.js';

const active = (id) => reaches(nova, `/servers/${id}`, { status: 'ACTIVE', 'OS-EXT-STS:task_state': null });
const listed = async (query, options) => expectAnswer(await nova.get(`/servers/detail?${query}`, options), 200).servers;
const hostIdOf = async (host) =>
  createHash('sha224')
    .update(`${(await api()).projectId}${host}`)
    .digest('hex');

describe('Nova', () => {
  /** An ACTIVE server on a port that was made beforehand. */
  const web = once(async () => {
    const port = await createPort();
    const fields = {
      name: 'web.1',
      availability_zone: 'az1',
      tags: ['a'],
      metadata: { owner: 'me' },
      key_name: 'demo',
    };
    const server = await active(await createServer({ ...fields, networks: [{ port: port.id }] }));
    return { port, server, path: `/servers/${server.id}` };
  });

  /** A server that stays in BUILD. */
  const stuck = once(() => createServer({ name: 'my-web-1', tags: ['Env=a', 'env=a'], metadata: { owner: 'me' } }));

  describe('refuses to create a server with', () => {
    const cases = {
      'a tag of 61 characters': [{ tags: ['x'.repeat(61)] }, 400],
      'a slash in a tag': [{ tags: ['a/b'] }, 400],
      'a comma in a tag': [{ tags: ['a,b'] }, 400],
      '51 tags': [{ tags: Array.from({ length: 51 }, (_, n) => `t${n}`) }, 400],
      'a slash in a metadata key': [{ metadata: { 'a/b': 'v' } }, 400],
      'a metadata value of 256 characters': [{ metadata: { k: 'v'.repeat(256) } }, 400],
      '129 metadata items': [
        { metadata: Object.fromEntries(Array.from({ length: 129 }, (_, n) => [`k${n}`, ''])) },
        403,
      ],
      '49,150 bytes of user data': [{ user_data: Buffer.alloc(49_150).toString('base64') }, 400],
      'an unknown zone': [{ availability_zone: 'nowhere' }, 400, 'availability zone is not available'],
      'an unknown key pair': [{ key_name: 'other' }, 400, 'Invalid key_name'],
      'an unknown flavor': [{ flavorRef: 'other' }, 400, 'could not be found'],
      'an unknown image': [{ imageRef: NO_SUCH_ID }, 400],
      'an unknown port': [{ networks: [{ port: NO_SUCH_ID }] }, 400, 'could not be found'],
      'block devices of which none boots': [
        {
          block_device_mapping_v2: [
            { source_type: 'blank', destination_type: 'volume', volume_size: 1, boot_index: -1 },
          ],
        },
        400,
        'Boot sequence',
      ],
      'an unknown field': [{ colour: 'red' }, 400, 'colour'],
    };
    for (const [what, [fields, status, text]] of Object.entries(cases)) {
      it(what, async () => expectAnswer(await nova.post('/servers', await serverBody(fields)), status, text));
    }

    it('tags before 2.52', async () => {
      expectAnswer(await nova.post('/servers', await serverBody({ tags: ['a'] }), { microversion: 51 }), 400, "'tags'");
    });

    it('a port that is bound', async () => {
      const networks = [{ port: (await web()).port.id }];
      expectAnswer(await nova.post('/servers', await serverBody({ networks })), 409, 'is still in use');
    });

    it('no quota left', async () => {
      await web();
      const limits = async () => (await nova.get('/limits')).body.limits.absolute;
      const instances = (await limits()).totalInstancesUsed;
      await withQuota('compute', '/os-quota-sets', 'quota_set', { instances }, async () => {
        expectAnswer(await nova.post('/servers', await serverBody()), 403, 'Quota exceeded for instances: Requested 1');
        expect(await limits()).to.include({ maxTotalInstances: instances, maxServerMeta: 128 });
      });
    });
  });

  it('builds a server with its tags, metadata, address and hostId', async () => {
    const { server, port } = await web();
    expect(server).to.deep.include({ tags: ['a'], metadata: { owner: 'me' }, 'OS-EXT-AZ:availability_zone': 'az1' });
    expect(server.hostId).to.be.oneOf([await hostIdOf('az1-host1'), await hostIdOf('az1-host2')]);
    const [address] = server.addresses[(await routed()).network.name];
    expect(address).to.include({ addr: port.fixed_ips[0].ip_address, version: 4, 'OS-EXT-IPS:type': 'fixed' });
    await reaches(neutron, `/ports/${port.id}`, {
      device_id: server.id,
      device_owner: 'compute:az1',
      status: 'ACTIVE',
    });
  });

  it('accepts colliding tags, lists the server at once, and refuses edits while it is in BUILD', async () => {
    const id = await stuck();
    const [server] = await listed('name=^my-web-1$');
    expect(server).to.deep.include({ id, status: 'BUILD', hostId: '', addresses: {}, metadata: { owner: 'me' } });
    expectAnswer(await nova.put(`/servers/${id}/tags/b`), 409, 'vm_state building');
    expectAnswer(await nova.post(`/servers/${id}/metadata`, { metadata: { k: 'v' } }), 409, 'vm_state building');
  });

  it('edits tags singly, without regard to case', async () => {
    const { path } = await web();
    expectAnswer(await nova.put(`${path}/tags/Env=a`), 201);
    expectAnswer(await nova.put(`${path}/tags/Env=a`), 204);
    expectAnswer(await nova.put(`${path}/tags/env=a`), 201);
    expect((await nova.get(`${path}/tags`)).body.tags).to.have.members(['a', 'Env=a']);
    expectAnswer(await nova.delete(`${path}/tags/env=A`), 204);
    expectAnswer(await nova.delete(`${path}/tags/Env=a`), 404, 'has no tag');
    expectAnswer(await nova.put(`${path}/tags`, { tags: ['e', 'é'] }), 500);
    expectAnswer(await nova.get(`${path}/tags`, { microversion: 25 }), 404);
  });

  it('refuses any single tag once there are 50', async () => {
    const { path } = await web();
    expectAnswer(await nova.put(`${path}/tags`, { tags: Array.from({ length: 50 }, (_, n) => `t${n}`) }), 200);
    expectAnswer(await nova.put(`${path}/tags/t0`), 400, 'per-server limit 50');
    expectAnswer(await nova.put(`${path}/tags`, { tags: ['a'] }), 200);
  });

  it('merges metadata on POST, and deletes keys without regard to case', async () => {
    const { path } = await web();
    const merged = await nova.post(`${path}/metadata`, { metadata: { Env: '1', env: '' } });
    expect(merged.body.metadata).to.deep.equal({ owner: 'me', Env: '1', env: '' });
    expectAnswer(await nova.delete(`${path}/metadata/env`), 204);
    expect((await nova.get(`${path}/metadata`)).body.metadata).to.deep.equal({ owner: 'me' });
    expectAnswer(await nova.delete(`${path}/metadata/env`), 404);
  });

  it('does not move `updated` for a tag', async () => {
    const { path } = await web();
    const { updated } = (await nova.get(path)).body.server;
    await reachesNextSecond(updated);
    expectAnswer(await nova.put(`${path}/tags/b`), 201);
    expect((await nova.get(path)).body.server.updated).to.equal(updated);
    const since = new Date(Date.parse(updated) + 1000).toISOString();
    expect((await listed(`changes-since=${since}&name=^web`)).length).to.equal(0);
    expectAnswer(await nova.post(`${path}/metadata`, { metadata: { k: 'v' } }), 200);
    expect((await listed(`changes-since=${since}&name=^web`)).length).to.equal(1);
  });

  it('takes the name filter for a regular expression', async () => {
    const [{ server }, other] = [await web(), await stuck()];
    expect(ids(await listed('name=WEB.1'))).to.have.members([server.id, other]);
    expect(ids(await listed(`name=${encodeURIComponent('^web\\.1$')}`))).to.deep.equal([server.id]);
    expectAnswer(await nova.get('/servers?name=web('), 400, "is not a 'regex'");
  });

  it('links onward from any full page', async () => {
    const { server } = await web();
    const first = (await nova.get('/servers?name=^web&limit=1')).body;
    expect(ids(first.servers)).to.deep.equal([server.id]);
    const { search } = new URL(first.servers_links[0].href);
    expect((await nova.get(`/servers${search}`)).body).to.deep.equal({ servers: [] });
    expectAnswer(await nova.get(`/servers?marker=${NO_SUCH_ID}`), 400, 'not found');
  });

  it("gives a member the end of a server's console, once the server has a host", async () => {
    const read = (path, fields) => nova.post(`${path}/action`, { 'os-getConsoleOutput': fields });
    const { path } = await web();
    const { output } = expectAnswer(await read(path, {}), 200);
    expect(output.split('\n')).to.have.length.above(2);
    expect(expectAnswer(await read(path, { length: 2 }), 200).output).to.equal(output.split('\n').slice(-2).join('\n'));
    expectAnswer(await read(path, { lines: 2 }), 400);
    expectAnswer(await read(`/servers/${NO_SUCH_ID}`, {}), 404, 'could not be found');

    const shelved = `/servers/${(await active(await createServer())).id}`;
    expectAnswer(await nova.post(`${shelved}/action`, { shelve: null }), 202);
    await reaches(nova, shelved, { status: 'SHELVED_OFFLOADED', hostId: '' });
    expectAnswer(await read(shelved, {}), 409, 'is not ready');
  });

  it('changes the hostId on a live migration, which only an administrator may start', async () => {
    const { server, path } = await web();
    const action = { 'os-migrateLive': { host: null, block_migration: 'auto' } };
    expectAnswer(await nova.post(`${path}/action`, action), 403);
    expectAnswer(await admin('compute').post(`${path}/action`, action), 202);
    expect((await active(server.id)).hostId)
      .to.match(/^[0-9a-f]{56}$/)
      .and.not.to.equal(server.hostId);
  });

  it('keeps hard anti-affinity, and fails a server that has no host left', async () => {
    const group = await nova.create('/os-server-groups', 'server_group', { name: 'g', policies: ['anti-affinity'] });
    const boot = () => createServer({ availability_zone: 'az2' }, { group: group.id });
    const placed = [await active(await boot()), await active(await boot())];
    expect(placed[0].hostId).not.to.equal(placed[1].hostId);
    const failed = await reaches(nova, `/servers/${await boot()}`, { status: 'ERROR', hostId: '' });
    expect(failed.fault.message).to.include('No valid host');
    expectAnswer(await nova.put(`/servers/${failed.id}/tags/a`), 409, 'vm_state error');

    const { server_group: shown } = (await nova.get(`/os-server-groups/${group.id}`, { microversion: 64 })).body;
    expect(shown.policy).to.equal('anti-affinity');
    expect(shown.members).to.include.members(ids(placed));
    expectAnswer(await nova.delete(`/os-server-groups/${group.id}`), 204);
  });

  it('lists a deleted server in changes-since without its labels, and only unbinds its port', async () => {
    const port = await createPort();
    const fields = { name: 'doomed', tags: ['a'], metadata: { k: 'v' }, networks: [{ port: port.id }] };
    const { id, created } = await active(await createServer(fields));
    expectAnswer(await nova.delete(`/servers/${id}`), 204);
    await gone(nova, `/servers/${id}`);
    expectAnswer(await nova.delete(`/servers/${id}`), 404, 'could not be found');
    const [row] = await listed(`name=doomed&changes-since=${created}`);
    expect(row).to.deep.include({ id, status: 'DELETED', tags: [], metadata: {} });
    expect(await listed('name=doomed')).to.be.empty;
    await reaches(neutron, `/ports/${port.id}`, { device_id: '', status: 'DOWN' });
  });
});

/** The lab runs on this machine, so its clock is ours. Its web server, uWSGI, sends no Date header to go by. */
function reachesNextSecond(timestamp) {
  return eventually(() => expect(Date.now()).to.be.at.least(Date.parse(timestamp) + 1000));
}
