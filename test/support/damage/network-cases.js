import { CLUSTER, disabling, failing, MACHINE, untagging } from './project.js';

const NETWORK = [...CLUSTER, 'NetworkReady'];
const ROUTER = [...CLUSTER, 'RouterReady'];
const ENDPOINT = [...CLUSTER, 'APIEndpointReady'];

/** What covers each of the floating IPs. */
const ADDRESSES = [
  { which: 'api', what: "the load balancer's", named: ENDPOINT },
  { which: 'api', what: "the virtual IP's", named: ENDPOINT, endpoint: 'VIP' },
  { which: 'api', what: "a control plane machine's", named: ENDPOINT, endpoint: 'floating IP' },
  { which: 'bastion', what: "the bastion's", named: [...CLUSTER, 'BastionReady'] },
  { which: 'pool', what: "the pool's", named: [...MACHINE, 'FloatingAddressFromPoolReady'] },
];

const forEachAddress = (caseOf) =>
  ADDRESSES.map(({ which, ...place }) => ({ ...place, ...caseOf((c) => c.addresses[which], which) }));

async function detachAddresses(c) {
  for (const { id } of Object.values(c.addresses)) await c.set('floatingip', id, { port_id: null });
}

/** Neutron takes neither an interface nor the gateway off a router while a floating IP depends on it. */
async function removeInterface(c) {
  await detachAddresses(c);
  await c.call('network', 'PUT', `/routers/${c.ids.router}/remove_router_interface`, { subnet_id: c.ids.subnet });
}

async function addressesAreBack(c) {
  for (const { id, port_id } of Object.values(c.addresses))
    if ((await c.get('floatingip', id)).port_id !== port_id) return false;
  return true;
}

const rulesOf = async (c) => (await c.get('security_group', c.ids.group)).security_group_rules;
const apiRuleOf = async (c) => (await rulesOf(c)).find(({ port_range_min }) => port_range_min === 6443);

