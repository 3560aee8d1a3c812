import { expect } from 'chai';
import { addressOf, managedGroup, tagsOf } from '../../support/inspect.js';
import { machineSpec, named } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import { addFloatingIP } from '../../support/seed.js';

const edit = (t, bastion) => t.patch('OpenStackCluster', 'demo', { spec: { bastion } });

/** Waits until the status tells of an ACTIVE bastion just as the cloud has it, and gives both. */
const runningBastion = (t) =>
  t.eventually(async () => {
    const server = await t.server('demo-bastion');
    const port = await t.one('ports', { name: 'demo-bastion-0', device_id: server.id });
    const { floating_ip_address: floatingIP } = await t.one('floatingIPs', { port_id: port.id });
    const { status } = await t.get('OpenStackCluster', 'demo');
    expect(status.bastion).to.include({ id: server.id, state: 'ACTIVE', ip: addressOf(port), floatingIP });
    return { server, port, floatingIP };
  });

story('a bastion', (step) => {
  let without;

  step('is added to a live cluster, with a floating IP and SSH through to the machines', async (t) => {
    await t.cluster();
    without = await t.snapshot();
    await edit(t, { availabilityZone: 'az3', spec: machineSpec({ sshKeyName: 'demo', rootVolume: { sizeGiB: 20 } }) });
    const { server, port } = await runningBastion(t);
    expect(server).to.include({ key_name: 'demo', 'OS-EXT-AZ:availability_zone': 'az3' });
    expect((await t.one('volumes')).attachments[0].server_id).to.equal(server.id);

    const { id } = await managedGroup(t, 'bastion');
    expect(port.security_groups).to.eql([id]);
    for (const [role, remote] of Object.entries({ bastion: null, controlplane: id, worker: id })) {
      const ssh = (await managedGroup(t, role)).security_group_rules.filter((rule) => rule.port_range_min === 22);
      expect(
        ssh.map((rule) => rule.remote_group_id),
        role,
      ).to.eql([remote]);
    }
  });

  step('takes new tags in place', async (t) => {
    const { id } = await t.server('demo-bastion');
    await edit(t, { spec: { tags: ['jump'] } });
    await t.eventually(async () => expect(tagsOf(await t.server('demo-bastion'))).to.eql(['jump']));
    expect((await t.server('demo-bastion')).id).to.equal(id);
  });

  step('is replaced for another flavor', async (t) => {
    await edit(t, { spec: { flavor: named('m1.medium') } });
    await t.eventually(async () => expect((await runningBastion(t)).server.flavor.original_name).to.equal('m1.medium'));
    expect(await t.owned('volumes')).to.have.length(1);
    expect(await t.owned('floatingIPs')).to.have.length(2);
  });

  step('leaves nothing behind when it is switched off', async (t) => {
    await edit(t, { enabled: false });
    await t.eventually(async () => {
      expect(await t.snapshot()).to.eql(without);
      expect((await t.get('OpenStackCluster', 'demo')).status).not.to.have.property('bastion');
    });
  });
});

describe('a bastion', () => {
  scenario("can have the user's floating IP, which outlives the cluster", async (t) => {
    const floatingIP = await addFloatingIP(t.api);
    const before = await t.snapshot();
    await t.cluster({ bastion: { floatingIP, spec: machineSpec() } });
    expect((await runningBastion(t)).floatingIP).to.equal(floatingIP);
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql(before);
  });
});
