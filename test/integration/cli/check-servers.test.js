import { expect } from 'chai';
import { cluster, deployment, machine, named, secret } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { accepted, expectFindings, findingsOf, refusal, refused } from './check-cases.js';

const GIB = 2 ** 30;

// The cloud is shared, so each image and flavor has the name of its test's project.
const image = (t, fields) => named(t.cloud.addImage({ name: t.namespace, ...fields }).name);
const flavor = (t, fields) => named(t.cloud.addFlavor({ name: t.namespace, ...fields }).name);
const one = (spec, options) => [cluster(), machine('m', spec, options)];
const device = (name, sizeGiB, type) => ({ name, sizeGiB, storage: { type } });
const groupHint = (string) => ({
  schedulerHintAdditionalProperties: [{ name: 'group', value: { type: 'String', string } }],
});

function addGroup(t, policy) {
  return t.cloud.call(
    'compute',
    'POST',
    '/os-server-groups',
    { server_group: { name: 'g', policy } },
    { project: t.namespace },
  ).server_group;
}

describe('capo-ts check on images and disks', () => {
  refused(
    'an image that needs more RAM and disk than its flavor has',
    {
      finds: [
        /^error spec.flavor: image ".*" needs 4096 MiB of RAM, but flavor "m1.small" has 2048; choose a larger flavor$/,
        /^error spec.flavor: image ".*" needs a disk of 30 GiB, but flavor "m1.small" has 20; .* or set rootVolume$/,
      ],
      answers: /memory is too small/,
    },
    (t) => one({ image: image(t, { min_ram: 4096, min_disk: 30 }) }),
  );
  refused(
    "an image whose minimum is more than its flavor's disk",
    { finds: /^error spec.flavor: .* a disk of 21 GiB/, answers: /disk is smaller than the minimum size/ },
    (t) => one({ image: image(t, { min_disk: 21 }) }),
  );
  refused(
    "an image that is a byte larger than its flavor's disk",
    { finds: /^error spec.flavor: .* a disk of 21 GiB/, answers: /disk is too small for requested image/ },
    (t) => one({ image: image(t, { size: 20 * GIB + 1 }) }),
  );
  refused(
    'an image that needs more RAM, although it boots from a volume',
    { finds: /^error spec.flavor: .* 2049 MiB of RAM/, answers: /memory is too small/ },
    (t) => one({ image: image(t, { min_ram: 2049 }), rootVolume: { sizeGiB: 5 } }),
  );
  refused(
    'a root volume that is too small for its image',
    {
      finds:
        /^error spec.rootVolume.sizeGiB: .* needs a disk of 30 GiB, but the root volume has 29; raise it to at least 30$/,
      answers: /cannot be smaller than the image minDisk/,
    },
    (t) => one({ image: image(t, { min_disk: 30 }), rootVolume: { sizeGiB: 29 } }),
  );
  refused(
    'a flavor with no disk and no root volume, as a warning',
    {
      finds: /^warning spec.flavor: by default only an administrator .* set rootVolume$/,
      answers: /Only volume-backed/,
    },
    (t) => one({ flavor: flavor(t, { disk: 0 }) }),
  );
  refused(
    'an image that has been deactivated',
    { finds: /^error spec.image: image ".*" is deactivated/, answers: /is not active/ },
    (t) => {
      const added = Object.assign(t.cloud.addImage({ name: t.namespace }), { status: 'deactivated' });
      return one({ image: { id: added.id } });
    },
  );
  refused(
    'local disks that the flavor has no room for',
    { finds: /^error spec.additionalBlockDevices: .* take 11 GiB, but .* has 10 of/, answers: /Ephemeral disks/ },
    (t) =>
      one({
        flavor: flavor(t, { ephemeral: 10 }),
        additionalBlockDevices: [device('a', 5, 'Local'), device('b', 6, 'Local')],
      }),
  );
  refused(
    "a block device's name that cannot be a tag",
    { finds: /^error spec.additionalBlockDevices\[0].name: "var\/lib" becomes/, answers: /field\/attribute tag/ },
    () => one({ additionalBlockDevices: [device('var/lib', 1, 'Volume')] }),
  );

  accepted('an image and local disks that fit exactly', {}, (t) =>
    one({
      image: image(t, { min_ram: 2048, min_disk: 20, size: 20 * GIB, virtual_size: 20 * GIB }),
      flavor: flavor(t, { ephemeral: 10 }),
      additionalBlockDevices: [device('a'.repeat(60), 10, 'Local'), device('b', 50, 'Volume')],
    }),
  );
  accepted('a large image on a root volume, with a flavor that has no disk', {}, (t) =>
    one({ image: image(t, { min_disk: 30 }), flavor: flavor(t, { disk: 0 }), rootVolume: { sizeGiB: 30 } }),
  );

  scenario("goes by an image's unpacked size, which Cinder checks and Nova's API does not", async (t) => {
    const spec = { image: image(t, { virtual_size: 25 * GIB }) };
    expectFindings(await findingsOf(t, one(spec)), /^warning spec.flavor: .* a disk of 25 GiB/);
    const onVolume = one({ ...spec, rootVolume: { sizeGiB: 24 } });
    expectFindings(await findingsOf(t, onVolume), /^error spec.rootVolume.sizeGiB: .* at least 25$/);
  });
});

