import { join } from 'node:path';
import { expect } from 'chai';
import { capoTs, folderWith, yamlOf } from '../../support/command.js';
import { documented, documentedCluster } from '../../support/docs.js';
import { cluster, machine, machineTemplate, named } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { addNetwork, addSubnet } from '../../support/seed.js';
import { expectFindings, findingsOf, refused } from './check-cases.js';

describe('capo-ts check on the settings for day two', () => {
  it("shows the tags in which a team's machines differ from their cluster", async () => {
    const labels = { 'example.com/cost-centre': 'cc-100', site: 'north' };
    const objects = [
      documentedCluster('team-labels', { labels }),
      machineTemplate('web'),
      documented('team-labels').MachineDeployment,
    ];
    const file = join(folderWith({ 'cluster.yaml': yamlOf(objects) }), 'cluster.yaml');
    const { stdout } = await capoTs(['check', '--offline', '-f', file]);
    const [ofCluster, ofTeam] = stdout.split('Server tags of web in cluster default/demo');
    expect(ofCluster).to.include('example.com:cost-centre=cc-100').and.include('site=north');
    expect(ofTeam)
      .to.include('example.com:cost-centre=cc-200')
      .and.include('example.com:team=web')
      .and.not.include('site');
  });

  refused(
    'a fallback flavor that does not exist',
    {
      finds: /^error spec.fallbackFlavors\[0]: flavor "m1.medum" not found .* "m1.medium"/,
      answers: /fallbackFlavors: flavor "m1.medum"/,
    },
    () => [cluster(), machine('m', { fallbackFlavors: [named('m1.medum')] })],
  );

  scenario('finds a fallback flavor that is too small for the image', async (t) => {
    const image = named(t.cloud.addImage({ name: t.namespace, min_ram: 4096 }).name);
    const objects = [
      cluster(),
      machine('m', { image, flavor: named('m1.medium'), fallbackFlavors: [named('m1.small')] }),
    ];
    expectFindings(await findingsOf(t, objects), /^error spec.fallbackFlavors\[0]: image .* needs 4096 MiB of RAM/);
  });

  refused(
    'a machine in a zone that has no subnet',
    { finds: /^error spec.failureDomain: zone az3 has no subnet .* lists az1, az2/, answers: /zone az3 has no subnet/ },
    async (t) => {
      await addSubnet(t.api, await addNetwork(t.api, 'nodes-az1', '10.8.1.0/24'), '10.8.2.0/24', { name: 'nodes-az2' });
      const { failureDomainSubnets } = documented('zone-subnets').OpenStackCluster.spec;
      const apiServer = { enableFloatingIP: false, fixedIP: '10.8.1.5' };
      return [
        cluster({ managedSubnets: undefined, failureDomainSubnets, apiServer }),
        machine('m', {}, { zone: 'az3' }),
      ];
    },
  );

  scenario("finds a zone's subnet that is on another network", async (t) => {
    for (const number of [1, 2]) await addNetwork(t.api, `nodes-az${number}`, `10.8.${number}.0/24`);
    const { failureDomainSubnets } = documented('zone-subnets').OpenStackCluster.spec;
    const spec = {
      managedSubnets: undefined,
      failureDomainSubnets,
      apiServer: { enableFloatingIP: false, fixedIP: '10.8.1.5' },
    };
    expectFindings(
      await findingsOf(t, cluster(spec)),
      /^error spec.failureDomainSubnets\[1].subnet: subnet .*nodes-az2.* not found/,
    );
  });

  scenario('warns of settings that would not do what they seem to', async (t) => {
    const check = async (spec) => findingsOf(t, cluster(spec));
    expectFindings(
      await check({ controlPlaneLiveMigration: true }),
      /^warning spec.controlPlaneLiveMigration: .* role manager/,
    );
    expectFindings(
      await check({ managedSecurityGroups: { allowAllOutboundTraffic: false } }),
      /^warning .* reach a registry/,
    );
    expectFindings(
      await check({ managedSecurityGroups: { outboundCIDRs: ['192.0.2.0/24'] } }),
      /^warning .* has no effect/,
    );
    expectFindings(
      await check({
        managedSecurityGroups: { apiServerAllowedCIDRs: ['192.0.2.0/24'] },
        apiServer: { managedLoadBalancer: {} },
      }),
      /^warning .* can still connect through an amphora/,
    );
  });

  scenario('refuses what the webhook does', async (t) => {
    const spec = {
      managedSecurityGroups: { apiServerAllowedCIDRs: ['office'] },
      failureDomainSubnets: [{ failureDomain: 'az1', subnet: named('nodes') }],
    };
    const [found, refusal] = [
      await findingsOf(t, cluster(spec), { offline: true }),
      await t.refusal(t.apply(cluster(spec))),
    ];
    for (const text of [found.join(), refusal])
      expect(text).to.include('"office" is not a CIDR').and.include('cannot be used with managedSubnets');
  });
});
