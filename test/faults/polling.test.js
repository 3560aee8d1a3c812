// How often the manager asks the cloud.
import { expect } from 'chai';
import { conditionOf, life, requestsIn, untilJustAfterPoll, up } from './life.js';

const CLUSTER = ['OpenStackCluster', 'demo'];
const MACHINE = ['OpenStackMachine', 'm'];
const BALANCED = { features: { endpoint: 'load balancer' } };
const MINUTE = 60_000;

const CHECK = { metadata: { annotations: { 'infrastructure.cluster.x-k8s.io/check': '1' } } };

const isServerList = ({ path }) => path === '/servers/detail';

describe('A wait that goes on too long says so, and is polled less often:', () => {
  async function expectSlowWait(run, owner, reason, matches, words) {
    await run.condition(...owner, 'Ready', 'False', reason);
    const first = await requestsIn(run, 10 * MINUTE, matches);
    await run.wait(MINUTE);
    const { message } = await conditionOf(run, owner, 'Ready');
    for (const word of [...words, 'over 10 minutes', "ask the cloud's operator"]) expect(message).to.include(word);
    expect(run.rig.events).to.include(`${reason}: ${message}`);
    return { first: first.length, later: (await requestsIn(run, 10 * MINUTE, matches)).length };
  }

  life('a build', { cloud: { buildMs: 600 * MINUTE } }, async (run) => {
    await up(run);
    await run.cluster.addMachine('m', {});
    const { first, later } = await expectSlowWait(run, MACHINE, 'InstanceNotReady', isServerList, ['build', 'Nova']);
    expect(first).to.be.at.most(100);
    expect(later).to.be.at.most(61);
  });

  life('a load balancer', BALANCED, async (run) => {
    const { settings } = run.rig.cloud;
    await run.wait(5000);
    settings.loadBalancerMs = 22 * MINUTE;
    await run.cluster.create();
    const toOctavia = ({ service }) => service === 'load-balancer';
    const { first, later } = await expectSlowWait(run, CLUSTER, 'WaitingForLoadBalancer', toOctavia, [
      'PENDING_CREATE',
    ]);
    expect(first).to.be.at.most(80);
    expect(later).to.be.at.most(30);
    settings.loadBalancerMs = 2000;
  });

  life('a volume', { cloud: { volumeMs: 22 * MINUTE } }, async (run) => {
    await up(run);
    await run.cluster.addMachine('m', { volumes: ['root'] });
    const toCinder = ({ service }) => service === 'volume';
    const { first, later } = await expectSlowWait(run, MACHINE, 'WaitingForVolume', toCinder, ['Cinder']);
    expect(first).to.be.at.most(80);
    expect(later).to.be.at.most(30);
    run.rig.cloud.settings.volumeMs = 1500;
  });
});

describe('At rest', () => {
  const features = { endpoint: 'load balancer', bastion: true, serverGroups: true, pool: true };

  for (const [machines, pageSize] of [
    [1, 1000],
    [3, 1000],
    [6, 10],
  ]) {
    const title = `${machines} machines with every feature, in pages of ${pageSize}, cost at most 150 requests in 10 minutes`;
    life(title, { features, syncPeriodMs: 10 * MINUTE, cloud: { pageSize } }, async (run) => {
      await up(run);
      for (let index = 0; index < machines; index++)
        await run.cluster.addMachine(`m${index}`, {
          controlPlane: true,
          volumes: ['root', 'etcd'],
          trunk: true,
          pool: true,
        });
      await run.converge();
      await run.wait(3 * MINUTE);
      const requests = await requestsIn(run, 10 * MINUTE);
      console.log(`      measured: ${requests.length} requests`);
      expect(requests.length, requests.toSorted().join('\n')).to.be.at.most(150);
      expect(requests.filter((request) => !request.startsWith('GET'))).to.eql([]);
    });
  }
});

describe('The annotation infrastructure.cluster.x-k8s.io/check', () => {
  life('has an object checked against the cloud at once', BALANCED, async (run) => {
    const { rig } = run;
    await up(run, { controlPlane: true });
    await run.wait(2 * MINUTE);
    await untilJustAfterPoll(run);
    rig.cloud.call('network', 'DELETE', `/security-group-rules/${run.one('rules', { port_range_min: 6443 }).id}`);
    const { id, pool_id } = run.one('members');
    rig.cloud.call('load-balancer', 'DELETE', `/lbaas/pools/${pool_id}/members/${id}`);
    await run.wait(3000);
    for (const owner of [MACHINE, CLUSTER]) await rig.patch(...owner, CHECK);
    await run.wait(5000);
    run.one('rules', { port_range_min: 6443 });
    expect(run.one('members').id).not.to.equal(id);
    expect(rig.events.filter((event) => event.startsWith('Checked: '))).to.have.length(2);
  });

  for (const owner of [MACHINE, CLUSTER]) {
    life(
      `on an ${owner[0]} finds a change that has not moved the load balancer's updated_at`,
      BALANCED,
      async (run) => {
        await up(run, { controlPlane: true });
        await run.wait(3 * MINUTE);
        run.rig.cloud.state.members.get(run.one('members').id).weight = 0;
        await run.rig.patch(...owner, CHECK);
        await run.wait(5000);
        expect((await conditionOf(run, MACHINE, 'APIServerIngressReady')).message).to.include('weight 0');
        expect((await conditionOf(run, CLUSTER, 'APIEndpointReady')).message).to.include('no member in service');
      },
    );
  }
});

describe('An edit that the load balancer provider does not support', () => {
  const onOvn = { ...BALANCED, cloud: { loadBalancerProviders: ['ovn'] }, syncPeriodMs: MINUTE };
  const allow = (cidr) => ({ spec: { apiServer: { managedLoadBalancer: { allowedCIDRs: cidr && [cidr] } } } });

  life('is sent once, and again only after another edit or a check', onOvn, async (run) => {
    await up(run);
    for (const edit of [allow('192.0.2.0/24'), allow('198.51.100.0/24'), CHECK]) {
      const { choose } = run;
      let sent = 0;
      run.choose = ({ method, route }) => void (sent += Number(method === 'PUT' && route.includes('listeners')));
      await run.rig.patch(...CLUSTER, edit);
      await run.wait(5 * MINUTE);
      run.choose = choose;
      expect([sent, (await conditionOf(run, CLUSTER, 'LoadBalancerSynced')).reason]).to.eql([1, 'NotSupported']);
    }
    await run.rig.patch(...CLUSTER, allow(null));
    await run.condition(...CLUSTER, 'LoadBalancerSynced', 'True');
  });
});

describe('The console of a machine without a Node', () => {
  const isAction = ({ route }) => route === '/servers/{id}/action';

  life(
    'is read after the delay, then ever less often, and on request',
    { nodeDiagnosisDelayMs: 5 * MINUTE },
    async (run) => {
      await up(run, {});
      const reads = async (minutes) => (await requestsIn(run, minutes * MINUTE, isAction)).length;
      expect(await reads(4)).to.equal(0);
      expect(await reads(6)).to.be.within(3, 5);
      expect(await reads(30)).to.be.within(5, 7);
      expect(run.rig.events.filter((event) => event.startsWith('CauseUnknown: '))).to.have.length(1);

      run.rig.cloud.settings.consoleOf = () => 'No DHCPOFFERS received.';
      await run.rig.patch(...MACHINE, CHECK);
      await run.wait(2000);
      expect((await conditionOf(run, MACHINE, 'NodeJoined')).reason).to.equal('NoDHCPLease');
    },
  );
});
