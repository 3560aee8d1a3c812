import pMap from 'p-map';
import { GROUP } from '../../api/resources.js';
import type { KubeClient } from '../../runtime/client.js';
import { systemClock } from '../../runtime/clock.js';
import { Informer } from '../../runtime/informer.js';
import { createLogger } from '../../runtime/log.js';
import { keyOf, type KubeObject, type ObjectRef } from '../../runtime/objects.js';
import { resourceOf } from '../lab/kinds.js';
import { secretData, type Account } from '../lab/openstack-api.js';
import { projectsOfClusters, type Workload } from './workload.js';

export const BLUEPRINT = {
  image: 'ubuntu-24.04',
  flavor: 'm1.small',
  cidr: '10.6.0.0/20',
  userData: '#cloud-config\nruncmd: [true]\n',
};
export const TEAM_LABEL = 'team';

const CLUSTER_NAME = 'cluster.x-k8s.io/cluster-name';
const APPLIED_AT_ONCE = { concurrency: 16 };

interface Provisionable extends KubeObject {
  status?: { initialization?: { provisioned?: boolean } };
}

export interface Member extends ObjectRef {
  cluster: string;
}

/** The Kubernetes objects of a workload. Without Cluster API's manager it also does what providers wait for it to do. */
export class Fleet {
  readonly clusters: ObjectRef[];
  readonly machines: Member[];
  readonly openStackClusters: Informer<Provisionable>;
  readonly openStackMachines: Informer<Provisionable>;
  readonly #owners = new Map<string, object>();

  constructor(
    private readonly kube: KubeClient,
    private readonly workload: Workload,
    private readonly signal: AbortSignal,
  ) {
    this.clusters = projectsOfClusters(workload).map((namespace, index) => ({ name: `cluster-${index}`, namespace }));
    this.machines = Array.from({ length: workload.machines }, (_, index) =>
      this.machineOf(index % workload.clusters, `worker-${index}`),
    );
    const follow = (kind: string) =>
      new Informer(kube, resourceOf<Provisionable>(kind), {
        clock: systemClock,
        log: createLogger('silent'),
        trim: ({ apiVersion, metadata, status }) => ({
          apiVersion,
          kind,
          metadata,
          status: { initialization: status?.initialization },
        }),
        indexes: { provisioned: ({ status }) => [String(status?.initialization?.provisioned)], kind: () => [kind] },
      });
    this.openStackClusters = follow('OpenStackCluster');
    this.openStackMachines = follow('OpenStackMachine');
  }

  get provisionedClusters(): number {
    return this.openStackClusters.count('provisioned', 'true');
  }

  get provisionedMachines(): number {
    return this.openStackMachines.count('provisioned', 'true');
  }

  get existingMachines(): number {
    return this.openStackMachines.count('kind', 'OpenStackMachine');
  }

  /** A negative index counts from the last cluster. */
  machineOf(clusterIndex: number, name: string): Member {
    const cluster = this.clusters.at(clusterIndex);
    if (!cluster) throw new Error(`there is no cluster ${clusterIndex}`);
    return { name, namespace: cluster.namespace, cluster: cluster.name };
  }

  isProvisioned(machine: Member): boolean {
    return this.openStackMachines.get(keyOf(machine))?.status?.initialization?.provisioned === true;
  }

  /** Gives each project a namespace, and each cluster a Secret with its account. */
  async open(accounts: Account[]): Promise<void> {
    for (const namespace of new Set(this.clusters.map((cluster) => cluster.namespace))) {
      await this.#create('Namespace', { name: namespace });
      await this.#create('Secret', { name: 'bootstrap', namespace }, { stringData: { value: BLUEPRINT.userData } });
    }
    await pMap(
      accounts,
      (account, index) => this.#create('Secret', { ...this.clusters[index] }, { stringData: secretData(account) }),
      APPLIED_AT_ONCE,
    );
    await Promise.all([this.openStackClusters.start(this.signal), this.openStackMachines.start(this.signal)]);
  }

