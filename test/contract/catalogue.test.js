import { expect } from 'chai';
import { api, expectAnswer, flavorId, glance, imageId, NO_SUCH_ID, nova } from './cloud.js';

describe('Version documents', () => {
  it("give Nova's range of microversions, above which it answers 406", async () => {
    const { version } = expectAnswer(await nova.get('/'), 200);
    expect(version.min_version).to.equal('2.1');
    const highest = Number(version.version.split('.')[1]);
    expectAnswer(await nova.get('/limits', { microversion: highest }), 200);
    expectAnswer(await nova.get('/limits', { microversion: highest + 1 }), 406, `maximum is ${version.version}`);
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

  it('lists the zones', async () => {
    const zones = (await nova.get('/os-availability-zone')).body.availabilityZoneInfo;
    expect(zones).to.deep.include({ zoneName: 'az1', zoneState: { available: true }, hosts: null });
  });
});
