// What the objects say, and what still goes on, while the manager cannot see the cloud or sees only part of it.
import { expect } from 'chai';
import { accountIn } from '#hack/lab/openstack-api.js';
import { eventually } from '#hack/lab/wait.js';
import { refuse, reply } from '#hack/proxy/faults.js';
import * as manifests from '../support/manifests.js';
import { conditionOf, life, requestsIn, restore, up } from './life.js';

const CLUSTER = ['OpenStackCluster', 'demo'];
const MACHINE = ['OpenStackMachine', 'm'];
const BALANCED = { features: { endpoint: 'load balancer' } };
const MINUTE = 60_000;

const isServerList = ({ method, path }) => method === 'GET' && path === '/servers/detail';

/** Fails the run if the manager ever writes one of these values into a `Ready` condition. */
function forbidReady(run, routes, ...values) {
  const isForbidden = ({ type, status }) => type === 'Ready' && values.includes(status);
  run.forbid = ({ route, body }) =>
    routes.test(route) &&
    Array.isArray(body) &&
    body.find(({ path }) => path === '/status')?.value.conditions?.some(isForbidden) &&
    `changes Ready`;
  return () => (run.forbid = () => undefined);
}

function setPassword({ rig }, password) {
  const account = accountIn(rig.cloud.cloudsYaml(['demo']), 'demo');
  const { stringData } = manifests.credentials(account, { auth: password && { password } });
  return rig.patch('Secret', manifests.identityRef.name, { stringData });
}

/** The client pauses between its tries in real time, so the rig's clock has to move in small steps. */
const untilUnreachable = (run, owner, reason) =>
  eventually(async () => {
    await run.wait(5000);
    const condition = await conditionOf(run, owner, 'CloudReachable');
    expect(condition).to.include({ status: 'False', reason });
    return condition;
  });

const refusing = (service, status) => ({
  begin: (run) => (run.choose = (request) => (request.service === service ? refuse(status) : undefined)),
  end: (run) => (run.choose = () => undefined),
});

function withoutRole({ service, route }) {
  if (['kubernetes', 'identity'].includes(service)) return undefined;
  if (service !== 'network') return refuse(403);
  if (route.includes('{id}')) return reply({ status: 404, body: { type: 'HTTPNotFound', message: 'Not found.' } });
  return reply({ status: 200, body: { [route.slice(1).replace('-', '_')]: [] } });
}

const OUTAGES = {
  'a wrong password': {
    begin: (run) => setPassword(run, 'wrong'),
    end: (run) => setPassword(run),
    reason: 'OpenStackAuthenticationFailed',
    says: 'Secret credentials',
  },
  'an outage of Keystone': {
    ...refusing('identity', 503),
    begin: (run) => [refusing('identity', 503).begin(run), run.rig.cloud.revokeTokens()],
    says: 'Keystone',
  },
  'an outage of Nova': { ...refusing('compute', 503), says: 'Nova', owners: [MACHINE] },
  'an outage of Neutron': { ...refusing('network', 503), says: 'Neutron' },
  'an outage of Octavia': { ...refusing('load-balancer', 503), says: 'Octavia' },
  'an outage of Cinder': { ...refusing('volume', 503), says: 'Cinder', owners: [MACHINE] },
  'a role that no longer may read ports': { ...refusing('network', 403), reason: 'Forbidden', says: 'Neutron' },
  'the loss of a role, for which Neutron hides everything': {
    begin: (run) => (run.choose = withoutRole),
    end: (run) => (run.choose = () => undefined),
    reason: 'Forbidden',
    says: "ask the cloud's operator for the right",
  },
};

describe('Ready keeps its value, through a resync and a restart, during', () => {
  for (const [name, outage] of Object.entries(OUTAGES)) {
    const { begin, end, says, reason = 'OpenStackError', owners = [CLUSTER, MACHINE] } = outage;
    life(name, { ...BALANCED, syncPeriodMs: 4 * MINUTE }, async (run) => {
      await up(run, { controlPlane: true, volumes: ['root'] });
      await run.wait(MINUTE);
      const allow = forbidReady(run, /^\/openstack(clusters|machines)/, 'False', 'Unknown');
      await begin(run);
      for (const owner of owners) {
        const { message } = await untilUnreachable(run, owner, reason);
        expect(message).to.include(says).and.include('since 2030-01-01T');
      }
      expect(run.rig.events.join()).to.include('CloudUnreachable: ');
      const { lastTransitionTime } = await conditionOf(run, MACHINE, 'CloudReachable');

      await run.wait(4 * MINUTE);
      run.rig.kill();
      await run.wait(MINUTE);
      const { status, message } = await conditionOf(run, MACHINE, 'CloudReachable');
      expect({ status, since: message.includes(lastTransitionTime) }).to.eql({ status: 'False', since: true });

      await end(run);
      for (const owner of owners) await run.condition(...owner, 'CloudReachable');
      await run.converge();
      allow();
    });
  }
});

