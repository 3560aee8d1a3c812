import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from 'chai';
import { kinds } from '#api/kinds.js';
import { CLUSTER_API_VERSION, clusterctl, runClusterApi } from '#hack/lab/cluster-api.js';
import { redirectWebhooks, standInForCertManager } from '#hack/lab/components.js';
import { ControlPlane } from '#hack/lab/control-plane.js';
import { adminClient, startKubelet } from '#hack/lab/kubelet.js';
import { Manager } from '#hack/lab/manager.js';
import { freePort } from '#hack/lab/ports.js';
import { scratchDirectory } from '#hack/lab/processes.js';
import { FLAVORS, writeRelease } from '#hack/release/repository.js';
import { fileAt, FIRST_RELEASE } from '../../faults/release.js';
import { credentials, FLAVOR, GROUP, identityRef, IMAGE, infrastructure } from '../../support/manifests.js';
import { QUICK_FLAGS } from '../../support/planes.js';
import { story } from '../../support/scenario.js';
import { CLOUD_CONFIG, markedCredentials } from '../../support/workload.js';
import { World } from '../../support/world.js';

const [OLD, NEW] = ['v0.1.0', 'v0.1.1'];
const PROVIDER = 'infrastructure-openstack-ts';
/** Cluster API replaces the machines a few at a time, with pauses of its own. */
const ROLLOUT_MS = 300_000;
const imageOf = (version) => `registry.example.com/capo-ts:${version}`;
const POOL = 'OpenStackFloatingIPPool';
const pool = (name, identityRef) => infrastructure(POOL, name, { identityRef, reclaimPolicy: 'Delete' });
const base64 = (text = '') => Buffer.from(text).toString('base64');

function userData(server) {
  const bytes = Buffer.from(server.user_data, 'base64');
  return String(bytes[0] === 0x1f ? gunzipSync(bytes) : bytes);
}

/** Cluster API would otherwise dial the cluster's floating IP, where no guest answers. It leaves an Opaque Secret alone. */
function standInKubeconfig({ plane }, name) {
  const metadata = { name: `${name}-kubeconfig`, labels: { 'cluster.x-k8s.io/cluster-name': name } };
  return { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { value: readFileSync(plane.kubeconfig, 'utf8') } };
}

async function variablesFor(t) {
  const { stringData } = credentials(t.api.account);
  const [external] = t.cloud.state.networks.where({ 'router:external': true });
  return {
    OPENSTACK_CLOUD: identityRef.cloudName,
    OPENSTACK_CLOUD_YAML_B64: base64(stringData['clouds.yaml']),
    OPENSTACK_EXTERNAL_NETWORK_ID: external.id,
    OPENSTACK_DNS_NAMESERVERS: '192.0.2.53',
    OPENSTACK_FAILURE_DOMAIN: 'az1',
    OPENSTACK_IMAGE_NAME: IMAGE,
    OPENSTACK_FLATCAR_IMAGE_NAME: 'flatcar',
    OPENSTACK_CONTROL_PLANE_MACHINE_FLAVOR: FLAVOR,
    OPENSTACK_NODE_MACHINE_FLAVOR: FLAVOR,
    EXP_KUBEADM_BOOTSTRAP_FORMAT_IGNITION: 'true',
  };
}

