import { expect } from 'chai';
import { addressOf, managedGroup } from '../../support/inspect.js';
import {
  BOOTSTRAP_DATA,
  cluster,
  credentials,
  FLAVOR,
  identityRef,
  IMAGE,
  machine,
  named,
  secret,
} from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';

story('a machine', (step) => {
  let withCluster;

  step('boots with its image, flavor, key pair, config drive, zone and bootstrap data', async (t) => {
    await t.cluster();
    withCluster = await t.snapshot();
    await t.machine('m', { sshKeyName: 'demo', configDrive: true }, { zone: 'az2' });
    const server = await t.server('m');
    const [image] = await t.api.list('image', `/images?name=${IMAGE}`, 'images');
    expect(server).to.include({
      status: 'ACTIVE',
      key_name: 'demo',
      config_drive: 'True',
      'OS-EXT-AZ:availability_zone': 'az2',
    });
    expect(server.image.id).to.equal(image.id);
    expect(server.flavor.original_name).to.equal(FLAVOR);
    expect(Buffer.from(t.serverCreates()[0].user_data, 'base64').toString()).to.equal(BOOTSTRAP_DATA);
  });

  step("has one port, on the cluster's network and in the workers' group", async (t) => {
    const port = await t.one('ports', { device_id: (await t.server('m')).id });
    expect(port).to.deep.include({
      name: 'm-0',
      network_id: (await t.one('networks')).id,
      security_groups: [(await managedGroup(t, 'worker')).id],
    });
  });

  step('reports its providerID, addresses and zone to Cluster API', async (t) => {
    const { id } = await t.server('m');
    const address = addressOf(await t.one('ports', { device_id: id }));
    await t.eventually(async () => {
      const { spec, status } = await t.get('Machine', 'm');
      expect(spec.providerID).to.equal(`openstack:///${id}`);
      expect(status.failureDomain).to.equal('az2');
      expect(status.addresses).to.eql([
        { type: 'InternalIP', address },
        { type: 'InternalDNS', address: 'm' },
      ]);
    });
    await t.condition('Machine', 'm', 'InfrastructureReady');
  });

  step('refuses an edit that it cannot follow, naming the field', async (t) => {
    const edit = (spec) => t.refusal(t.patch('OpenStackMachine', 'm', { spec }));
    expect(await edit({ flavor: named('m1.medium') })).to.include('spec.flavor');
    expect(await edit({ providerID: 'openstack:///other' })).to.include('spec.providerID');
  });

  step('gets its providerID back when that is cleared', async (t) => {
    await t.patch('OpenStackMachine', 'm', { spec: { providerID: null } });
    const { id } = await t.server('m');
    await t.eventually(async () =>
      expect((await t.get('OpenStackMachine', 'm')).spec.providerID).to.equal(`openstack:///${id}`),
    );
    expect(t.serverCreates()).to.have.length(1);
  });

  step('takes its server and port with it when it is deleted', async (t) => {
    await t.delete('Machine', 'm');
    expect(await t.snapshot()).to.eql(withCluster);
  });
});

