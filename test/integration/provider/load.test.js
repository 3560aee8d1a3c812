import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { serviceAccountKubeconfig } from '#hack/lab/manager.js';
import { startKubeProxy } from '#hack/proxy/kubernetes.js';
import { expectHostShown, machinesIn } from '../../support/inspect.js';
import { deployment, machine, machineSpec } from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';

const isWrite = ({ method }) => method !== 'GET';
const describeRequest = ({ method, url }) => `${method} ${url}`;

/** Starts the test's manager behind a proxy, and gives the proxy's traffic. */
async function startWatchedManager(t, args) {
  const kubeconfig = join(t.plane.directory, `${t.namespace}.kubeconfig`);
  writeFileSync(kubeconfig, await serviceAccountKubeconfig(t.plane));
  const proxy = await startKubeProxy({ kubeconfig });
  t.defer(() => proxy.stop());
  writeFileSync(kubeconfig, proxy.kubeconfig);
  await t.startManager({ kubeconfig, args });
  return proxy.traffic;
}

describe('the load of the controller', () => {
  scenario(
    'is at most 6 cloud requests for each of 20 workers applied together',
    { cloud: { buildMs: 3000 } },
    async (t) => {
      const names = Array.from({ length: 20 }, (_, index) => `worker-${index}`);
      await t.cluster({}, { labels: { 'example.com/team': 'web' } });
      t.cloud.traffic.reset();
      await Promise.all(names.map((name) => t.apply(machine(name))));
      await machinesIn(t, 'Provisioned', names.length);
      const each = t.cloud.traffic.count() / names.length;
      t.notes.push(`measured: ${each} requests a worker`);
      expect(each, JSON.stringify(t.cloud.traffic.counts())).to.be.at.most(6);
    },
  );

  scenario('on an idle cluster is no write, to Kubernetes or to the cloud', { manager: false }, async (t) => {
    const traffic = await startWatchedManager(t, ['--sync-period=1s', '--poll-interval=500ms']);
    await t.kubelet();
    await t.cluster(
      { apiServer: { managedLoadBalancer: {} }, bastion: { spec: machineSpec() } },
      { labels: { team: 'web' } },
    );
    await t.apply(machine('cp', { rootVolume: { sizeGiB: 20 } }, { controlPlane: true }), deployment('workers', 1));
    for (const name of await machinesIn(t, 'Running', 2)) await t.eventually(() => expectHostShown(t, name));
    expect(traffic.count(isWrite)).to.be.above(0);

    // The last writes of coming up may still be on their way, so wait for a stretch of five full resyncs without any.
    const resyncs = () =>
      t.requests({ path: '/servers/detail' }).filter(({ query }) => !query.has('changes-since')).length;
    const writes = () => [...traffic.find(isWrite), ...t.requests().filter(isWrite)];
    await t.eventually(async () => {
      const [start, earlier] = [resyncs(), new Set(writes())];
      await t.eventually(() => expect(resyncs()).to.be.at.least(start + 5));
      expect(
        writes()
          .filter((write) => !earlier.has(write))
          .map(describeRequest),
      ).to.eql([]);
    });
  });
});
