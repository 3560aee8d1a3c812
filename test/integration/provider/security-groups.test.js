import { expect } from 'chai';
import { managedGroup, rulesOf } from '../../support/inspect.js';
import { scenario, story } from '../../support/scenario.js';
import { addSecurityGroup } from '../../support/seed.js';

const EGRESS = ['egress IPv4 any all anywhere', 'egress IPv6 any all anywhere'];
const KUBELET = ['ingress IPv4 tcp 10250-10250 controlplane', 'ingress IPv4 tcp 10250-10250 worker'];
const API = 'ingress IPv4 tcp 6443-6443 anywhere';
const NODE_PORTS = ['tcp', 'udp'].flatMap((protocol) =>
  ['worker', 'controlplane', '10.6.0.0/24'].map((remote) => `ingress IPv4 ${protocol} 30000-32767 ${remote}`),
);
const DEFAULTS = {
  controlplane: [...EGRESS, ...KUBELET, API, 'ingress IPv4 tcp 2379-2380 controlplane'],
  worker: [...EGRESS, ...KUBELET, ...NODE_PORTS],
};

const LISTS = {
  clusterNodesSecurityGroupRules: ['controlplane', 'worker'],
  controlPlaneNodesSecurityGroupRules: ['controlplane'],
  workerNodesSecurityGroupRules: ['worker'],
};

const edit = (t, managedSecurityGroups) => t.patch('OpenStackCluster', 'demo', { spec: { managedSecurityGroups } });

const expectRules = (t, expected) =>
  t.eventually(async () => {
    for (const [role, rules] of Object.entries(expected)) expect(await rulesOf(t, role), role).to.have.members(rules);
  });

story('managed security groups', (step) => {
  let monitoring;
  let apiRule;
  const findApiRule = async (t) =>
    (await managedGroup(t, 'controlplane')).security_group_rules.find(({ port_range_min }) => port_range_min === 6443);

  step("have CAPO's default rules, made in one request a group at most", async (t) => {
    monitoring = await addSecurityGroup(t.api, 'monitoring');
    await t.cluster();
    await expectRules(t, DEFAULTS);
    expect(t.requests({ method: 'POST', path: /security-group-rules/ }).length).to.be.within(1, 2);
    apiRule = await findApiRule(t);
  });

  step('go to machines by role', async (t) => {
    await t.machine('cp', {}, { controlPlane: true });
    expect((await t.one('ports', { name: 'cp-0' })).security_groups).to.eql([
      (await managedGroup(t, 'controlplane')).id,
    ]);
  });

  for (const [list, roles] of Object.entries(LISTS)) {
    step(`gain the rules of ${list}, and lose them again`, async (t) => {
      const tcp = { direction: 'ingress', protocol: 'tcp' };
      await edit(t, {
        [list]: [
          {
            name: 'bgp',
            description: 'BGP',
            ...tcp,
            portRangeMin: 179,
            portRangeMax: 179,
            remoteManagedGroups: ['controlplane', 'worker'],
          },
          { name: 'scrape', ...tcp, portRangeMin: 9100, portRangeMax: 9110, remoteGroupID: monitoring.id },
          { name: 'out', direction: 'egress', etherType: 'IPv6', protocol: 'udp', remoteIPPrefix: 'fd00:9::/64' },
        ],
      });
      const added = [
        'ingress IPv4 tcp 179-179 controlplane',
        'ingress IPv4 tcp 179-179 worker',
        'ingress IPv4 tcp 9100-9110 monitoring',
        'egress IPv6 udp all fd00:9::/64',
      ];
      await expectRules(t, {
        ...DEFAULTS,
        ...Object.fromEntries(roles.map((role) => [role, [...DEFAULTS[role], ...added]])),
      });
      const { security_group_rules: rules } = await managedGroup(t, roles[0]);
      expect(rules.find(({ port_range_min }) => port_range_min === 179).description).to.equal('BGP');

      await edit(t, { [list]: null });
      await expectRules(t, DEFAULTS);
    });
  }

  step('can be opened to all traffic within the cluster', async (t) => {
    await edit(t, { allowAllInClusterTraffic: true });
    const open = ['ingress IPv4 any all controlplane', 'ingress IPv4 any all worker'];
    await expectRules(t, { controlplane: [...EGRESS, API, ...open], worker: [...EGRESS, ...NODE_PORTS, ...open] });
  });

  step('kept the rules that no edit concerned', async (t) => {
    expect((await findApiRule(t)).id).to.equal(apiRule.id);
  });
});

describe('managed security groups', () => {
  scenario('have their rules for IPv6 too in a dual stack cluster', async (t) => {
    await t.cluster({ managedSubnets: [{ cidr: '10.6.0.0/24' }, { cidr: 'fd00:6::/64' }] });
    const both = (rules) => [
      ...new Set([
        ...rules,
        ...rules.map((rule) => rule.replace('IPv4', 'IPv6').replace('10.6.0.0/24', 'fd00:6::/64')),
      ]),
    ];
    await expectRules(t, { controlplane: both(DEFAULTS.controlplane), worker: both(DEFAULTS.worker) });
  });

  scenario('are not made until they are asked for', async (t) => {
    await t.cluster({ managedSecurityGroups: undefined });
    expect(await t.owned('securityGroups')).to.eql([]);
    await edit(t, {});
    await expectRules(t, DEFAULTS);
  });
});
