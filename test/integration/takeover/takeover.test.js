import { expect } from 'chai';
import { ourComponents } from '#hack/lab/components.js';
import { capoTsIn } from '../../support/command.js';
import { tagsOf } from '../../support/inspect.js';
import { proxiedManager } from '../../support/managers.js';
import * as manifests from '../../support/manifests.js';
import { story } from '../../support/scenario.js';
import * as capo from './capo.js';

const ROOT_VOLUME = { rootVolume: { sizeGiB: 1 } };
/** Nova takes a read of the console as a POST. These machines have long been Ready with no Node, so theirs are read. */
const readsConsole = ({ body }) => Boolean(body?.['os-getConsoleOutput']);
const isWrite = (request) =>
  request.method !== 'GET' && !request.path.endsWith('/auth/tokens') && !readsConsole(request);
const isMarked = (resource) => JSON.stringify(resource).includes('capo-ts:');
const namesOf = (objects) => objects.map(({ metadata }) => metadata.name);
const typesOf = ({ status }) => status.conditions.map(({ type }) => type);
const dryRun = (t, ...args) => capoTsIn(t, ['takeover', '--dry-run', ...args]);
const warnings = async (t, name) =>
  (await t.events(name))
    .filter(({ reason }) => reason === 'NotAdopted')
    .map(({ message }) => message)
    .join();

async function takenOver(t, kind, ...names) {
  for (const name of names)
    for (const type of ['TakenOver', 'TagsSynced', 'Ready']) await t.condition(kind, name, type);
}

/** With the manager stopped, as it is while CAPO builds. */
async function meanwhile(t, build) {
  await t.manager.stop();
  const built = await build();
  await t.manager.start();
  return built;
}

// CAPO's presence stops every manager of a control plane, so this story has its own. The first manager there only
// serves the webhooks.
const world = {
  plane: { components: `${await ourComponents()}\n---\n${JSON.stringify(capo.serverDefinition)}` },
  manager: { args: ['--namespace=default'] },
  cloud: { buildMs: 100, deleteMs: 100, volumeMs: 50, loadBalancerMs: 100, memberMs: 50 },
};

