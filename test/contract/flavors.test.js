// What Nova refuses for an image, a flavor or a host, and `capo-ts check` therefore reports beforehand.
import { expect } from 'chai';
import { admin, api, createVolume, device, expectAnswer, nova, serverBody, withImage } from './cloud.js';

const create = async (fields) => nova.post('/servers', await serverBody(fields));

describe('Nova refuses', () => {
  it("an image that needs more disk than the flavor's", () =>
    withImage({ min_disk: 21 }, async (imageRef) => {
      expectAnswer(await create({ imageRef }), 400, 'disk is smaller than the minimum size');
    }));

  it("an image that needs more memory than the flavor's, also by way of a volume", () =>
    withImage({ min_ram: 2049 }, async (imageRef) => {
      expectAnswer(await create({ imageRef }), 400, 'memory is too small');
      const block_device_mapping_v2 = [device(await createVolume({ imageRef }), 0)];
      expectAnswer(await create({ imageRef: '', block_device_mapping_v2 }), 400, 'memory is too small');
    }));

  it('a flavor with no disk, for a server that boots from an image', async () => {
    const fields = { name: `diskless-${(await api()).projectId}`, vcpus: 1, ram: 512, disk: 0 };
    const { id } = await admin('compute').create('/flavors', 'flavor', fields);
    try {
      expectAnswer(await create({ flavorRef: id }), 403, 'Only volume-backed servers');
    } finally {
      await admin('compute').delete(`/flavors/${id}`);
    }
  });

  it('a member the list of hosts, and the choice of one', async () => {
    expectAnswer(await nova.get('/os-availability-zone/detail'), 403);
    const { availabilityZoneInfo } = expectAnswer(await admin('compute').get('/os-availability-zone/detail'), 200);
    const hosts = Object.entries(availabilityZoneInfo.find(({ zoneName }) => zoneName === 'az1').hosts);
    expect(hosts.map(([, services]) => services['nova-compute'].active)).to.eql([true, true]);
    expectAnswer(await create({ availability_zone: `az1:${hosts[0][0]}` }), 403, 'forced_host');
  });
});
