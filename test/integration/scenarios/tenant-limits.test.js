// Nothing that a tenant makes in its own namespace, or serves from its own hosts, stops or fills the manager.

import { once } from 'node:events';
import http from 'node:http';
import { expect } from 'chai';
import { simulatedProject } from '../../support/clouds.js';
import { capoTsIn } from '../../support/command.js';
import { probe } from '../../support/managers.js';
import { cluster, credentials, identityRef, secret } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import * as capo from '../takeover/capo.js';
import { CLUSTER, heldUp, INTERNAL_API, MACHINE, warned } from './steps.js';

story("a tenant's Deployment and Lease that look like CAPO's", { manager: {} }, (step) => {
  const signs = (t) => [
    `Deployment ${t.namespace}/capo-controller-manager`,
    `Lease ${t.namespace}/${capo.lease(1).metadata.name}`,
  ];
  const dryRun = async (t, ...args) =>
    JSON.parse((await capoTsIn(t, ['takeover', '--dry-run', '-o', 'json', ...args])).stdout);

  step('stop nothing, and the manager and the dry run both say that they are ignored', async (t) => {
    t.defer(() => Promise.all([capo.deployment, capo.lease(1)].map((each) => t.remove(each, each.metadata.name))));
    await t.apply(capo.deployment, capo.lease(3600));
    await t.cluster();
    await t.eventually(() => expect(t.manager.log()).to.include(`ignoring ${signs(t).join(', ')};`));
    expect(t.manager.log()).not.to.include('changing nothing');
    expect(await dryRun(t)).to.deep.include({ capo: [], ignored: signs(t) });
  });

  step('count for both once the operator names their namespace', async (t) => {
    const flag = `--capo-namespaces=capo-system,${t.namespace}`;
    await t.manager.stop();
    await t.startManager({ args: [flag] });
    await t.eventually(() => expect(t.manager.log()).to.include(`CAPO is here: found ${signs(t).join(', ')};`));
    expect(await probe(t.manager, '/syncedz')).to.equal(503);
    expect(await dryRun(t, flag)).to.deep.include({ capo: signs(t), ignored: [] });
  });
});

scenario('a workload cluster whose list of Nodes never ends is refused at the limit', async (t) => {
  let pages = 0;
  const server = http.createServer(({ url }, response) => {
    if (!url.startsWith('/api/v1/nodes?')) return response.writeHead(404).end();
    response.end(JSON.stringify({ metadata: { continue: String(++pages) }, items: [{ metadata: { name: 'other' } }] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.defer(() => server.close().closeAllConnections());
  const kubeconfig = {
    'current-context': 'a',
    contexts: [{ name: 'a', context: { cluster: 'a' } }],
    clusters: [{ name: 'a', cluster: { server: `http://127.0.0.1:${server.address().port}` } }],
  };
  await t.apply(secret('demo-kubeconfig', { value: JSON.stringify(kubeconfig) }));
  await t.cluster(INTERNAL_API);
  await t.machine('m');
  await t.patch('Machine', 'm', { status: { nodeRef: { name: 'm' } } }, { subresource: 'status' });
  await warned(t, 'more than the limit of 100 pages');
  await t.condition(MACHINE, 'm', 'Ready');
});

scenario(
  'a namespace past --namespace-memory is told so, and recovers with its cloud',
  { manager: { args: ['--namespace-memory=2'] } },
  async (t) => {
    const own = await simulatedProject(t.namespace, {});
    t.defer(own.release);
    own.cloud.traffic.intercept({ service: 'network' }, () => ({ status: 200, body: { filler: 'x'.repeat(3 << 20) } }));
    await t.apply(
      credentials(own.api.account, { name: 'own' }),
      cluster({ ...INTERNAL_API, identityRef: { ...identityRef, name: 'own' } }),
    );
    await heldUp(t, CLUSTER, 'demo', 'OpenStackError', ['this namespace is receiving exceed the limit of 2 MiB']);
    own.cloud.traffic.heal();
    await t.provisioned(CLUSTER, 'demo');
  },
);
