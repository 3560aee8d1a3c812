import { expect } from 'chai';
import { cinder, createServer, createVolume, device, expectAnswer, gone, ids, imageId, nova, once } from './cloud.js';
import { reaches, serverBody, withQuota } from './cloud.js';

describe('Cinder', () => {
  const data = once(() =>
    createVolume({ name: 'data', availability_zone: 'az2', metadata: { 'a/b': 'c', 'x:owner': 'me' } }),
  );

  it('creates a volume with its zone, type and metadata', async () => {
    expect(await data()).to.deep.include({ availability_zone: 'az2', bootable: 'false', volume_type: '__DEFAULT__' });
    expect((await cinder.get('/types')).body.volume_types.map(({ name }) => name)).to.include('__DEFAULT__');
    const zones = (await cinder.get('/os-availability-zone')).body.availabilityZoneInfo;
    expect(zones).to.deep.include({ zoneName: 'az2', zoneState: { available: true } });
  });

  it('finds a volume by its whole name, or by metadata', async () => {
    const { id } = await data();
    const found = async (query) =>
      ids((await cinder.get(`/volumes/detail?${new URLSearchParams(query)}`)).body.volumes);
    expect(await found({ name: 'data' })).to.deep.equal([id]);
    expect(await found({ name: 'dat' })).to.be.empty;
    expect(await found({ metadata: '{"x:owner":"me"}' })).to.deep.equal([id]);
    expect(await found({ metadata: '{"x:owner":"you"}' })).to.be.empty;
  });

  it('merges metadata on POST, and deletes it by key', async () => {
    const path = `/volumes/${(await data()).id}/metadata`;
    expectAnswer(await cinder.post(path, { metadata: { k: 'v' } }), 200);
    // From 3.15 this answer is not labelled as JSON.
    expect((await cinder.get(path, { microversion: 0 })).body.metadata).to.have.keys('a/b', 'x:owner', 'k');
    expectAnswer(await cinder.delete(`${path}/k`), 200);
    expectAnswer(await cinder.delete(`${path}/k`), 404);
  });

  it('refuses an unknown zone or type', async () => {
    expectAnswer(await cinder.post('/volumes', { volume: { size: 1, availability_zone: 'no' } }), 400, "zone 'no'");
    expectAnswer(await cinder.post('/volumes', { volume: { size: 1, volume_type: 'no' } }), 404, 'Volume type');
  });

  it("takes a type's name without regard to case", async () => {
    expect(await createVolume({ volume_type: '__default__' })).to.include({ volume_type: '__DEFAULT__' });
  });

  it('refuses to delete a volume that has a snapshot', async () => {
    const volume_id = (await createVolume()).id;
    const path = `/volumes/${volume_id}`;
    const { id } = await cinder.create('/snapshots', 'snapshot', { volume_id });
    await reaches(cinder, `/snapshots/${id}`, { status: 'available' });
    expectAnswer(await cinder.delete(path), 400, 'have snapshots');
    expectAnswer(await cinder.delete(`/snapshots/${id}`), 202);
    await gone(cinder, `/snapshots/${id}`);
    expectAnswer(await cinder.delete(path), 202);
    await gone(cinder, path);
  });

  it("shows a snapshot's volume, state and metadata in the short list", async () => {
    const fields = { volume_id: (await createVolume()).id, metadata: { 'example.org/cluster': 'demo' } };
    const { id } = await cinder.create('/snapshots', 'snapshot', fields);
    await reaches(cinder, `/snapshots/${id}`, { status: 'available' });
    const { snapshots } = (await cinder.get('/snapshots', { microversion: 0 })).body;
    expect(snapshots.find((each) => each.id === id)).to.deep.include({ ...fields, status: 'available' });
  });

  it('answers 413 at its quota', async () => {
    await data();
    const volumes = (await cinder.get('/volumes')).body.volumes.length;
    await withQuota('volume', '/os-quota-sets', 'quota_set', { volumes }, async () => {
      expectAnswer(await cinder.post('/volumes', { volume: { size: 1 } }), 413, 'VolumeLimitExceeded');
      expect((await cinder.get('/limits')).body.limits.absolute).to.include({
        maxTotalVolumes: volumes,
        totalVolumesUsed: volumes,
      });
    });
  });

  it('lends a volume to one server, and deletes it with the server only if that was asked', async () => {
    const [root, kept] = [await createVolume({ imageRef: await imageId() }), await data()];
    const block_device_mapping_v2 = [device(root, 0, { delete_on_termination: true }), device(kept, -1)];
    const id = await createServer({ imageRef: '', block_device_mapping_v2 });
    expectAnswer(
      await nova.post('/servers', await serverBody({ imageRef: '', block_device_mapping_v2 })),
      400,
      'olume',
    );
    expectAnswer(await cinder.delete(`/volumes/${root.id}`), 400, 'must be available');

    const server = await reaches(nova, `/servers/${id}`, { status: 'ACTIVE', image: '' });
    expect(ids(server['os-extended-volumes:volumes_attached'])).to.have.members([root.id, kept.id]);
    const { attachments } = await reaches(cinder, `/volumes/${root.id}`, { status: 'in-use', bootable: 'true' });
    expect(attachments.map((each) => each.server_id)).to.deep.equal([id]);

    expectAnswer(await nova.delete(`/servers/${id}`), 204);
    await gone(cinder, `/volumes/${root.id}`);
    await reaches(cinder, `/volumes/${kept.id}`, { status: 'available', attachments: [] });
  });
});
