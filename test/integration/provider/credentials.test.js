import { expect } from 'chai';
import { accountIn, signIn } from '#hack/lab/openstack-api.js';
import { createProject, owned } from '#hack/lab/project.js';
import { cluster, credentials, GROUP, identityRef, infrastructure } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { addNetwork } from '../../support/seed.js';

const logins = (t) => t.cloud.traffic.count({ service: 'identity', method: 'POST' });
const names = async (api, collection) => (await owned(api, collection)).map(({ name }) => name);

async function expectNoErrorShown(t) {
  const warnings = (await t.list('Event')).filter(
    ({ type, involvedObject }) => type === 'Warning' && involvedObject.kind.startsWith('OpenStack'),
  );
  expect(warnings.map(({ message }) => message)).to.eql([]);
  const logged = t.manager
    .log()
    .split('\n')
    .filter((line) => line.includes(t.namespace) && /"level":"(warn|error)"/.test(line));
  expect(logged).to.eql([]);
}

/** An OpenStackClusterIdentity for the test's project, and a reference to it. */
async function shareCredentials(t, namespaceSelector) {
  const secretRef = { name: identityRef.name, namespace: t.namespace };
  await t.apply(infrastructure('OpenStackClusterIdentity', t.namespace, { secretRef, namespaceSelector }));
  return { type: 'ClusterIdentity', name: t.namespace, cloudName: identityRef.cloudName };
}

describe('credentials', () => {
  scenario('with a wrong password are named and create nothing, until the Secret is corrected', async (t) => {
    await t.apply(credentials(t.api.account, { auth: { password: 'wrong-password' } }), cluster());
    const { message } = await t.condition('OpenStackCluster', 'demo', 'Ready', 'False', /authenticat|password/i);
    expect(message).not.to.include('wrong-password');
    expect(await t.snapshot()).to.eql([]);
    await t.apply(credentials(t.api.account));
    await t.condition('OpenStackCluster', 'demo', 'Ready');
  });

  scenario('can be an application credential, for a cloud with a private CA', { cloud: { tls: true } }, async (t) => {
    await t.apply(credentials(accountIn(t.cloud.cloudsYaml(), `${t.namespace}-appcred`, t.cloud.caCert)));
    await t.cluster();
    await t.machine('m');
    expect((await t.server('m')).status).to.equal('ACTIVE');
  });

  scenario(
    'whose tokens live a few seconds go on making machines, and nobody sees an error',
    { cloud: { tokenMs: 3000 } },
    async (t) => {
      await t.cluster({ apiServer: { managedLoadBalancer: {} } });
      for (const name of ['a', 'b', 'c']) {
        const earlier = logins(t);
        await t.machine(name, { rootVolume: { sizeGiB: 20 } }, { controlPlane: true });
        await t.eventually(() => expect(logins(t)).to.be.above(earlier));
      }
      await expectNoErrorShown(t);
    },
  );

  scenario('whose token is revoked log in once more, and nobody sees an error', { cloud: {} }, async (t) => {
    await t.cluster();
    await t.machine('a');
    expect(logins(t)).to.equal(1);
    t.cloud.revokeTokens();
    await Promise.all(['b', 'c', 'd'].map((name) => t.machine(name)));
    expect(logins(t)).to.equal(2);
    await expectNoErrorShown(t);
  });

  scenario("of a machine's own put its server in their project", async (t) => {
    const other = await createProject(t.admin, `${t.namespace}-other`);
    const network = await addNetwork(other, 'theirs', '10.1.0.0/24');
    await t.apply(credentials(other.account, { name: 'other' }));
    await t.cluster({ managedSecurityGroups: undefined });
    await t.machine('m', { identityRef: { ...identityRef, name: 'other' }, ports: [{ network: { id: network.id } }] });
    expect(await names(other, 'servers')).to.eql(['m']);
    expect(await names(t.api, 'servers')).to.eql([]);
    await t.delete('Machine', 'm');
    expect(await names(other, 'servers')).to.eql([]);
  });

  scenario(
    'take a region, for a cluster, a machine and a pool',
    { cloud: { regions: ['RegionOne', 'RegionTwo'] } },
    async (t) => {
      const there = { ...identityRef, type: 'Secret', region: 'RegionTwo' };
      await t.apply(infrastructure('OpenStackFloatingIPPool', 'pool', { identityRef: there, reclaimPolicy: 'Delete' }));
      await t.cluster({ identityRef: there, apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.10' } });
      const floatingIPPoolRef = { apiGroup: GROUP, kind: 'OpenStackFloatingIPPool', name: 'pool' };
      const { spec, status } = await t.machine('m', { identityRef: there, floatingIPPoolRef });
      expect(spec.providerID).to.equal(`openstack://RegionTwo/${status.instanceID}`);

      const second = await signIn({ entry: { ...t.api.account.entry, region_name: 'RegionTwo' } });
      expect(await names(second, 'servers')).to.eql(['m']);
      await t.eventually(async () => expect(await owned(second, 'floatingIPs')).to.have.length(1));
      expect(await t.snapshot()).to.eql([]);
    },
  );

  scenario('of a ClusterIdentity serve only the namespaces that it selects', async (t) => {
    const reference = await shareCredentials(t, {
      matchLabels: { tenant: 'blue' },
      matchExpressions: [{ key: 'stage', operator: 'NotIn', values: ['frozen'] }],
    });
    const label = (labels) => t.patch('Namespace', t.namespace, { metadata: { labels } });
    const refused = (name) => t.condition('OpenStackCluster', name, 'Ready', 'False', /namespaceSelector/);

    await t.apply(cluster({ identityRef: reference }, { name: 'unlabelled' }));
    await refused('unlabelled');
    await label({ tenant: 'blue', stage: 'frozen' });
    await t.apply(cluster({ identityRef: reference }, { name: 'frozen' }));
    await refused('frozen');
    expect(await t.snapshot()).to.eql([]);

    await label({ stage: 'live' });
    for (const name of ['unlabelled', 'frozen']) await t.provisioned('OpenStackCluster', name);
    expect(await t.owned('networks')).to.have.length(2);
  });

  scenario('of a ClusterIdentity with no selector serve any namespace, from a Secret in another', async (t) => {
    const secretRef = { name: t.namespace, namespace: 'capo-ts-system' };
    await t.apply(
      { ...credentials(t.api.account), metadata: secretRef },
      infrastructure('OpenStackClusterIdentity', t.namespace, { secretRef }),
    );
    await t.delete('Secret', identityRef.name);
    await t.cluster({ identityRef: { ...identityRef, type: 'ClusterIdentity', name: t.namespace } });
    await t.machine('m');
    await t.delete('Cluster', 'demo');
    expect(await t.snapshot()).to.eql([]);
    await t.delete('OpenStackClusterIdentity', t.namespace);
  });
});
