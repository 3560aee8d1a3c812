import type { Call, Routes } from '../call.js';
import { fail } from '../refusal.js';
import type { Region } from '../region.js';
import { collection, find, forbid, revise, standard, type Kind } from './collection.js';
import { allocate, release } from './fixed-ips.js';
import { securityGroups } from './groups.js';
import { portEdit, portInput, UNBOUND, type FixedIP, type FloatingIP, type Port, type PortInput } from './model.js';
import { networks } from './network-kinds.js';

export const ports: Kind<Port> = {
  name: 'port',
  title: 'Port',
  table: (region) => region.ports,
  visible: ({ region, projectId }, port) => region.networks.get(port.network_id)?.project_id === projectId,
};

/** Checks a port's security settings together, and completes its address pairs. */
function secured(call: Call, port: Port): Pick<Port, 'allowed_address_pairs' | 'security_groups'> {
  for (const id of port.security_groups) find(call, securityGroups, id);
  if (!port.port_security_enabled && port.security_groups.length > 0) {
    const message = 'Port security must be enabled and port must have an IP address in order to use security groups.';
    fail(400, message, 'PortSecurityAndIPRequiredForSecurityGroups');
  }
  if (!port.port_security_enabled && port.allowed_address_pairs.length > 0) {
    const message = 'Port Security must be enabled in order to have allowed address pairs on a port.';
    fail(409, message, 'AddressPairAndPortSecurityRequired');
  }
  const pairs = port.allowed_address_pairs.map((pair) => ({ mac_address: port.mac_address, ...pair }));
  if (new Set(pairs.map((pair) => `${pair.mac_address} ${pair.ip_address}`)).size < pairs.length) {
    fail(400, 'Request contains duplicate address pair.', 'DuplicateAddressPairInRequest');
  }
  return { allowed_address_pairs: pairs, security_groups: [...new Set(port.security_groups)] };
}

export function createPort(call: Call, input: PortInput): Port {
  const { region, projectId } = call;
  const network = find(call, networks, input.network_id);
  if (!call.admin && !network.shared && network.project_id !== projectId) {
    fail(403, `Tenant ${projectId} not allowed to create port on this network`);
  }
  const serial = region.nextSerial().toString(16).padStart(6, '0');
  const mac_address = input.mac_address?.toLowerCase() ?? `fa:16:3e${serial.replace(/../g, ':$&')}`;
  if (region.ports.by('mac_address', mac_address).some((other) => other.network_id === network.id)) {
    const message = `Unable to complete operation for network ${network.id}. The mac address ${mac_address} is in use.`;
    fail(409, message, 'MacAddressInUse');
  }
  const port_security_enabled = input.port_security_enabled ?? network.port_security_enabled;
  const port: Port = {
    ...standard(call),
    name: '',
    status: 'DOWN',
    admin_state_up: true,
    device_id: '',
    device_owner: '',
    port_security_enabled,
    security_groups: port_security_enabled ? region.securityGroups.by('default', projectId).map(({ id }) => id) : [],
    allowed_address_pairs: [],
    'binding:host_id': '',
    'binding:profile': {},
    'binding:vnic_type': 'normal',
    trusted: null,
    propagate_uplink_status: true,
    dns_name: '',
    dns_domain: '',
    extra_dhcp_opts: [],
    ...input,
    mac_address,
    fixed_ips: [],
    // Neutron accepts them here, and drops them.
    tags: [],
  };
  const security = secured(call, port);
  return region.ports.add({ ...port, ...security, fixed_ips: allocate(region, network.id, input.fixed_ips) });
}

export function removePort(region: Region, port: Port): void {
  for (const address of region.floatingIPs.by('port_id', port.id)) disassociate(region, address);
  release(region, port.fixed_ips);
  region.ports.remove(port);
}

function checkUnused(region: Region, { id, device_owner }: Port): void {
  const [parentOf] = region.trunks.by('port_id', id);
  if (parentOf) fail(409, `Port ${id} is currently a parent port for trunk ${parentOf.id}.`, 'PortInUseAsTrunkParent');
  const [childOf] = region.trunks.by('subport', id);
  if (childOf) fail(409, `Port ${id} is currently a subport for trunk ${childOf.id}.`, 'PortInUseAsSubPort');
  if (device_owner === 'network:router_interface') {
    const message = `Port ${id} cannot be deleted directly via the port API: has device owner ${device_owner}.`;
    fail(409, message, 'ServicePortInUse');
  }
}

/** The default policy keeps these from a project that merely uses a shared network. */
function requireNetworkOwner(call: Call, action: string, input: PortInput): void {
  if (call.admin || find(call, networks, input.network_id).project_id === call.projectId) return;
  const given = Object.keys(input);
  if (input.fixed_ips?.some((ip) => ip.ip_address !== undefined)) given.push('fixed_ips:ip_address');
  const attribute = call.region.settings.networkOwnerAttributes.find((name) => given.includes(name));
  if (attribute) forbid(`(rule:${action} and rule:${action}:${attribute})`);
}

export const portRoutes: Routes = collection(ports, {
  createInput: portInput,
  updateInput: portEdit,
  narrow(filters) {
    const terms = (filters.get('fixed_ips') ?? []).map((term) => term.split('='));
    filters.delete('fixed_ips');
    const fits = (ip: FixedIP, field: keyof FixedIP): boolean => {
      const wanted = terms.filter(([name]) => name === field);
      return wanted.length === 0 || wanted.some(([, value]) => value === ip[field]);
    };
    return (port) => terms.length === 0 || port.fixed_ips.some((ip) => fits(ip, 'subnet_id') && fits(ip, 'ip_address'));
  },
  // A network's owner sees other projects' ports on it too.
  scope: ({ projectId }, filters) => (filters.has('network_id') || filters.has('device_id') ? undefined : [projectId]),
  create(call, input) {
    requireNetworkOwner(call, 'create_port', input);
    return createPort(call, input);
  },
  update(call, port, { fixed_ips: wanted, ...input }) {
    requireNetworkOwner(call, 'update_port', { ...input, network_id: port.network_id });
    const fields = { ...input, ...secured(call, { ...port, ...input }) };
    if (!wanted) return fields;
    release(call.region, port.fixed_ips);
    return { ...fields, fixed_ips: allocate(call.region, port.network_id, wanted) };
  },
  remove({ region, admin }, port) {
    const isProtected = region.settings.protectsServerPorts && port.device_owner.startsWith('compute:');
    if (isProtected && !admin) forbid('rule:delete_port');
    checkUnused(region, port);
    removePort(region, port);
  },
  undo({ region }, port, input) {
    removePort(region, port);
    // A failed bulk create leaks the addresses that it named.
    const named = input.fixed_ips?.filter((ip) => ip.ip_address) ?? [];
    allocate(region, port.network_id, named);
  },
  view({ region, admin }, port) {
    const [trunk] = region.trunks.by('port_id', port.id);
    const hidden = !admin && region.settings.deniedPolicies.includes('create_port:binding:profile');
    return {
      trunk_details: trunk && { trunk_id: trunk.id, sub_ports: trunk.sub_ports },
      ...(hidden ? { 'binding:host_id': undefined, 'binding:profile': undefined } : {}),
    };
  },
});

export function disassociate(region: Region, address: FloatingIP): void {
  revise(region, region.floatingIPs, address, UNBOUND);
}
