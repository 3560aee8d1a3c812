// What many clusters cost when each has its own credential, and what becomes of the others when one credential fails.
import { expect } from 'chai';
import { countBy, range } from 'es-toolkit';
import { refuse } from '#hack/proxy/faults.js';
import { registry } from '#runtime/metrics.js';
import { fleetTest } from './fleet.js';

const MINUTE = 60_000;
const FOUR = ['a', 'b', 'c', 'd'];

const names = (count) => range(count).map((index) => `c${index}`);
const isLogin = ({ path }) => path === '/auth/tokens';
const isWrite = (request) => request.method !== 'GET' && !isLogin(request);
const isServerList = ({ path }) => path === '/servers/detail';
const tally = (requests) => JSON.stringify(countBy(requests, ({ method, route }) => `${method} ${route}`));

/** Migrates a machine's server, and gives the time until its status has the new host. */
async function migrate(fleet, machine) {
  const before = await fleet.hostOf(machine);
  fleet.cloud.migrate(fleet.server(machine).id);
  return fleet.until(async () => expect(await fleet.hostOf(machine)).not.to.equal(before), 10 * MINUTE);
}

/** Waits for the next poll of the servers. Gives the cluster whose credential it had, which is then the last in line. */
async function nextPoll(fleet) {
  for (;;) {
    const poll = (await fleet.wait(1000)).findLast(isServerList);
    if (poll) return poll.cluster;
  }
}

