import { expect } from 'chai';
import { machine } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';

story("a machine's disks", { cloud: {} }, (step) => {
  let withCluster;
  const volume = (name, sizeGiB, settings) => ({ name, sizeGiB, storage: { type: 'Volume', volume: settings } });

  step('can be a root volume of a type, in a zone', async (t) => {
    await t.cluster();
    withCluster = await t.snapshot();
    await Promise.all([
      t.machine('named', { rootVolume: { sizeGiB: 30, type: 'fast', availabilityZone: { name: 'az3' } } }),
      t.machine('follows', { rootVolume: { sizeGiB: 20, availabilityZone: { from: 'Machine' } } }, { zone: 'az2' }),
    ]);
    const server = await t.server('named');
    const root = await t.one('volumes', { name: 'named-root' });
    expect(root).to.include({ size: 30, volume_type: 'fast', availability_zone: 'az3', bootable: 'true' });
    expect(root.attachments.map(({ server_id }) => server_id)).to.eql([server.id]);
    expect(server.image).to.equal('');
    expect((await t.one('volumes', { name: 'follows-root' })).availability_zone).to.equal('az2');
  });

  step('can be further volumes and local disks, tagged with their names', async (t) => {
    const flavor = t.cloud.addFlavor({ name: 'with-scratch', ephemeral: 10 });
    const additionalBlockDevices = [
      volume('etcd', 5, { type: 'fast', availabilityZone: { from: 'Machine' } }),
      volume('data', 7, { availabilityZone: { name: 'az3' } }),
      { name: 'scratch', sizeGiB: 4, storage: { type: 'Local' } },
    ];
    await t.machine('more', { flavor: { id: flavor.id }, additionalBlockDevices }, { zone: 'az2' });
    const etcd = await t.one('volumes', { name: 'more-etcd' });
    expect(etcd).to.include({ size: 5, volume_type: 'fast', availability_zone: 'az2', status: 'in-use' });
    expect(await t.one('volumes', { name: 'more-data' })).to.include({
      size: 7,
      availability_zone: 'az3',
      status: 'in-use',
    });

    const devices = t.serverCreates().find(({ name }) => name === 'more').block_device_mapping_v2;
    const tagged = (name) => devices.find(({ tag }) => tag === name);
    expect(tagged('etcd')).to.include({ uuid: etcd.id, boot_index: -1 });
    expect(tagged('scratch')).to.include({ source_type: 'blank', destination_type: 'local', volume_size: 4 });
  });

  step('are not made when a volume type is unknown', async (t) => {
    const before = await t.snapshot();
    await t.apply(machine('wrong', { rootVolume: { sizeGiB: 20, type: 'fats' } }));
    await t.condition('OpenStackMachine', 'wrong', 'Ready', 'False', /"fats".*"fast"/);
    expect(await t.snapshot()).to.eql(before);
  });

  step('are deleted with it', async (t) => {
    await Promise.all(['named', 'follows', 'more', 'wrong'].map((name) => t.delete('Machine', name)));
    expect(await t.snapshot()).to.eql(withCluster);
  });
});
