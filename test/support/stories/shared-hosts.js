import { expect } from 'chai';
import { useApplicationCredential } from '../application-credential.js';
import { documented, documentedCluster } from '../docs.js';
import { machinesIn } from '../inspect.js';
import { deployment, machine } from '../manifests.js';
import { grantRole } from '../seed.js';

const CLUSTER = 'OpenStackCluster';
const MIGRATED = 'LiveMigrationComplete';

const hostsOf = async (t) => new Set((await t.owned('servers')).map(({ hostId }) => hostId));
const idsOf = async (t) => (await t.owned('servers')).map(({ id }) => id).sort();
const reasonsOf = async (t) => (await t.events('demo')).map(({ reason }) => reason);

/** `HostShared` of each Machine, by its name. */
export async function hostShared(t) {
  const conditionOf = ({ status }) => status?.conditions?.find(({ type }) => type === 'HostShared');
  return Object.fromEntries((await t.list('Machine')).map((each) => [each.metadata.name, conditionOf(each)]));
}

export const expectReasons = (t, reasons) =>
  t.eventually(async () => {
    const conditions = await hostShared(t);
    expect(Object.values(conditions).map((each) => each?.reason)).to.have.members(reasons);
    return Object.keys(conditions).find((name) => conditions[name].status === 'True');
  });

export const ONE_CHOSEN = ['HostShared', 'AnotherMachineChosen', 'HostNotShared'];

/** A MachineDeployment stands in for a KubeadmControlPlane, which needs guests. Like that, it replaces what is unhealthy. */
export async function createControlPlane(t, { zone, ...spec }) {
  await t.kubelet();
  const [infrastructure, cluster] = documentedCluster('shared-hosts');
  const [template, machines] = deployment('cp', 3, {}, { zone });
  machines.spec.template.metadata = { labels: { 'cluster.x-k8s.io/control-plane': '' } };
  await t.apply({ ...infrastructure, spec: { ...infrastructure.spec, ...spec } }, cluster, template, machines);
  return machinesIn(t, 'Running', 3);
}

/** As an operator would who empties a host for maintenance. */
async function moveTo(t, name, neighbour) {
  const [{ id }, { id: otherId, hostId }] = [await t.server(name), await t.server(neighbour)];
  if ((await t.server(name)).hostId === hostId) return;
  const host = (await t.admin.get('compute', `/servers/${otherId}`)).server['OS-EXT-SRV-ATTR:host'];
  await t.admin.post('compute', `/servers/${id}/action`, { 'os-migrateLive': { host, block_migration: 'auto' } });
  await t.eventually(async () => expect(await t.server(name)).to.include({ hostId, status: 'ACTIVE' }));
}

/** Servers that are built at the same moment may share a host by chance. */
async function crowd(t, [first, second]) {
  if ((await hostsOf(t)).size === 3) await moveTo(t, first, second);
  expect((await hostsOf(t)).size).to.be.below(3);
}

export async function addHealthCheck(t) {
  const check = documented('shared-hosts').MachineHealthCheck;
  check.spec.checks.unhealthyMachineConditions[0].timeoutSeconds = 0;
  await t.apply(check);
}

/** The new Secret has the manager log in again. */
export async function becomeManager(t) {
  await grantRole(t.admin, t.api, 'manager');
  await useApplicationCredential(t);
}

export function threeHosts(step) {
  let names;

  step('has HostShared True on one machine of two that share a host', async (t) => {
    names = await createControlPlane(t, { controlPlaneLiveMigration: undefined });
    await crowd(t, names);
    await t.condition(CLUSTER, 'demo', 'ControlPlaneSpread', 'False', 'share host');
    await t.eventually(async () =>
      expect(Object.values(await hostShared(t)).filter((each) => each?.status === 'True')).to.have.length(1),
    );
  });

  step('says that a member may not migrate', async (t) => {
    await t.patch(CLUSTER, 'demo', { spec: { controlPlaneLiveMigration: true } });
    const { reason } = await t.condition(CLUSTER, 'demo', MIGRATED, 'False', 'the role manager');
    expect(reason).to.equal('Forbidden');
    await t.condition(CLUSTER, 'demo', 'Ready');
  });

  step("is brought to three hosts by a manager's live migration, which replaces nothing", async (t) => {
    const before = await idsOf(t);
    await becomeManager(t);
    await t.condition(CLUSTER, 'demo', MIGRATED);
    expect([(await hostsOf(t)).size, await idsOf(t)]).to.eql([3, before]);
    await expectReasons(t, Array(3).fill('HostNotShared'));
    await t.eventually(async () => expect(await reasonsOf(t)).to.include('Migrating'));
  });

  step('is brought to three hosts again by a MachineHealthCheck, which replaces one machine', async (t) => {
    await t.patch(CLUSTER, 'demo', { spec: { controlPlaneLiveMigration: null } });
    await t.eventually(async () =>
      expect((await t.get(CLUSTER, 'demo')).status.conditions.map(({ type }) => type)).not.to.include(MIGRATED),
    );
    await crowd(t, names);
    const chosen = await expectReasons(t, ONE_CHOSEN);
    await addHealthCheck(t);
    await t.gone('Machine', chosen);
    expect(await machinesIn(t, 'Running', 3)).to.include.members(names.filter((name) => name !== chosen));
    expect((await hostsOf(t)).size).to.equal(3);
    await t.eventually(async () =>
      expect(Object.keys((await t.get(CLUSTER, 'demo')).metadata.annotations).join()).not.to.match(
        /migrations|replacements/,
      ),
    );
  });
}