  async applyClusters(): Promise<void> {
    const spec = {
      managedSubnets: [{ cidr: BLUEPRINT.cidr }],
      managedSecurityGroups: {},
      tags: ['bench'],
    };
    await pMap(
      this.clusters,
      async (ref) => {
        const infrastructureRef = { apiGroup: GROUP, kind: 'OpenStackCluster', name: ref.name };
        const applyOwner = () =>
          this.#create('Cluster', { ...ref, labels: { [TEAM_LABEL]: 'web' } }, { spec: { infrastructureRef } });
        const owned = this.workload.clusterApi ? {} : ownedBy(await applyOwner(), ref.name);
        const identityRef = { name: ref.name, cloudName: 'openstack' };
        await this.#create('OpenStackCluster', { ...ref, ...owned }, { spec: { identityRef, ...spec } });
        if (this.workload.clusterApi) await applyOwner();
      },
      APPLIED_AT_ONCE,
    );
  }

  /** What Cluster API would have done before it makes OpenStackMachines, which is therefore not timed. */
  async prepare(machines: Member[]): Promise<void> {
    if (this.workload.clusterApi) return;
    const status = { initialization: { infrastructureProvisioned: true } };
    await pMap(
      this.clusters.filter(({ name }) => machines.some(({ cluster }) => cluster === name)),
      (ref) => this.kube.patch(resourceOf('Cluster'), ref, { status }, this.signal, { subresource: 'status' }),
      APPLIED_AT_ONCE,
    );
    await pMap(
      machines,
      async (machine) => {
        this.#owners.set(keyOf(machine), ownedBy(await this.#applyMachine(machine), machine.cluster));
      },
      APPLIED_AT_ONCE,
    );
  }

  async applyMachines(machines: Member[]): Promise<void> {
    const spec = { image: { filter: { name: BLUEPRINT.image } }, flavor: { filter: { name: BLUEPRINT.flavor } } };
    await pMap(
      machines,
      async (machine) => {
        const { name, namespace } = machine;
        await this.#create('OpenStackMachine', { name, namespace, ...this.#owners.get(keyOf(machine)) }, { spec });
        if (this.workload.clusterApi) await this.#applyMachine(machine);
      },
      APPLIED_AT_ONCE,
    );
  }

  async deleteMachines(machines: Member[]): Promise<void> {
    const resource = resourceOf(this.workload.clusterApi ? 'Machine' : 'OpenStackMachine');
    await pMap(machines, (machine) => this.kube.remove(resource, machine, this.signal), APPLIED_AT_ONCE);
  }

  async relabel(team: string): Promise<void> {
    const body = { metadata: { labels: { [TEAM_LABEL]: team } } };
    await pMap(
      this.clusters.slice(0, this.workload.clusters),
      (ref) => this.kube.patch(resourceOf('Cluster'), ref, body, this.signal),
      APPLIED_AT_ONCE,
    );
  }

  async hostOf(machine: Member): Promise<string | undefined> {
    const found = await this.kube.get(resourceOf('Machine'), machine, this.signal);
    return found?.metadata.labels?.['node.cluster.x-k8s.io/host-id'];
  }

  #applyMachine({ name, namespace, cluster }: Member): Promise<KubeObject> {
    const spec = {
      clusterName: cluster,
      bootstrap: { dataSecretName: 'bootstrap' },
      infrastructureRef: { apiGroup: GROUP, kind: 'OpenStackMachine', name },
    };
    return this.#create('Machine', { name, namespace, labels: { [CLUSTER_NAME]: cluster } }, { spec });
  }

  #create(kind: string, metadata: object, rest: object = {}): Promise<KubeObject> {
    return this.kube.create(resourceOf(kind), { metadata, ...rest }, this.signal);
  }
}

function ownedBy({ apiVersion, kind, metadata: { name, uid } }: KubeObject, cluster: string): object {
  return {
    labels: { [CLUSTER_NAME]: cluster },
    ownerReferences: [{ apiVersion, kind, name, uid, controller: true }],
  };
}
