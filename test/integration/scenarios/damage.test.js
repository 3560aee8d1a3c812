// Faults that have cost the users of other controllers a server, an address or their data.

import { expect } from 'chai';
import { applyLate, delay, loseReply, refuse } from '#hack/proxy/faults.js';
import { managedGroup } from '../../support/inspect.js';
import { cluster, credentials, machine } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import { addNetwork, addRouter } from '../../support/seed.js';
import {
  applyCrowd,
  BALANCED,
  CLUSTER,
  CONTROL_PLANE,
  crowdProvisioned,
  FROM_POOL,
  FROM_VOLUME,
  heldUp,
  INTERNAL_API,
  MACHINE,
  outOfSight,
  neighbour,
  nudge,
  numbered,
  onNetwork,
  pool,
  warned,
  warnings,
  writes,
} from './steps.js';

const CREATE = { method: 'POST', path: '/servers' };
const SETTLE_MS = 2000;

scenario('of two clusters with the same names in one project and network, one is deleted alone', async (t) => {
  const network = await addNetwork(t.api, 'shared', '10.1.0.0/24');
  await addRouter(t.api, 'shared', network.subnet);
  const build = async (world) => {
    await world.cluster({ ...onNetwork(network), ...BALANCED });
    await world.machine('m', FROM_VOLUME, CONTROL_PLANE);
  };
  await build(t);
  const alone = t.cloud.resources(t.namespace);

  const twin = await neighbour(t, t.api.account);
  await build(twin);
  expect(await t.owned('servers', { name: 'm' })).to.have.length(2);
  await twin.delete('Cluster', 'demo');
  expect(t.cloud.resources(t.namespace)).to.eql(alone);
});

describe("a Secret with another project's credentials", () => {
  scenario('has nothing created, declared gone or released, until it is restored', async (t) => {
    const other = await neighbour(t);
    await t.cluster();
    await Promise.all(['kept', 'deleted'].map((name) => t.machine(name)));
    const before = await t.snapshot();
    const bothProjects = [t.api.projectId, other.api.projectId];

    await t.apply(credentials(other.api.account));
    await outOfSight(t, CLUSTER, 'demo', 'ProjectMismatch', bothProjects);
    await t.remove('Machine', 'deleted');
    await t.apply(machine('replacement'));
    await t.eventually(async () =>
      expect((await t.get(MACHINE, 'deleted')).metadata).to.have.property('deletionTimestamp'),
    );
    await outOfSight(t, MACHINE, 'kept', 'ProjectMismatch', bothProjects);
    for (const name of ['deleted', 'replacement']) await heldUp(t, MACHINE, name, 'ProjectMismatch', bothProjects);
    expect(await t.snapshot()).to.eql(before);
    expect(writes(other)).to.eql([]);
    expect((await t.get(MACHINE, 'kept')).status.instanceState).to.equal('ACTIVE');

    await t.apply(credentials(t.api.account));
    await t.gone(MACHINE, 'deleted');
    for (const name of ['kept', 'replacement']) await t.condition(MACHINE, name, 'Ready');
    expect((await t.owned('servers')).map(({ name }) => name)).to.have.members(['kept', 'replacement']);
  });

  scenario('can be corrected if nothing was ever created with it', async (t) => {
    const other = await neighbour(t);
    const network = await addNetwork(t.api, 'ours', '10.6.0.0/24');
    await t.apply(credentials(other.api.account), cluster({ ...onNetwork(network), ...INTERNAL_API }));
    await heldUp(t, CLUSTER, 'demo', 'ReferenceNotFound', [other.namespace]);
    await t.apply(credentials(t.api.account));
    await t.condition(CLUSTER, 'demo', 'Ready');
  });
});