describe('While the manager cannot look', () => {
  life('a fault that it has reported stays', {}, async (run) => {
    await up(run, {});
    run.rig.cloud.setServerState(run.one('servers').id, 'ERROR');
    await run.condition(...MACHINE, 'Ready', 'False', 'InstanceStateError');
    refusing('compute', 503).begin(run);
    run.rig.kill();
    await run.condition(...MACHINE, 'CloudReachable', 'False', 'OpenStackError');
    for (const type of ['Ready', 'InstanceReady'])
      expect(await conditionOf(run, MACHINE, type)).to.include({ status: 'False', reason: 'InstanceStateError' });
    run.choose = () => undefined;
  });

  life('at Neutron, it still reports a server that fails, and one that recovers', {}, async (run) => {
    await up(run, {});
    refusing('network', 503).begin(run);
    run.rig.kill();
    await run.condition(...MACHINE, 'PortsReady', 'Unknown', 'OpenStackError');
    run.rig.cloud.setServerState(run.one('servers').id, 'ERROR');
    await run.condition(...MACHINE, 'Ready', 'False', 'InstanceStateError');
    run.rig.cloud.setServerState(run.one('servers').id, 'ACTIVE');
    await run.condition(...MACHINE, 'Ready', 'Unknown', 'OpenStackError');
    run.choose = () => undefined;
  });

  life('after a move, a machine that has a server is Unknown and not False', {}, async (run) => {
    await up(run, {});
    await restore(run, () => setPassword(run, 'wrong'));
    await run.condition(...MACHINE, 'Ready', 'Unknown', 'OpenStackAuthenticationFailed');
    await setPassword(run);
    await run.converge();
  });

  life('because a port has lost its mark, the machine stays Ready and says so', {}, async (run) => {
    await up(run, {});
    const { id, description } = run.one('ports', { name: 'm-0' });
    const describeAs = (text) => run.rig.cloud.call('network', 'PUT', `/ports/${id}`, { port: { description: text } });
    const allow = forbidReady(run, /^\/openstack(clusters|machines)/, 'False', 'Unknown');
    describeAs('mine');
    expect(await run.condition(...MACHINE, 'PortsReady', 'False', 'NotOurs')).to.include(id);
    describeAs(description);
    await run.condition(...MACHINE, 'PortsReady');
    allow();
  });
});

describe('After a move', () => {
  life('a machine whose member is out of service is never False, and then names it', BALANCED, async (run) => {
    await up(run, { controlPlane: true });
    const { id, pool_id } = run.one('members');
    run.rig.cloud.call('load-balancer', 'PUT', `/lbaas/pools/${pool_id}/members/${id}`, { member: { weight: 0 } });
    const allow = forbidReady(run, /^\/openstackmachines/, 'False');
    await restore(run);
    await run.condition(...MACHINE, 'APIServerIngressReady', 'False', 'ResourceDisabled');
    await run.condition(...MACHINE, 'Ready');
    allow();
  });

  life('a volume that was deleted before is still named', {}, async (run) => {
    await up(run, { volumes: ['etcd'] });
    const { id } = run.one('volumes');
    await restore(run, () => {
      run.rig.cloud.call('compute', 'DELETE', `/servers/${run.one('servers').id}/os-volume_attachments/${id}`);
      run.rig.cloud.call('volume', 'DELETE', `/volumes/${id}`);
    });
    expect(await run.condition(...MACHINE, 'VolumesReady', 'False', 'ResourceDeleted')).to.include('m-etcd');
  });
});