story('takeover from CAPO', world, (step) => {
  let proxy, home, leader, worker, brought, before;

  step('changes nothing while its Deployment, its webhooks or its live lease exist, and says which', async (t) => {
    const bastion = { enabled: true, spec: manifests.machineSpec() };
    home = await capo.cluster(t, 'demo', { apiServer: { managedLoadBalancer: {} }, bastion });
    await capo.bastion(t, home);
    leader = await capo.machine(t, home, 'leader', { ...ROOT_VOLUME, tags: ['old'] }, { controlPlane: true });
    worker = await capo.machine(t, home, 'worker', { trunk: true, floatingIPPoolRef: capo.POOL_REF });
    const claimed = await capo.poolAddress(t, worker.port);
    await capo.claim(t, worker, claimed);
    const claimedIPs = [claimed.floating_ip_address];
    // Allocated, but never recorded.
    await capo.poolAddress(t);
    brought = await capo.floatingIp(t);
    const preAllocatedFloatingIPs = [brought.floating_ip_address];
    const availableIPs = [brought.floating_ip_address, (await capo.poolAddress(t)).floating_ip_address];
    await capo.pool(t, { preAllocatedFloatingIPs }, { claimedIPs, availableIPs });
    await capo.serverRecord(t, 'stray');
    before = await t.snapshot();

    await t.apply(capo.deployment, capo.lease(3600));
    // CAPO is not in its usual namespace, and no flag says so.
    await t.kubectl(['create', '-f', '-'], JSON.stringify(capo.roleBinding(t.namespace)));
    await t.kubectl(['create', '-f', '-'], JSON.stringify(capo.webhooks));
    ({ proxy } = await proxiedManager(t));
    const says = (text) =>
      t.eventually(() => expect(t.manager.log()).to.include(`changing nothing while CAPO is here: found ${text}`));
    await says(`Deployment ${t.namespace}/capo-controller-manager, `);
    await t.remove(capo.deployment, capo.deployment.metadata.name);
    await says('ValidatingWebhookConfiguration capo-validating-webhook-configuration, ');
    await t.kubectl(['delete', '-f', '-'], JSON.stringify(capo.webhooks));
    await says(`Lease ${t.namespace}/controller-leader-election-capo;`);
    expect(proxy.traffic.find(isWrite)).to.eql([]);
    expect(t.requests()).to.eql([]);
  });

  step('a dry run lists all that CAPO created and nothing else, and writes nothing', async (t) => {
    const { code, stdout } = await dryRun(t, '-o', 'json');
    const { capo: signs, findings } = JSON.parse(stdout);
    expect(code).to.equal(0);
    expect(signs).to.eql([`Lease ${t.namespace}/controller-leader-election-capo`]);
    const services = (await t.owned('ports')).filter(({ device_owner }) => /^(network:|Octavia)/.test(device_owner));
    const others = [brought, ...services].map(({ id }) => id);
    const created = before.map((line) => line.split(' ')[1]).filter((id) => !others.includes(id));
    expect(findings.filter(({ verdict }) => verdict === 'adopt').map(({ resource }) => resource.id)).to.have.members(
      created,
    );
    expect(
      findings.filter(({ verdict }) => verdict !== 'adopt').map(({ object, verdict }) => [object, verdict]),
    ).to.eql([[`OpenStackServer ${t.namespace}/stray`, 'left']]);
    expect(t.requests().filter(isWrite)).to.eql([]);
    expect((await t.get('Secret', 'credentials')).metadata).to.not.have.any.keys('labels', 'finalizers');
  });

  step('adopts once the lease runs out, with no resource created or deleted', async (t) => {
    await t.apply(capo.lease(2));
    await takenOver(t, 'OpenStackCluster', 'demo');
    await takenOver(t, 'OpenStackMachine', 'leader', 'worker');
    await takenOver(t, 'OpenStackFloatingIPPool', 'pool');
    await t.condition('OpenStackCluster', 'demo', 'BastionReady');
    await t.condition('OpenStackMachine', 'leader', 'APIServerIngressReady');
    expect(await t.snapshot()).to.eql(before);
    const lifeCycle = t
      .requests()
      .filter(isWrite)
      .filter(({ method, path }) => method !== 'PUT' && !/metadata|security-group-rules/.test(path));
    expect(lifeCycle.map(({ method, path }) => `${method} ${path}`)).to.eql([]);
    for (const name of ['leader', 'worker', 'demo-bastion'])
      expect(tagsOf(await t.server(name)), name).to.include('team=web');
    expect((await t.get('OpenStackMachine', 'worker')).status.hostID).to.equal((await t.server('worker')).hostId);
    expect((await t.owned('floatingIPs')).filter((each) => !isMarked(each)).map(({ id }) => id)).to.eql([brought.id]);
  });

  step("releases the OpenStackServers, keeps their claims, reports a stray and drops CAPO's conditions", async (t) => {
    expect(namesOf(await t.list(capo.SERVER))).to.eql(['stray']);
    await t.eventually(async () =>
      expect(await warnings(t, 'stray')).to.include('no OpenStackMachine or OpenStackCluster owns it'),
    );
    const { metadata } = await t.get('IPAddressClaim', 'worker-floating-ip-address');
    expect(metadata.ownerReferences.map(({ kind, name }) => `${kind} ${name}`)).to.eql(['OpenStackMachine worker']);
    expect(metadata).to.not.have.property('deletionTimestamp');
    expect(typesOf(await t.get('OpenStackMachine', 'leader'))).to.not.include('APIServerIngressReadyCondition');
    expect(typesOf(await t.get('OpenStackFloatingIPPool', 'pool'))).to.not.include(
      'OpenstackFloatingIPPoolReadyCondition',
    );
  });

  step('a tag that CAPO set can be removed, and a new machine is never surveyed', async (t) => {
    await t.patch('OpenStackMachine', 'leader', { spec: { tags: [] } });
    await t.eventually(async () => expect(tagsOf(await t.server('leader'))).to.eql(['team=web']));
    t.cloud.traffic.reset();
    expect(typesOf(await t.machine('new', ROOT_VOLUME))).to.not.include('TakenOver');
    expect(t.requests().filter(({ url }) => url.includes('name=new'))).to.eql([]);
  });

  step('stands by again as soon as CAPO is back', async (t) => {
    const start = t.manager.log().length;
    await t.apply(capo.deployment);
    await t.eventually(() => expect(t.manager.log().slice(start)).to.include('changing nothing'));
    await t.remove('Machine', 'new');
    await t.eventually(async () =>
      expect((await t.get('OpenStackMachine', 'new')).metadata).to.have.property('deletionTimestamp'),
    );
    expect((await dryRun(t)).stdout).to.include('The manager changes nothing while these exist: Deployment');
    expect(t.requests({ method: 'DELETE', route: '/servers/{id}' })).to.eql([]);
    await t.remove(capo.deployment, capo.deployment.metadata.name);
    await t.gone('Machine', 'new');
  });

  step('finishes what CAPO had half built or half deleted', async (t) => {
    const { unbooted, unrecorded, failed, serverless, rest } = await meanwhile(t, async () => {
      await capo.cluster(t, 'young', {}, { recorded: false });
      const built = {
        unbooted: await capo.machine(t, home, 'unbooted', ROOT_VOLUME, { recorded: false, booted: false }),
        unrecorded: await capo.machine(t, home, 'unrecorded', ROOT_VOLUME, { recorded: false }),
      };
      const rest = await t.snapshot();
      const doomed = await capo.cluster(t, 'doomed', { bastion: { enabled: true, spec: manifests.machineSpec() } });
      await capo.bastion(t, doomed);
      await t.eventually(async () =>
        expect((await t.get('OpenStackCluster', 'doomed')).metadata).to.have.property('ownerReferences'),
      );
      await t.remove(capo.SERVER, 'doomed-bastion');
      for (const kind of ['Cluster', 'OpenStackCluster']) await t.remove(kind, 'doomed');
      const failed = await capo.machine(t, home, 'failed', ROOT_VOLUME);
      const serverless = await capo.machine(t, home, 'serverless');
      t.cloud.setServerState(failed.id, 'ERROR');
      await t.api.remove('compute', `/servers/${serverless.id}`);
      for (const name of ['failed', 'serverless'])
        for (const kind of ['Machine', 'OpenStackMachine', capo.SERVER]) await t.remove(kind, name);
      t.cloud.traffic.reset();
      return { ...built, failed, serverless, rest };
    });
    await takenOver(t, 'OpenStackCluster', 'young');
    await takenOver(t, 'OpenStackMachine', 'unbooted', 'unrecorded');
    for (const { record } of [failed, serverless]) await t.gone('OpenStackMachine', record.metadata.name);
    await t.gone('OpenStackCluster', 'doomed');

    const booted = await t.server('unbooted');
    expect(await t.snapshot()).to.eql([...rest, `servers ${booted.id} unbooted`].sort());
    expect(
      t.serverCreates().map(({ networks, block_device_mapping_v2: [root] }) => [networks[0].port, root.uuid]),
    ).to.eql([[unbooted.port.id, unbooted.volume.id]]);
    expect((await t.get('OpenStackMachine', 'unrecorded')).spec.providerID).to.equal(`openstack:///${unrecorded.id}`);
    expect(namesOf(await t.list(capo.SERVER))).to.eql(['stray']);
  });

  let spared;

  step("never adopts a namesake, another's resource or the user's, and says what is in the way", async (t) => {
    const { renamed, locked } = await meanwhile(t, async () => {
      const elsewhere = { network: await capo.neutron(t, 'network', { name: 'mine' }) };
      await capo.neutron(t, 'subnet', { network_id: elsewhere.network.id, cidr: '10.7.0.0/24', ip_version: 4 });
      const address = await capo.floatingIp(t);
      const twin = await capo.server(t, elsewhere, 'twin', ROOT_VOLUME);
      const old = await capo.server(t, elsewhere, 'late', ROOT_VOLUME, { booted: false });
      t.cloud.state.volumes.get(old.volume.id).created_at = '2020-01-01T00:00:00.000000';
      spared = [elsewhere.network, address, twin, twin.port, twin.volume, old.port, old.volume].map(({ id }) => id);

      await capo.cluster(t, 'named', { apiServer: { floatingIP: address.floating_ip_address } });
      for (const name of ['twin', 'late'])
        await capo.machine(t, home, name, ROOT_VOLUME, { recorded: false, booted: false });
      const renamed = await capo.machine(t, home, 'renamed');
      await t.api.put('compute', `/servers/${renamed.id}`, { server: { name: 'precious' } });
      const locked = await capo.machine(t, home, 'locked');
      await t.api.post('compute', `/servers/${locked.id}/action`, { lock: null });
      const [copy, owner] = manifests.machine('copy');
      await t.apply(
        { ...copy, metadata: { name: 'copy', finalizers: [`openstackmachine.${manifests.GROUP}`] } },
        owner,
      );
      await capo.serverRecord(t, 'copy', await t.get('OpenStackMachine', 'copy'), {}, { instanceID: leader.id });

      const original = await t.get('OpenStackCluster', 'named');
      const { labels, finalizers } = original.metadata;
      await t.apply(manifests.infrastructure('OpenStackCluster', 'named-copy', original.spec, { labels, finalizers }));
      await t.remove('OpenStackCluster', 'named-copy');

      const { code, stdout } = await dryRun(t);
      expect(code).to.equal(1);
      expect(stdout).not.to.include('named-copy');
      expect(stdout)
        .to.include('blocked: server precious: CAPO would have named it renamed')
        .and.include('blocked: server locked: it is locked')
        .and.include('3 in the way');
      return { renamed, locked };
    });
    await t.condition('OpenStackMachine', 'renamed', 'TakenOver', 'False', 'CAPO would have named it renamed');
    await t.condition('OpenStackMachine', 'locked', 'TakenOver', 'False', 'it is locked');
    await t.condition('OpenStackMachine', 'copy', 'TakenOver', 'False', "it has another object's mark");
    expect(isMarked(await t.server('precious'))).to.equal(false);
    await t.api.put('compute', `/servers/${renamed.id}`, { server: { name: 'renamed' } });
    await t.api.post('compute', `/servers/${locked.id}/action`, { unlock: null });
    await t.delete('Machine', 'copy');

    await takenOver(t, 'OpenStackCluster', 'named');
    await takenOver(t, 'OpenStackMachine', 'twin', 'late', 'renamed', 'locked');
    expect((await t.server('leader')).id).to.equal(leader.id);
    await t.eventually(async () =>
      expect(await warnings(t, 'twin')).to.include('it is not on the ports that CAPO created'),
    );
    await t.eventually(async () =>
      expect(await warnings(t, 'late')).to.include('it is older than the OpenStackServer'),
    );
    expect(t.requests().filter((request) => isWrite(request) && spared.some((id) => request.path.includes(id)))).to.eql(
      [],
    );
  });

  /** Kills the manager after each of these writes, before it hears the answer, until `finished`. Gives how often. */
  async function crashing(t, parts, finished) {
    let life;
    const concerned = (request) =>
      isWrite(request) && !request.path.includes('/events') && parts.some((part) => request.path.includes(part));
    const crashAfter = async (_request, { forward }) => {
      const { pid, end } = life;
      await forward();
      if (t.manager.pid === pid) await t.manager.stop('SIGKILL');
      end();
    };
    const rules = [proxy, t.cloud].map(({ traffic }) => traffic.intercept(concerned, crashAfter));
    let crashes = 0;
    for (; !(await finished()); crashes++) {
      // It may be killed before it reports itself ready.
      const started = t.manager.start().catch(() => undefined);
      const { pid } = t.manager;
      await Promise.all([started, new Promise((end) => (life = { pid, end }))]);
    }
    for (const rule of rules) rule.remove();
    await t.manager.start();
    return crashes;
  }

  step("survives a crash after each write of a machine's takeover", async (t) => {
    await t.manager.stop();
    const victim = await capo.machine(
      t,
      home,
      'victim',
      { ...ROOT_VOLUME, floatingIPPoolRef: capo.POOL_REF },
      { recorded: false },
    );
    await t.api.put('network', `/floatingips/${brought.id}`, { floatingip: { port_id: victim.port.id } });
    const claim = await capo.claim(t, victim, brought);
    const rest = await t.snapshot();
    const parts = ['victim', victim.id, victim.port.id, victim.volume.id];
    const crashes = await crashing(t, parts, async () => !(await t.get(capo.SERVER, 'victim')));

    // The condition, the record, three marks, the ids, the claim, the deletion and the finalizer.
    expect(crashes).to.be.at.least(9);
    await takenOver(t, 'OpenStackMachine', 'victim');
    expect(await t.snapshot()).to.eql(rest);
    const { metadata } = await t.get('IPAddressClaim', claim.metadata.name);
    expect(metadata).to.include({ uid: claim.metadata.uid }).and.not.have.property('deletionTimestamp');
  });

  step(
    "does not forget that a cluster with no status was CAPO's when it crashes after writing its record",
    async (t) => {
      await t.manager.stop();
      await capo.cluster(t, 'frail', {}, { recorded: false });
      const rest = await t.snapshot();
      const hasRecord = async () =>
        `${manifests.GROUP}/ownership` in ((await t.get('OpenStackCluster', 'frail')).metadata.annotations ?? {});
      await crashing(t, ['openstackclusters/frail'], hasRecord);
      await takenOver(t, 'OpenStackCluster', 'frail');
      expect(await t.snapshot()).to.eql(rest);
    },
  );

  step('a dry run refuses a stored version that our CRDs lack', async (t) => {
    const definition = { kind: 'CustomResourceDefinition', apiVersion: 'apiextensions.k8s.io/v1' };
    const name = `openstackclustertemplates.${manifests.GROUP}`;
    const value = { ...capo.serverDefinition.spec.versions[0], name: 'v1alpha7', served: false, storage: false };
    await t.patch(definition, name, [{ op: 'add', path: '/spec/versions/-', value }], { type: 'json' });
    await t.patch(definition, name, { status: { storedVersions: ['v1alpha7', 'v1beta2'] } }, { subresource: 'status' });
    const { code, stdout } = await dryRun(t);
    expect(code).to.equal(1);
    expect(stdout).to.include('blocked: objects may still be stored as v1alpha7');
  });

  step("deleting everything leaves only what was the user's", async (t) => {
    await Promise.all(['demo', 'young', 'named', 'frail'].map((name) => t.delete('Cluster', name)));
    await t.delete('OpenStackFloatingIPPool', 'pool');
    const left = (await t.snapshot()).filter((line) => !line.startsWith('subnets')).map((line) => line.split(' ')[1]);
    expect(left).to.have.members([brought.id, ...spared]);
    expect(await t.list('IPAddressClaim')).to.eql([]);
  });
});
