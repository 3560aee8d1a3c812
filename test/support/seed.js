// What a user, or the cloud's administrator, has made by hand before the cluster comes.

const tag = (api, collection, { id }, tags) => tags && api.put('network', `/${collection}/${id}/tags`, { tags });

export async function addSubnet(api, network, cidr, { tags, ...fields } = {}) {
  const body = { network_id: network.id, cidr, ip_version: cidr.includes(':') ? 6 : 4, ...fields };
  const subnet = await api.create('network', '/subnets', 'subnet', body);
  await tag(api, 'subnets', subnet, tags);
  return subnet;
}

/** A network, with its one subnet, of the same name, as `subnet`. */
export async function addNetwork(api, name, cidr, { tags, ...fields } = {}) {
  const network = await api.create('network', '/networks', 'network', { name, ...fields });
  await tag(api, 'networks', network, tags);
  return { ...network, subnet: await addSubnet(api, network, cidr, { name }) };
}

export async function externalNetwork(api) {
  const [network] = await api.list('network', '/networks?router:external=true', 'networks');
  return network;
}

/** A router from the external network to the subnets. */
export async function addRouter(api, name, ...subnets) {
  const external_gateway_info = { network_id: (await externalNetwork(api)).id };
  const router = await api.create('network', '/routers', 'router', { name, external_gateway_info });
  for (const { id } of subnets)
    await api.put('network', `/routers/${router.id}/add_router_interface`, { subnet_id: id });
  return router;
}

export async function addSecurityGroup(api, name, { tags, ...fields } = {}) {
  const group = await api.create('network', '/security-groups', 'security_group', { name, ...fields });
  await tag(api, 'security-groups', group, tags);
  return group;
}

/** Gives the address. */
export async function addFloatingIP(api) {
  const body = { floating_network_id: (await externalNetwork(api)).id };
  return (await api.create('network', '/floatingips', 'floatingip', body)).floating_ip_address;
}

/** The two ways to refer to a resource, for tests that try both. */
export const REFERENCES = {
  id: ({ id }) => ({ id }),
  filter: ({ name }) => ({ filter: { name } }),
};

/** More vCPUs than any host of the lab or of the simulated cloud has. */
export const TOO_LARGE = { vcpus: 1001 };

/** As Ironic's flavors are. */
export const BARE_METAL = {
  extraSpecs: {
    'resources:CUSTOM_BAREMETAL': '1',
    'resources:VCPU': '0',
    'resources:MEMORY_MB': '0',
    'resources:DISK_GB': '0',
  },
};

/** A public flavor. Whoever adds it removes it. */
export async function addFlavor(admin, name, { extraSpecs, ...fields } = {}) {
  const flavor = await admin.create('compute', '/flavors', 'flavor', {
    name,
    vcpus: 1,
    ram: 2048,
    disk: 20,
    ...fields,
  });
  if (extraSpecs) await admin.post('compute', `/flavors/${flavor.id}/os-extra_specs`, { extra_specs: extraSpecs });
  return { ...flavor, remove: () => admin.remove('compute', `/flavors/${flavor.id}`) };
}

/** Gives the project's user a role. Only tokens that are issued afterwards are sure to have it. */
export async function grantRole(admin, { projectId, userId }, name) {
  const [role] = await admin.list('identity', `/roles?name=${name}`, 'roles');
  await admin.put('identity', `/projects/${projectId}/users/${userId}/roles/${role.id}`);
}
