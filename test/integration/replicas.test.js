import { expect } from 'chai';
import { resourceOf } from '#hack/lab/kinds.js';
import { cluster, credentials, machine } from '../support/manifests.js';
import { probe, proxiedManager } from '../support/managers.js';
import { discard, never } from '../support/planes.js';
import { scenario, story } from '../support/scenario.js';

const lease = (duration, deadline) => [
  '--leader-elect=true',
  `--leader-elect-lease-duration=${duration}`,
  `--leader-elect-renew-deadline=${deadline}`,
  '--leader-elect-retry-period=500ms',
];

const isWrite = ({ method, path }) => method !== 'GET' && path !== '/auth/tokens';

story('two replicas', { manager: false, cloud: {} }, (step) => {
  let first, second;

  step('a leader frozen in the middle of a create is replaced, and writes nothing on waking', async (t) => {
    first = await proxiedManager(t, lease('7s', '6s'));
    await t.cluster();
    const freeze = (_request, { forward }) => (first.manager.signal('SIGSTOP'), forward());
    const { caught } = t.cloud.traffic.intercept({ method: 'POST', route: '/ports' }, freeze, { times: 1 });
    await t.apply(machine('m'));
    await t.eventually(() => expect(caught).to.have.length(1));

    // Its lease never runs out, so only a release can hand it back.
    second = await t.startManager({ args: lease('1h', '10m') });
    await t.provisioned('OpenStackMachine', 'm');
    await t.machine('while-frozen');

    t.cloud.traffic.reset();
    first.proxy.traffic.reset();
    first.manager.signal('SIGCONT');
    await t.eventually(() => expect(first.proxy.traffic.count({ route: '/leases/{name}' })).to.be.above(3));
    const token = caught[0].headers['x-auth-token'];
    const cloudWrites = t.cloud.traffic.find(
      (request) => isWrite(request) && request.headers['x-auth-token'] === token,
    );
    expect([...cloudWrites, ...first.proxy.traffic.find(isWrite)].map(({ url }) => url)).to.eql([]);
    expect((await t.owned('servers')).map(({ name }) => name)).to.have.members(['m', 'while-frozen']);
  });

  step('the one that waits is ready for webhooks, and says that it does not lead', async () => {
    expect([await probe(first.manager, '/readyz'), await probe(first.manager, '/syncedz')]).to.eql([200, 503]);
    expect(await first.manager.metrics()).to.match(/^leader_election_master_status\{.*\} 0$/m);
    expect(await second.metrics()).to.match(/^leader_election_master_status\{.*\} 1$/m);
  });

  step('a leader that stops cleanly hands over', async (t) => {
    expect(await second.stop('SIGTERM')).to.equal(0);
    await t.machine('after-stop');
  });

  step('a killed leader is replaced', async (t) => {
    await first.manager.stop('SIGKILL');
    await second.start();
    await t.delete('Machine', 'm');
    expect((await t.owned('servers')).map(({ name }) => name)).to.have.members(['while-frozen', 'after-stop']);
  });
});

scenario(
  'instances split by --watch-filter and --namespace share a project and leave each other alone',
  { manager: false },
  async (t) => {
    const elsewhere = `${t.namespace}-b`;
    const labelled = (value, objects, namespace = t.namespace) =>
      objects.map(({ metadata, ...object }) => ({
        ...object,
        metadata: { ...metadata, namespace, labels: { ...metadata.labels, 'cluster.x-k8s.io/watch-filter': value } },
      }));
    const fleet = (name) => [...cluster({}, { name }), ...machine(name, {}, { cluster: name })];
    const redElsewhere = () => t.kube.get(resourceOf('OpenStackCluster'), { namespace: elsewhere, name: 'red' }, never);
    const start = (...args) => t.startManager({ args: [...lease('1h', '10m'), ...args] });

    t.defer(() => discard(t.kube, elsewhere));
    await t.apply(
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: elsewhere } },
      labelled('red', [credentials(t.api.account), ...cluster({}, { name: 'red' })], elsewhere),
      labelled('blue', fleet('blue')),
      labelled('red', fleet('red')),
    );
    await start('--watch-filter=red');
    await t.provisioned('OpenStackMachine', 'red');
    for (const object of [
      await t.get('OpenStackCluster', 'blue'),
      await t.get('OpenStackMachine', 'blue'),
      await redElsewhere(),
    ]) {
      expect([object.metadata.finalizers, object.status]).to.eql([undefined, undefined]);
    }

    await Promise.all([start('--watch-filter=blue'), start('--watch-filter=red', `--namespace=${elsewhere}`)]);
    await t.provisioned('OpenStackMachine', 'blue');
    await t.eventually(async () => expect((await redElsewhere()).status?.initialization?.provisioned).to.equal(true));
    const { id } = await t.server('blue');
    await t.delete('Cluster', 'red');
    expect((await t.owned('servers')).map((server) => server.id)).to.eql([id]);
    const networks = [await t.get('OpenStackCluster', 'blue'), await redElsewhere()].map(
      ({ status }) => status.network.id,
    );
    expect((await t.owned('networks')).map((network) => network.id)).to.have.members(networks);
  },
);
