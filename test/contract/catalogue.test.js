import { expect } from 'chai';
import { admin, api, cinder, createServer, expectAnswer, flavorId, glance, ids, imageId, isZed } from './cloud.js';
import { NO_SUCH_ID, nova, serverBody } from './cloud.js';

describe('Version documents', () => {
  it("give Nova's range of microversions, above which it answers 406", async () => {
    const { version } = expectAnswer(await nova.get('/'), 200);
    expect(version.min_version).to.equal('2.1');
    const highest = isZed ? 93 : 104;
    expect(version.version).to.equal(`2.${highest}`);
    expectAnswer(await nova.get('/limits', { microversion: highest }), 200);
    expectAnswer(await nova.get('/limits', { microversion: highest + 1 }), 406, `maximum is ${version.version}`);
  });

  it("give Cinder's highest microversion, above which it answers 406", async () => {
    const highest = isZed ? 70 : 71;
    expectAnswer(await cinder.get('/limits', { microversion: highest }), 200);
    expectAnswer(await cinder.get('/limits', { microversion: highest + 1 }), 406, `maximum is 3.${highest}`);
  });

  const statuses = { compute: 200, network: 200, image: 300, volume: 300, 'load-balancer': 200 };
  for (const [service, status] of Object.entries(statuses)) {
    it(`are at the root of ${service}, for anyone`, async () => {
      const answer = await fetch((await api()).root(service).replace(/\/v\d[\d.]*(\/\w+)?$/, '/'));
      expect(answer.status).to.equal(status);
      const { versions } = await answer.json();
      expect(versions.filter((version) => version.status === 'CURRENT')).to.have.length(1);
    });
  }
});

describe('Images, flavors, key pairs and zones', () => {
  it('filters images by exact name and by every tag', async () => {
    const found = async (query) => (await glance.get(`/images?${query}`)).body.images.map(({ name }) => name);
    expect(await found('name=ubuntu-24.04&tag=lab')).to.deep.equal(['ubuntu-24.04']);
    expect(await found('name=ubuntu')).to.be.empty;
    expect(await found('tag=lab&tag=other')).to.be.empty;
  });

  it('shows an image without a wrapper, and a missing one as a 404 that is not JSON', async () => {
    expect((await glance.get(`/images/${await imageId()}`)).body).to.include({ status: 'active', min_disk: 0 });
    expect(expectAnswer(await glance.get(`/images/${NO_SUCH_ID}`), 404, 'No image found')).to.be.a('string');
  });

  const unlisted = {
    community: [{ visibility: 'community' }, 'visibility=community'],
    hidden: [{ visibility: 'public', os_hidden: true }, 'os_hidden=true'],
  };
  for (const [kind, [fields, query]] of Object.entries(unlisted)) {
    it(`lists a ${kind} image only when asked to, but boots from it`, async () => {
      const owner = admin('image');
      const name = `${kind}-${(await api()).projectId}`;
      const image = { name, disk_format: 'raw', container_format: 'bare', ...fields };
      const { id } = expectAnswer(await owner.post('/images', image), 201);
      try {
        const headers = { 'content-type': 'application/octet-stream' };
        expectAnswer(await owner.put(`/images/${id}/file`, Buffer.alloc(4096), { headers }), 204);
        expect((await glance.get(`/images?name=${name}`)).body.images).to.be.empty;
        expect(ids((await glance.get(`/images?name=${name}&${query}`)).body.images)).to.eql([id]);
        expectAnswer(await glance.get(`/images/${id}`), 200, name);
        expectAnswer(await nova.delete(`/servers/${await createServer({ imageRef: id })}`), 204);
      } finally {
        await owner.delete(`/images/${id}`);
      }
    });
  }

  it('shows a private flavor to the projects that may use it, and to an administrator only by id', async () => {
    const operator = admin('compute');
    const { projectId } = await api();
    const fields = { name: `private-${projectId}`, vcpus: 1, ram: 512, disk: 1, 'os-flavor-access:is_public': false };
    const { id } = await operator.create('/flavors', 'flavor', fields);
    const listedBy = async (client) => ids((await client.get('/flavors')).body.flavors);
    try {
      expect([...(await listedBy(nova)), ...(await listedBy(operator))]).not.to.include(id);
      expectAnswer(await operator.get(`/flavors/${id}`), 200);
      expectAnswer(await nova.get(`/flavors/${id}`), 404);
      expectAnswer(await nova.post('/servers', await serverBody({ flavorRef: id })), 400, 'could not be found');
      expectAnswer(await operator.post(`/flavors/${id}/action`, { addTenantAccess: { tenant: projectId } }), 200);
      expect(await listedBy(nova)).to.include(id);
    } finally {
      await operator.delete(`/flavors/${id}`);
    }
  });

  it("shows a flavor's extra specs from 2.61", async () => {
    const path = `/flavors/${await flavorId()}`;
    const { flavor } = (await nova.get(path)).body;
    expect(flavor).to.include({ vcpus: 1, ram: 2048, disk: 20, 'OS-FLV-EXT-DATA:ephemeral': 0 });
    expect(flavor).not.to.have.property('extra_specs');
    expect((await nova.get(path, { microversion: 61 })).body.flavor.extra_specs).to.deep.equal({});
    expect((await nova.get(`${path}/os-extra_specs`)).body).to.deep.equal({ extra_specs: {} });
  });

  it("lists the user's key pairs, each in a wrapper", async () => {
    expect((await nova.get('/os-keypairs')).body.keypairs.map(({ keypair }) => keypair.name)).to.deep.equal(['demo']);
    expectAnswer(await nova.get('/os-keypairs/other'), 404, 'Keypair other not found');
  });

  it('finds a key pair without regard to case', async () => {
    expect(expectAnswer(await nova.get('/os-keypairs/DEMO'), 200).keypair.name).to.equal('demo');
  });

  it('lists the zones', async () => {
    const zones = (await nova.get('/os-availability-zone')).body.availabilityZoneInfo;
    expect(zones).to.deep.include({ zoneName: 'az1', zoneState: { available: true }, hosts: null });
  });
});