story(
  'a machine has one server, on its one port',
  { manager: { args: [`--settle-time=${SETTLE_MS}ms`] }, cloud: {} },
  (step) => {
    async function bootDespite(t, name, fault) {
      const { caught } = t.cloud.traffic.intercept(CREATE, fault, { times: 1 });
      await t.machine(name);
      await t.eventually(async () => {
        const { status } = await t.get(MACHINE, name);
        expect(status.ownership.unsettled).to.equal(undefined);
        expect((await t.server(name)).id).to.equal(status.instanceID);
        expect((await t.one('ports', { name: `${name}-0` })).device_id).to.equal(status.instanceID);
      });
      expect(caught).to.have.length(1);
    }

    step('when the reply to its create is lost', async (t) => {
      await t.cluster();
      await bootDespite(t, 'lost', loseReply());
    });

    step('when Nova takes the create and answers 503', (t) => bootDespite(t, 'refused', loseReply(503)));

    step('when the create lands after we gave up on it', (t) => bootDespite(t, 'late', applyLate(1000, 504)));

    step('when the manager dies before it can save the id', (t) =>
      bootDespite(t, 'killed', async (_, { forward }) => {
        await t.manager.stop('SIGKILL');
        await forward();
        await t.manager.start();
      }),
    );

    step('when it dies while replacing the port, and the cloud is down for longer than the settle time', async (t) => {
      const { traffic } = t.cloud;
      const dieOnPort = async (_, { forward }) => {
        await t.manager.stop('SIGKILL');
        await forward();
        const outage = traffic.intercept({ service: 'identity' }, refuse(503));
        await t.manager.start();
        await t.eventually(() => expect(outage.caught.at(-1).at - outage.caught[0].at).to.be.above(SETTLE_MS));
        outage.remove();
      };
      await bootDespite(t, 'outage', (request, context) => {
        traffic.intercept({ method: 'POST', path: '/ports' }, dieOnPort, { times: 1 });
        return refuse(503)(request, context);
      });
    });
  },
);

scenario(
  'of twin routers, the one that was built on is kept by the next manager, though it is the younger',
  { manager: { args: ['--settle-time=10m'] } },
  async (t) => {
    const once = (match, fault) => t.cloud.traffic.intercept({ project: t.namespace, ...match }, fault, { times: 1 });
    const create = { method: 'POST', path: '/routers' };
    let builtOn;
    once(create, async (_, lost) => {
      await t.manager.stop('SIGKILL');
      once(create, async (_, { forward }) => {
        const { id } = (await lost.forward()).body.router;
        t.cloud.state.routers.get(id).created_at = '2000-01-01T00:00:00Z';
        return forward();
      });
      await t.manager.start();
    });
    once({ path: /add_router_interface$/ }, async ({ path }, { forward }) => {
      await t.manager.stop('SIGKILL');
      await forward();
      builtOn = path.split('/')[2];
      await t.manager.start();
    });

    const { status } = await t.cluster();
    expect(t.requests(create)).to.have.length(2);
    expect(status.router.id).to.equal(builtOn);
    await t.eventually(async () => expect((await t.one('routers')).id).to.equal(builtOn));
  },
);

describe('a floating IP that no router can lead to', () => {
  for (const [target, spec] of Object.entries({ 'a machine': {}, 'a load balancer': BALANCED })) {
    scenario(`for ${target} is allocated once in 20 attempts, and the condition asks for the router`, async (t) => {
      const network = await addNetwork(t.api, 'island', '10.1.0.0/24');
      await t.apply(cluster({ ...onNetwork(network), ...spec }), machine('m', {}, CONTROL_PLANE));
      await heldUp(t, CLUSTER, 'demo', 'FloatingIPError', ['no router', 'add a router']);
      while (t.requests({ method: 'PUT', route: '/floatingips/{id}' }).length < 20) {
        t.signal.throwIfAborted();
        await nudge(t, CLUSTER, 'demo');
      }
      expect(t.requests({ method: 'POST', path: '/floatingips' })).to.have.length(1);

      await addRouter(t.api, 'bridge', network.subnet);
      await nudge(t, CLUSTER, 'demo');
      await t.eventually(async () => expect((await t.one('floatingIPs')).port_id).to.be.a('string'));
    });
  }
});

