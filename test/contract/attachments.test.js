import { randomUUID } from 'node:crypto';
import { expect } from 'chai';
import { cinder, createServer, createVolume, device, expectAnswer, gone, isZed, nova, reaches } from './cloud.js';
import { imageId, serverBody, withQuota } from './cloud.js';
import { createUnclaimedServer, whileDetachFails, whileHostIsDead } from './mishaps.js';

/** A server's fields for these data volumes. */
async function having(...volumes) {
  const root = { source_type: 'image', destination_type: 'local', uuid: await imageId(), boot_index: 0 };
  return { block_device_mapping_v2: [root, ...volumes.map((volume) => device(volume, -1))] };
}

const shown = async ({ id }) => (await cinder.get(`/volumes/${id}`)).body.volume;
const attachmentsOf = async ({ id }) => expectAnswer(await cinder.get(`/attachments?volume_id=${id}`), 200).attachments;

async function runningWith(volume, availability_zone) {
  const id = await createServer({ ...(await having(volume)), availability_zone });
  await reaches(nova, `/servers/${id}`, { status: 'ACTIVE' });
  return id;
}

async function deleteServer(id) {
  expectAnswer(await nova.delete(`/servers/${id}`), 204);
  await gone(nova, `/servers/${id}`);
}

/** The volume is held for a server that does not exist, cannot be deleted, and can be freed by its user. */
async function expectStranded(volume, status) {
  expect(await shown(volume)).to.include({ status });
  expectAnswer(await cinder.delete(`/volumes/${volume.id}`), 400, 'must be available');
  const attachments = await attachmentsOf(volume);
  expect(attachments.map((each) => each.status)).to.eql([status === 'in-use' ? 'attached' : status]);
  expectAnswer(await nova.get(`/servers/${attachments[0].instance}`), 404);
  expectAnswer(await cinder.delete(`/attachments/${attachments[0].id}`), 200);
  expect(await shown(volume)).to.deep.include({ status: 'available', attachments: [] });
}

describe("A volume's attachment", () => {
  it('is listed from 3.27, and only Nova may remove it while its server has the volume', async () => {
    const volume = await createVolume();
    const instance = await runningWith(volume);
    expectAnswer(await cinder.get('/attachments', { microversion: 26 }), 404);
    const [attachment] = (await cinder.get(`/attachments/detail?volume_id=${volume.id}`)).body.attachments;
    expect(attachment).to.include({ instance, volume_id: volume.id, status: 'attached' });
    expect((await shown(volume)).attachments[0]).to.include({ attachment_id: attachment.id, server_id: instance });
    expectAnswer(await cinder.delete(`/attachments/${attachment.id}`), 409, 'using the Compute API');

    expectAnswer(await nova.delete(`/servers/${instance}/os-volume_attachments/${volume.id}`), 202);
    await gone(cinder, `/attachments/${attachment.id}`);
    await reaches(cinder, `/volumes/${volume.id}`, { status: 'available' });
  });

  it('does not show on the volume while it is a reservation, which a user may take from a live server', async () => {
    const volume = await createVolume();
    const instance = await createUnclaimedServer(await having(volume));
    expect(await shown(volume)).to.deep.include({ status: 'reserved', attachments: [] });
    const [attachment] = await attachmentsOf(volume);
    expect(attachment).to.include({ instance, status: 'reserved' });
    expectAnswer(await cinder.delete(`/attachments/${attachment.id}`), 200);
    expect(await shown(volume)).to.include({ status: 'available' });
    await deleteServer(instance);
  });

  it('is left behind when the server group is full, and refuses the next server', async () => {
    const volume = await createVolume();
    const group = await nova.create('/os-server-groups', 'server_group', { name: 'full', policies: ['affinity'] });
    const body = { ...(await serverBody(await having(volume))), 'os:scheduler_hints': { group: group.id } };
    await withQuota('compute', '/os-quota-sets', 'quota_set', { server_group_members: 0 }, async () => {
      expectAnswer(await nova.post('/servers', body), 403, 'too many servers in group');
    });
    expectAnswer(await nova.post('/servers', body), 400, 'but the current status is reserved');
    await expectStranded(volume, 'reserved');
  });

  it('is left behind when a later volume of the same server cannot be reserved', async () => {
    const [first, taken] = [await createVolume(), await createVolume()];
    await cinder.create('/attachments', 'attachment', { volume_uuid: taken.id, instance_uuid: randomUUID() });
    expectAnswer(await nova.post('/servers', await serverBody(await having(first, taken))), 400, taken.id);
    await expectStranded(first, 'reserved');
  });

  it(`is ${isZed ? 'left behind' : 'removed'} when the server is deleted before it has a host`, async () => {
    const volume = await createVolume();
    await deleteServer(await createUnclaimedServer(await having(volume)));
    if (isZed) await expectStranded(volume, 'reserved');
    else expect([(await shown(volume)).status, await attachmentsOf(volume)]).to.eql(['available', []]);
  });

  it('is left behind when the detach fails while the server is deleted', async () => {
    const volume = await createVolume();
    const id = await runningWith(volume);
    await whileDetachFails(volume, () => deleteServer(id));
    await expectStranded(volume, 'in-use');
  });
});

describe('A server whose host has died', () => {
  it('stays in the task deleting, until it is deleted again after Nova has noticed', async () => {
    const volume = await createVolume();
    const id = await runningWith(volume, 'az3');
    const path = `/servers/${id}`;
    const expectDeleting = async () =>
      expect((await nova.get(path)).body.server).to.include({ status: 'ACTIVE', 'OS-EXT-STS:task_state': 'deleting' });
    await whileHostIsDead(id, async (makeNovaNotice) => {
      expectAnswer(await nova.delete(path), 204);
      // Meanwhile a server on a host that lives is built and deleted.
      await deleteServer(await runningWith(await createVolume(), 'az1'));
      expectAnswer(await nova.delete(path), 204);
      await expectDeleting();
      await makeNovaNotice();
      await expectDeleting();
      expectAnswer(await nova.delete(path), 204);
      expectAnswer(await nova.get(path), 404);
    });
    await reaches(cinder, `/volumes/${volume.id}`, { status: 'available' });
  });
});
