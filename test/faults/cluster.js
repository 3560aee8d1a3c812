import { accountIn } from '#hack/lab/openstack-api.js';
import * as manifests from '../support/manifests.js';
import { unlessGone } from '../support/planes.js';
import { HOOK } from '../support/stories/api-rollouts.js';
import { Workload, WORKLOAD_SPEC } from './workload.js';

const CLUSTER_LABEL = { 'cluster.x-k8s.io/cluster-name': 'demo' };
const POOL = 'pool';
const KINDS_WITH_STATUS = ['OpenStackCluster', 'OpenStackMachine', 'OpenStackFloatingIPPool', 'IPAddressClaim'];

export const VOLUMES = ['root', 'etcd'];
export const EVERY_FEATURE = { endpoint: 'load balancer', bastion: true, serverGroups: true, pool: true };

const API_SERVERS = {
  'load balancer': { managedLoadBalancer: { enabled: true } },
  'floating IP': undefined,
  VIP: { managedVIP: { enabled: true } },
};

const bastionSpec = (enabled) => ({ enabled, spec: manifests.machineSpec() });

/**
 * What the user wants, and Cluster API's part in it: owner references, finalizers, and telling machines that their
 * cluster is ready. Its real managers would take most of the time, and would not follow the rig's clock.
 */
export class Cluster {
  labels = { team: 'web', tier: 'gold' };
  /** Those that are wanted, by name: `{ controlPlane, zone, labels, volumes, trunk, pool, spec }`. */
  machines = new Map();
  /** Every machine there has been. */
  machineNames = [];
  /** From the first of a prune's deletes, which the manager may act on before the last. */
  pruning = false;
  pruned = false;

  #rig;
  #announced = false;
  #leaving = new Set();
  /** The Machines whose deletion waits for our hook. */
  #held = new Set();
  #turn = Promise.resolve();

  constructor(rig, features) {
    this.#rig = rig;
    this.features = { ...features };
    this.workload = features.workload ? new Workload(rig) : undefined;
  }

  /** A fault may prune the cluster while the test is half way through another edit, so edits take turns. */
  #edit(action) {
    return (this.#turn = this.#turn.then(() => (this.pruned ? undefined : action())));
  }

  /** Creates a Cluster or Machine, and the object of ours that it owns. */
  async createPair([infrastructure, core]) {
    const finalizers = [`${core.kind.toLowerCase()}.cluster.x-k8s.io`];
    const owner = await this.#rig.create({ ...core, metadata: { ...core.metadata, finalizers } });
    const { name, uid } = owner.metadata;
    const ownerReferences = [{ apiVersion: core.apiVersion, kind: core.kind, name, uid, controller: true }];
    const labels = { ...(core.kind === 'Machine' && core.metadata.labels), ...CLUSTER_LABEL };
    await this.#rig.create({ ...infrastructure, metadata: { ...infrastructure.metadata, labels } });
    // Emptying managedFields stops the API server from keeping them, which is a good part of the cost of each write.
    await this.#rig.patch(infrastructure.kind, name, { metadata: { ownerReferences, managedFields: [{}] } });
  }

  createCredentials() {
    return this.#rig.create(manifests.credentials(accountIn(this.#rig.cloud.cloudsYaml(['demo']), 'demo')));
  }

