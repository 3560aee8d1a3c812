import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parseAllDocuments } from 'yaml';
import { Guest } from '#hack/guests/guest.js';
import { BUSYBOX_IMAGE } from '#hack/guests/images.js';
import { RUN } from '#hack/guests/paths.js';
import { KUBERNETES } from '#hack/lab/tools.js';
import { conditionOf, Kubectl } from './kubectl.js';
import { lab, soon } from './lab.js';

export const VERSION = `v${KUBERNETES}`;
export const HOST_ID = 'topology.openstack.org/host-id';
export const CONTROL_PLANE = 'cluster.x-k8s.io/control-plane';
export const WORKER = 'cluster.x-k8s.io/deployment-name';

export const externalNetworkId = () => lab.cloud.state.networks.where({ name: 'public' })[0].id;

/** A cluster from one of the release's templates, in a project of its own. It is kubectl for that cluster too. */
export class Workload extends Kubectl {
  constructor(name) {
    super({ kubeconfig: join(RUN, `${name}.kubeconfig`), directory: RUN });
    this.name = name;
    this.project = `team-${name}`;
  }

  /** Gives the project's clouds.yaml. */
  createProject() {
    lab.cloud.addProject(this.project);
    this.emptyProject = lab.cloud.resources(this.project);
    return lab.cloud.cloudsYaml([this.project]);
  }

  /** The objects that `clusterctl generate cluster` gives, for a new project. */
  async generate(flavor, workers, variables) {
    const { cloud, clusterctl } = lab;
    const options = [`--kubernetes-version=${VERSION}`, `--worker-machine-count=${workers}`];
    const yaml = await clusterctl(
      ['generate', 'cluster', this.name, ...options, ...(flavor ? [`--flavor=${flavor}`] : [])],
      {
        OPENSTACK_CLOUD: this.project,
        OPENSTACK_CLOUD_YAML_B64: btoa(this.createProject()),
        OPENSTACK_CLOUD_CACERT_B64: btoa(cloud.caCert),
        OPENSTACK_EXTERNAL_NETWORK_ID: externalNetworkId(),
        OPENSTACK_DNS_NAMESERVERS: '192.0.2.53',
        OPENSTACK_FAILURE_DOMAIN: 'az1',
        OPENSTACK_IMAGE_NAME: 'ubuntu-24.04',
        OPENSTACK_CONTROL_PLANE_MACHINE_FLAVOR: 'm1.medium',
        OPENSTACK_NODE_MACHINE_FLAVOR: 'm1.small',
        ...variables,
      },
    );
    return parseAllDocuments(yaml).map((document) => document.toJS());
  }

  /** Waits for the first control plane machine, and gets the kubeconfig. */
  async connect() {
    await soon(async () => {
      const cluster = await lab.management.get('cluster', this.name);
      expect(conditionOf(cluster, 'ControlPlaneInitialized'), 'ControlPlaneInitialized').to.include({ status: 'True' });
    });
    writeFileSync(this.access.kubeconfig, await lab.clusterctl(['get', 'kubeconfig', this.name]), { mode: 0o600 });
  }

  machines(selector) {
    const labels = [`cluster.x-k8s.io/cluster-name=${this.name}`, selector].filter(Boolean);
    return lab.management.list('machines', '-l', labels.join());
  }

  /** The project's rows in one of the simulated cloud's tables. */
  inCloud(table) {
    return lab.cloud.state[table].where({ project_id: lab.cloud.project(this.project).id });
  }

  serverOf({ spec }) {
    return lab.cloud.state.servers.get(spec.providerID?.replace('openstack:///', ''));
  }

  guestOf(machine) {
    return new Guest(this.serverOf(machine));
  }

  /** Waits until there are this many servers, Machines and Nodes, which agree with each other and are Ready. */
  ready(count) {
    return soon(async () => {
      const servers = this.inCloud('servers');
      expect(servers, 'servers').to.have.length(count);
      const nodes = await this.list('nodes');
      const seen = nodes.map((node) => ({
        providerID: node.spec.providerID,
        hostId: node.metadata.labels[HOST_ID],
        zone: node.metadata.labels['topology.kubernetes.io/zone'],
        ready: conditionOf(node, 'Ready')?.status,
        taints: (node.spec.taints ?? []).map(({ key }) => key).filter((key) => !key.startsWith('node-role.')),
      }));
      expect(seen, 'Nodes').to.have.deep.members(
        servers.map(({ id, hostId, availability_zone: zone }) => {
          return { providerID: `openstack:///${id}`, hostId, zone, ready: 'True', taints: [] };
        }),
      );
      const states = (await this.machines()).map((machine) => conditionOf(machine, 'Ready'));
      expect(
        states.map((each) => each?.message || each?.status),
        'Machines',
      ).to.deep.equal(Array(count).fill('True'));
    });
  }

  /** Runs a Pod on every Node that answers HTTP with its own name, behind the Service `web`. */
  async serveWeb() {
    const labels = { app: 'web' };
    const container = {
      name: 'web',
      image: BUSYBOX_IMAGE,
      command: ['sh', '-c', 'printf %s "$HOSTNAME" >/index.html; exec httpd -f -h /'],
    };
    const pod = { containers: [container], tolerations: [{ operator: 'Exists' }], terminationGracePeriodSeconds: 0 };
    await this.apply(
      {
        apiVersion: 'apps/v1',
        kind: 'DaemonSet',
        metadata: { name: 'web' },
        spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
      },
      {
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name: 'web' },
        spec: { selector: labels, ports: [{ port: 80 }] },
      },
    );
  }

  /** `kubectl exec` goes through the API server to the Node's kubelet. */
  fetchFrom(pod, host) {
    const script = `busybox timeout 3 wget -qO- http://${host}/ || echo "no answer"`;
    return this.run(['exec', pod.metadata.name, '--', 'sh', '-c', script]);
  }

  /** Waits until the web Pod of each of this many Nodes reaches every other, and the Service by its name. */
  podsConnected(count) {
    return soon(async () => {
      const pods = await this.list('pods', '-l', 'app=web', '--field-selector=status.phase=Running');
      expect(pods, 'running Pods').to.have.length(count);
      const names = pods.map(({ metadata }) => metadata.name);
      for (const from of pods) {
        for (const to of pods.filter((each) => each !== from)) {
          expect(await this.fetchFrom(from, to.status.podIP)).to.equal(to.metadata.name);
        }
        expect(await this.fetchFrom(from, 'web.default.svc.cluster.local')).to.be.oneOf(names);
      }
      return pods;
    });
  }

  /** Waits until the Cluster is gone, and the project is as it was before. */
  async gone() {
    await soon(async () => {
      expect(await lab.management.list('clusters,machines,openstackclusters,openstackmachines')).to.have.length(0);
    });
    expect(lab.cloud.resources(this.project)).to.deep.equal(this.emptyProject);
    expect(this.applicationCredentials()).to.deep.equal([]);
  }

  /** Those that the project did not begin with. */
  applicationCredentials() {
    const { user, credential } = lab.cloud.project(this.project);
    return [...lab.cloud.identity.credentials.values()].filter((each) => each.user === user && each !== credential);
  }
}

/** Makes a `Workload` for the tests of a `describe`, and prints its state after a failure. */
export function workload(name) {
  const cluster = new Workload(name);
  afterEach(`report on ${name}`, async function () {
    if (this.currentTest.state === 'failed') console.log(await cluster.overview('nodes,pods,services'));
  });
  return cluster;
}
