// The damage sweep: each kind of cloud resource, harmed in each way, at the default intervals and with no resync.
import { expect } from 'chai';
import { kindsOf } from '#cloud/kinds/kinds.js';
import { setStatus } from '#hack/sim/octavia/parts.js';
import { KINDS } from '#hack/sim/resources.js';
import { openStack } from '#openstack/client.js';
import { casesOf, DAMAGE } from '../support/damage/cases.js';
import { CLUSTER, MACHINE, projectOf } from '../support/damage/project.js';
import { EVERY_FEATURE, VOLUMES } from './cluster.js';
import { life, untilJustAfterPoll, up } from './life.js';

/** Keystone's state is not a region's. */
const ALL_KINDS = [...KINDS, 'applicationCredentials'];
const LIMIT_MS = 90_000;

function openProject({ rig, cluster }) {
  const { cloud } = rig;
  return projectOf({
    call: async (...request) => cloud.call(...request),
    object: (kind, name) => rig.get(kind, name),
    asOperator: (service, method, path, body) => cloud.call(service, method, path, body, { project: 'admin' }),
    addImage: () => cloud.addImage({ name: 'another' }).id,
    deleteCredential: (id) => cloud.identity.credentials.delete(id),
    canWorkloadLogIn: () => !cluster.workload.isLockedOut,
    allocateAsOperator(floatingip) {
      const denied = cloud.settings.deniedPolicies.splice(0);
      const answer = cloud.call('network', 'POST', '/floatingips', { floatingip });
      cloud.settings.deniedPolicies.push(...denied);
      return answer.floatingip;
    },
    force(table, id, status) {
      const row = cloud.state[table].get(id);
      if (table === 'servers') return cloud.setServerState(id, status);
      if (!row.loadbalancer_id) return cloud.state[table].update(row, { status });
      // A provider reports on a part and on its load balancer together.
      setStatus(cloud.state, cloud.state.loadBalancers.get(row.loadbalancer_id), 'ACTIVE');
      return setStatus(cloud.state, row, status);
    },
  });
}

async function conditionsOf({ rig }, owner) {
  return (await rig.get(...owner)).status.conditions;
}

/** As `run.until`, but it fails if that takes more than 90 seconds of the rig's time. */
async function inTime(run, attempt) {
  const deadline = run.rig.clock.now() + LIMIT_MS;
  for (;;) {
    await run.wait(Math.min(2500, deadline - run.rig.clock.now()));
    try {
      return await attempt();
    } catch (error) {
      if (run.rig.clock.now() >= deadline) throw error;
    }
  }
}

async function expectAllWell(run) {
  for (const owner of [CLUSTER, MACHINE]) {
    const unmet = (await conditionsOf(run, owner)).filter(
      ({ type, status }) => (type === 'Paused') === (status === 'True'),
    );
    expect(unmet.map(({ type, message }) => `${type}: ${message}`).join('; ')).to.equal('');
  }
}

async function tryCase(run, { harm, repaired, named, about, mend, warned, refused, cleanUp }) {
  const { rig } = run;
  const c = await openProject(run);
  if (refused) return expect(await harm(c).catch(({ status }) => status)).to.equal(409);
  await untilJustAfterPoll(run);
  const earlier = rig.events.length;
  const expectEvent = (reason) =>
    expect(rig.events.slice(earlier).join('\n')).to.match(new RegExp(`^${reason}: `, 'm'));
  await harm(c);

  if (warned) await inTime(run, () => expectEvent(warned));
  if (repaired) {
    await inTime(run, async () => {
      expect(Boolean(await repaired(c)), 'is repaired').to.equal(true);
      expectEvent('Repaired');
    });
  }
  if (named) {
    const [kind, name, type] = named;
    const expectNamed = async () => {
      const condition = (await conditionsOf(run, [kind, name])).find((each) => each.type === type);
      expect(condition?.status, type).to.equal('False');
      for (const text of about(c)) expect(condition.message).to.include(text);
    };
    await inTime(run, expectNamed);
    // Neither the next polls nor a new manager may forget it.
    await run.wait(LIMIT_MS);
    await expectNamed();
    rig.kill();
    await run.wait(LIMIT_MS);
    await expectNamed();
    if (!mend) return;
    await mend(c);
  }
  await run.until(() => expectAllWell(run));
  await cleanUp?.(c);
}

