import { CLUSTER, disabling, failing, MACHINE, untagging } from './project.js';

const INSTANCE = [...MACHINE, 'InstanceReady'];
const PORTS = [...MACHINE, 'PortsReady'];
const VOLUMES = [...MACHINE, 'VolumesReady'];
const TRUNKS = [...MACHINE, 'TrunksReady'];
const GROUPS = [...MACHINE, 'SecurityGroupsReady'];
const ENDPOINT = [...CLUSTER, 'APIEndpointReady'];

const attachments = (c) => `/servers/${c.ids.server}/os-volume_attachments`;
const detachVolume = (c) => c.call('compute', 'DELETE', `${attachments(c)}/${c.ids.volume}`);
const interfaces = (server) => `/servers/${server}/os-interface`;

/** A current Neutron lets a member delete a server's port only once that is unbound. */
async function deletePort(c, id) {
  await c.set('port', id, { device_id: '', device_owner: '' });
  await c.remove('port', id);
}

const changingAddress = (key, named, more) => ({
  what: 'another address',
  async harm(c) {
    c.addressBefore = (await c.get('port', c.ids[key])).fixed_ips;
    const [floatingIp] = await c.list('floatingip', `?port_id=${c.ids[key]}`);
    if (floatingIp) await c.set('floatingip', floatingIp.id, { port_id: null });
    await c.set('port', c.ids[key], { fixed_ips: [{ ip_address: '10.6.0.222' }] });
  },
  // As the command in the message does, this adds the address.
  async mend(c) {
    const { fixed_ips } = await c.get('port', c.ids[key]);
    await c.set('port', c.ids[key], { fixed_ips: [...c.addressBefore, ...fixed_ips] });
  },
  isLast: true,
  about: (c) => [c.ids[key], c.addressBefore[0].ip_address],
  named,
  ...more,
});