  /** `more` is laid over the spec that the features give. */
  create(more) {
    return this.#edit(async () => {
      const { endpoint, bastion, serverGroups, pool } = this.features;
      const { identityRef } = manifests;
      await this.createCredentials();
      await this.workload?.start();
      if (pool) {
        const spec = { identityRef, reclaimPolicy: 'Delete' };
        await this.#rig.create(manifests.infrastructure('OpenStackFloatingIPPool', POOL, spec));
      }
      const spec = {
        apiServer: API_SERVERS[endpoint],
        bastion: bastion ? bastionSpec(true) : undefined,
        managedServerGroups: serverGroups ? { controlPlane: { policy: 'soft-anti-affinity' } } : undefined,
        ...(this.workload && WORKLOAD_SPEC),
        ...more,
      };
      await this.createPair(manifests.cluster(spec, { labels: this.labels }));
    });
  }

  want(name, machine) {
    this.machines.set(name, machine);
    this.machineNames.push(name);
  }

  addMachine(name, machine) {
    return this.#edit(async () => {
      const { controlPlane, zone, labels, volumes = [], trunk, pool } = machine;
      const spec = {
        trunk,
        rootVolume: volumes.includes('root') ? { sizeGiB: 1 } : undefined,
        additionalBlockDevices: volumes.includes('etcd')
          ? [{ name: 'etcd', sizeGiB: 1, storage: { type: 'Volume' } }]
          : undefined,
        floatingIPPoolRef: pool
          ? { apiGroup: manifests.GROUP, kind: 'OpenStackFloatingIPPool', name: POOL }
          : undefined,
      };
      this.want(name, machine);
      await this.createPair(manifests.machine(name, { ...spec, ...machine.spec }, { controlPlane, zone, labels }));
    });
  }

  /** Lays `labels` over the Machine's, and `spec` over the OpenStackMachine's. */
  editMachine(name, { labels, spec }) {
    return this.#edit(async () => {
      const machine = this.machines.get(name);
      this.machines.set(name, {
        ...machine,
        labels: { ...machine.labels, ...labels },
        spec: { ...machine.spec, ...spec },
      });
      await this.#rig.patch('Machine', name, { metadata: { labels } });
      await this.#rig.patch('OpenStackMachine', name, { spec });
    });
  }

  /** Takes a merge patch. */
  relabel(labels) {
    return this.#edit(async () => {
      this.labels = (await this.#rig.patch('Cluster', 'demo', { metadata: { labels } })).metadata.labels ?? {};
    });
  }

  rotate(value) {
    return this.#edit(() => this.workload.rotate(value));
  }

  setBastion(enabled) {
    return this.#edit(async () => {
      this.features.bastion = enabled;
      await this.#rig.patch('OpenStackCluster', 'demo', { spec: { bastion: bastionSpec(enabled) } });
    });
  }

  /** As a move or a restore does. Call it while there is no manager. */
  async loseStatus() {
    for (const kind of KINDS_WITH_STATUS) {
      for (const { metadata } of await this.#rig.list(kind))
        await this.#rig.patch(kind, metadata.name, { status: null }, { subresource: 'status' }).catch(unlessGone);
    }
  }

  async #removePair(kind, name) {
    this.#leaving.add([kind, name]);
    await this.#rig.remove(kind, name);
    if (!this.pruning && (await this.#hasHook(kind, name))) this.#held.add(name);
    else await this.#rig.remove(`OpenStack${kind}`, name);
  }

  async #hasHook(kind, name) {
    return HOOK in ((await this.#rig.get(kind, name))?.metadata.annotations ?? {});
  }

  removeMachine(name) {
    return this.#edit(() => this.machines.delete(name) && this.#removePair('Machine', name));
  }

  /** Deletes every object at once, the credentials first, as a GitOps prune may. */
  prune() {
    return this.#edit(async () => {
      this.pruning = true;
      if (!this.features.credentialsLast) await this.#rig.remove('Secret', manifests.identityRef.name);
      if (this.features.pool) await this.#rig.remove('OpenStackFloatingIPPool', POOL);
      await this.#removePair('Cluster', 'demo');
      for (const name of this.machines.keys()) await this.#removePair('Machine', name);
      this.machines.clear();
      this.pruned = true;
    });
  }

  /** The objects that should exist, or should be gone once it is pruned. */
  objects() {
    const pool = this.features.pool ? [['OpenStackFloatingIPPool', POOL]] : [];
    return [['OpenStackCluster', 'demo'], ...pool, ...[...this.machines.keys()].map((m) => ['OpenStackMachine', m])];
  }

  /** The Machines and the Cluster that wait for the provider to let go. */
  get leaving() {
    return [...this.#leaving];
  }

  /** Does what Cluster API would do next. True if that was anything. */
  async reconcile() {
    const rig = this.#rig;
    if (!this.#announced && !this.pruned) {
      this.#announced = (await rig.get('OpenStackCluster', 'demo'))?.status?.initialization?.provisioned;
      const status = { initialization: { infrastructureProvisioned: true } };
      if (this.#announced) return Boolean(await rig.patch('Cluster', 'demo', { status }, { subresource: 'status' }));
    }
    for (const name of this.#held) {
      if (await this.#hasHook('Machine', name)) continue;
      await rig.remove('OpenStackMachine', name);
      return this.#held.delete(name);
    }
    for (const entry of this.#leaving) {
      const [kind, name] = entry;
      if ((kind === 'Cluster' && this.#leaving.size > 1) || (await rig.get(`OpenStack${kind}`, name))) continue;
      this.#leaving.delete(entry);
      return Boolean(await rig.patch(kind, name, { metadata: { finalizers: null } }));
    }
    return this.pruned && this.features.credentialsLast ? this.#removeCredentials() : false;
  }

  async #removeCredentials() {
    const rig = this.#rig;
    const { name } = manifests.identityRef;
    const secret = await rig.get('Secret', name);
    if (!secret || secret.metadata.deletionTimestamp) return false;
    for (const user of this.objects()) if (await rig.get(...user)) return false;
    await rig.remove('Secret', name);
    return true;
  }
}
