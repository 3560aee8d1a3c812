import { expect } from 'chai';
import { addressOf, listenersOf, machinesIn, metadataOf, tagsOf } from '../../support/inspect.js';
import {
  cluster,
  clusterSpec,
  deployment,
  GROUP,
  infrastructure,
  machineSpec,
  machineTemplate,
  named,
} from '../../support/manifests.js';
import { scenario, story } from '../../support/scenario.js';

const TEMPLATE = 'OpenStackMachineTemplate';
const KUBEADM = 'controlplane.cluster.x-k8s.io';
const CORE = 'cluster.x-k8s.io/v1beta2';
const VERSION = 'v1.34.3';

const editTemplate = (t, spec) => t.patch(TEMPLATE, 'workers', { spec: { template: { spec } } });

story('a MachineDeployment', (step) => {
  let names;

  step('makes its servers from the template', async (t) => {
    await t.cluster();
    await t.apply(
      deployment('workers', 2, { flavor: named('m1.medium'), tags: ['one'], ports: [{ nameSuffix: 'main' }] }),
    );
    names = await machinesIn(t, 'Provisioned', 2);
    for (const name of names) expect((await t.server(name)).flavor.original_name).to.equal('m1.medium');
  });

  step("follows edits of the template's tags, metadata and address pairs, with no rollout", async (t) => {
    await editTemplate(t, {
      tags: ['two'],
      serverMetadata: [{ key: 'pool', value: 'workers' }],
      ports: [{ nameSuffix: 'main', allowedAddressPairs: [{ ipAddress: '10.244.0.0/16' }] }],
    });
    await t.eventually(async () => {
      for (const name of names) {
        const server = await t.server(name);
        expect(tagsOf(server)).to.eql(['two']);
        expect(metadataOf(server)).to.eql({ pool: 'workers' });
        const port = await t.one('ports', { name: `${name}-main` });
        expect(port.allowed_address_pairs.map(({ ip_address }) => ip_address)).to.eql(['10.244.0.0/16']);
      }
    });
    expect(await machinesIn(t, 'Provisioned', 2)).to.eql(names);
  });

  step('has a template that refuses other edits, naming the field', async (t) => {
    expect(await t.refusal(editTemplate(t, { sshKeyName: 'demo' }))).to.include('spec.template.spec.sshKeyName');
  });

  step('scales to zero', async (t) => {
    await t.patch('MachineDeployment', 'workers', { spec: { replicas: 0 } });
    await machinesIn(t, 'Provisioned', 0);
    expect(await t.owned('servers')).to.eql([]);
  });
});

describe('templates', () => {
  scenario('tell the autoscaler what a Node would offer, before there is one', { cloud: {} }, async (t) => {
    t.cloud.addImage({ name: 'arm', architecture: 'aarch64', os_type: 'linux' });
    t.cloud.addFlavor({ name: 'gpu', vcpus: 8, ram: 16_384, disk: 80, extra_specs: { 'resources:VGPU': '2' } });
    await t.cluster();
    await t.apply(deployment('workers', 0, { image: named('arm'), flavor: named('gpu') }));
    await t.eventually(async () => {
      const { status } = await t.get(TEMPLATE, 'workers');
      expect(status?.nodeInfo).to.eql({ architecture: 'arm64', operatingSystem: 'linux' });
      expect(status.capacity).to.include({ cpu: '8', 'nvidia.com/gpu': '2' });
      expect(status.capacity.memory).to.be.oneOf(['16Gi', '16384Mi']);
    });
  });

  scenario('give a KubeadmControlPlane its first machine, behind the load balancer', async (t) => {
    const [openStackCluster, core] = cluster({
      apiServer: { managedLoadBalancer: {} },
      controlPlaneAvailabilityZones: ['az2'],
    });
    core.spec.controlPlaneRef = { apiGroup: KUBEADM, kind: 'KubeadmControlPlane', name: 'cp' };
    const infrastructureRef = { apiGroup: GROUP, kind: TEMPLATE, name: 'cp' };
    await t.apply(openStackCluster, machineTemplate('cp'), core, {
      apiVersion: `${KUBEADM}/v1beta2`,
      kind: 'KubeadmControlPlane',
      metadata: { name: 'cp' },
      spec: { version: VERSION, replicas: 1, machineTemplate: { spec: { infrastructureRef } } },
    });
    const [name] = await machinesIn(t, 'Provisioned', 1);
    expect((await t.server(name))['OS-EXT-AZ:availability_zone']).to.equal('az2');
    expect(Buffer.from(t.serverCreates()[0].user_data, 'base64').toString()).to.include('kubeadm init');
    const { members } = (await listenersOf(t))[6443];
    expect(members.map(({ address }) => address)).to.eql([addressOf(await t.one('ports', { name: `${name}-0` }))]);
  });

  scenario(
    'make a cluster through a ClusterClass, and carry their metadata and their edits to what is made',
    async (t) => {
      const metadata = { labels: { team: 'web' }, annotations: { 'example.com/note': 'from the template' } };
      const templateRef = ({ apiVersion, kind, metadata }) => ({
        templateRef: { apiVersion, kind, name: metadata.name },
      });
      const controlPlaneGroup = { controlPlane: { policy: 'soft-anti-affinity' } };
      const managedServerGroups = { ...controlPlaneGroup, workers: { policy: 'soft-anti-affinity' } };
      const forCluster = infrastructure('OpenStackClusterTemplate', 'class', {
        template: { metadata, spec: clusterSpec({ managedSubnets: [{ cidr: '10.44.0.0/24' }], managedServerGroups }) },
      });
      const forMachines = infrastructure(TEMPLATE, 'class', { template: { metadata, spec: machineSpec() } });
      const forControlPlane = {
        apiVersion: `${KUBEADM}/v1beta2`,
        kind: 'KubeadmControlPlaneTemplate',
        metadata: { name: 'class' },
        spec: { template: { spec: { kubeadmConfigSpec: { format: 'cloud-config' } } } },
      };
      const controlPlane = { ...templateRef(forControlPlane), machineInfrastructure: templateRef(forMachines) };
      await t.apply(forCluster, forMachines, forControlPlane, {
        apiVersion: CORE,
        kind: 'ClusterClass',
        metadata: { name: 'class' },
        spec: { infrastructure: templateRef(forCluster), controlPlane },
      });
      const topology = { classRef: { name: 'class' }, version: VERSION, controlPlane: { replicas: 1 } };
      await t.apply({ apiVersion: CORE, kind: 'Cluster', metadata: { name: 'demo' }, spec: { topology } });

      const [name] = await machinesIn(t, 'Provisioned', 1);
      expect((await t.one('subnets')).cidr).to.equal('10.44.0.0/24');
      expect(tagsOf(await t.server(name))).to.eql(['team=web']);
      for (const kind of ['OpenStackCluster', 'OpenStackMachine']) {
        const [made] = await t.list(kind);
        expect(made.metadata.labels, kind).to.include(metadata.labels);
        expect(made.metadata.annotations, kind).to.include(metadata.annotations);
      }
      await t.condition('Cluster', 'demo', 'TopologyReconciled');

      await t.patch('OpenStackClusterTemplate', 'class', {
        spec: { template: { spec: { managedServerGroups: { workers: null } } } },
      });
      // Cluster API does not watch the templates of a ClusterClass.
      await t.patch('Cluster', 'demo', { metadata: { annotations: { 'example.com/look-again': 'now' } } });
      await t.eventually(async () => {
        const [{ spec }] = await t.list('OpenStackCluster');
        expect(spec.managedServerGroups).to.eql(controlPlaneGroup);
      });
    },
  );
});
