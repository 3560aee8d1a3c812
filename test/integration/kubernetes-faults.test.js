import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { kubeconfigFor, kubectl } from '#hack/lab/control-plane.js';
import { resourceOf } from '#hack/lab/kinds.js';
import { hang, refuse } from '#hack/proxy/faults.js';
import { startKubeProxy } from '#hack/proxy/kubernetes.js';
import { KubeClient } from '#runtime/client.js';
import { loadConnection } from '#runtime/kubeconfig.js';
import { proxiedManager, scratchFile } from '../support/managers.js';
import { machine } from '../support/manifests.js';
import { never } from '../support/planes.js';
import { scenario, story } from '../support/scenario.js';

const HOST_LABEL = 'topology.openstack.org/host-id';

const hostOn = async (object) => (await object)?.metadata.labels?.[HOST_LABEL];

/** Moves a machine's server, and gives its new hostId. */
async function migrate(t, name) {
  const before = await t.server(name);
  t.cloud.migrate(before.id);
  return t.eventually(async () => {
    const { hostId } = await t.server(name);
    expect(hostId).not.to.equal(before.hostId);
    return hostId;
  });
}

const shortLease = [
  '--leader-elect',
  '--leader-elect-lease-duration=7s',
  '--leader-elect-renew-deadline=6s',
  '--leader-elect-retry-period=500ms',
];

scenario(
  'a leader outlives a restart of the API server that costs it its lease, and catches up',
  { plane: {}, manager: { args: [...shortLease, '--poll-interval=2s', '--settle-time=2s'] } },
  async (t) => {
    await t.cluster();
    await t.machine('m');
    const losses = () => t.manager.log().split('lost the lease').length;
    const lostBefore = losses();
    let hostId;
    await t.plane.restart(async () => {
      hostId = await migrate(t, 'm');
      await t.eventually(() => expect(losses()).to.be.above(lostBefore));
    });
    await t.eventually(async () => expect(await hostOn(t.get('Machine', 'm'))).to.equal(hostId));
    await t.eventually(() => t.patch('Cluster', 'demo', { metadata: { labels: { after: 'restart' } } }));
    await t.eventually(async () => expect((await t.server('m')).tags).to.include('after=restart'));
  },
);

story('with faults between the manager and Kubernetes', { manager: false }, (step) => {
  let proxy;

  step('every kind of request is sent again after a 429', async (t) => {
    ({ proxy } = await proxiedManager(t));
    await t.cluster();
    const kind = ({ method, route }) => `${method} ${route}`;
    const refused = new Map();
    const isFirst = (request) => !refused.has(kind(request)) && Boolean(refused.set(kind(request), request));
    const rule = proxy.traffic.intercept(isFirst, refuse(429, { retryAfter: 1 }));
    proxy.traffic.reset();
    proxy.watches.expire();
    await t.machine('m');
    rule.remove();
    expect([...refused.keys()]).to.include.members([
      'GET /openstackmachines',
      'PATCH /openstackmachines/{name}/status',
    ]);
    const [first, again] = proxy.traffic.find({ route: '/openstackmachines/{name}/status' });
    expect(again.raw.toString()).to.equal(first.raw.toString());
    expect(await t.owned('servers')).to.have.length(1);
  });

  step('what was missed is found when the watches expire with 410', async (t) => {
    proxy.watches.hold();
    await t.patch('Cluster', 'demo', { metadata: { labels: { missed: 'yes' } } });
    await t.apply(machine('unseen'));
    await t.remove('Machine', 'm');
    await t.eventually(async () => {
      // The answer to a write of its own may still tell the manager, which then finishes the deletion.
      const object = await t.get('OpenStackMachine', 'm');
      if (object) expect(object.metadata).to.have.property('deletionTimestamp');
    });
    proxy.watches.expire();
    proxy.watches.release();
    await t.gone('Machine', 'm');
    await t.provisioned('OpenStackMachine', 'unseen');
    await t.eventually(async () => expect((await t.one('servers')).tags).to.include('missed=yes'));
  });

  step('what was missed is found when the watches are cut', async (t) => {
    proxy.watches.hold();
    await t.patch('Cluster', 'demo', { metadata: { labels: { missed: 'again' } } });
    proxy.watches.drop();
    proxy.watches.release();
    await t.eventually(async () => expect((await t.one('servers')).tags).to.include('missed=again'));
  });
});

scenario(
  'machines are still made after the ServiceAccount token has rotated and the old one is void',
  { manager: false },
  async (t) => {
    const system = (...args) => kubectl(t.plane, ['--namespace=capo-ts-system', ...args]);
    const account = await system('get', 'deployments', '-o=jsonpath={.items[0].spec.template.spec.serviceAccountName}');
    await system('create', 'secret', 'generic', t.namespace);
    const old = await system(
      'create',
      'token',
      account,
      '--bound-object-kind=Secret',
      `--bound-object-name=${t.namespace}`,
    );
    const tokenFile = scratchFile(t, old);
    const config = JSON.parse(kubeconfigFor(t.plane, ''));
    config.users[0].user = { tokenFile };
    await t.startManager({ kubeconfig: scratchFile(t, JSON.stringify(config)) });
    await t.cluster();

    writeFileSync(tokenFile, await system('create', 'token', account));
    await system('delete', 'secret', t.namespace);
    const holder = new KubeClient(
      await loadConnection({ kubeconfig: scratchFile(t, kubeconfigFor(t.plane, old.trim())) }),
    );
    t.defer(() => holder.close());
    await t.eventually(async () => {
      const answer = await holder
        .list(resourceOf('Cluster'), { namespace: t.namespace }, never)
        .catch((error) => error);
      expect(answer.status).to.equal(401);
    });
    await t.machine('m');
    expect(t.manager.log()).not.to.include('Unauthorized');
  },
);

scenario(
  'a workload cluster that never answers holds nothing else up, and gets its label once its kubeconfig is renewed',
  async (t) => {
    await t.kubelet();
    await t.cluster();
    const { status } = await t.machine('m');
    await t.eventually(async () => expect(await hostOn(t.node('m'))).to.equal(status.hostID));

    const silent = await startKubeProxy({ kubeconfig: t.plane.kubeconfig });
    t.defer(() => silent.stop());
    const { caught } = silent.traffic.intercept(({ headers }) => headers['user-agent'] === 'capo-ts', hang());
    await t.patch('Secret', 'demo-kubeconfig', { stringData: { value: silent.kubeconfig } });
    const hostId = await migrate(t, 'm');
    await t.eventually(() => expect(caught).not.to.have.length(0));
    await t.eventually(async () => expect(await hostOn(t.get('Machine', 'm'))).to.equal(hostId));
    await t.machine('another');
    expect(await hostOn(t.node('m'))).not.to.equal(hostId);

    await t.patch('Secret', 'demo-kubeconfig', { stringData: { value: readFileSync(t.plane.kubeconfig, 'utf8') } });
    await t.eventually(async () => expect(await hostOn(t.node('m'))).to.equal(hostId));
  },
);
