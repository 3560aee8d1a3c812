import { expect } from 'chai';
import { capoTsIn } from '../command.js';
import { documented, documentedCluster } from '../docs.js';
import { rulesOf } from '../inspect.js';
import { deployment, named } from '../manifests.js';
import { addSecurityGroup } from '../seed.js';

const TEMPLATE = 'OpenStackMachineTemplate';
const setGroups = (t, securityGroups) =>
  t.patch(TEMPLATE, 'workers', { spec: { template: { spec: { securityGroups } } } });

export function securityGroupEdits(step) {
  let server, port;

  /** A managed group goes by the last word of its name. */
  const expectGroups = (t, names) =>
    t.eventually(async () => {
      const { security_groups } = await t.one('ports', { id: port.id, device_id: server.id });
      const groups = await t.api.list('network', `/security-groups?project_id=${t.api.projectId}`, 'security_groups');
      const found = groups.filter(({ id }) => security_groups.includes(id));
      expect(found.map(({ name }) => name.split('-').pop())).to.have.members(names);
    });

  step('have only the egress that the cluster needs, and admit only the given clients to the API', async (t) => {
    await t.apply(documentedCluster('security-groups'));
    const { spec, status } = await t.provisioned('OpenStackCluster', 'demo');
    const endpoint = `${spec.controlPlaneEndpoint.host}/32`;
    const urls = ['identity', 'compute', 'network', 'volume', 'load-balancer'].map((each) => new URL(t.api.root(each)));
    const egress = [
      ...['any all controlplane', 'any all worker', `tcp 6443-6443 ${endpoint}`, 'tcp 80-80 169.254.169.254/32'],
      ...[
        'udp 53-53 192.0.2.53/32',
        'tcp 53-53 192.0.2.53/32',
        'udp 123-123 192.0.2.0/24',
        'tcp 443-443 203.0.113.10/32',
      ],
      ...new Set(urls.map(({ hostname, port }) => `tcp ${port}-${port} ${hostname}/32`)),
    ];
    const clients = [
      'controlplane',
      'worker',
      '198.51.100.0/24',
      '10.6.0.0/24',
      `${status.router.ips[0]}/32`,
      endpoint,
    ];
    await t.eventually(async () => {
      const rules = await rulesOf(t, 'controlplane');
      const after = (prefix) => rules.flatMap((rule) => (rule.startsWith(prefix) ? rule.slice(prefix.length) : []));
      expect(after('egress ')).to.have.members(egress.map((rule) => `IPv4 ${rule}`));
      expect(after('ingress IPv4 tcp 6443-6443 ')).to.have.members(clients);
    });
    expect((await capoTsIn(t, ['describe', 'demo'])).stdout).not.to.include('MISSING');
  });

  step("are added to a running port by an edit of the template, and others' groups stay", async (t) => {
    const [theirs] = await Promise.all(['theirs', 'monitoring', 'backup'].map((name) => addSecurityGroup(t.api, name)));
    await t.apply(deployment('workers', 1));
    server = await t.eventually(() => t.one('servers', { status: 'ACTIVE' }));
    port = await t.one('ports', { device_id: server.id });
    await t.api.put('network', `/ports/${port.id}`, {
      port: { security_groups: [...port.security_groups, theirs.id] },
    });
    await t.apply(documented('security-groups')[TEMPLATE]);
    await expectGroups(t, ['worker', 'theirs', 'monitoring']);
  });

  step('stay as they are while the list names one that does not exist', async (t) => {
    await setGroups(t, [named('bakcup')]);
    await t.condition('OpenStackMachine', server.name, 'SecurityGroupsReady', 'False', 'did you mean "backup"');
    await t.condition('OpenStackMachine', server.name, 'Ready');
    await expectGroups(t, ['worker', 'theirs', 'monitoring']);
  });

  step('are exchanged, and removed', async (t) => {
    await setGroups(t, [named('backup')]);
    await expectGroups(t, ['worker', 'theirs', 'backup']);
    await setGroups(t, null);
    await expectGroups(t, ['worker', 'theirs']);
    await t.condition('OpenStackMachine', server.name, 'SecurityGroupsReady');
  });
}
