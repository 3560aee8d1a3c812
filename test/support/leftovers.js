// What OpenStack's cloud controller and the Cinder driver leave in a project, named and described as they do it.

import { randomUUID } from 'node:crypto';

const PLACES = {
  loadbalancer: ['load-balancer', '/lbaas/loadbalancers'],
  floatingip: ['network', '/floatingips'],
  security_group: ['network', '/security-groups'],
  volume: ['volume', '/volumes'],
  snapshot: ['volume', '/snapshots'],
};

export const serviceName = (cluster, service) => `kube_service_${cluster}_default_${service}`;

/** The arguments of `api.create` for each kind. `cluster` is the value of `--cluster-name` or `--cluster`. */
export function requestsOf(cluster) {
  const request = (kind, fields) => [...PLACES[kind], kind, fields];
  const external = (service) => `Kubernetes external service default/${service} from cluster ${cluster}`;
  const metadata = { 'cinder.csi.openstack.org/cluster': cluster };
  return {
    balancer(service, fields) {
      const name = serviceName(cluster, service);
      return request('loadbalancer', { name, description: external(service), tags: [name], ...fields });
    },
    address: (service, fields) =>
      request('floatingip', { description: `Floating IP for ${external(service)}`, ...fields }),
    group: (service) =>
      request('security_group', {
        name: `lb-sg-${randomUUID()}-default-${service}`,
        description: `Security Group for default/${service} Service LoadBalancer in cluster ${cluster}`,
      }),
    volume: (more) => request('volume', { name: 'pvc-data', size: 1, metadata: { ...metadata, ...more } }),
    snapshot: ({ id }) => request('snapshot', { name: 'snapshot-data', volume_id: id, metadata }),
  };
}

/** Creates them in a world's project, for the cluster that has this status. */
export function leftoversOf(t, { network, externalNetwork, workloadClusterName }, cluster = workloadClusterName) {
  const requests = requestsOf(cluster);
  const isAvailable = (kind, { id }) =>
    t.eventually(async () => {
      const { status } = (await t.api.get('volume', `/${kind}s/${id}`))[kind];
      if (status !== 'available') throw new Error(`${kind} ${id} is ${status}`);
    });
  const address = (service, fields) =>
    t.api.create(...requests.address(service, { floating_network_id: externalNetwork.id, ...fields }));
  const balancer = (service, fields) =>
    t.api.create(...requests.balancer(service, { vip_subnet_id: network.subnets[0].id, ...fields }));
  return {
    address,
    balancer,
    group: (service) => t.api.create(...requests.group(service)),
    /** A load balancer with its floating IP. */
    async service(name, fields) {
      const made = await balancer(name, fields);
      return [made, await address(name, { port_id: made.vip_port_id })];
    },
    async volume(metadata) {
      const volume = await t.api.create(...requests.volume(metadata));
      await isAvailable('volume', volume);
      return volume;
    },
    async snapshot(volume) {
      const snapshot = await t.api.create(...requests.snapshot(volume));
      await isAvailable('snapshot', snapshot);
      return snapshot;
    },
  };
}

/** Those of the resources that the project still has, by id. */
export async function survivors(t, resources) {
  const snapshots = await t.api.list('volume', '/snapshots', 'snapshots');
  const all = [...(await t.snapshot()), ...snapshots.map(({ id }) => id)].join();
  return resources.map(({ id }) => id).filter((id) => all.includes(id));
}

export const idsOf = (resources) => resources.map(({ id }) => id);

/** Waits for a cluster to have an event of this reason for each of the resources. */
export function eachHasEvent(t, cluster, reason, resources) {
  return t.eventually(async () => {
    const said = (await t.events(cluster)).filter((event) => event.reason === reason).map(({ message }) => message);
    const unnamed = idsOf(resources).filter((id) => !said.some((message) => message.includes(id)));
    if (unnamed.length > 0) throw new Error(`no event ${reason} names ${unnamed.join(', ')}`);
  });
}