story('machines that cannot boot', { cloud: { failBuild: () => 'No valid host was found.' } }, (step) => {
  let withCluster;

  step('create nothing when the key pair is unknown', async (t) => {
    await t.cluster();
    withCluster = await t.snapshot();
    await t.apply(machine('keyless', { ...FROM_VOLUME, sshKeyName: 'dmeo' }));
    await heldUp(t, MACHINE, 'keyless', 'ReferenceNotFound', ['key pair "dmeo"', 'did you mean "demo"']);
    await t.delete('Machine', 'keyless');
    expect(writes(t).filter((write) => /^POST \/(ports|volumes|servers)/.test(write))).to.eql([]);
  });

  step("show Nova's fault in the condition and in an event", async (t) => {
    await t.apply(numbered(10).map((name) => machine(name, FROM_VOLUME)));
    for (const name of numbered(10)) await heldUp(t, MACHINE, name, 'InstanceStateError', ['No valid host was found']);
    await warned(t, 'No valid host was found');
  });

  step('leave no port or volume when ten of them have been replaced', async (t) => {
    expect(await t.owned('volumes')).to.have.length(10);
    await Promise.all(numbered(10).map((name) => t.delete('Machine', name)));
    expect(await t.snapshot()).to.eql(withCluster);
  });
});

story('a running machine', { cloud: {}, manager: { args: ['--poll-interval=200ms', '--sync-period=2s'] } }, (step) => {
  let id, hostID, addresses;
  const shows = (t, instanceState, ready) =>
    t.eventually(async () => {
      const { status } = await t.get(MACHINE, 'm');
      expect(status).to.deep.include({ instanceState, instanceID: id, hostID, addresses });
      expect(status.initialization.provisioned).to.equal(true);
      expect(status.conditions.find(({ type }) => type === 'Ready').status, 'Ready').to.equal(ready);
    });

  step('follows its server through ERROR, MIGRATING, SHUTOFF and UNKNOWN, and keeps it', async (t) => {
    await t.cluster();
    const additionalBlockDevices = [{ name: 'data', sizeGiB: 5, storage: { type: 'Volume' } }];
    ({
      instanceID: id,
      hostID,
      addresses,
    } = (await t.machine('m', { additionalBlockDevices }, { zone: 'az1' })).status);
    for (const state of ['ERROR', 'ACTIVE', 'MIGRATING', 'SHUTOFF', 'UNKNOWN', 'ACTIVE']) {
      t.cloud.setServerState(id, state);
      await shows(t, state, { ERROR: 'False', SHUTOFF: 'Unknown', UNKNOWN: 'Unknown' }[state] ?? 'True');
    }
    expect(t.serverCreates()).to.have.length(1);
  });

  step('keeps its server, host and addresses while the cell is down and lists omit it', async (t) => {
    t.cloud.setCellDown('az1');
    const omitting = t.cloud.traffic.intercept({ path: '/servers/detail' }, async (_, { forward }) => ({
      ...(await forward()),
      body: { servers: [] },
    }));
    await shows(t, 'UNKNOWN', 'Unknown');
    omitting.remove();
    t.cloud.setCellDown('az1', false);
    await shows(t, 'ACTIVE', 'True');
    expect(t.serverCreates()).to.have.length(1);
    expect(t.requests({ method: 'DELETE', route: '/servers/{id}' })).to.eql([]);
  });

  step('does not take a volume restored from a backup for the one that it lost', async (t) => {
    const lost = await t.one('volumes');
    const { id: restored } = await t.api.create('volume', '/volumes', 'volume', { size: 5, metadata: lost.metadata });
    t.cloud.state.volumes.remove(t.cloud.state.volumes.get(lost.id));
    await warned(t, restored);
    await t.delete('Machine', 'm');
    expect((await t.one('volumes')).id).to.equal(restored);
  });
});

