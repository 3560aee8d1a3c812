import { expect } from 'chai';
import { stringify } from 'yaml';
import { hasAdministrator } from '../support/clouds.js';
import { awkwardLabels, expectHostShown, machinesIn, metadataOf, tagsOf } from '../support/inspect.js';
import { cluster, credentials, deployment, FLAVOR, IMAGE, machine, named } from '../support/manifests.js';
import { story } from '../support/scenario.js';

const relabel = (t, ...edits) => t.kubectl(['label', '--overwrite', 'cluster', 'demo', ...edits]);

const everyServer = (t, check) =>
  t.eventually(async () => {
    const servers = await t.owned('servers');
    const ours = new Set((await t.list('OpenStackMachine')).map(({ status }) => status.instanceID));
    expect(servers.filter(({ id }) => ours.has(id)).map(check)).to.have.length(3);
  });

story('a labelled cluster of one Machine and a MachineDeployment of two', (step) => {
  let before;
  let names;

  step('gives three ACTIVE servers with the label as a tag and as metadata', async (t) => {
    before = await t.snapshot();
    await t.kubelet();
    const objects = [
      ...cluster({}, { labels: { 'example.com/team': 'web' } }),
      ...machine('plain', {}, { controlPlane: true }),
      ...deployment('workers', 2),
    ];
    names = await t.measure('from kubectl apply to three Running machines', async () => {
      await t.kubectl(['apply', '-f', '-'], objects.map((object) => stringify(object)).join('---\n'));
      return machinesIn(t, 'Running', 3);
    });
    for (const name of names) {
      const server = await t.server(name);
      expect(server.status).to.equal('ACTIVE');
      expect(tagsOf(server)).to.eql(['example.com:team=web']);
      expect(metadataOf(server)).to.eql({ 'example.com:team': 'web' });
      expect((await t.get('Machine', name)).spec.providerID).to.equal(`openstack:///${server.id}`);
    }
  });

  step("shows Nova's hostId on each OpenStackMachine, Machine and Node", async (t) => {
    for (const name of names) await t.eventually(() => expectHostShown(t, name));
  });

  step("follows an edited, an added and a removed label, and keeps somebody else's tag", async (t) => {
    for (const name of names) await t.api.put('compute', `/servers/${(await t.server(name)).id}/tags/theirs`);
    const edits = [
      ['edited', 'example.com/team=shop', { 'example.com:team': 'shop' }],
      ['added', 'tier=gold', { 'example.com:team': 'shop', tier: 'gold' }],
      ['removed', 'example.com/team-', { tier: 'gold' }],
    ];
    for (const [what, edit, expected] of edits) {
      await t.measure(`${what} label on every server (target 5 s)`, async () => {
        await relabel(t, edit);
        await everyServer(t, (server) => {
          expect(tagsOf(server)).to.have.members([...Object.entries(expected).map((pair) => pair.join('=')), 'theirs']);
          expect(metadataOf(server)).to.eql(expected);
        });
      });
    }
  });

  if (hasAdministrator) {
    step('follows a live migration', async (t) => {
      const { id, hostId } = await t.server('plain');
      await t.admin.post('compute', `/servers/${id}/action`, {
        'os-migrateLive': { host: null, block_migration: 'auto' },
      });
      await t.eventually(async () => expect((await t.server('plain')).hostId).not.to.equal(hostId));
      await t.measure('from Nova showing the new host to all showing it (target 15 s)', () =>
        t.eventually(() => expectHostShown(t, 'plain')),
      );
    });
  }

  step('boots a machine under 60 labels that Nova cannot all take as they are', async (t) => {
    await t.patch('Cluster', 'demo', { metadata: { labels: { tier: null, ...awkwardLabels() } } });
    await t.machine('awkward');
    const server = await t.server('awkward');
    expect(server.status).to.equal('ACTIVE');
    expect(server.tags.length).to.be.within(45, 50);
    expect(metadataOf(server)).to.include({ 'example.com:long': 'v'.repeat(63), empty: '' });
  });

  step('leaves the project as it was when the Cluster is deleted', async (t) => {
    await t.measure('deleting the cluster', () => t.delete('Cluster', 'demo'));
    expect(await t.snapshot()).to.eql(before);
  });
});

story('mistakes in the manifests', (step) => {
  let before;

  step('a wrong password is named and creates nothing, until it is corrected', async (t) => {
    before = await t.snapshot();
    // For an unknown user, since failed logins could lock a real account.
    const auth = {
      auth_url: t.api.root('identity'),
      user_id: t.namespace,
      password: 'wrong',
      project_id: t.api.projectId,
    };
    await t.apply(credentials({ ...t.api.account, entry: { auth } }), cluster({ managedSecurityGroups: undefined }));
    await t.condition('OpenStackCluster', 'demo', 'Ready', 'False', /authenticat|password/i);
    expect(await t.snapshot()).to.eql(before);

    await t.apply(credentials(t.api.account));
    await t.provisioned('OpenStackCluster', 'demo');
  });

  step('a wrong image or flavor is named and creates nothing, until it is corrected', async (t) => {
    const withCluster = await t.snapshot();
    await t.apply(machine('image', { image: named(`${IMAGE}x`) }), machine('flavor', { flavor: named(`${FLAVOR}x`) }));
    await t.condition('OpenStackMachine', 'image', 'Ready', 'False', `${IMAGE}x`);
    await t.condition('OpenStackMachine', 'flavor', 'Ready', 'False', `${FLAVOR}x`);
    expect(await t.snapshot()).to.eql(withCluster);

    await Promise.all([t.delete('Machine', 'image'), t.delete('Machine', 'flavor')]);
    await t.machine('image');
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql(before);
  });
});
