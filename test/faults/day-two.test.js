// What the settings for day two do when something else has gone wrong, and as time passes.
import { expect } from 'chai';
import { refuse } from '#hack/proxy/faults.js';
import { machineSpec, named } from '../support/manifests.js';
import { TOO_LARGE } from '../support/seed.js';
import { HOOK } from '../support/stories/api-rollouts.js';
import { createCluster, DAY_TWO_FEATURES, markNodeReady } from './day-two.js';
import { conditionOf, createsAndDeletes, life, restore, up } from './life.js';
import { FIRST_RELEASE } from './release.js';

const MACHINE = 'OpenStackMachine';
const dayTwo = { features: DAY_TWO_FEATURES };

const hasHook = async ({ rig }, name) => HOOK in ((await rig.get('Machine', name))?.metadata.annotations ?? {});
const memberOf = (run, name) =>
  run.rig.cloud.state.members.get(run.all('members', { name: run.strangers.names.member(6443, name) })[0]?.id);
const groupsOf = (run) =>
  run
    .one('ports', { name: 'm-0' })
    .security_groups.map((id) => run.rig.cloud.state.securityGroups.get(id).name.split('-').pop());
const addGroup = ({ rig, strangers }, name) =>
  strangers.adding(() =>
    rig.cloud.call('network', 'POST', '/security-groups', { security_group: { name, description: 'ops' } }),
  );

async function withControlPlane(run, zones) {
  await createCluster(run);
  for (const [name, zone] of Object.entries(zones)) await run.cluster.addMachine(name, { controlPlane: true, zone });
  await run.converge();
}

describe('A Machine that is being deleted', () => {
  life('stays in the pool until the other member is healthy', dayTwo, async (run) => {
    await withControlPlane(run, { old: 'az1', new: 'az2' });
    memberOf(run, 'old').operating_status = 'ONLINE';
    await run.cluster.removeMachine('old');
    await run.condition(MACHINE, 'old', 'APIServerIngressReady', 'False', 'WaitingForLoadBalancer');
    await run.wait(10_000);
    expect([await hasHook(run, 'old'), memberOf(run, 'old')?.provisioning_status]).to.eql([true, 'ACTIVE']);
    memberOf(run, 'new').operating_status = 'ONLINE';
    await run.until(async () => expect(await hasHook(run, 'old')).to.equal(false));
    expect(memberOf(run, 'old')).to.equal(undefined);
    expect(run.rig.events.join()).not.to.include('MemberNotRemoved');
    await run.converge();
  });

  for (const [reason, damage] of [
    ['LoadBalancerError', { provisioning_status: 'ERROR' }],
    ['NotOurs', { description: '' }],
  ]) {
    life(`is not said to have left a load balancer that is closed to us: ${reason}`, dayTwo, async (run) => {
      await withControlPlane(run, { old: 'az1', new: 'az2' });
      const balancer = run.rig.cloud.state.loadBalancers.get(run.one('loadBalancers').id);
      const { provisioning_status, description } = balancer;
      Object.assign(balancer, damage);
      await run.cluster.removeMachine('old');
      await run.condition(MACHINE, 'old', 'APIServerIngressReady', 'False', reason);
      expect(memberOf(run, 'old').provisioning_status).to.equal('ACTIVE');
      Object.assign(balancer, { provisioning_status, description });
      await run.converge();
    });
  }

  life('is held for only three minutes while Octavia is down', dayTwo, async (run) => {
    await withControlPlane(run, { old: 'az1', new: 'az2' });
    run.choose = ({ service }) => (service === 'load-balancer' ? refuse(503) : undefined);
    await run.cluster.removeMachine('old');
    await run.wait(30_000);
    expect(await hasHook(run, 'old')).to.equal(true);
    await run.until(async () => expect(await hasHook(run, 'old')).to.equal(false));
    await run.until(() => expect(run.rig.events.join()).to.include('MemberNotRemoved'));
    run.choose = () => undefined;
    await run.converge();
  });
});

