// `capo-ts check` and the manager are given the same manifests and the same cloud, and have to agree.
import { expect } from 'chai';
import { capoTs, folderWith, yamlOf } from '../../support/command.js';
import { cluster, credentials, machine, machineSpec, named } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { addNetwork, addSubnet } from '../../support/seed.js';

async function check(t, ...objects) {
  const cwd = folderWith({ 'cluster.yaml': yamlOf(credentials(t.api.account), ...objects) });
  const { stdout, stderr } = await capoTs(['check', '-f', 'cluster.yaml', '-o', 'json'], { cwd });
  expect(stdout, stderr).to.not.equal('');
  return JSON.parse(stdout);
}

describe('capo-ts check and the manager', () => {
  const clusters = {
    'a given endpoint on a port of its own': { controlPlaneEndpoint: { host: '192.0.2.1', port: 443 } },
    'a load balancer and a bastion': {
      apiServer: { managedLoadBalancer: { enabled: true, additionalPorts: [22] } },
      bastion: { enabled: true, spec: machineSpec() },
    },
    'a virtual IP and no external network': {
      enableExternalNetwork: false,
      apiServer: { enableFloatingIP: false, managedVIP: { enabled: true } },
    },
  };
  for (const [title, spec] of Object.entries(clusters)) {
    scenario(`count the same resources for ${title}`, async (t) => {
      const before = await check(t, cluster(spec));
      await t.cluster(spec);
      if (spec.bastion) await t.condition('OpenStackCluster', 'demo', 'BastionReady');
      const withNamespace = cluster(spec).map((each) => ({
        ...each,
        metadata: { ...each.metadata, namespace: t.namespace },
      }));
      const secret = { ...credentials(t.api.account), metadata: { name: 'credentials', namespace: t.namespace } };
      const after = await check(t, secret, withNamespace);
      const amounts = (report, key) => report.quotas[0].resources.map((row) => `${row[key]} ${row.resource}`);
      expect(amounts(before, 'needed')).to.eql(amounts(after, 'held'));
    });
  }

  scenario("take the cluster's own subnet where another network has one of the same name", async (t) => {
    const { id } = await addNetwork(t.api, 'nodes', '10.7.0.0/24');
    await addSubnet(t.api, await addNetwork(t.api, 'other', '10.8.0.0/24'), '10.9.0.0/24', { name: 'nodes' });
    const spec = {
      managedSubnets: undefined,
      network: { id },
      subnets: [named('nodes')],
      apiServer: { enableFloatingIP: false, fixedIP: '10.7.0.9' },
    };
    const ports = [{ fixedIPs: [{ subnet: named('nodes') }] }];
    expect((await check(t, cluster(spec), machine('m', { ports }))).findings).to.eql([]);
    await t.cluster(spec);
    await t.machine('m', { ports });
  });

  scenario(
    'refuse a port without port security, in the same words, where Neutron lacks that extension',
    { cloud: {} },
    async (t) => {
      t.cloud.traffic.intercept({ service: 'network', path: '/extensions' }, async (_, { forward }) => {
        const reply = await forward();
        return {
          ...reply,
          body: { extensions: reply.body.extensions.filter(({ alias }) => alias !== 'port-security') },
        };
      });
      const objects = machine('m', { ports: [{ enablePortSecurity: false }] });
      const { findings } = await check(t, cluster(), objects);
      expect(findings.map(({ field }) => field)).to.eql(['spec.ports[0].enablePortSecurity']);
      await t.cluster();
      await t.apply(objects);
      await t.condition('OpenStackMachine', 'm', 'Ready', 'False', findings[0].message);
    },
  );

  scenario("leave the same label out of a server's metadata", async (t) => {
    t.cloud.setQuota(t.namespace, { metadata_items: 5 });
    const labels = { a: '1', b: '2', c: '3' };
    const { findings } = await check(t, cluster({}, { labels }), machine('m'));
    expect(findings.map(({ field }) => field)).to.eql(['metadata.labels.c']);
    await t.cluster({}, { labels });
    await t.machine('m');
    await t.condition('OpenStackMachine', 'm', 'TagsSynced', 'False', 'left out: c;');
  });
});
