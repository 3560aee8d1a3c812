import { expect } from 'chai';
import { useApplicationCredential } from '../support/application-credential.js';
import { tagsOf } from '../support/inspect.js';
import { cluster, identityRef, machine } from '../support/manifests.js';
import { story } from '../support/scenario.js';

const NAMES = ['a', 'b'];
const manager = { args: ['--resource-poll-interval=1h', '--poll-interval=2s'] };

async function sent(t, operation) {
  const line = new RegExp(`^capo_openstack_api_requests_total{request="${operation}"} (\\d+)`, 'm');
  return Number(line.exec(await t.manager.metrics())?.[1] ?? 0);
}

story('two clusters in one project, with an application credential each,', { manager }, (step) => {
  step('come up', async (t) => {
    for (const name of NAMES) {
      await useApplicationCredential(t, { secretName: name });
      const spec = { identityRef: { ...identityRef, name }, managedSecurityGroups: undefined };
      await t.apply(cluster(spec, { name }), machine(`${name}-0`, {}, { cluster: name }));
    }
    for (const name of NAMES) await t.condition('OpenStackMachine', `${name}-0`, 'TagsSynced');
  });

  step('share their lists after a restart, and follow their labels', async (t) => {
    await t.manager.stop();
    await t.manager.start();
    for (const name of NAMES) await t.patch('Cluster', name, { metadata: { labels: { team: name } } });
    for (const name of NAMES) {
      await t.eventually(async () => expect(tagsOf(await t.server(`${name}-0`))).to.eql([`team=${name}`]));
      await t.eventually(async () => expect((await t.owned('routers')).flatMap(tagsOf)).to.include(`team=${name}`));
    }
    expect([await sent(t, 'token_create'), await sent(t, 'router_list')]).to.eql([2, 1]);
  });

  step('are deleted', async (t) => {
    await Promise.all(NAMES.map((name) => t.delete('Cluster', name)));
  });
});
