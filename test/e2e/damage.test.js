// A sample of the damage sweep, on a real cloud. test/faults/damage.test.js has all of it, at the default intervals.
import { expect } from 'chai';
import { signIn } from '#hack/lab/openstack-api.js';
import { hasAdministrator } from '../support/clouds.js';
import { casesOf, DAMAGE } from '../support/damage/cases.js';
import { CLUSTER, MACHINE, projectOf } from '../support/damage/project.js';
import { GROUP, identityRef, infrastructure, machineSpec } from '../support/manifests.js';
import { scenario, story } from '../support/scenario.js';

const manager = { args: ['--resource-poll-interval=5s', '--poll-interval=2s', '--sync-period=10h'] };

const MACHINE_SPEC = {
  trunk: true,
  additionalBlockDevices: [{ name: 'etcd', sizeGiB: 1, storage: { type: 'Volume' } }],
  floatingIPPoolRef: { apiGroup: GROUP, kind: 'OpenStackFloatingIPPool', name: 'pool' },
};

const cases = Object.keys(DAMAGE)
  .flatMap(casesOf)
  .filter(({ onLab, endpoint }) => onLab && endpoint === 'load balancer')
  .filter(({ needsOperator }) => hasAdministrator || !needsOperator);
const isForGood = ({ named, mend, isLast }) => Boolean(isLast || (named && !mend));

function openProject(t) {
  const send = async (api, service, method, path, body) => {
    const answer = await api.request(service, method, path, { body });
    if (answer.status < 300) return answer.body;
    throw Object.assign(new Error(`${method} ${path}: ${JSON.stringify(answer.body)}`), { status: answer.status });
  };
  return projectOf({
    // Octavia takes one change at a time, and the manager may be making one.
    call: (service, ...request) =>
      service === 'load-balancer'
        ? t.eventually(() => send(t.api, service, ...request))
        : send(t.api, service, ...request),
    object: (kind, name) => t.get(kind, name),
    allocateAsOperator: (fields) =>
      t.admin.create('network', '/floatingips', 'floatingip', { ...fields, project_id: t.api.projectId }),
    async addImage() {
      const { id } = await t.api.post('image', '/images', {
        name: 'another',
        disk_format: 'raw',
        container_format: 'bare',
      });
      t.defer(() => t.api.remove('image', `/images/${id}`));
      const headers = { 'content-type': 'application/octet-stream' };
      expect(
        (await t.api.request('image', 'PUT', `/images/${id}/file`, { body: Buffer.from('image'), headers })).status,
      ).to.equal(204);
      return id;
    },
  });
}

const expectAllWell = (t) =>
  t.eventually(async () => {
    for (const owner of [CLUSTER, MACHINE]) {
      const { conditions } = (await t.get(...owner)).status;
      expect(conditions.filter(({ type, status }) => (type === 'Paused') === (status === 'True'))).to.eql([]);
    }
  });

async function tryCase(t, { harm, repaired, named, about, mend, warned, refused, cleanUp }) {
  const c = await openProject(t);
  if (refused) return expect(await harm(c).catch(({ status }) => status)).to.equal(409);
  const eventsOf = async (reason) => (await t.list('Event')).filter((event) => event.reason === reason).length;
  const reason = warned ?? 'Repaired';
  const earlier = await eventsOf(reason);
  // The manager may undo the first request of a harm before the second, which Neutron then refuses.
  await t.eventually(() => harm(c));

  if (warned || repaired) await t.eventually(async () => expect(await eventsOf(reason), reason).to.be.above(earlier));
  if (repaired) await t.eventually(async () => expect(Boolean(await repaired(c)), 'is repaired').to.equal(true));
  if (named) {
    for (const text of about(c)) await t.condition(...named, 'False', text);
    if (!mend) return;
    await t.eventually(() => mend(c));
  }
  await expectAllWell(t);
  await cleanUp?.(c);
}

// Each cluster takes a share of the cases that can be mended, and ends with one that cannot.
const lastCases = cases.filter(isForGood);
for (const [index, last] of lastCases.entries()) {
  const share = cases
    .filter((each) => !isForGood(each))
    .filter(({ needsAmphora }, place) => (needsAmphora ? 0 : place % lastCases.length) === index);

  story(
    `damage to cluster ${index + 1} of ${lastCases.length} is repaired or named`,
    { manager, long: true },
    (step) => {
      let before;

      step('it comes up', async (t) => {
        before = await t.snapshot();
        await t.apply(infrastructure('OpenStackFloatingIPPool', 'pool', { identityRef, reclaimPolicy: 'Delete' }));
        const spec = {
          apiServer: { managedLoadBalancer: { provider: index % 2 === 0 ? 'amphora' : 'ovn' } },
          bastion: { enabled: true, spec: machineSpec() },
          managedServerGroups: { controlPlane: { policy: 'soft-anti-affinity' } },
        };
        await t.cluster(spec, { labels: { team: 'web' } });
        await t.machine('m', MACHINE_SPEC, { controlPlane: true });
        await expectAllWell(t);
      });

      for (const each of [...share, last]) step(each.title, (t) => tryCase(t, each));

      step('it leaves nothing', async (t) => {
        await t.delete('Cluster', 'demo');
        await t.delete('OpenStackFloatingIPPool', 'pool');
        expect(await t.snapshot()).to.eql(before);
      });
    },
  );
}

if (hasAdministrator) {
  scenario('the loss of the role member, for which Neutron hides everything, is no damage', { manager }, async (t) => {
    await t.cluster();
    const { id } = (await t.machine('m')).status.resources.ports[0];
    // The services remember a token's roles for some minutes.
    const logInAgain = () => t.manager.stop().then(() => t.manager.start());
    const roles = `/projects/${t.api.projectId}/users/${t.api.userId}/roles`;
    const held = await t.admin.list('identity', roles, 'roles');
    const unrelated = await t.admin.create('identity', '/roles', 'role', { name: t.namespace });
    t.defer(() => t.admin.remove('identity', `/roles/${unrelated.id}`));
    await t.admin.put('identity', `${roles}/${unrelated.id}`);
    for (const role of held) await t.admin.remove('identity', `${roles}/${role.id}`);
    try {
      expect((await (await signIn(t.api.account)).request('network', 'GET', `/ports/${id}`)).status).to.equal(404);
      await logInAgain();
      for (const owner of [CLUSTER, MACHINE]) {
        await t.condition(...owner, 'CloudReachable', 'False', 'ask the cloud');
        await t.condition(...owner, 'Ready');
      }
      await t.condition(...CLUSTER, 'NetworkReady', 'Unknown', "Neutron's policy");
    } finally {
      for (const role of held) await t.admin.put('identity', `${roles}/${role.id}`);
    }
    await logInAgain();
    await expectAllWell(t);
  });
}