/** The cases that leave the cluster working share one. */
function groupsOf(cases) {
  const isLast = ({ named, mend, isLast }) => isLast || (named && !mend);
  const endpoints = new Set(cases.map(({ endpoint }) => endpoint));
  const shared = [...endpoints].map((endpoint) => cases.filter((each) => each.endpoint === endpoint && !isLast(each)));
  return [...shared.filter(({ length }) => length > 0), ...cases.filter(isLast).map((each) => [each])];
}

describe('Damage is repaired or named within 90 seconds', () => {
  it('for every kind that the manager or the simulated cloud has', () => {
    const ofManager = Object.keys(kindsOf(openStack({}), '', { now: () => 0 })).map((name) => `${name}s`.toLowerCase());
    expect(DAMAGE).to.have.keys(ALL_KINDS);
    expect(KINDS.map((kind) => kind.toLowerCase())).to.include.members(ofManager);
  });

  for (const group of ALL_KINDS.flatMap((kind) => groupsOf(casesOf(kind)))) {
    const features = { ...EVERY_FEATURE, ...group[0].features, endpoint: group[0].endpoint };
    life(group.map(({ title }) => title).join(', '), { features }, async (run) => {
      await up(run);
      // A port takes only one floating IP.
      const pool = features.endpoint !== 'floating IP';
      await run.cluster.addMachine('m', { controlPlane: true, volumes: VOLUMES, trunk: true, pool });
      await run.until(() => run.one('floatingIPs', { port_id: run.one('ports', { name: 'm-0' }).id }));
      await run.wait(20_000);
      for (const each of group) {
        run.rig.note(`the test tries: ${each.title}`);
        await tryCase(run, each).catch((error) => {
          throw new Error(`${each.title}: ${error.message}`, { cause: error });
        });
      }
    });
  }
});

describe('A change to the load balancer', () => {
  async function eventsAfter(run, action) {
    await up(run, { controlPlane: true });
    const earlier = run.rig.events.length;
    await action();
    await run.wait(2 * LIMIT_MS);
    await expectAllWell(run);
    const events = run.rig.events.slice(earlier);
    return events.flatMap((event) => /^(\w+): .* had no (\w+)/.exec(event)?.slice(1).join(' ') ?? []);
  }
  const balanced = { features: { endpoint: 'load balancer' } };

  life('is a repair to its end, although the conditions have turned False', balanced, async (run) => {
    const deletePool = () => run.rig.cloud.call('load-balancer', 'DELETE', `/lbaas/pools/${run.one('pools').id}`);
    expect(await eventsAfter(run, deletePool)).to.have.members(['Repaired pool', 'Repaired health', 'Repaired member']);
  });

  life('leaves its event again when the same damage is done twice', balanced, async (run) => {
    const deleteMonitor = () =>
      run.rig.cloud.call('load-balancer', 'DELETE', `/lbaas/healthmonitors/${run.one('monitors').id}`);
    const events = await eventsAfter(run, async () => {
      deleteMonitor();
      await run.wait(2 * LIMIT_MS);
      deleteMonitor();
    });
    expect(events).to.eql(['Repaired health', 'Repaired health']);
  });

  life("is an update to its end, on the machines too, if the cluster's spec asked for it", balanced, async (run) => {
    const spec = { apiServer: { managedLoadBalancer: { additionalPorts: [8443] } } };
    const events = await eventsAfter(run, () => run.rig.patch(...CLUSTER, { spec }));
    expect(events).to.have.members(['Updated listener', 'Updated pool', 'Updated health', 'Updated member']);
  });
});