describe('The state of a volume', () => {
  life('does not decide whether it is attached', {}, async (run) => {
    const { cloud } = run.rig;
    await up(run, { volumes: ['etcd'] });
    const { id } = run.one('volumes');
    const conditionIn = async (status) => {
      cloud.state.volumes.update(cloud.state.volumes.get(id), { status });
      await run.wait(90_000);
      return (await conditionOf(run, MACHINE, 'VolumesReady')).status;
    };
    expect([await conditionIn('available'), await conditionIn('in-use')]).to.eql(['True', 'True']);
    cloud.call('compute', 'DELETE', `/servers/${run.one('servers').id}/os-volume_attachments/${id}`);
    expect([await conditionIn('backing-up'), await conditionIn('available')]).to.eql(['False', 'False']);
  });
});

describe('The state of a server', () => {
  life('decides Ready and InstanceReady', {}, async (run) => {
    await up(run, {});
    const expected = {
      ...{ MIGRATING: 'True True', VERIFY_RESIZE: 'True True', PASSWORD: 'True True', ERROR: 'False False' },
      ...{ REBOOT: 'Unknown Unknown', HARD_REBOOT: 'Unknown Unknown', REBUILD: 'Unknown Unknown' },
      ...{ RESIZE: 'Unknown Unknown', UNKNOWN: 'Unknown Unknown', SHUTOFF: 'Unknown False', PAUSED: 'Unknown False' },
      ...{ SHELVED_OFFLOADED: 'Unknown False', RESCUE: 'Unknown False', ACTIVE: 'True True' },
    };
    const found = {};
    for (const state of Object.keys(expected)) {
      run.rig.cloud.setServerState(run.one('servers').id, state);
      await run.wait(35_000);
      const conditions = await Promise.all(['Ready', 'InstanceReady'].map((type) => conditionOf(run, MACHINE, type)));
      found[state] = conditions.map(({ status }) => status).join(' ');
    }
    expect(found).to.eql(expected);
  });
});

describe("When Nova's list", () => {
  const createAndDelete = async (run) => {
    await run.cluster.addMachine('new', {});
    await run.cluster.removeMachine('m');
    await run.condition('OpenStackMachine', 'new', 'Ready');
    await run.gone(...MACHINE);
    run.rig.cloud.setServerState(run.one('servers').id, 'ERROR');
    await run.condition('OpenStackMachine', 'new', 'Ready', 'False', 'InstanceStateError');
    await run.condition('OpenStackMachine', 'new', 'CloudReachable');
  };

  life('fails, creates, deletes and changes are followed by id', { syncPeriodMs: MINUTE }, async (run) => {
    await up(run, {});
    run.choose = (request) => (isServerList(request) ? refuse(504) : undefined);
    await run.wait(2 * MINUTE);
    await createAndDelete(run);
    run.choose = () => undefined;
  });

  life('fails only when it is whole, the lists of changes go on', { syncPeriodMs: MINUTE }, async (run) => {
    await up(run, {});
    run.choose = (request) => (isServerList(request) && !request.query.has('changes-since') ? refuse(504) : undefined);
    await run.wait(2 * MINUTE);
    expect(await requestsIn(run, MINUTE, ({ query }) => query.has('changes-since'))).to.have.length.above(2);
    await createAndDelete(run);
    run.choose = () => undefined;
  });

  life(
    'fails after a restart, the server is deleted and the machine waits to rule out a duplicate',
    {},
    async (run) => {
      await up(run, {});
      run.choose = (request) => (isServerList(request) ? refuse(504) : undefined);
      run.rig.kill();
      await run.cluster.removeMachine('m');
      await run.until(() => expect(run.all('servers')).to.eql([]));
      await run.condition(...MACHINE, 'Ready', 'False', 'OpenStackError');
      run.choose = () => undefined;
      await run.gone(...MACHINE);
    },
  );

  life('has a Date header that is ahead, no change is missed', {}, async (run) => {
    const date = () => new Date(run.rig.clock.now() + 10 * MINUTE).toUTCString();
    const shift = async (_, { forward }) => {
      const reply = await forward();
      return { ...reply, headers: { ...reply.headers, date: date() } };
    };
    run.choose = ({ service }) => (service === 'compute' ? shift : undefined);
    await up(run, {});
    run.rig.cloud.setServerState(run.one('servers').id, 'SHUTOFF');
    await run.wait(15_000);
    expect((await run.rig.get(...MACHINE)).status.instanceState).to.equal('SHUTOFF');
  });
});