export function twoHosts(step) {
  step('is migrated three times, and no more', async (t) => {
    await becomeManager(t);
    await createControlPlane(t, { zone: 'az1' });
    const { reason } = await t.condition(CLUSTER, 'demo', MIGRATED, 'False', '3 live migrations have gained');
    expect(reason).to.equal('TooFewHosts');
    expect((await hostsOf(t)).size).to.equal(2);
    const { tried } = JSON.parse(
      (await t.get(CLUSTER, 'demo')).metadata.annotations['infrastructure.cluster.x-k8s.io/live-migrations'],
    );
    expect(tried).to.have.length(3);
  });

  step('has three machines replaced, and no more', async (t) => {
    await addHealthCheck(t);
    await expectReasons(t, ['TooFewHosts', 'TooFewHosts', 'HostNotShared']);
    await t.eventually(async () => {
      const created = (await t.list('Event')).filter(
        ({ reason, message }) => reason === 'Created' && /^Created server cp-/.test(message),
      );
      expect(created).to.have.length(6);
      expect((await t.events('demo')).map(({ message }) => message).join()).to.include('3 replacements have gained');
    });
    await machinesIn(t, 'Running', 3);
  });
}

export function failedHost(step) {
  let hostId;
  const seenByClusterApi = (t, name, status) => t.condition('Machine', name, 'NodeReady', status);

  step('is not inferred from one of its two Nodes', async (t) => {
    await t.kubelet();
    await t.cluster({ managedSecurityGroups: undefined });
    await t.apply(
      machine('cp', {}, { controlPlane: true, zone: 'az2' }),
      documented('failed-hosts').MachineHealthCheck,
    );
    await t.apply(
      ['a', 'b'].map((name) =>
        machine(name, {}, { zone: 'az1', labels: { 'cluster.x-k8s.io/deployment-name': 'workers' } }),
      ),
    );
    await machinesIn(t, 'Running', 3);
    await moveTo(t, 'a', 'b');
    ({ hostId } = await t.server('b'));
    await t.setNodeReady('a', 'Unknown');
    await seenByClusterApi(t, 'a', 'Unknown');
    await t.condition(CLUSTER, 'demo', 'HostsHealthy');
  });

  step('is named with its machines in a condition, an event and a metric once both are NotReady', async (t) => {
    await t.setNodeReady('b', 'Unknown');
    await t.condition(CLUSTER, 'demo', 'HostsHealthy', 'False', `host ${hostId} have gone NotReady together: a, b`);
    await t.condition(CLUSTER, 'demo', 'Ready');
    await t.eventually(async () => expect(await reasonsOf(t)).to.include('HostNotReady'));
    expect(await t.manager.metrics()).to.include(
      `capo_host_not_ready{cluster_namespace="${t.namespace}",cluster_name="demo",host_id="${hostId}",machines="a, b"} 1`,
    );
  });

  step('is no longer blamed when no Node at all is Ready', async (t) => {
    await t.setNodeReady('cp', 'Unknown');
    await t.condition(CLUSTER, 'demo', 'HostsHealthy');
    await t.setNodeReady('cp', 'True');
    await t.condition(CLUSTER, 'demo', 'HostsHealthy', 'False');
  });

  step('is cleared when a Node is back', async (t) => {
    await t.setNodeReady('a', 'True');
    await t.condition(CLUSTER, 'demo', 'HostsHealthy');
    expect(await t.manager.metrics()).not.to.include(hostId);
  });
}