export const SERVER_CASES = {
  servers: {
    deleted: [
      { harm: (c) => c.remove('server', c.ids.server), named: INSTANCE, about: (c) => [c.ids.server] },
      {
        what: 'the bastion',
        harm: (c) => c.remove('server', c.ids.bastion),
        async repaired(c) {
          const { id, state, floatingIP } = (await c.status(CLUSTER)).bastion;
          return id !== c.ids.bastion && state === 'ACTIVE' && floatingIP === c.addresses.bastion.floating_ip_address;
        },
      },
    ],
    detached: 'a server is attached to nothing',
    edited: [
      {
        what: 'rebuilt from another image',
        onLab: true,
        harm: async (c) => c.action(c.ids.bastion, { rebuild: { imageRef: await c.addImage() } }),
        warned: 'ServerRebuilt',
      },
      { ...untagging('server'), onLab: true },
    ],
    disabled: [
      {
        onLab: true,
        harm: (c) => c.action(c.ids.server, { 'os-stop': null }),
        mend: (c) => c.action(c.ids.server, { 'os-start': null }),
        named: INSTANCE,
        about: (c) => [`openstack server start ${c.ids.server}`],
      },
    ],
    'in ERROR': [failing('servers', 'server', INSTANCE)],
  },

  serverGroups: {
    deleted: [
      {
        onLab: true,
        harm: (c) => c.remove('server_group', c.ids.serverGroup),
        repaired: async (c) => (await c.status(CLUSTER)).serverGroups[0].id !== c.ids.serverGroup,
      },
    ],
    detached: 'a server cannot leave its group',
    edited: 'Nova has no request for it',
    disabled: 'Nova has no request for it',
    'in ERROR': 'it has no state',
  },

  volumes: {
    deleted: [
      {
        harm: async (c) => [await detachVolume(c), await c.remove('volume', c.ids.volume)],
        named: VOLUMES,
        about: (c) => [c.ids.volume, 'deleted'],
      },
    ],
    detached: [
      {
        onLab: true,
        harm: detachVolume,
        mend: (c) => c.call('compute', 'POST', attachments(c), { volumeAttachment: { volumeId: c.ids.volume } }),
        named: VOLUMES,
        about: (c) => [`openstack server add volume ${c.ids.server} ${c.ids.volume}`],
      },
    ],
    edited: [
      {
        what: 'no label in its metadata',
        harm: (c) => c.call('volume', 'DELETE', `/volumes/${c.ids.volume}/metadata/team`),
        repaired: async (c) => (await c.get('volume', c.ids.volume)).metadata.team === 'web',
      },
    ],
    disabled: 'Cinder has no request for it',
    'in ERROR': [failing('volumes', 'volume', VOLUMES, { broken: 'error', working: 'in-use' })],
  },

  ports: {
    deleted: [
      {
        harm: async (c) => [await c.remove('trunk', c.ids.trunk), await deletePort(c, c.ids.port)],
        named: PORTS,
        about: (c) => [c.ids.port, 'deleted'],
      },
      {
        what: "the bastion's",
        onLab: true,
        harm: (c) => deletePort(c, c.ids.bastionPort),
        named: [...CLUSTER, 'BastionReady'],
        about: (c) => [c.ids.bastionPort, 'deleted'],
      },
      {
        what: "the load balancer's",
        harm: (c) => c.remove('port', c.addresses.api.port_id),
        named: ENDPOINT,
        about: (c) => [c.addresses.api.port_id],
      },
      {
        what: "the virtual IP's",
        endpoint: 'VIP',
        harm: (c) => c.remove('port', c.ids.vipPort),
        named: ENDPOINT,
        about: (c) => [c.ids.vipPort],
      },
    ],
    detached: [
      {
        harm: (c) => c.call('compute', 'DELETE', `${interfaces(c.ids.server)}/${c.ids.port}`),
        mend: (c) =>
          c.call('compute', 'POST', interfaces(c.ids.server), { interfaceAttachment: { port_id: c.ids.port } }),
        named: PORTS,
        about: (c) => [`openstack server add port ${c.ids.server} ${c.ids.port}`],
        onLab: true,
      },
    ],
    edited: [
      {
        what: 'another security group',
        onLab: true,
        harm: (c) => c.set('port', c.ids.port, { security_groups: [c.ids.workerGroup] }),
        async repaired(c) {
          const { security_groups: groups } = await c.get('port', c.ids.port);
          return groups.includes(c.ids.group) && groups.includes(c.ids.workerGroup);
        },
        cleanUp: (c) => c.set('port', c.ids.port, { security_groups: [c.ids.group] }),
      },
      {
        what: 'no port security',
        harm: (c) => c.set('port', c.ids.port, { security_groups: [], port_security_enabled: false }),
        mend: (c) => c.set('port', c.ids.port, { port_security_enabled: true }),
        named: GROUPS,
        about: (c) => [`--enable-port-security ${c.ids.port}`],
      },
      {
        what: 'no address pair for the virtual IP',
        endpoint: 'VIP',
        harm: (c) => c.set('port', c.ids.port, { allowed_address_pairs: [] }),
        repaired: async (c) => (await c.get('port', c.ids.port)).allowed_address_pairs.length === 1,
      },
      untagging('port'),
      changingAddress('port', PORTS),
      changingAddress('vipPort', ENDPOINT, { what: 'another address for the virtual IP', endpoint: 'VIP' }),
    ],
    disabled: [
      disabling('port', PORTS),
      disabling('port', ENDPOINT, { key: 'vipPort', what: "the virtual IP's", endpoint: 'VIP' }),
    ],
    'in ERROR': [failing('ports', 'port', PORTS)],
  },

  trunks: {
    deleted: [{ harm: (c) => c.remove('trunk', c.ids.trunk), named: TRUNKS, about: (c) => [c.ids.port, 'deleted'] }],
    detached: 'its parent port cannot be changed',
    edited: [untagging('trunk')],
    disabled: [disabling('trunk', TRUNKS, { onLab: true })],
    'in ERROR': [failing('trunks', 'trunk', TRUNKS)],
  },
};