describe('Clusters with a credential each, in one project,', () => {
  const CLUSTERS = 20;

  fleetTest('cost 150 requests in 10 minutes at rest, and 4 each for a restart', {}, async (fleet) => {
    await fleet.up(names(CLUSTERS), { machines: 2 });
    fleet.kubernetesWrites = 0;
    const atRest = await fleet.wait(10 * MINUTE);
    expect(tally(atRest.filter(({ route }) => route.includes('{id}'))), 'reads by id').to.equal('{}');
    expect(atRest.length, tally(atRest)).to.be.within(100, 150);

    fleet.rig.kill();
    const restart = await fleet.wait(10_000);
    console.log(`      measured: ${atRest.length} requests at rest, and ${restart.length} for the restart`);
    expect(restart.filter(isLogin)).to.have.length(CLUSTERS);
    expect(restart.length, tally(restart)).to.be.at.most(4 * CLUSTERS);
    expect([tally([...atRest, ...restart].filter(isWrite)), fleet.kubernetesWrites]).to.eql(['{}', 0]);
  });

  fleetTest('after a restart, are served first if they have work to do', {}, async (fleet) => {
    const all = names(12);
    await fleet.up(all, { machines: 0 });
    // The objects are queued in the order of their names, in which these two come last.
    const [edited, growing] = ['c8', 'c9'];
    await fleet.rig.whileStopped(async () => {
      await fleet.rig.patch('OpenStackCluster', edited, { spec: { tags: ['edited'] } });
      await fleet.addMachine(growing, 'new');
      fleet.requests.length = 0;
    });
    await fleet.wait(0);
    expect(new Set(fleet.requests.filter(isWrite).map(({ cluster }) => cluster))).to.have.keys(edited, growing);
    expect(fleet.requests.filter(isLogin).length).to.be.below(all.length);
    await fleet.wait(2000);
    expect(fleet.requests.filter(isLogin)).to.have.length(all.length);
  });

  fleetTest('poll with every credential, and write only with their own', {}, async (fleet) => {
    await fleet.up(FOUR);
    fleet.requests.length = 0;
    await fleet.addMachine('b', 'new', { rootVolume: { sizeGiB: 1 } });
    await fleet.condition('OpenStackMachine', 'new', 'Ready');
    await fleet.rig.patch('Cluster', 'b', { metadata: { labels: { team: 'shop' } } });
    await fleet.rig.remove('OpenStackMachine', 'b-0');
    const rule = fleet.cloud.state.rules.all().find(({ security_group_id }) => {
      return fleet.cloud.state.securityGroups.get(security_group_id).name.endsWith('-b-secgroup-worker');
    });
    fleet.cloud.call('network', 'DELETE', `/security-group-rules/${rule.id}`);
    await fleet.wait(2 * MINUTE);

    const writes = fleet.requests.filter(isWrite);
    expect(tally(writes))
      .to.include('POST /servers"')
      .and.include('DELETE /servers')
      .and.include('POST /security-group');
    expect([...new Set(writes.map(({ cluster }) => cluster))]).to.eql(['b']);
    expect(new Set(fleet.requests.filter(isServerList).map(({ cluster }) => cluster))).to.have.keys(FOUR);
  });

  fleetTest('learn nothing more once theirs is revoked, until it is replaced', {}, async (fleet) => {
    await fleet.up(FOUR);
    const revoked = await nextPoll(fleet);
    const machine = `${revoked}-0`;
    const before = await fleet.hostOf(machine);
    fleet.revoke(revoked);
    fleet.cloud.migrate(fleet.server(machine).id);
    await fleet.condition('OpenStackMachine', machine, 'CloudReachable', 'False', 'OpenStackAuthenticationFailed');
    await fleet.wait(MINUTE);
    expect(await fleet.hostOf(machine)).to.equal(before);
    expect(await fleet.conditionOf('OpenStackMachine', machine, 'Ready')).to.include({ status: 'True' });

    await fleet.logInAnew(revoked);
    await fleet.condition('OpenStackMachine', machine, 'CloudReachable');
    expect(await fleet.hostOf(machine)).not.to.equal(before);
  });

  for (const [fault, cause, reason] of [
    ['are revoked', (fleet, name) => fleet.revoke(name), 'OpenStackAuthenticationFailed'],
    [
      'may no longer read servers',
      (fleet, name) => {
        const { choose } = fleet;
        fleet.choose = (request) =>
          request.cluster === name && request.route.startsWith('/servers') ? refuse(403) : choose(request);
      },
      'Forbidden',
    ],
  ]) {
    fleetTest(`miss no poll when the credentials of all the others ${fault}`, {}, async (fleet) => {
      await fleet.up(FOUR);
      const survivor = await nextPoll(fleet);
      const others = FOUR.filter((name) => name !== survivor);
      const reachable = () => fleet.conditionOf('OpenStackMachine', `${survivor}-0`, 'CloudReachable');
      const before = await reachable();
      for (const name of others) cause(fleet, name);
      expect(await migrate(fleet, `${survivor}-0`)).to.be.at.most(10_000);
      for (const name of others)
        await fleet.condition('OpenStackMachine', `${name}-0`, 'CloudReachable', 'False', reason);
      await fleet.wait(2 * MINUTE);
      // Only the message of a refused login names the Secret.
      const unreachable = fleet.rig.events.filter((event) => event.startsWith('CloudUnreachable'));
      expect(unreachable.join()).not.to.include(`Secret ${survivor}`);
      // The time of its last transition is the same too, so it was never False in between.
      expect(await reachable()).to.eql({ ...before, status: 'True' });
    });
  }

  fleetTest('cost one request a poll while all of them are refused, and all say so', {}, async (fleet) => {
    await fleet.up(FOUR);
    fleet.choose = (request) => (isServerList(request) ? refuse(403) : undefined);
    await fleet.wait(MINUTE);
    fleet.kubernetesWrites = 0;
    expect((await fleet.wait(MINUTE)).filter(isServerList).length).to.be.within(5, 7);
    expect(fleet.kubernetesWrites).to.equal(0);
    for (const name of FOUR)
      await fleet.condition('OpenStackMachine', `${name}-0`, 'CloudReachable', 'False', 'Forbidden');
    fleet.choose = () => undefined;
    for (const name of FOUR) await fleet.condition('OpenStackMachine', `${name}-0`, 'CloudReachable');
  });

  fleetTest("do not take on a revoked credential's failure with the one that replaces it", {}, async (fleet) => {
    await fleet.up(['a']);
    fleet.revoke('a');
    await fleet.condition('OpenStackMachine', 'a-0', 'CloudReachable', 'False', 'OpenStackAuthenticationFailed');
    fleet.cloud.setServerState(fleet.server('a-0').id, 'SHUTOFF');
    await fleet.logInAnew('a');
    await fleet.wait(1000);
    expect(await fleet.conditionOf('OpenStackMachine', 'a-0', 'CloudReachable')).to.include({ status: 'True' });
    expect((await fleet.rig.get('OpenStackMachine', 'a-0')).status.instanceState).to.equal('SHUTOFF');
  });
});