describe('a machine', () => {
  scenario('takes an image by id or tags, and a flavor by id', { cloud: {} }, async (t) => {
    t.cloud.addImage({ name: 'node', tags: ['k8s'] });
    const image = t.cloud.addImage({ name: 'node', tags: ['k8s', 'v1.34'] });
    const flavor = t.cloud.addFlavor({ name: 'special' });
    await t.cluster();
    await Promise.all([
      t.machine('by-id', { image: { id: image.id }, flavor: { id: flavor.id } }),
      t.machine('by-tags', { image: { filter: { name: 'node', tags: ['k8s', 'v1.34'] } } }),
    ]);
    for (const name of ['by-id', 'by-tags']) expect((await t.server(name)).image.id).to.equal(image.id);
    expect((await t.server('by-id')).flavor.original_name).to.equal('special');
  });

  scenario(
    'with a wrong image or flavor names it and the near miss, and boots once it exists',
    { cloud: {} },
    async (t) => {
      await t.cluster();
      const before = await t.snapshot();
      await t.apply(machine('image', { image: named('ubuntu-24.4') }), machine('flavor', { flavor: named('m1.smal') }));
      await t.condition('OpenStackMachine', 'image', 'Ready', 'False', /"ubuntu-24\.4".*"ubuntu-24\.04"/);
      await t.condition('OpenStackMachine', 'flavor', 'Ready', 'False', /"m1\.smal".*"m1\.small"/);
      await t.condition('Machine', 'flavor', 'InfrastructureReady', 'False', 'm1.smal');
      await t.condition('OpenStackMachine', 'flavor', 'Stalled', 'True', 'm1.smal');
      expect(await t.snapshot()).to.eql(before);

      t.cloud.addImage({ name: 'ubuntu-24.4' });
      t.cloud.addFlavor({ name: 'm1.smal' });
      for (const name of ['image', 'flavor']) await t.condition('OpenStackMachine', name, 'Ready');
      const { status } = await t.get('OpenStackMachine', 'flavor');
      expect(status.conditions.map(({ type }) => type)).not.to.include('Stalled');
    },
  );

  scenario('waits for its cluster and for its bootstrap data', async (t) => {
    await t.apply(
      cluster({ identityRef: { ...identityRef, name: 'missing' } }),
      machine('m', {}, { bootstrap: 'late' }),
    );
    await t.condition('OpenStackMachine', 'm', 'Ready', 'False', /cluster/i);
    await t.apply(credentials(t.api.account, { name: 'missing' }));
    await t.condition('OpenStackMachine', 'm', 'Ready', 'False', /bootstrap|"late"/i);
    expect(await t.owned('servers')).to.eql([]);

    await t.apply(secret('late', { value: 'late data' }));
    await t.provisioned('OpenStackMachine', 'm');
    expect(Buffer.from(t.serverCreates()[0].user_data, 'base64').toString()).to.equal('late data');
  });

  scenario('whose server was deleted by somebody else says so, and gets no second one', async (t) => {
    await t.cluster();
    const { status } = await t.machine('m');
    await t.api.remove('compute', `/servers/${status.instanceID}`);
    await t.condition('OpenStackMachine', 'm', 'Ready', 'False', status.instanceID);
    await t.delete('Machine', 'm');
    expect(t.serverCreates()).to.have.length(1);
    expect(await t.owned('ports', { name: 'm-0' })).to.eql([]);
  });

  scenario('that comes with a providerID never creates a server', async (t) => {
    await t.cluster();
    await t.apply(machine('m', { providerID: 'openstack:///7f1c9a52-3b0e-4c55-9d1e-0a6b8f2c4d11' }));
    await t.condition('OpenStackMachine', 'm', 'Ready', 'False', '7f1c9a52-3b0e-4c55-9d1e-0a6b8f2c4d11');
    expect(t.serverCreates()).to.eql([]);
  });

  scenario('boots from the image of an ORC Image, once that is installed and available', { cloud: {} }, async (t) => {
    const image = t.cloud.addImage({ name: 'imported' });
    await t.cluster();
    await t.apply(machine('m', { image: { imageRef: { name: 'node-image' } } }));
    await t.condition('OpenStackMachine', 'm', 'Ready', 'False', 'node-image');

    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    await t.apply({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'images.openstack.k-orc.cloud' },
      spec: {
        group: 'openstack.k-orc.cloud',
        scope: 'Namespaced',
        names: { kind: 'Image', plural: 'images' },
        versions: [{ name: 'v1alpha1', served: true, storage: true, schema }],
      },
    });
    const status = { id: image.id, conditions: [{ type: 'Available', status: 'True' }] };
    await t.eventually(() =>
      t.apply({
        apiVersion: 'openstack.k-orc.cloud/v1alpha1',
        kind: 'Image',
        metadata: { name: 'node-image' },
        status,
      }),
    );
    await t.provisioned('OpenStackMachine', 'm');
    expect((await t.server('m')).image.id).to.equal(image.id);
  });
});