describe('A limited cluster', () => {
  life('loses no rule in a move', dayTwo, async (run) => {
    await withControlPlane(run, { m: 'az1' });
    expect(await createsAndDeletes(run, () => restore(run))).to.eql([]);
  });

  life("has its listener's timeouts and its monitor's probe repaired", dayTwo, async (run) => {
    await withControlPlane(run, { m: 'az1' });
    const [{ id, default_pool_id, timeout_client_data }] = run.all('listeners', { protocol_port: 6443 });
    const monitor = () => run.one('monitors', { pool_id: default_pool_id });
    const put = (path, body) => run.rig.cloud.call('load-balancer', 'PUT', `/lbaas/${path}`, body);
    put(`listeners/${id}`, { listener: { timeout_client_data: 1000 } });
    await run.until(() => expect(run.one('listeners', { id })).to.include({ timeout_client_data }));
    await run.wait(10_000);
    put(`healthmonitors/${monitor().id}`, { healthmonitor: { url_path: '/livez', expected_codes: '401' } });
    await run.until(() => expect(monitor()).to.include({ url_path: '/readyz', expected_codes: '200' }));
    await run.until(() =>
      expect(run.rig.events.join()).to.include('had other timeouts').and.include('had other settings'),
    );
  });

  life(
    'gets a TCP monitor, once, from a provider that refuses HTTPS',
    { features: { endpoint: 'load balancer' } },
    async (run) => {
      await up(run);
      run.choose = ({ body }) => (body?.healthmonitor?.type === 'HTTPS' ? refuse(501) : undefined);
      await run.rig.patch('OpenStackCluster', 'demo', {
        spec: { apiServer: { managedLoadBalancer: { monitor: { readyz: true } } } },
      });
      await run.condition('OpenStackCluster', 'demo', 'LoadBalancerSynced', 'True', 'ReadyzNotSupported');
      expect(run.one('monitors').type).to.equal('TCP');
      expect(await createsAndDeletes(run, () => restore(run))).to.eql([]);
    },
  );
});

describe("An edit of a machine's security groups", () => {
  const edit = (run, securityGroups) => run.rig.patch(MACHINE, 'm', { spec: { securityGroups } });

  life('is followed although it is made in the middle of a move', {}, async (run) => {
    for (const name of ['first', 'second']) addGroup(run, name);
    await up(run, { spec: { securityGroups: [named('first')] } });
    await restore(run, () => edit(run, [named('second')]));
    await run.until(() => expect(groupsOf(run)).to.have.members(['worker', 'second']));
  });

  life('gives a port that would have none the default group', {}, async (run) => {
    addGroup(run, 'first');
    await up(run, { spec: { securityGroups: [named('first')] } }, { managedSecurityGroups: undefined });
    await edit(run, null);
    await run.until(() => expect(groupsOf(run)).to.eql(['default']));
  });

  life(
    'is not inferred from a filter that has come to match more since an earlier release',
    { release: FIRST_RELEASE },
    async (run) => {
      addGroup(run, 'first');
      await up(run, { spec: { securityGroups: [{ filter: { description: 'ops' } }] } });
      await run.rig.whileStopped(() => addGroup(run, 'second'));
      await run.wait(120_000);
      expect(groupsOf(run)).to.have.members(['worker', 'first']);
      await edit(run, null);
      await run.until(() => expect(groupsOf(run)).to.eql(['worker']));
    },
  );
});

