import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { signIn, type CloudResource, type OpenStackApi, type Service } from './openstack-api.js';
import { eventually } from './wait.js';

// The second exists only on clouds where Octavia still asks for it.
const ROLES = ['member', 'load-balancer_member'];

// The private half was thrown away: no guest ever boots in a lab.
const PUBLIC_KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJE7mQZUC6muiuLzMyjLeeNps4AZOO0tY4/2smFsAlJr';

async function raiseQuotas(admin: OpenStackApi, project: string): Promise<void> {
  const compute = { instances: 2000, cores: 8000, ram: 16_384_000, server_groups: 500, server_group_members: 1000 };
  const network = { port: 10_000, floatingip: 2000, security_group: 1000, security_group_rule: 10_000 };
  await Promise.all([
    admin.put('compute', `/os-quota-sets/${project}`, { quota_set: compute }),
    admin.put('network', `/quotas/${project}`, { quota: { ...network, network: 500, subnet: 500, router: 500 } }),
    admin.root('volume') &&
      admin.put('volume', `/os-quota-sets/${project}`, { quota_set: { volumes: 5000, gigabytes: 500_000 } }),
  ]);
}

/** A new project with large quotas, signed in to as an ordinary member of the same name, who has the key pair `demo`. */
export async function createProject(admin: OpenStackApi, name: string): Promise<OpenStackApi> {
  const password = randomBytes(12).toString('hex');
  const project = await admin.create('identity', '/projects', 'project', { name });
  const user = await admin.create('identity', '/users', 'user', { name, password });
  for (const role of await admin.list('identity', '/roles', 'roles')) {
    if (!ROLES.includes(String(role.name))) continue;
    await admin.put('identity', `/projects/${project.id}/users/${user.id}/roles/${role.id}`);
  }
  await raiseQuotas(admin, project.id);

  const { entry, cacert } = admin.account;
  const auth = {
    auth_url: admin.root('identity'),
    username: name,
    password,
    project_name: name,
    user_domain_name: 'Default',
    project_domain_name: 'Default',
  };
  const member = await signIn({ entry: { ...entry, auth_type: 'password', auth }, cacert });
  await member.post('compute', '/os-keypairs', { keypair: { name: 'demo', public_key: PUBLIC_KEY } });
  return member;
}

/** All that a project can own, in an order in which it can be deleted. */
const COLLECTIONS = {
  loadBalancers: { service: 'load-balancer', path: '/lbaas/loadbalancers', key: 'loadbalancers' },
  servers: { service: 'compute', path: '/servers', key: 'servers' },
  serverGroups: { service: 'compute', path: '/os-server-groups', key: 'server_groups' },
  volumes: { service: 'volume', path: '/volumes', key: 'volumes' },
  floatingIPs: { service: 'network', path: '/floatingips', key: 'floatingips' },
  trunks: { service: 'network', path: '/trunks', key: 'trunks' },
  ports: { service: 'network', path: '/ports', key: 'ports' },
  routers: { service: 'network', path: '/routers', key: 'routers' },
  subnets: { service: 'network', path: '/subnets', key: 'subnets' },
  networks: { service: 'network', path: '/networks', key: 'networks' },
  securityGroups: { service: 'network', path: '/security-groups', key: 'security_groups' },
} satisfies Record<string, { service: Service; path: string; key: string }>;

export type Collection = keyof typeof COLLECTIONS;
export const collections = Object.keys(COLLECTIONS).filter((name): name is Collection => name in COLLECTIONS);

/** The project's own resources of one kind, in full, as the API shows them. */
export async function owned(api: OpenStackApi, collection: Collection): Promise<CloudResource[]> {
  const { service, path, key } = COLLECTIONS[collection];
  if (!api.root(service)) return [];
  const detail = key === 'servers' || key === 'volumes' ? '/detail' : '';
  const listed = await api.list(service, path + detail + (service === 'network' ? `?project_id=${api.projectId}` : ''), key);
  // Neutron makes these by itself: the group on first use, and OVN's metadata port along with each network.
  return listed.filter(({ name, device_owner }) =>
    collection === 'securityGroups' ? name !== 'default' : device_owner !== 'network:distributed',
  );
}

/** A sorted line for each thing in the project, to compare with an earlier one. */
export async function snapshot(api: OpenStackApi): Promise<string[]> {
  const lines = await Promise.all(
    collections.map(async (collection) =>
      (await owned(api, collection)).map(({ id, name }) => `${collection} ${id} ${typeof name === 'string' ? name : ''}`),
    ),
  );
  return lines.flat().sort();
}

async function removeResource(api: OpenStackApi, collection: Collection, resource: CloudResource): Promise<void> {
  const { service, path } = COLLECTIONS[collection];
  const owner = z.string().catch('').parse(resource.device_owner);
  if (collection === 'volumes') {
    // The servers have gone by now, so these are what Nova left behind.
    const attachments = await api.list(service, `/attachments?volume_id=${resource.id}`, 'attachments');
    for (const { id } of attachments) await api.remove(service, `/attachments/${id}`);
  }
  if (owner.startsWith('network:router_interface')) {
    const router = `/routers/${String(resource.device_id)}`;
    await api.put(service, router, { router: { routes: [] } });
    await api.put(service, `${router}/remove_router_interface`, { port_id: resource.id });
  } else if (!owner.startsWith('network:')) {
    const cascade = collection === 'loadBalancers' || collection === 'volumes' ? '?cascade=true' : '';
    await api.remove(service, `${path}/${resource.id}${cascade}`);
  }
}

/** Deletes everything in the project. Only for a project made by `createProject`. */
export async function purge(api: OpenStackApi): Promise<void> {
  for (const collection of collections) {
    await eventually(async () => {
      const resources = await owned(api, collection);
      for (const resource of resources) await removeResource(api, collection, resource);
      // Neutron deletes at once; the others only begin to.
      if (COLLECTIONS[collection].service !== 'network' && resources.length > 0) {
        throw new Error(`${resources.length} ${collection} are still there`);
      }
    }, { timeoutMs: 300_000 });
  }
}

export async function removeProject(admin: OpenStackApi, member: OpenStackApi): Promise<void> {
  await purge(member);
  await member.remove('compute', '/os-keypairs/demo');
  const groups = await admin.list('network', `/security-groups?project_id=${member.projectId}`, 'security_groups');
  await admin.remove('identity', `/users/${member.userId}`);
  await admin.remove('identity', `/projects/${member.projectId}`);
  for (const { id } of groups) await admin.remove('network', `/security-groups/${id}`);
}