describe('capo-ts check on the rest of a server', () => {
  refused(
    'a Nova without tags',
    {
      cloud: { maxMicroversion: 25 },
      finds: /^error spec: .* up to microversion 2.25, and server tags need 2.26/,
      answers: /Nova answered 404/,
    },
    () => [cluster({ tags: ['a'] }), machine('m')],
  );
  refused(
    'a Nova without tags for block devices',
    {
      cloud: { maxMicroversion: 41 },
      finds: /^error spec.additionalBlockDevices: .* needs 2.42/,
      answers: /'tag' was unexpected/,
    },
    () => one({ additionalBlockDevices: [device('a', 1, 'Volume')] }),
  );
  accepted('the oldest Nova that will do', { cloud: { maxMicroversion: 26 } }, () => [
    cluster({ tags: ['a'] }),
    machine('m'),
  ]);
  refused(
    'a chosen host, as a warning',
    { finds: /^warning spec.failureDomain: by default only an administrator/, answers: /forced_host/ },
    () => one({}, { zone: 'az1:az1-host1' }),
  );
  refused(
    'a quota of metadata items that leaves no room for the mark',
    { finds: /^error spec: quota of metadata items .* the limit is 1;/, answers: /metadata items exceeds 1/ },
    (t) => (t.cloud.setQuota(t.namespace, { metadata_items: 1 }), one()),
  );
  refused(
    'bootstrap data that is too large',
    { finds: /^error stringData.value: the bootstrap data is 49150 bytes/, answers: /Nova takes at most 49149/ },
    () => [secret('large', { value: 'x'.repeat(49_150) }), one({}, { bootstrap: 'large' })],
  );
  accepted('bootstrap data that fits once it is compressed', {}, () => [
    secret('large', { value: `#cloud-config\n${'#'.repeat(100_000)}` }),
    one({}, { bootstrap: 'large' }),
  ]);
  refused(
    "a scheduler hint with a server group's name",
    { finds: /^error spec.schedulerHint.*value: the hint "group" takes the id/, answers: /field\/attribute group/ },
    () => one(groupHint('workers')),
  );
  refused(
    'a scheduler hint for a server group that does not exist',
    { finds: /^error spec.schedulerHint.*value: server group ".*" not found/, answers: /group .* could not be found/ },
    () => one(groupHint(crypto.randomUUID())),
  );
});

