import { expect } from 'chai';
import { parse } from 'yaml';
import { spawnChild } from '#hack/lab/processes.js';
import { refuse } from '#hack/proxy/faults.js';
import { abandon, capoTsIn, MAIN, yamlOf } from '../../support/command.js';
import { cluster, machine, named } from '../../support/manifests.js';
import { story } from '../../support/scenario.js';

const SPEC = { apiServer: { managedLoadBalancer: {} } };
const CONTROL_PLANE = ['cp-0', 'cp-1', 'cp-2'];
const WORKER = { rootVolume: { sizeGiB: 5 }, trunk: true };
const MANIFESTS = [
  cluster(SPEC),
  CONTROL_PLANE.map((name) => machine(name, {}, { controlPlane: true, zone: 'az1' })),
  machine('worker', WORKER, { zone: 'az2' }),
];

/** Each line, with the gaps between its columns made alike. */
const rows = (text) => text.split('\n').map((line) => line.replace(/(?<=[^\s│]) {2,}/g, ' | ').trimEnd());

story('the operator commands, on a running cluster', { cloud: {} }, (step) => {
  async function place(t, name, host) {
    const { id } = await t.server(name);
    if (t.cloud.state.servers.get(id).host !== host) t.cloud.migrate(id, host);
    return t.eventually(async () => {
      const { hostId, status } = await t.server(name);
      expect([t.cloud.state.servers.get(id).host, status]).to.deep.equal([host, 'ACTIVE']);
      expect((await t.get('OpenStackMachine', name)).status).to.include({ hostID: hostId, instanceState: 'ACTIVE' });
      return hostId.slice(0, 12);
    });
  }

  step('describe shows the tree of resources, with their states and ids', async (t) => {
    await t.kubelet();
    await t.apply(MANIFESTS);
    for (const name of [...CONTROL_PLANE, 'worker']) await t.provisioned('OpenStackMachine', name);
    const [server, volume, trunk, balancer] = [
      await t.server('worker'),
      ...(await Promise.all(['volumes', 'trunks', 'loadBalancers'].map((kind) => t.one(kind)))),
    ];
    await t.eventually(async () => {
      const { code, stdout, stderr } = await capoTsIn(t, ['describe', 'demo']);
      expect(stdout, stderr).to.match(/^The cluster is ready, but there are warnings.\n\nWarnings\n.*QuorumOnOneHost/);
      expect(rows(stdout).slice(-6, -1)).to.deep.equal([
        'OpenStackMachine | worker | Ready',
        `└─server | worker | ACTIVE | ${server.id}`,
        `  ├─port | worker-0 | ACTIVE | ${trunk.port_id}`,
        `  │ └─trunk | worker-0 | ${(await t.one('trunks')).status} | ${trunk.id}`,
        `  └─volume | worker-root | in-use | ${volume.id}`,
      ]);
      expect(stdout).to.match(
        new RegExp(
          `├─load balancer .* ACTIVE +OFFLINE +${balancer.id}\n.*└─listener +port 6443 .*\n(.*─member .* ACTIVE .*\n){3}.*─pool .*\n.*─health monitor `,
        ),
      );
      expect(stdout).to.match(/├─external network +public +not ours/);
      expect(code).to.equal(0);
    });
  });

  step('check does not count against the quota what the cluster holds already', async (t) => {
    t.cloud.setQuota(t.namespace, { instances: 4 });
    const { code, stdout } = await capoTsIn(t, ['check', '-f', '-', '--kubeconfig', t.plane.kubeconfig, '-o', 'json'], {
      input: yamlOf(MANIFESTS),
    });
    t.cloud.setQuota(t.namespace, { instances: -1 });
    const { resources } = JSON.parse(stdout).quotas[0];
    expect(resources[0]).to.deep.equal({ resource: 'instances', needed: 4, surge: 0, held: 4, free: 0, fits: true });
    // What check works out is what the controllers made.
    const amounts = (field) => Object.fromEntries(resources.map((row) => [row.resource, row[field]]));
    expect(amounts('held')).to.deep.equal(amounts('needed'));
    expect(code).to.equal(0);
  });

  step('hosts says which host holds the quorum', async (t) => {
    const [shared, , single] = await Promise.all([
      place(t, 'cp-0', 'az1-host1'),
      place(t, 'cp-1', 'az1-host1'),
      place(t, 'cp-2', 'az1-host2'),
    ]);
    const { code, stdout } = await capoTsIn(t, ['hosts']);
    expect(rows(stdout).join('\n'))
      .to.include(`az1 | ${shared} | cp-0 | control plane | ACTIVE\n`)
      .and.match(/ cp-1 .*\n {2}└ without it, demo loses the quorum: 2 of 3 control plane machines, and 2 must run\n/)
      .and.include(
        `${single} | cp-2 | control plane | ACTIVE\n  └ without it, demo loses 1 of 3 control plane machines; the`,
      )
      .and.match(/\naz2 \| [0-9a-f]{12} \| worker \| worker \| ACTIVE\n.* demo loses 1 of 1 worker\n/)
      .and.not.include('\u001b');
    expect(code).to.equal(1);
  });

  step('hosts --watch follows a migration', async (t) => {
    const args = [MAIN, 'hosts', 'demo', '--watch', '--kubeconfig', t.plane.kubeconfig, '-n', t.namespace];
    const { process: watcher } = spawnChild(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    t.defer(() => watcher.kill());
    let seen = '';
    watcher.stdout.on('data', (chunk) => (seen += chunk));
    await t.eventually(() => expect(seen).to.include('loses the quorum'));
    const host = await place(t, 'cp-1', 'az3-host1');
    await t.eventually(() => expect(seen).to.match(new RegExp(`cp-1 moved from [0-9a-f]{12} to ${host}\n`)));
    watcher.kill();
    const { code, stdout } = await capoTsIn(t, ['hosts', '-o', 'yaml']);
    expect([code, parse(stdout).hosts.length]).to.deep.equal([0, 4]);
  });

  step('describe puts first what is blocking, even while the cloud is down', async (t) => {
    await t.apply(['typo-0', 'typo-1'].map((name) => machine(name, { flavor: named('m1.smal') })));
    for (const name of ['typo-0', 'typo-1']) await t.condition('OpenStackMachine', name, 'Ready', 'False', 'm1.smal');
    const outage = t.cloud.traffic.intercept({ service: 'network', method: 'GET', route: '/trunks' }, refuse(503));
    const { code, stdout, stderr } = await capoTsIn(t, ['describe', 'demo', '--os-cloud', 'openstack']);
    outage.remove();
    expect(stdout.split('\n').slice(0, 3)).to.deep.equal([
      'Blocking',
      '  OpenStackMachine/typo-0, OpenStackMachine/typo-1: ReferenceNotFound',
      `    flavor "m1.smal" not found in project ${t.namespace}; did you mean "m1.small"?`,
    ]);
    expect(rows(stdout)).to.include(`└─server | ? | ${(await t.server('worker')).id}`);
    expect(stderr).to.include('only recorded ids are shown: Neutron answered 503');
    expect(code).to.equal(1);
  });

  step('describe cannot run on a misspelt name, and suggests the right one', async (t) => {
    const { code, stderr } = await capoTsIn(t, ['describe', 'dmeo']);
    expect([code, stderr]).to.deep.equal([
      2,
      `error: Cluster "dmeo" not found in namespace ${t.namespace}; did you mean "demo"?\n`,
    ]);
  });
});

story('capo-ts orphans', (step) => {
  const list = async (t, ...args) => JSON.parse((await capoTsIn(t, ['orphans', '-o', 'json', ...args])).stdout).orphans;
  let empty, ids;

  step('finds none while everything has an owner or no mark', async (t) => {
    await t.api.create('network', '/networks', 'network', { name: 'theirs' });
    empty = await t.snapshot();
    await t.cluster(SPEC);
    await t.machine('worker', WORKER);
    const { code, stdout, stderr } = await capoTsIn(t, ['orphans']);
    expect([code, stdout, stderr.split('\n').at(-2)]).to.deep.equal([0, '', 'No orphans.']);
  });

  step('lists what a forced finalizer removal left, and says why it deletes nothing', async (t) => {
    await abandon(t, 'OpenStackMachine', 'Machine', 'worker');
    const { code, stdout, stderr } = await capoTsIn(t, ['orphans']);
    const found = rows(stdout)
      .slice(1, -1)
      .map((row) => row.split(' | '));
    expect(found.map((cells) => cells.slice(2, 4).join(' '))).to.deep.equal([
      'server worker',
      'volume worker-root',
      'trunk worker-0',
      'port worker-0',
    ]);
    expect(stderr).to.include('Another management cluster may share the project');
    expect(code).to.equal(1);
    ids = found.map((cells) => cells.at(-1));
  });

  step('deletes nothing without confirmation, or when an id is no orphan', async (t) => {
    const before = await t.snapshot();
    const owned = (await t.one('routers')).id;
    const unconfirmed = await capoTsIn(t, ['orphans', '--delete', ...ids], { input: 'yes\n' });
    const mixed = await capoTsIn(t, ['orphans', '--yes', '--delete', ...ids, owned]);
    expect(unconfirmed.stderr).to.include('nothing was deleted; type "yes" in a terminal, or add --yes');
    expect(mixed.stderr).to.include(`have an owner, lack our mark or are gone: ${owned}\n`);
    expect([unconfirmed.code, mixed.code, await t.snapshot()]).to.deep.equal([2, 2, before]);
  });

  step('deletes only the ids that it is given, and reports what is still in use', async (t) => {
    const [server, , , port] = ids;
    const { code, stderr } = await capoTsIn(t, ['orphans', '--yes', '--delete', port, server]);
    expect(stderr)
      .to.include(`Deleted server worker (${server}).`)
      .and.include(`${port} was not deleted: Neutron answered 409`);
    expect([code, (await t.owned('trunks')).length]).to.deep.equal([1, 1]);
  });

  step('deletes a whole abandoned cluster, in an order that works', async (t) => {
    await abandon(t, 'OpenStackCluster', 'Cluster', 'demo');
    const all = (await list(t)).map(({ id }) => id).reverse();
    const { code, stderr } = await capoTsIn(t, ['orphans', '--os-cloud', 'openstack', '--yes', '--delete', ...all]);
    expect(code, stderr).to.equal(0);
    expect(await t.snapshot()).to.deep.equal(empty);
  });
});
