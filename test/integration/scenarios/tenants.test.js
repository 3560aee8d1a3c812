// Nothing that a tenant writes gives it the credentials or the resources of another.

import { expect } from 'chai';
import { cluster, credentials, identityRef, infrastructure, machine, secret } from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';
import {
  CLUSTER,
  CONTROL_PLANE,
  heldUp,
  INTERNAL_API,
  localServer,
  MACHINE,
  outOfSight,
  neighbour,
  warned,
  writes,
} from './steps.js';

/** What `kubectl get -o yaml` gives, as it can be applied again. */
function copyOf({ apiVersion, kind, metadata: { name, labels, annotations, finalizers }, spec }, metadata) {
  return { apiVersion, kind, metadata: { name, labels, annotations, finalizers, ...metadata }, spec };
}

story("beside a tenant's running cluster", (step) => {
  let before;
  const untouched = (t) => expect(t.cloud.resources(t.namespace)).to.eql(before);

  step('its Secret is out of reach of another namespace, by any name', async (t) => {
    await t.cluster();
    await t.machine('m');
    await t.condition(MACHINE, 'm', 'TagsSynced');
    before = t.cloud.resources(t.namespace);

    const other = await neighbour(t);
    await other.delete('Secret', 'credentials');
    const names = ['credentials', `${t.namespace}/credentials`, `../../${t.namespace}/secrets/credentials`];
    for (const [index, name] of names.entries()) {
      await other.apply(cluster({ identityRef: { ...identityRef, name } }, { name: `c${index}` }));
    }
    for (const index of names.keys())
      await other.condition(CLUSTER, `c${index}`, 'Ready', 'False', /not found|not a valid/);
    untouched(t);
  });

  step('its login is not shared with one who has its user name and no more', async (t) => {
    const other = await neighbour(t);
    await other.apply(credentials(t.api.account, { auth: { password: 'a-guess' } }), cluster());
    await heldUp(other, CLUSTER, 'demo', 'OpenStackAuthenticationFailed');
    untouched(t);
  });

  step('a copy of its objects in the same project owns nothing of it, alive or deleted', async (t) => {
    const other = await neighbour(t, t.api.account);
    const [original, server] = [await t.get(CLUSTER, 'demo'), await t.get(MACHINE, 'm')];
    const { spec } = cluster(INTERNAL_API)[0];
    await other.apply({ ...copyOf(original), spec }, cluster()[1]);
    expect((await other.provisioned(CLUSTER, 'demo')).status.network.id).not.to.equal(original.status.network.id);
    await other.apply(copyOf(server), machine('m')[1]);
    await heldUp(other, MACHINE, 'm', 'NotOurs', [server.status.instanceID], 'InstanceReady');
    await other.delete('Cluster', 'demo');
    untouched(t);
  });

  step('a copy that keeps its endpoint does not take its floating IP', async (t) => {
    const other = await neighbour(t, t.api.account);
    await other.apply(copyOf(await t.get(CLUSTER, 'demo')), cluster()[1], machine('cp', {}, CONTROL_PLANE));
    await other.provisioned(MACHINE, 'cp');
    // A pass over this edit has seen the machine that the address would go to.
    const { generation } = (await other.patch(CLUSTER, 'demo', { spec: { tags: ['edited'] } })).metadata;
    await t.eventually(async () =>
      expect((await other.get(CLUSTER, 'demo')).status.observedGeneration).to.equal(generation),
    );
    expect((await t.one('floatingIPs')).port_id).to.equal(null);
    await other.delete('Cluster', 'demo');
    untouched(t);
  });

  step('a copy of its objects for another project comes up there, and can be deleted', async (t) => {
    const other = await neighbour(t);
    await other.apply({ ...copyOf(await t.get(CLUSTER, 'demo')), spec: cluster()[0].spec }, cluster()[1]);
    await other.provisioned(CLUSTER, 'demo');
    await other.one('networks');
    await other.delete('Cluster', 'demo');
    expect(await other.snapshot()).to.eql([]);
    untouched(t);
  });

  step('a copy under another name, which keeps the owner, makes no second server or network', async (t) => {
    for (const [kind, name] of [
      [MACHINE, 'm'],
      [CLUSTER, 'demo'],
    ]) {
      const original = await t.get(kind, name);
      const { ownerReferences } = original.metadata;
      const spec = { ...original.spec, providerID: undefined, controlPlaneEndpoint: undefined };
      await t.apply(copyOf({ ...original, spec }, { name: 'copy', ownerReferences }));
    }
    for (const kind of [MACHINE, CLUSTER]) await heldUp(t, kind, 'copy', 'WaitingForOwner');
    untouched(t);
  });
});

scenario('a namespace that a ClusterIdentity no longer selects can neither create nor delete with it', async (t) => {
  const owner = await neighbour(t);
  const secretRef = { name: 'credentials', namespace: owner.namespace };
  const select = (name) => {
    const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': name } };
    return t.apply(infrastructure('OpenStackClusterIdentity', t.namespace, { secretRef, namespaceSelector }));
  };
  await select(t.namespace);
  await t.cluster({ identityRef: { ...identityRef, type: 'ClusterIdentity', name: t.namespace } });
  await t.machine('old');
  const before = writes(owner);

  await select(owner.namespace);
  await outOfSight(t, MACHINE, 'old', 'CredentialsNotAllowed');
  await t.remove(MACHINE, 'old');
  await t.apply(machine('new'));
  await heldUp(t, MACHINE, 'new', 'CredentialsNotAllowed', [t.namespace]);
  expect(writes(owner)).to.eql(before);

  await select(t.namespace);
  await t.provisioned(MACHINE, 'new');
  await t.gone(MACHINE, 'old');
});

describe("a workload cluster's kubeconfig", () => {
  const USERS = {
    exec: { apiVersion: 'client.authentication.k8s.io/v1', command: 'false', interactiveMode: 'Never' },
    'auth-provider': { name: 'oidc', config: { 'id-token': 'token' } },
    tokenFile: '/nonexistent/token',
  };

  scenario('is refused if it has an exec plugin, an auth provider or a file path', async (t) => {
    const { server, host } = await localServer(t);
    const callers = new Set();
    server.on('request', ({ headers }) => callers.add(headers['user-agent']));
    const refused = async ([field, value]) => {
      const name = field.toLowerCase();
      const kubeconfig = {
        'current-context': name,
        contexts: [{ name, context: { cluster: name, user: name } }],
        clusters: [{ name, cluster: { server: `http://${host}` } }],
        users: [{ name, user: { [field]: value } }],
      };
      await t.apply(secret(`${name}-kubeconfig`, { value: JSON.stringify(kubeconfig) }));
      await t.cluster(INTERNAL_API, { name });
      await t.machine(name, {}, { cluster: name });
      await t.patch('Machine', name, { status: { nodeRef: { name } } }, { subresource: 'status' });
      await warned(t, `kubeconfig may not use ${field}`);
      await t.condition(MACHINE, name, 'Ready');
    };
    await Promise.all(Object.entries(USERS).map(refused));
    expect([...callers]).not.to.include('capo-ts');
  });
});