scenario('a token revoked under 100 machines costs one login, and nobody sees an error', { cloud: {} }, async (t) => {
  await t.cluster();
  const { traffic } = t.cloud;
  let release;
  const held = traffic.intercept(
    { method: 'POST', path: '/ports' },
    delay(new Promise((resolve) => (release = resolve))),
  );
  await applyCrowd(t, 100);
  await t.eventually(() => expect(held.caught.length).to.be.above(1));
  t.cloud.revokeTokens();
  release();

  await crowdProvisioned(t, 100);
  expect(traffic.count(({ status }) => status === 401)).to.be.above(1);
  expect(traffic.count({ service: 'identity', method: 'POST' })).to.equal(2);
  expect(await warnings(t)).to.eql([]);
});

scenario('labels that were shortened or given a suffix are named, and the server boots', async (t) => {
  await t.cluster({}, { labels: { 'example.com/long': 'v'.repeat(63), Env: 'prod', env: 'prod', empty: '' } });
  await t.machine('m');
  const { reason } = await t.condition(MACHINE, 'm', 'TagsSynced', 'True', /: env, example\.com\/long$/);
  expect(reason).to.equal('TagsShortened');
});

scenario(
  'a control plane machine is not provisioned while its member is pending on an ACTIVE load balancer',
  { cloud: { memberMs: 600_000 } },
  async (t) => {
    await t.cluster(BALANCED);
    await t.apply(machine('m', {}, CONTROL_PLANE));
    await heldUp(t, MACHINE, 'm', 'WaitingForLoadBalancer', ['member']);
    const looks = () => t.requests({ method: 'GET', path: /\/members$/ }).length;
    const earlier = looks();
    await t.eventually(() => expect(looks()).to.be.above(earlier + 1));
    const [member] = t.cloud.state.members.all();
    expect(member.provisioning_status).to.equal('PENDING_CREATE');
    expect((await t.one('loadBalancers')).provisioning_status).to.equal('ACTIVE');
    expect((await t.get(MACHINE, 'm')).status).not.to.have.property('initialization');

    member.provisioning_status = 'ACTIVE';
    await t.provisioned(MACHINE, 'm');
  },
);

scenario('the API address of a single control plane machine is kept through a roll, in either order', async (t) => {
  await t.cluster();
  const { id } = await t.one('floatingIPs');
  const leadsTo = (name) =>
    t.eventually(async () => {
      const port = await t.one('ports', { name: `${name}-0` });
      expect(await t.one('floatingIPs')).to.include({ id, port_id: port.id });
    });
  await t.machine('first', {}, CONTROL_PLANE);
  await leadsTo('first');

  await t.machine('second', {}, CONTROL_PLANE);
  await t.delete('Machine', 'first');
  await leadsTo('second');

  await t.delete('Machine', 'second');
  await t.machine('third', {}, CONTROL_PLANE);
  await leadsTo('third');
});

scenario('a worker with a floating IP has its NodePorts open to the cluster alone', async (t) => {
  await t.apply(pool());
  await t.cluster(INTERNAL_API);
  await t.machine('m', FROM_POOL);
  const port = await t.one('ports', { id: (await t.one('floatingIPs')).port_id });
  const [workers, controlPlane] = await Promise.all(['worker', 'controlplane'].map((role) => managedGroup(t, role)));
  expect(port.security_groups).to.eql([workers.id]);
  const sources = workers.security_group_rules
    .filter(({ direction, port_range_max }) => direction === 'ingress' && (port_range_max ?? 65535) >= 30000)
    .map((rule) => rule.remote_group_id ?? rule.remote_ip_prefix);
  expect(new Set(sources)).to.have.keys('10.6.0.0/24', workers.id, controlPlane.id);
});