describe('capo-ts check on server groups', () => {
  const spread = (policy) => cluster({ managedServerGroups: { workers: { policy } } });
  const withSurge = ([template, workers], maxSurge) => {
    const strategy = { type: 'RollingUpdate', rollingUpdate: { maxSurge, maxUnavailable: 1 } };
    return [template, { ...workers, spec: { ...workers.spec, rollout: { strategy } } }];
  };

  /** Brings the machines up, and then asks for the one more that a rollout would. */
  async function surge(t, objects, servers) {
    await t.apply(objects);
    await t.eventually(async () => expect(await t.owned('servers', { status: 'ACTIVE' })).to.have.length(servers));
    const { spec } = await t.get('MachineDeployment', 'w');
    await t.patch('MachineDeployment', 'w', { spec: { replicas: spec.replicas + 1 } });
  }

  scenario("finds a managed group that only a rollout's machine overfills", async (t) => {
    t.cloud.setQuota(t.namespace, { server_group_members: 2 });
    const objects = [spread('soft-anti-affinity'), deployment('w', 2)];
    expectFindings(
      await findingsOf(t, objects),
      /^error spec.replicas: .* 3 needed with a rollout, but the limit is 2 .*; lower maxSurge/,
    );
    expect(await findingsOf(t, [objects[0], withSurge(objects[1], 0)])).to.eql([]);
    await surge(t, objects, 2);
    await refusal(t, /server group .* is full/);
  });

  scenario('adds up all that join an existing group, by a filter, an id or a hint', async (t) => {
    t.cloud.setQuota(t.namespace, { server_group_members: 3 });
    const { id } = addGroup(t, 'soft-anti-affinity');
    const machines = [machine('a', { serverGroup: { id } }), machine('b', groupHint(id))];
    const objects = [cluster(), deployment('w', 1, { serverGroup: named('g') }), machines];
    expectFindings(
      await findingsOf(t, objects),
      /^error .* 4 needed with a rollout, but the limit is 3 for server group "g"/,
    );
    await surge(t, objects, 3);
    await refusal(t, /server group .* is full/);
  });

  scenario("warns of a group's other members, and does not count the cluster's own twice", async (t) => {
    t.cloud.setQuota(t.namespace, { server_group_members: 2 });
    const spec = { serverGroup: { id: addGroup(t, 'soft-anti-affinity').id } };
    await t.cluster();
    await Promise.all([t.machine('a', spec), t.machine('b', spec)]);
    expect(await findingsOf(t, [cluster(), machine('a', spec), machine('b', spec)])).to.eql([]);
    const another = [cluster({}, { name: 'other' }), machine('c', spec, { cluster: 'other' })];
    expectFindings(
      await findingsOf(t, another),
      /^warning .* server group "g" has 2 other members, and the limit is 2/,
    );
    await t.apply(another);
    await refusal(t, /server group .* is full/);
  });

  scenario(
    "finds too few hypervisors for a rollout: a warning, or an error with an administrator's view",
    async (t) => {
      const objects = [spread('anti-affinity'), deployment('w', 2, {}, { zone: 'az1' })];
      const needs = 'anti-affinity, so it needs 3 hypervisors with a rollout';
      expectFindings(
        await findingsOf(t, objects),
        new RegExp(`^warning .*${needs}, and this project can see only 1 in zone az1; ask`),
      );
      const asAdministrator = (manifests) => findingsOf(t, manifests, { account: t.admin.account });
      expectFindings(await asAdministrator(objects), new RegExp(`^error .*${needs}, but zone az1 has 2; use`));
      expect(await asAdministrator([objects[0], deployment('w', 5)])).to.eql([]);
      expectFindings(await asAdministrator([objects[0], deployment('w', 6)]), /^error .* needs 7 .* the region has 6/);

      await surge(t, objects, 2);
      await refusal(t, /No valid host/);
      // The project's servers now show that the zone has two.
      expect(await findingsOf(t, [objects[0], withSurge(objects[1], 0)])).to.eql([]);
    },
  );

  accepted('anti-affinity for no more machines than there are zones', {}, () => [
    spread('anti-affinity'),
    deployment('w', 2),
  ]);
  accepted('soft anti-affinity for more machines than hypervisors', {}, () => [
    spread('soft-anti-affinity'),
    deployment('w', 3, {}, { zone: 'az1' }),
  ]);
  refused(
    'affinity across zones',
    { finds: /^error spec.failureDomain: .* policy affinity/, answers: /No valid host/ },
    (t) => {
      const spec = { serverGroup: { id: addGroup(t, 'affinity').id } };
      return [cluster(), machine('a', spec, { zone: 'az1' }), machine('b', spec, { zone: 'az2' })];
    },
  );
});
