import { isDeepStrictEqual } from 'node:util';
import { namesOf } from '#cloud/names.js';

/** The mark of a cluster that some other management cluster runs. */
const otherMark = (slot) => `capo-ts:v1:${'f'.repeat(24)}:${slot}`;

/** Other people in the same project: their resources, named like ours, and their tags on our resources. */
export class Strangers {
  /** By id, as each was once it had come to rest. */
  #resources = new Map();
  #tags = new Map();
  #network;

  constructor(cloud, namespace) {
    this.cloud = cloud;
    this.names = namesOf(namespace, 'demo');
  }

  owns(id) {
    return this.#resources.has(id);
  }

  /** Their tags on one of our resources. Servers and volumes have each as a metadata key too. */
  tagsOn(id) {
    return this.#tags.get(id) ?? [];
  }

  #create(service, path, kind, fields) {
    return this.cloud.call(service, 'POST', path, { [kind]: fields })[kind];
  }

  /** What `make` creates is theirs. */
  adding(make) {
    const before = new Set(this.cloud.resources().map(({ id }) => id));
    const made = make();
    for (const { id } of this.cloud.resources()) if (!before.has(id)) this.keep(id);
    return made;
  }

  keep(id) {
    this.#resources.set(id, undefined);
  }

  /** A copy of a volume, with its name and its metadata, and made to look the older of the two. */
  restore({ name, description, size, metadata }, moreMetadata) {
    const fields = { name, description, size, metadata: { ...metadata, ...moreMetadata } };
    const { id } = this.adding(() => this.#create('volume', '/volumes', 'volume', fields));
    this.cloud.state.volumes.get(id).created_at = '2020-01-01T00:00:00.000000';
    return id;
  }

  /** One of everything that a cluster has, under the same names. */
  addCluster() {
    const { names } = this;
    const named = (name, slot) => ({ name, description: `${names.description} ${otherMark(slot)}` });
    this.adding(() => {
      const floating_network_id = this.cloud.state.networks.where({ name: 'public' })[0].id;
      this.#network = this.#create('network', '/networks', 'network', { name: names.network });
      const range = { network_id: this.#network.id, ip_version: 4, cidr: '10.6.0.0/24' };
      const subnet = this.#create('network', '/subnets', 'subnet', {
        ...named(names.network, 'subnet.ipv4'),
        ...range,
      });
      this.#create('network', '/routers', 'router', named(names.network, 'router'));
      this.#create('network', '/security-groups', 'security_group', { name: names.securityGroup('controlplane') });
      this.#create('network', '/floatingips', 'floatingip', { floating_network_id, description: names.description });
      const group = { name: names.serverGroup('control-plane'), policy: 'soft-anti-affinity' };
      this.#create('compute', '/os-server-groups', 'server_group', group);
      const balancer = { name: names.loadBalancer, description: names.description, vip_subnet_id: subnet.id };
      this.#create('load-balancer', '/lbaas/loadbalancers', 'loadbalancer', balancer);
    });
    this.addMachine(names.bastion);
  }

  addMachine(name) {
    const { flavors, images } = this.cloud.state;
    this.adding(() => {
      const port = this.#create('network', '/ports', 'port', { name: `${name}-0`, network_id: this.#network.id });
      this.#create('network', '/trunks', 'trunk', { name: port.name, port_id: port.id });
      this.#create('volume', '/volumes', 'volume', { name: `${name}-root`, size: 1 });
      this.#create('compute', '/servers', 'server', {
        ...{ name, flavorRef: flavors.all()[0].id, imageRef: images.all()[0].id, networks: [{ port: port.id }] },
        ...{ tags: ['team=web'], metadata: { 'capo-ts:owner': otherMark('server') } },
      });
    });
  }

  /** Tags one of our resources, if it is in a state to take that. */
  tag({ kind, id, status, task }, tag) {
    const metadata = { metadata: { [tag]: 'theirs' } };
    if (kind === 'servers' && status === 'ACTIVE' && !task) {
      this.cloud.call('compute', 'PUT', `/servers/${id}/tags/${tag}`);
      this.cloud.call('compute', 'POST', `/servers/${id}/metadata`, metadata);
    } else if (kind === 'volumes') this.cloud.call('volume', 'POST', `/volumes/${id}/metadata`, metadata);
    else if (kind === 'ports' || kind === 'networks') this.cloud.call('network', 'PUT', `/${kind}/${id}/tags/${tag}`);
    else return;
    this.#tags.set(id, [...this.tagsOn(id), tag]);
  }

  /** What has become of their resources. Call it when those have had time to come to rest. */
  damage() {
    const now = new Map(this.cloud.resources().map((resource) => [resource.id, resource]));
    return [...this.#resources].flatMap(([id, before]) => {
      const after = now.get(id);
      if (!after) return `somebody else's ${before?.kind ?? 'resource'} ${before?.name ?? id} was deleted`;
      this.#resources.set(id, before ?? after);
      return isDeepStrictEqual(before ?? after, after) ? [] : `somebody else's ${after.kind} ${after.name} was changed`;
    });
  }
}
