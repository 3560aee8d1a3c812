import { resourceOf } from '#hack/lab/kinds.js';
import { requestsOf } from '../support/leftovers.js';
import { secret } from '../support/manifests.js';
import { never } from '../support/planes.js';
import { DAEMON_SET, filesOf, intoNamespace, isForKubeSystem, parseCloudConf, podOwner } from '../support/workload.js';

export const WORKLOAD_SPEC = {
  workloadCloudConfig: {},
  workloadCleanup: { loadBalancers: 'Delete', floatingIPs: 'Delete', volumes: 'Delete' },
};

const daemonSets = resourceOf(DAEMON_SET.kind, DAEMON_SET.apiVersion);
const SECRETS = ['demo-kubeconfig', 'cloud-config', 'cloud-config-credential'];

/** The workload cluster: an API behind the rig's faults, and a cloud controller that reads cloud.conf when it starts. */
export class Workload {
  /** The value that the spec has. */
  rotation;
  /** The credential that cloud.conf names, and the one that the cloud controller has read. */
  #written;
  #running;
  #rotatedAway = [];

  constructor(rig) {
    this.rig = rig;
  }

  async start() {
    const { kube, namespace, proxy } = this.rig;
    const create = (resource, object) =>
      kube.create(resource, { ...object, metadata: { ...object.metadata, namespace } }, never);
    await create(resourceOf('Secret'), secret(SECRETS[0], { value: proxy.kubeconfig }));
    await create(daemonSets, podOwner(DAEMON_SET, 'occm', { secret: { secretName: 'cloud-config' } }));
    proxy.traffic.intercept(isForKubeSystem, async (request, context) => {
      const reply = await intoNamespace(namespace)(request, context);
      if (request.method !== 'GET' && reply.status < 300) await this.#follow(JSON.parse(reply.body));
      return reply;
    });
  }

  /** The lane is used again. */
  async stop() {
    const { kube, namespace } = this.rig;
    for (const name of SECRETS) await kube.remove(resourceOf('Secret'), { namespace, name }, never);
    await kube.remove(daemonSets, { namespace, name: 'occm' }, never);
  }

  async #follow(object) {
    const { name, namespace, generation } = object.metadata;
    if (name === 'cloud-config') {
      const { Global } = parseCloudConf(filesOf(object)['cloud.conf']);
      this.#written = { id: Global['application-credential-id'], secret: Global['application-credential-secret'] };
      this.#running ??= this.#written;
    } else if (name === 'occm') {
      this.#running = this.#written;
      const status = { observedGeneration: generation };
      await this.rig.kube.patch(daemonSets, { name, namespace }, { status }, never, { subresource: 'status' });
    }
  }

  /** Those that the manager has created. */
  credentials() {
    return [...this.rig.cloud.identity.credentials.values()].filter(({ description }) =>
      description?.includes('capo-ts:'),
    );
  }

  /** Whether the cloud controller can log in, now and after a restart. It cannot before it has a cloud.conf. */
  get isLockedOut() {
    const works = (login) => this.credentials().some(({ id, secret }) => id === login.id && secret === login.secret);
    return this.#written !== undefined && ![this.#written, this.#running].every(works);
  }

  rotate(rotation) {
    this.rotation = rotation;
    this.#rotatedAway.push(this.#written.id);
    return this.rig.patch('OpenStackCluster', 'demo', { spec: { workloadCloudConfig: { credentials: { rotation } } } });
  }

  /** As in wanted.js. */
  async shortfalls(pruned) {
    const ids = this.credentials().map(({ id }) => id);
    if (pruned) return ids.map((id) => `unwanted application credential ${id}`);
    const { status } = await this.rig.get('OpenStackCluster', 'demo');
    const condition = status?.conditions?.find(({ type }) => type === 'WorkloadCloudConfigReady');
    return [
      condition?.status !== 'True' && `the cloud config is not ready: ${condition?.message}`,
      ids.join() !== this.#running?.id && `the cloud controller has ${this.#running?.id}, and the cloud ${ids}`,
      (this.#rotatedAway.includes(ids[0]) || status?.workloadCloudConfig?.rotation !== this.rotation) && 'not rotated',
    ].filter(Boolean);
  }
}

/** Services and a volume of the cluster's, and the strangers' under the same names. One load balancer is still PENDING. */
export async function addLeftovers(run) {
  const { rig, strangers } = run;
  const { status } = await rig.get('OpenStackCluster', 'demo');
  const create = (service, path, kind, fields) => rig.cloud.call(service, 'POST', path, { [kind]: fields })[kind];
  const [named, stock] = [status.workloadClusterName, 'kubernetes'].map(requestsOf);
  const floating_network_id = status.externalNetwork.id;
  const [theirSubnet] = rig.cloud.resources().filter(({ kind, id }) => kind === 'subnets' && strangers.owns(id));
  strangers.adding(() => {
    create(...stock.balancer('web', { vip_subnet_id: theirSubnet.id }));
    for (const request of [stock.address('web', { floating_network_id }), stock.group('web'), stock.volume()])
      create(...request);
  });

  const addService = (requests, name) => {
    const { vip_port_id } = create(...requests.balancer(name, { vip_subnet_id: status.network.subnets[0].id }));
    create(...requests.address(name, { floating_network_id, port_id: vip_port_id }));
  };
  addService(stock, 'web');
  create(...named.group('shop'));
  const volume = create(...named.volume());
  await run.wait(5000);
  create(...named.snapshot(volume));
  addService(named, 'shop');
}