describe('The fallback to another flavor', () => {
  const spec = { flavor: named('huge'), fallbackFlavors: [named('vast'), named('m1.small')] };
  const addFlavors = ({ rig }) => ['huge', 'vast'].map((name) => rig.cloud.addFlavor({ name, ...TOO_LARGE }));
  const failedFlavorsOf = async ({ rig }, name) => (await rig.get(MACHINE, name)).status.resolved.failedFlavors;

  life('tries a flavor again a few minutes after it has failed', {}, async (run) => {
    addFlavors(run);
    await up(run, { spec });
    await run.cluster.addMachine('soon', { spec });
    await run.wait(200_000);
    await run.cluster.addMachine('later', { spec });
    await run.converge();
    const failed = await Promise.all(['m', 'soon', 'later'].map((name) => failedFlavorsOf(run, name)));
    expect(failed).to.eql([['huge', 'vast'], undefined, ['huge', 'vast']]);
  });

  life('ends with the last flavor, and names them all', {}, async (run) => {
    addFlavors(run);
    await run.cluster.create();
    await run.cluster.addMachine('m', { spec: { ...spec, fallbackFlavors: [named('vast')] } });
    await run.until(async () =>
      expect((await conditionOf(run, [MACHINE, 'm'], 'Ready')).message).to.include('any of huge, vast'),
    );
    expect(await createsAndDeletes(run, () => run.wait(300_000))).to.eql([]);
  });

  life('creates the volumes again where Nova cannot keep them', { cloud: { maxMicroversion: 79 } }, async (run) => {
    addFlavors(run);
    await run.cluster.create();
    await run.cluster.addMachine('m', { spec, volumes: ['root'] });
    await run.converge();
    expect(run.rig.cloudWrites.filter((write) => write.startsWith('volume POST /volumes m-root'))).to.have.length(3);
  });

  life('leaves a server that has booted alone', {}, async (run) => {
    await up(run, { spec: { fallbackFlavors: [named('m1.medium')] } });
    const { id } = run.one('servers');
    const fail = () => {
      run.rig.cloud.setServerState(id, 'ERROR', 'No valid host was found.');
      run.rig.cloud.state.servers.update(run.rig.cloud.state.servers.get(id), { host: null, hostId: '' });
    };
    expect(await createsAndDeletes(run, () => restore(run, fail))).to.eql([]);
  });

  life("is the bastion's too, whose server an edit of the list does not replace", {}, async (run) => {
    addFlavors(run);
    await up(run, undefined, { bastion: { spec: machineSpec(spec) } });
    await run.condition('OpenStackCluster', 'demo', 'BastionReady');
    expect(run.one('servers').flavor.name).to.equal('m1.small');
    const edit = () =>
      run.rig.patch('OpenStackCluster', 'demo', { spec: { bastion: { spec: { fallbackFlavors: null } } } });
    expect(await createsAndDeletes(run, edit)).to.eql([]);
  });
});

describe('HostShared', () => {
  const NAMES = ['a', 'b', 'c'];
  const marked = async (run) => {
    const conditions = await Promise.all(NAMES.map((name) => conditionOf(run, ['Machine', name], 'HostShared')));
    return NAMES.filter((_, index) => conditions[index].status === 'True');
  };
  const expectMarked = (run, count) => run.until(async () => expect(await marked(run)).to.have.length(count));

  life('is taken back while a server is down, and while the cloud cannot be seen', {}, async (run) => {
    await run.cluster.create();
    for (const name of NAMES) await run.cluster.addMachine(name, { controlPlane: true, zone: 'az1' });
    await run.converge();
    expect(await marked(run), 'without Ready Nodes').to.eql([]);
    for (const name of NAMES) await markNodeReady(run, name);
    await expectMarked(run, 1);

    const [chosen] = await marked(run);
    const { id } = run.one('servers', { name: NAMES.find((name) => name !== chosen) });
    run.rig.cloud.setServerState(id, 'SHUTOFF');
    await expectMarked(run, 0);
    run.rig.cloud.setServerState(id, 'ACTIVE');
    await expectMarked(run, 1);

    run.choose = ({ service }) => (service === 'compute' ? refuse(503) : undefined);
    await expectMarked(run, 0);
    run.choose = () => undefined;
    await expectMarked(run, 1);
  });
});
