// How the steps of one reconciler affect each other.
import { expect } from 'chai';
import { accountIn } from '#hack/lab/openstack-api.js';
import { refuse } from '#hack/proxy/faults.js';
import * as manifests from '../support/manifests.js';
import { life, up } from './life.js';

const CLUSTER = 'OpenStackCluster';
const MACHINE = 'OpenStackMachine';
const POOL = 'OpenStackFloatingIPPool';
const BALANCED = { features: { endpoint: 'load balancer' } };

const editCluster = ({ rig }, spec) => rig.patch(CLUSTER, 'demo', { spec });
const addPort = (run) => editCluster(run, { apiServer: { managedLoadBalancer: { additionalPorts: [8443] } } });

/** Leaves the bastion's step failing, with the longest back-off. */
async function misspellBastionFlavor(run) {
  const spec = manifests.machineSpec({ flavor: manifests.named('m1.smal') });
  await editCluster(run, { bastion: { enabled: true, spec } });
  await run.condition(CLUSTER, 'demo', 'BastionReady', 'False', 'ReferenceNotFound');
  await run.wait(180_000);
}

describe('A step', () => {
  life('does not run when a step that it needs has gone wrong', BALANCED, async (run) => {
    await up(run, { controlPlane: true });
    run.rig.cloud.call('compute', 'DELETE', `/servers/${run.one('servers').id}`);
    await run.condition(MACHINE, 'm', 'InstanceReady', 'False', 'InstanceDeleted');
    await addPort(run);
    await run.wait(60_000);
    expect(run.all('listeners')).to.have.length(2);
    expect(run.all('members').map(({ protocol_port }) => protocol_port)).to.eql([6443]);
    await run.condition(MACHINE, 'm', 'APIServerIngressReady', 'Unknown', 'InstanceDeleted');
  });

  life(
    'has its own count of failures, so one 503 beside a misspelt bastion leaves the cluster Ready',
    {},
    async (run) => {
      await up(run);
      await misspellBastionFlavor(run);
      let refused = 0;
      run.choose = ({ method, path }) =>
        method === 'POST' && path === '/security-group-rules' && refused++ === 0 ? refuse(503) : undefined;
      const isUnready = ({ type, status }) => type === 'Ready' && status !== 'True';
      run.forbid = ({ route, body }) =>
        route.startsWith('/openstackclusters') &&
        statusIn(body)?.conditions?.some(isUnready) &&
        'says that it is not Ready';

      const rule = { name: 'web', direction: 'ingress', protocol: 'tcp', portRangeMin: 80, portRangeMax: 80 };
      await editCluster(run, { managedSecurityGroups: { workerNodesSecurityGroupRules: [rule] } });
      await run.until(() => run.one('rules', { port_range_min: 80 }));
      expect(refused).to.be.above(1);
      run.forbid = () => undefined;
    },
  );

  life(
    'keeps its requeue while another step backs off, and does not cut that back-off short',
    BALANCED,
    async (run) => {
      await up(run);
      await misspellBastionFlavor(run);
      let lookUps = 0;
      run.choose = ({ path }) => void (path.startsWith('/flavors') && lookUps++);
      await addPort(run);
      // A listener, a pool and a monitor take Octavia two seconds each.
      await run.wait(15_000);
      expect(run.all('monitors')).to.have.length(2);
      expect(lookUps).to.be.at.most(2);
    },
  );

  life(
    "follows an edit of a pool's network that was made while the login failed",
    { features: { endpoint: 'floating IP', pool: true } },
    async (run) => {
      const { rig } = run;
      await up(run);
      const setPassword = (auth) => {
        const { stringData } = manifests.credentials(accountIn(rig.cloud.cloudsYaml(['demo']), 'demo'), { auth });
        return rig.patch('Secret', manifests.identityRef.name, { stringData });
      };
      await setPassword({ password: 'wrong', application_credential_secret: 'wrong' });
      await run.condition(POOL, 'pool', 'Ready', 'False', 'OpenStackAuthenticationFailed');

      const network = { name: 'public-2', 'router:external': true };
      const { id } = rig.cloud.call('network', 'POST', '/networks', { network }, { project: 'admin' }).network;
      await rig.patch(POOL, 'pool', { spec: { floatingIPNetwork: { id } } });
      await run.wait(10_000);
      await setPassword();
      await run.condition(POOL, 'pool', 'Ready');
      expect((await rig.get(POOL, 'pool')).status.floatingIPNetwork.id).to.equal(id);
    },
  );

  life(
    "that was skipped runs at the resync, and finds that the user's subnet has been deleted",
    { syncPeriodMs: 120_000 },
    async (run) => {
      const { cloud } = run.rig;
      const { network } = cloud.call('network', 'POST', '/networks', { network: { name: 'theirs' } });
      const { subnet } = cloud.call('network', 'POST', '/subnets', {
        subnet: { network_id: network.id, cidr: '10.9.0.0/24', ip_version: 4 },
      });
      await up(run, undefined, { managedSubnets: undefined, subnets: [{ id: subnet.id }] });
      cloud.call('network', 'DELETE', `/networks/${network.id}`);
      expect(await run.condition(CLUSTER, 'demo', 'NetworkReady', 'False', 'ReferenceNotFound')).to.include(network.id);
    },
  );
});

describe('While 70 machines come and go at once', () => {
  const names = Array.from({ length: 70 }, (_, index) => `m${index}`);

  life(
    'no status, label or event is put off or runs ahead',
    { cloud: { buildMs: 30_000, deleteMs: 30_000 } },
    async (run) => {
      const { rig } = run;
      rig.cloud.setQuota('demo', { instances: -1, cores: -1, ram: -1, port: -1 });
      await up(run);
      const storedHosts = new Map();
      run.forbid = ({ route, path, body }) => {
        const name = path.match(/machines\/(m\d+)/)?.[1];
        const status = route.startsWith('/openstackmachines') ? statusIn(body) : undefined;
        if (status) storedHosts.set(name, status.hostID);
        const isSynced = status?.conditions?.some(({ type, status }) => type === 'TagsSynced' && status === 'True');
        if (isSynced && !run.one('ports', { name: `${name}-0` }).tags.includes('team=web'))
          return 'says TagsSynced too early';
        const host = body?.metadata?.labels?.['topology.openstack.org/host-id'];
        return host && host !== storedHosts.get(name) && 'is ahead of status.hostID';
      };
      const expectAll = async (status, reason) => {
        await run.wait(5000);
        for (const name of names) {
          const ready = (await rig.get(MACHINE, name)).status?.conditions?.find(({ type }) => type === 'Ready');
          expect(ready ?? {}, name).to.include({ status, reason });
        }
      };

      for (const name of names) await run.cluster.addMachine(name, {});
      await expectAll('False', 'InstanceNotReady');
      await run.converge();
      expect(storedHosts.size).to.equal(names.length);
      expect(rig.events.filter((event) => event.startsWith('Created: Created server'))).to.have.length(names.length);
      run.forbid = () => undefined;
      for (const name of names) await run.cluster.removeMachine(name);
      await expectAll('False', 'Deleting');
    },
  );
});

/** The status that a write of the manager's stores, if it stores one. */
function statusIn(body) {
  return Array.isArray(body) ? body.find(({ path }) => path === '/status')?.value : body?.status;
}
