// What the fallback to another flavor, bare metal and the repair by live migration rely on.
import { expect } from 'chai';
import { createProject, removeProject } from '#hack/lab/project.js';
import { signIn } from '#hack/lab/openstack-api.js';
import { eventually } from '#hack/lab/wait.js';
import { addFlavor, BARE_METAL, grantRole, TOO_LARGE } from '../support/seed.js';
import { adminApi, api, cinder, createPort, createServer, createVolume, device, expectAnswer } from './cloud.js';
import { gone, imageId, isZed, neutron, nova, reaches, serverBody } from './cloud.js';

async function withFlavor(fields, action) {
  const flavor = await addFlavor(await adminApi(), `special-${(await api()).projectId}`, fields);
  await action(flavor).finally(flavor.remove);
}

describe("Nova's scheduler", () => {
  it('leaves the port of a server that gets no host, and the volume that is no longer to go with it', () =>
    withFlavor(TOO_LARGE, async ({ id: flavorRef, name }) => {
      const [port, kept, lost] = await Promise.all([
        createPort(),
        createVolume({ imageRef: await imageId() }),
        createVolume(),
      ]);
      const devices = [device(kept, 0), device(lost, -1)].map((each) => ({ ...each, delete_on_termination: true }));
      const fields = { flavorRef, imageRef: '', networks: [{ port: port.id }], block_device_mapping_v2: devices };
      const path = `/servers/${await createServer(fields)}`;
      const server = await reaches(nova, path, { status: 'ERROR', hostId: '' });
      expect(server.fault.message).to.match(/^No valid host/);
      expect(server.flavor.original_name).to.equal(name);
      expect(server['os-extended-volumes:volumes_attached']).to.have.length(2);

      const body = { volumeAttachment: { volumeId: kept.id, delete_on_termination: false } };
      const keep = (version) =>
        nova.put(`${path}/os-volume_attachments/${kept.id}`, body, {
          headers: { 'openstack-api-version': `compute ${version}` },
        });
      expectAnswer(await keep('2.84'), 400, 'delete_on_termination');
      expectAnswer(await keep('2.85'), 202);
      expectAnswer(await nova.delete(path), 204);
      await gone(nova, path);
      await gone(cinder, `/volumes/${lost.id}`);
      await reaches(cinder, `/volumes/${kept.id}`, { status: 'available' });
      await reaches(neutron, `/ports/${port.id}`, { device_id: '' });
    }));

  it("gives a bare metal server a hostId, and shows a member its flavor's extra specs", () =>
    withFlavor(BARE_METAL, async ({ id: flavorRef }) => {
      const server = await reaches(nova, `/servers/${await createServer({ flavorRef })}`, { status: 'ACTIVE' });
      expect(server.hostId).to.have.length(56);
      expect(server.flavor.extra_specs).to.eql(BARE_METAL.extraSpecs);
    }));

  it('migrates a server to another zone if its create named none', async () => {
    const server_group = { name: 'apart', policies: ['anti-affinity'] };
    const group = expectAnswer(await nova.post('/os-server-groups', { server_group }), 200).server_group.id;
    const boot = async (fields) => {
      const body = { ...(await serverBody(fields)), 'os:scheduler_hints': { group } };
      const { id } = expectAnswer(await nova.post('/servers', body), 202).server;
      return reaches(nova, `/servers/${id}`, { status: 'ACTIVE' });
    };
    const { id, 'OS-EXT-AZ:availability_zone': zone } = await boot();
    // This one takes the zone's other host.
    await boot({ availability_zone: zone });
    const body = { 'os-migrateLive': { host: null, block_migration: 'auto' } };
    await (await adminApi()).post('compute', `/servers/${id}/action`, body);
    const moved = await reaches(nova, `/servers/${id}`, { status: 'ACTIVE', 'OS-EXT-STS:task_state': null });
    expect(moved['OS-EXT-AZ:availability_zone']).not.to.equal(zone);
  });

  it(`${isZed ? 'refuses' : 'allows'} a project's manager a live migration to a host of its choice`, async () => {
    const admin = await adminApi();
    const member = await createProject(admin, `manager-${(await api()).projectId}`);
    try {
      await grantRole(admin, member, 'manager');
      const manager = await signIn(member.account);
      const path = `/servers/${(await manager.post('compute', '/servers', await serverBody())).server.id}`;
      const active = () =>
        eventually(async () => {
          const { server } = await manager.get('compute', path);
          expect(server).to.include({ status: 'ACTIVE', 'OS-EXT-STS:task_state': null });
          return server;
        });
      const migrate = (host) =>
        manager.request('compute', 'POST', `${path}/action`, {
          body: { 'os-migrateLive': { host, block_migration: 'auto' } },
        });
      const { hostId } = await active();
      expectAnswer(await migrate('az1-host1'), 403);
      expectAnswer(await migrate(null), isZed ? 403 : 202);
      // The server is MIGRATING from the moment of the answer, so ACTIVE means that the migration is over.
      expect((await active()).hostId === hostId).to.equal(isZed);
    } finally {
      await removeProject(admin, member);
    }
  });
});