describe('Projects that would need more than the budget', () => {
  const PROJECTS = names(12);

  fleetTest('share it evenly, put a busy one first, and say how stale they are', { pollBudget: 1 }, async (fleet) => {
    for (const name of PROJECTS) fleet.cloud.addProject(name);
    await fleet.up(PROJECTS, { projectOf: (name) => name });
    await fleet.wait(4 * MINUTE);
    const atRest = await fleet.wait(10 * MINUTE);
    // Beyond the budget, the resync looks up each project's zones.
    expect(atRest.length, tally(atRest)).to.be.within(580, 600 + 2 * PROJECTS.length);
    const shares = Object.values(countBy(atRest, ({ cluster }) => cluster));
    expect(Math.max(...shares) / Math.min(...shares), String(shares)).to.be.below(1.25);

    const metrics = await registry.metrics();
    const secondsOf = (name) => Number(new RegExp(`^${name}{project="c0".*} (.*)`, 'm').exec(metrics)[1]);
    expect(secondsOf('capo_poll_interval_seconds')).to.be.within(15, 40);
    expect(secondsOf('capo_resource_poll_interval_seconds')).to.be.within(110, 300);

    await fleet.addMachine('c0', 'new');
    expect(await fleet.condition('OpenStackMachine', 'new', 'Ready')).to.be.at.most(6000);
    const polls = countBy((await fleet.wait(MINUTE)).filter(isServerList), ({ cluster }) => cluster);
    expect([polls.c0 >= 5, polls.c1 <= 3], JSON.stringify(polls)).to.eql([true, true]);
    expect(await migrate(fleet, 'c1-0')).to.be.at.most(45_000);
  });

  fleetTest('get no more of it by having credentials with different roles', { pollBudget: 0.15 }, async (fleet) => {
    fleet.cloud.addProject('other');
    const projectOf = (name) => (name === 'c' ? 'other' : 'demo');
    await fleet.up(['a', 'b', 'c'], {
      projectOf,
      rolesOf: { a: new Set(['member']), b: new Set(['member', 'reader']) },
    });
    await fleet.wait(4 * MINUTE);
    const { a, b, c } = countBy((await fleet.wait(20 * MINUTE)).filter(isServerList), ({ cluster }) => cluster);
    expect([a, b], 'each has its own cache').to.satisfy((polls) => polls.every((count) => count > 0));
    expect((a + b) / c, String([a, b, c])).to.be.within(0.75, 1.33);
  });
});

describe("Others' servers and volumes in the project", () => {
  fleetTest('are not read again at rest, while edits of ours are still found', {}, async (fleet) => {
    const { cloud } = fleet;
    const { network } = cloud.call('network', 'POST', '/networks', { network: { name: 'theirs' } });
    cloud.call('network', 'POST', '/subnets', {
      subnet: { network_id: network.id, cidr: '10.64.0.0/16', ip_version: 4 },
    });
    const [[flavor], [image]] = [cloud.state.flavors.all(), cloud.state.images.all()];
    for (const name of range(600).map((index) => `theirs-${index}`)) {
      const server = { name, flavorRef: flavor.id, imageRef: image.id, networks: [{ uuid: network.id }] };
      cloud.call('compute', 'POST', '/servers', { server });
      cloud.call('volume', 'POST', '/volumes', { volume: { name, size: 1 } });
    }
    await fleet.rig.clock.advance(MINUTE);
    await fleet.up(['ours'], { machines: 2, machineSpec: { rootVolume: { sizeGiB: 1 } } });
    await fleet.wait(10 * MINUTE);

    const atRest = await fleet.wait(20 * MINUTE);
    expect(atRest.length, tally(atRest)).to.be.at.most(2 * 150);
    const withTheirs = atRest.filter(({ reply }) => JSON.stringify(reply.body).includes('theirs-'));
    expect(tally(withTheirs)).to.equal('{}');

    const server = fleet.server('ours-1');
    cloud.call('compute', 'DELETE', `/servers/${server.id}/tags/team=web`);
    await fleet.until(() => expect(server.tags).to.include('team=web'), 80_000);
    cloud.state.volumes.update(cloud.state.volumes.where({ name: 'ours-0-root' })[0], { status: 'error' });
    await fleet.condition('OpenStackMachine', 'ours-0', 'VolumesReady', 'False', 'VolumeError');
  });
});