export const NETWORK_CASES = {
  networks: {
    deleted: [{ harm: (c) => c.remove('network', c.ids.network), refused: true, onLab: true }],
    detached: 'a network is attached to nothing',
    edited: [untagging('network')],
    disabled: [
      disabling('network', NETWORK, { onLab: true }),
      {
        what: 'the external one',
        harm: (c) =>
          c.asOperator('network', 'PUT', `/networks/${c.ids.external}`, { network: { admin_state_up: false } }),
        mend: (c) =>
          c.asOperator('network', 'PUT', `/networks/${c.ids.external}`, { network: { admin_state_up: true } }),
        named: NETWORK,
        about: (c) => [c.ids.external],
      },
    ],
    'in ERROR': [failing('networks', 'network', NETWORK)],
  },

  subnets: {
    deleted: [{ harm: (c) => c.remove('subnet', c.ids.subnet), refused: true, onLab: true }],
    detached: [{ what: 'from the router', onLab: true, harm: removeInterface, repaired: addressesAreBack }],
    edited: [
      {
        what: 'other DNS servers',
        harm: (c) => c.set('subnet', c.ids.subnet, { dns_nameservers: ['192.0.2.53'] }),
        repaired: async (c) => (await c.get('subnet', c.ids.subnet)).dns_nameservers.length === 0,
      },
    ],
    disabled: [
      {
        what: 'its DHCP',
        harm: (c) => c.set('subnet', c.ids.subnet, { enable_dhcp: false }),
        mend: (c) => c.set('subnet', c.ids.subnet, { enable_dhcp: true }),
        named: NETWORK,
        about: (c) => [`--dhcp ${c.ids.subnet}`],
      },
    ],
    'in ERROR': 'it has no state',
  },

  routers: {
    deleted: [
      {
        harm: async (c) => [await removeInterface(c), await c.remove('router', c.ids.router)],
        repaired: addressesAreBack,
      },
    ],
    detached: [
      {
        what: 'from the external network',
        onLab: true,
        harm: async (c) => [
          await detachAddresses(c),
          await c.set('router', c.ids.router, { external_gateway_info: {} }),
        ],
        repaired: addressesAreBack,
      },
    ],
    edited: [untagging('router')],
    disabled: [
      disabling('router', ROUTER),
      {
        what: 'its interface',
        async harm(c) {
          [{ id: c.ids.interface }] = await c.list('port', `?device_id=${c.ids.router}&network_id=${c.ids.network}`);
          await c.set('port', c.ids.interface, { admin_state_up: false });
        },
        mend: (c) => c.set('port', c.ids.interface, { admin_state_up: true }),
        named: ROUTER,
        about: (c) => [`--enable ${c.ids.interface}`],
      },
    ],
    'in ERROR': [failing('routers', 'router', ROUTER)],
  },

  securityGroups: {
    deleted: [
      { what: 'in use', harm: (c) => c.remove('security_group', c.ids.group), refused: true },
      {
        onLab: true,
        async harm(c) {
          await c.set('port', c.ids.port, { security_groups: [] });
          await c.remove('security_group', c.ids.group);
        },
        async repaired(c) {
          const { id } = (await c.status(CLUSTER)).controlPlaneSecurityGroup;
          return (await c.get('port', c.ids.port)).security_groups.includes(id);
        },
      },
    ],
    detached: [
      {
        what: "from the bastion's port",
        harm: (c) => c.set('port', c.ids.bastionPort, { security_groups: [] }),
        repaired: async (c) => (await c.get('port', c.ids.bastionPort)).security_groups.length === 1,
      },
    ],
    edited: [
      {
        what: 'one more rule',
        harm: (c) =>
          c.create('security_group_rule', { security_group_id: c.ids.group, direction: 'ingress', protocol: 'gre' }),
        repaired: async (c) => (await rulesOf(c)).every(({ protocol }) => protocol !== 'gre'),
      },
    ],
    disabled: 'Neutron has no request for it',
    'in ERROR': 'it has no state',
  },

  rules: {
    deleted: [
      { onLab: true, harm: async (c) => c.remove('security_group_rule', (await apiRuleOf(c)).id), repaired: apiRuleOf },
    ],
    detached: 'a rule cannot leave its group',
    edited: 'Neutron has no request for it',
    disabled: 'Neutron has no request for it',
    'in ERROR': 'it has no state',
  },

  floatingIPs: {
    deleted: forEachAddress((addressOf, which) => ({
      onLab: which === 'api',
      needsOperator: true,
      harm: (c) => c.remove('floatingip', addressOf(c).id),
      async mend(c) {
        const { floating_ip_address, floating_network_id } = addressOf(c);
        c.allocated = await c.allocateAsOperator({ floating_ip_address, floating_network_id });
      },
      // The address is the operator's gift now, so the manager would leave it behind.
      cleanUp: (c) => c.remove('floatingip', c.allocated.id),
      isLast: true,
      about: (c) => [`--floating-ip-address ${addressOf(c).floating_ip_address}`],
    })),
    detached: forEachAddress((addressOf, which) => ({
      onLab: which === 'pool',
      named: undefined,
      harm: (c) => c.set('floatingip', addressOf(c).id, { port_id: null }),
      repaired: addressesAreBack,
    })),
    edited: forEachAddress((addressOf) => ({
      async harm(c) {
        c.otherPort = await c.create('port', { network_id: c.ids.network });
        await c.set('floatingip', addressOf(c).id, { port_id: c.otherPort.id });
      },
      mend: (c) => c.remove('port', c.otherPort.id),
      about: (c) => [addressOf(c).floating_ip_address, c.otherPort.id],
    })),
    disabled: 'Neutron has no request for it',
    'in ERROR': forEachAddress((addressOf) => ({
      harm: (c) => c.force('floatingIPs', addressOf(c).id, 'ERROR'),
      mend: (c) => c.force('floatingIPs', addressOf(c).id, 'ACTIVE'),
      about: (c) => [addressOf(c).floating_ip_address],
    })),
  },
};
