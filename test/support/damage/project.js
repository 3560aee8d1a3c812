// The project as another user of it sees it, for the cases of cases.js. Its cluster has a bastion and a control plane
// machine `m` with a trunk, volumes and an address from a pool.

export const CLUSTER = ['OpenStackCluster', 'demo'];
export const MACHINE = ['OpenStackMachine', 'm'];

const PLACES = {
  server: ['compute', '/servers'],
  server_group: ['compute', '/os-server-groups'],
  volume: ['volume', '/volumes'],
  security_group: ['network', '/security-groups'],
  security_group_rule: ['network', '/security-group-rules'],
  ...Object.fromEntries(
    ['network', 'subnet', 'router', 'port', 'trunk', 'floatingip'].map((type) => [type, ['network', `/${type}s`]]),
  ),
  ...Object.fromEntries(
    ['loadbalancer', 'listener', 'pool', 'healthmonitor'].map((type) => [type, ['load-balancer', `/lbaas/${type}s`]]),
  ),
};

/**
 * `call(service, method, path, body)` sends a request and throws if it is refused, and `object(kind, name)` reads
 * from Kubernetes. `more` has what only one kind of cloud can do. `ids` are as before the harm.
 */
export async function projectOf({ call, object, ...more }) {
  const c = { call, object, ...more };
  const at = (type, id) => {
    const [service, path] = PLACES[type] ?? ['load-balancer', `/lbaas/pools/${c.ids.pool}/members`];
    return [service, id ? `${path}/${id}` : path];
  };
  const send = (method, type, id, body, suffix = '') => call(at(type, id)[0], method, at(type, id)[1] + suffix, body);
  c.list = async (type, query = '') => (await send('GET', type, undefined, undefined, query))[`${type}s`];
  c.get = async (type, id) => (await send('GET', type, id))[type];
  c.create = async (type, fields) => (await send('POST', type, undefined, { [type]: fields }))[type];
  c.set = (type, id, fields) => send('PUT', type, id, { [type]: fields });
  c.remove = (type, id, query) => send('DELETE', type, id, undefined, query);
  c.action = (id, body) => call('compute', 'POST', `/servers/${id}/action`, body);
  c.status = async (owner) => (await object(...owner)).status;

  /** The listener of the API, with its pool, health monitor and members. */
  c.parts = async () => {
    const [listener] = await c.list('listener', `?loadbalancer_id=${c.ids.loadbalancer}`);
    const pool = listener?.default_pool_id && (await c.get('pool', listener.default_pool_id));
    const monitor = pool?.healthmonitor_id && (await c.get('healthmonitor', pool.healthmonitor_id));
    const members = pool ? (await call('load-balancer', 'GET', `/lbaas/pools/${pool.id}/members`)).members : [];
    return { listener, pool, monitor, members };
  };

  const [cluster, machine] = [await c.status(CLUSTER), await c.status(MACHINE)];
  const [ofCluster, ofMachine] = [cluster.ownership.resources, machine.ownership.resources];
  const port = await c.get('port', ofMachine['port.0']);
  const ofPool = (await c.list('floatingip', `?port_id=${port.id}`)).find(
    ({ id }) => id !== ofCluster['floatingip.api'],
  );
  c.ids = {
    ...{ network: ofCluster.network, subnet: ofCluster['subnet.ipv4'], router: ofCluster.router },
    ...{ loadbalancer: ofCluster.loadbalancer, vipPort: ofCluster['port.vip'], external: cluster.externalNetwork.id },
    ...{ group: cluster.controlPlaneSecurityGroup.id, workerGroup: cluster.workerSecurityGroup.id },
    ...{ serverGroup: cluster.serverGroups[0].id, bastion: cluster.bastion.id },
    credential: cluster.workloadCloudConfig?.applicationCredentialID,
    bastionPort: cluster.bastion.resources.ports[0].id,
    ...{ server: ofMachine.server, port: port.id, trunk: ofMachine['trunk.0'], volume: ofMachine['volume.etcd'] },
  };
  c.port = port;
  c.addresses = {
    api: await c.get('floatingip', ofCluster['floatingip.api']),
    bastion: await c.get('floatingip', ofCluster['floatingip.bastion']),
    ...(ofPool && { pool: ofPool }),
  };
  if (c.ids.loadbalancer) {
    const { listener, pool, monitor, members } = await c.parts();
    Object.assign(c.ids, { listener: listener.id, pool: pool.id, healthmonitor: monitor.id, member: members[0].id });
  }
  return c;
}

/** Disabling a resource of Neutron's or Octavia's is named, and is not undone. `key` is its place in `ids`. */
export function disabling(type, named, { key = type, ...more } = {}) {
  return {
    harm: (c) => c.set(type, c.ids[key], { admin_state_up: false }),
    mend: (c) => c.set(type, c.ids[key], { admin_state_up: true }),
    about: (c) => ['--enable', c.ids[key]],
    named,
    ...more,
  };
}

/** The cluster has the label `team: web`. Whatever has lost that tag must get it back. */
export function untagging(type, key = type) {
  const isOctavias = ['loadbalancer', 'listener', 'pool'].includes(type);
  const path = (c) => `${PLACES[type][1]}/${c.ids[key]}/tags`;
  return {
    what: 'no tags',
    harm: (c) =>
      isOctavias ? c.set(type, c.ids[key], { tags: [] }) : c.call(PLACES[type][0], 'PUT', path(c), { tags: [] }),
    repaired: async (c) => (await c.get(type, c.ids[key])).tags.includes('team=web'),
  };
}

/** No request puts a resource in ERROR, so this needs the simulated cloud. */
export function failing(table, key, named, { broken = 'ERROR', working = 'ACTIVE' } = {}) {
  return {
    harm: (c) => c.force(table, c.ids[key], broken),
    mend: (c) => c.force(table, c.ids[key], working),
    about: (c) => [c.ids[key]],
    named,
  };
}