// `t` is on the shared management cluster, which was set up with kubectl. `there` is on one set up with clusterctl.
story('clusterctl', { cloud: {} }, (step) => {
  let there, ctl, webhookPort, emptyProject, classFile;

  const startManager = async (t) => {
    const manager = await Manager.start(there.plane, { webhookPort, args: QUICK_FLAGS });
    t.defer(() => manager.stop());
    there.manager = manager;
  };
  const deployedImage = () => there.kubectl(['get', 'deployments', '-n', 'capo-ts-system', '-o', 'jsonpath={..image}']);
  const machinesOf = (cluster, role) =>
    there.list('OpenStackMachine', `cluster.x-k8s.io/cluster-name=${cluster},cluster.x-k8s.io/${role}`);
  const serversOf = async (cluster, role) =>
    (await machinesOf(cluster, role)).map(({ status }) => there.cloud.state.servers.get(status?.instanceID));
  const generate = (name, flavor, namespace) =>
    ctl([
      ...['generate', 'cluster', name, '-n', namespace, '--infrastructure=openstack-ts'],
      ...['--kubernetes-version=v1.34.3', '--worker-machine-count=1'],
      ...(flavor === 'default' ? [] : [`--flavor=${flavor}`]),
    ]);
  const firstServerOf = (cluster, role = 'control-plane') =>
    there.eventually(async () => {
      const [server] = await serversOf(cluster, role);
      expect(server?.status, `the first server of ${cluster}`).to.equal('ACTIVE');
      return server;
    });
  /** A step whose failure is explained by the objects of the second management cluster. */
  const stepThere = (title, body) =>
    step(title, (t) =>
      body(t).catch(async (error) => {
        await there.explain(error);
        throw error;
      }),
    );

  step('init installs a release, whose manager runs with the rights that it was given', async (t) => {
    const out = scratchDirectory('release');
    const [folder] = await Promise.all(
      [OLD, NEW].map((version) => writeRelease({ out, version, image: imageOf(version) })),
    );
    classFile = join(folder, 'clusterclass-openstack-ts.yaml');
    const providers = [
      { name: 'openstack-ts', type: 'InfrastructureProvider', url: join(folder, 'infrastructure-components.yaml') },
    ];
    const env = await variablesFor(t);
    webhookPort = await freePort();
    const plane = await ControlPlane.start(async (plane) => {
      ctl = (args) => clusterctl(plane, args, { providers, env });
      await standInForCertManager(plane);
      const kubeadm = `kubeadm:${CLUSTER_API_VERSION}`;
      await ctl([
        'init',
        `--core=cluster-api:${CLUSTER_API_VERSION}`,
        `--bootstrap=${kubeadm}`,
        `--control-plane=${kubeadm}`,
        `--infrastructure=openstack-ts:${OLD}`,
      ]);
      await redirectWebhooks(plane, PROVIDER, webhookPort);
      await runClusterApi(plane, { kubeadm: true });
    });
    const kube = await adminClient(plane);
    t.defer(() => Promise.all([kube.close(), plane.stop()]));
    there = Object.assign(new World({}), { plane, kube, namespace: t.namespace, cloud: t.cloud, api: t.api });
    await startManager(t);
    expect(await deployedImage()).to.equal(imageOf(OLD));
  });

  stepThere('move takes a cluster along with its credentials, and asks nothing of the cloud but to read', async (t) => {
    emptyProject = await t.snapshot();
    await t.kubelet();
    await t.apply(infrastructure('OpenStackFloatingIPPool', 'pool', { identityRef, reclaimPolicy: 'Delete' }));
    const floatingIPPoolRef = {
      apiGroup: GROUP,
      kind: 'OpenStackFloatingIPPool',
      name: 'pool',
    };
    await t.cluster({ apiServer: { managedLoadBalancer: {} }, workloadCloudConfig: {} }, { labels: { team: 'web' } });
    // The first management cluster is the workload cluster too.
    t.defer(() => t.kubectl(['delete', 'secrets', '-n', 'kube-system', '-l', 'app.kubernetes.io/managed-by=capo-ts']));
    await Promise.all([t.machine('leader', {}, { controlPlane: true }), t.machine('worker', { floatingIPPoolRef })]);
    const moved = [
      ['OpenStackCluster', 'demo'],
      ['OpenStackMachine', 'leader'],
      ['OpenStackMachine', 'worker'],
    ];
    for (const [kind, name] of moved) await t.condition(kind, name, 'Ready');
    for (const name of ['leader', 'worker']) await t.condition('Machine', name, 'NodeReady');
    await t.condition('Cluster', 'demo', 'ControlPlaneInitialized');
    await t.condition(...CLOUD_CONFIG);
    await t.patch('Secret', 'bootstrap', { metadata: { labels: { 'clusterctl.cluster.x-k8s.io/move': '' } } });
    const before = await Promise.all(moved.map(([kind, name]) => t.get(kind, name)));
    const resources = await t.snapshot();
    const [credential] = await markedCredentials(t.api);
    t.cloud.traffic.reset();

    await clusterctl(t.plane, ['move', '-n', t.namespace, '--to-kubeconfig', there.plane.kubeconfig]);

    for (const [index, [kind, name]] of moved.entries()) {
      await t.gone(kind, name);
      await there.condition(kind, name, 'Ready');
      const [{ spec, status }, old] = [await there.provisioned(kind, name), before[index]];
      expect(spec).to.deep.equal(old.spec);
      expect(status.ownership.nonce).to.equal(old.status.ownership.nonce);
      for (const key of ['instanceID', 'hostID', 'network']) expect(status[key], key).to.deep.equal(old.status[key]);
    }
    await there.condition('Machine', 'worker', 'HostAssigned', 'True', before[2].status.hostID);
    await there.condition(...CLOUD_CONFIG);
    const { workloadCloudConfig } = (await there.get('OpenStackCluster', 'demo')).status;
    expect(workloadCloudConfig.applicationCredentialID).to.equal(credential.id);
    await t.gone('Secret', identityRef.name);
    expect(await t.snapshot()).to.deep.equal(resources);
    const changes = t.cloud.traffic.find(
      ({ method, path }) => !path.endsWith('/auth/tokens') && ['POST', 'DELETE'].includes(method),
    );
    expect(changes.map(({ method, path }) => `${method} ${path}`)).to.deep.equal([]);
  });

  stepThere(
    'upgrade apply replaces the components, and the new manager cleans up what the old one owned',
    async (t) => {
      await there.manager.stop('SIGTERM');
      // clusterctl merges the release into the CRDs, whose webhooks cannot have both its Service and the lab's URL.
      const converted = kinds.filter(({ versions }) => versions.length > 1).map(({ plural }) => `${plural}.${GROUP}`);
      await there.kubectl(['patch', 'crd', ...converted, '--type=merge', '-p', '{"spec":{"conversion":null}}']);
      await ctl(['upgrade', 'apply', `--infrastructure=openstack-ts:${NEW}`]);
      await redirectWebhooks(there.plane, PROVIDER, webhookPort);
      await startManager(t);
      expect(await deployedImage()).to.equal(imageOf(NEW));

      await there.patch('Cluster', 'demo', { metadata: { labels: { team: 'data' } } });
      await there.eventually(async () => expect((await t.server('worker')).tags).to.include('team=data'));
      await there.delete('Cluster', 'demo');
      await there.delete('OpenStackFloatingIPPool', 'pool');
      expect(await t.snapshot()).to.deep.equal(emptyProject);
      expect(await markedCredentials(t.api)).to.deep.equal([]);
    },
  );

  // In the other direction, so that no other test's identities are moved.
  stepThere('move of one namespace leaves the Secrets that other namespaces use', async (t) => {
    const [leaving, staying] = ['leaving', 'staying'].map((name) =>
      Object.assign(new World({}), { ...there, namespace: `${t.namespace}-${name}` }),
    );
    const secrets = { 'of-the-provider': 'capo-ts-system', 'of-the-team': leaving.namespace };
    for (const each of [leaving, staying])
      await each.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: each.namespace } });
    for (const [name, namespace] of Object.entries(secrets)) {
      await staying.apply(
        { ...credentials(t.api.account), metadata: { name, namespace } },
        infrastructure('OpenStackClusterIdentity', name, { secretRef: { name, namespace } }),
        pool(name, { ...identityRef, type: 'ClusterIdentity', name }),
      );
      await staying.condition(POOL, name, 'Ready');
    }
    await leaving.apply(credentials(t.api.account), pool('own', identityRef));
    await leaving.condition(POOL, 'own', 'Ready');

    // clusterctl moves only to where its inventory has the provider.
    const inventory = { kind: 'Provider', apiVersion: 'clusterctl.cluster.x-k8s.io/v1alpha3' };
    await t.apply({
      ...inventory,
      metadata: { name: PROVIDER },
      providerName: 'openstack-ts',
      type: 'InfrastructureProvider',
      version: NEW,
    });
    t.defer(() => t.remove(inventory, PROVIDER));

    await clusterctl(there.plane, ['move', '-n', leaving.namespace, '--to-kubeconfig', t.plane.kubeconfig]);

    await leaving.gone('Secret', identityRef.name);
    const arrived = Object.assign(new World({}), { kube: t.kube, namespace: leaving.namespace });
    await arrived.condition(POOL, 'own', 'Ready');
    await arrived.delete(POOL, 'own');
    for (const [name, namespace] of Object.entries(secrets)) {
      expect(await there.kubectl(['get', 'secrets', '-n', namespace, '-o', 'name'])).to.include(`secret/${name}`);
      await staying.delete(POOL, name);
      await t.remove('OpenStackClusterIdentity', name);
    }
  });

  stepThere(
    "every template gives a first control plane server with kubeadm's bootstrap data and the cluster's tags",
    async (t) => {
      t.cloud.addImage({ name: 'flatcar' });
      for (const flavor of FLAVORS) {
        await there.apply(standInKubeconfig(there, flavor));
        await there.kubectl(['apply', '-f', '-'], await generate(flavor, flavor, t.namespace));
        await there.patch('Cluster', flavor, { metadata: { labels: { 'example.com/template': flavor } } });
      }
      for (const flavor of FLAVORS) {
        const server = await firstServerOf(flavor);
        const { spec, status } = await there.provisioned(
          'OpenStackCluster',
          (await there.get('Cluster', flavor)).spec.infrastructureRef.name,
        );
        await there.eventually(async () =>
          expect((await t.server(server.name)).tags).to.include(`example.com:template=${flavor}`),
        );
        expect(userData(server)).to.include(spec.controlPlaneEndpoint.host);
        expect(userData(server)).to.match(
          flavor === 'flatcar' ? /^\{"ignition".*COREOS_OPENSTACK_INSTANCE_UUID/ : /kubeadm init/,
        );
        expect(status.serverGroups).to.deep.include({
          name: 'control-plane',
          id: server.scheduler_hints.group,
          policy: 'soft-anti-affinity',
        });
        expect(spec.managedServerGroups, flavor).to.have.keys('controlPlane');
        expect(spec.workloadCleanup).to.deep.equal({
          loadBalancers: 'Delete',
          floatingIPs: 'Delete',
          volumes: 'Retain',
        });
        expect('workloadCloudConfig' in spec, flavor).to.equal(flavor.endsWith('flannel'));
        expect(await there.list('MachineHealthCheck', `cluster.x-k8s.io/cluster-name=${flavor}`)).to.have.length(2);
        expect(Boolean(status.apiServerManagedLoadBalancer), flavor).to.equal(
          !['without-lb', 'kube-vip'].includes(flavor),
        );
        if (flavor === 'kube-vip')
          expect(userData(server)).to.include(`name: address, value: ${status.apiServerVIP.ip} `);
      }
    },
  );

  stepThere(
    "a ClusterClass's machines are retagged, and not rolled, when a label of the Cluster changes",
    async (t) => {
      // Once kubeadm's ConfigMap is there the control plane counts as initialised, and workers get their bootstrap data.
      for (const flavor of FLAVORS.filter((each) => each !== 'topology'))
        await there.patch('Cluster', flavor, { spec: { paused: true } });
      await there.apply({
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'kubeadm-config', namespace: 'kube-system' },
      });
      const annotations = { 'machineset.cluster.x-k8s.io/skip-preflight-checks': 'All' };
      await there.patch(
        'Cluster',
        'topology',
        [{ op: 'add', path: '/spec/topology/workers/machineDeployments/0/metadata', value: { annotations } }],
        { type: 'json' },
      );
      const worker = await firstServerOf('topology', 'deployment-name');
      expect(userData(worker)).to.include('kubeadm join');

      const templates = async () => (await there.list('OpenStackMachineTemplate')).map(({ metadata }) => metadata.uid);
      const before = await templates();
      // The change of a variable that no template uses shows when the topology controller has looked again.
      await there.patch(
        'Cluster',
        'topology',
        [
          { op: 'add', path: '/metadata/labels/team', value: 'web' },
          { op: 'add', path: '/spec/topology/variables/2/value/-', value: '192.0.2.54' },
        ],
        { type: 'json' },
      );
      await there.eventually(async () => {
        expect((await t.server(worker.name)).tags).to.include('team=web');
        expect((await t.owned('subnets')).flatMap((subnet) => subnet.dns_nameservers)).to.include('192.0.2.54');
      });
      await there.condition('Cluster', 'topology', 'TopologyReconciled');
      expect(await templates()).to.deep.equal(before);
      expect(await machinesOf('topology', 'deployment-name')).to.have.length(1);
    },
  );

  stepThere("a ClusterClass's machines are rolled when a variable changes", async (t) => {
    const { variables } = (await there.get('Cluster', 'topology')).spec.topology;
    const path = `/spec/topology/variables/${variables.findIndex(({ name }) => name === 'workerFlavor')}/value`;
    await there.patch('Cluster', 'topology', [{ op: 'replace', path, value: 'm1.medium' }], { type: 'json' });
    await there.eventually(async () => {
      const rolled = (await machinesOf('topology', 'deployment-name')).find(
        ({ spec }) => spec.flavor.filter.name === 'm1.medium',
      );
      expect(rolled, 'a machine with the new flavor').to.be.an('object');
      expect((await t.server(rolled.metadata.name)).status).to.equal('ACTIVE');
    });
    await there.condition('Cluster', 'topology', 'TopologyReconciled');
  });

  stepThere("an 11th worker, and a rollout of ten, fit Nova's default limit on a server group's members", async (t) => {
    t.cloud.setQuota(t.api.projectId, { server_group_members: 10 });
    const stop = new AbortController();
    t.defer(() => stop.abort());
    await startKubelet(there.plane, stop.signal, t.namespace);
    const edit = (path, value) =>
      there.patch('Cluster', 'topology', [{ op: 'add', path: `/spec/topology/${path}`, value }], { type: 'json' });
    const workersAre = (count, flavor) =>
      there.eventually(async () => {
        const servers = await serversOf('topology', 'deployment-name');
        const seen = servers.map((server) => `${server?.status} ${server?.flavor.name}`);
        expect(seen).to.deep.equal(Array(count).fill(`ACTIVE ${flavor}`));
      }, ROLLOUT_MS);

    await edit('workers/machineDeployments/0/replicas', 11);
    await workersAre(11, 'm1.medium');
    await edit('workers/machineDeployments/0/replicas', 10);
    await workersAre(10, 'm1.medium');
    await edit('workers/machineDeployments/0/rollout', {
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 5 } },
    });
    await edit('workers/machineDeployments/0/variables', { overrides: [{ name: 'workerFlavor', value: 'm1.small' }] });
    await workersAre(10, 'm1.small');
  });

  stepThere(
    "a cluster of the first release's ClusterClass keeps its machines when the class is upgraded",
    async (t) => {
      const early = Object.assign(new World({}), { ...there, namespace: `${t.namespace}-early` });
      const apply = (yaml) => early.kubectl(['apply', '-f', '-'], yaml);
      const groups = async () =>
        (await early.list('OpenStackCluster'))[0]?.status?.serverGroups?.map(({ name }) => name);
      await early.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: early.namespace } });
      await apply(fileAt(FIRST_RELEASE, 'config/templates/clusterclass.yaml'));
      await early.apply(standInKubeconfig(early, 'early'));
      await apply(await generate('early', 'topology', early.namespace));
      await early.eventually(async () => {
        expect(await early.list('OpenStackMachine')).to.have.length(2);
        expect(await groups()).to.have.length(2);
      });
      const kept = () => early.kubectl(['get', 'openstackmachinetemplates,kubeadmconfigtemplates,machines', '-o=name']);
      const before = await kept();

      await apply(await ctl(['generate', 'yaml', '--from', classFile]));

      await early.eventually(async () => {
        expect(await early.list('MachineHealthCheck')).to.have.length(2);
        expect(await groups()).to.deep.equal(['control-plane']);
      });
      await early.condition('Cluster', 'early', 'TopologyReconciled');
      expect(await kept()).to.deep.equal(before);
    },
  );
});
