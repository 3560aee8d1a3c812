// What Neutron and Nova would refuse in the request that the controller has made for a machine's port.
import { z } from 'zod';
import type { PortSpec } from '../../../api/index.js';
import type { Path } from '../../../api/json.js';
import { few } from '../../../cloud/user-error.js';
import { listOf } from '../../../openstack/collection.js';
import { isAddress, isCidr, isHostOf } from '../ip-ranges.js';
import { error, under, warning, type Problem } from '../problems.js';
import { macProblems } from '../values/machine.js';
import type { KnownNetwork } from './networks.js';
import { forAdministrators, forNetworkOwner, portCreationProblems } from './policy.js';

/** The parts of the request that are read here. */
export const portBody = z.looseObject({
  network_id: z.string(),
  description: z.string().default(''),
  mac_address: z.string().optional(),
  fixed_ips: listOf(z.object({ subnet_id: z.string().optional(), ip_address: z.string().optional() })).catch([]),
  allowed_address_pairs: listOf(z.object({ ip_address: z.string(), mac_address: z.string().optional() })).catch([]),
});
export type PortBody = z.infer<typeof portBody>;

/** Neutron's default for `max_allowed_address_pair`. */
const MOST_PAIRS = 10;

/** The extension that an attribute needs, and its field, unless only `valueSpecs` can set it. */
const EXTENSIONS: Record<string, [alias: string, field?: keyof PortSpec]> = {
  allowed_address_pairs: ['allowed-address-pairs', 'allowedAddressPairs'],
  propagate_uplink_status: ['uplink-status-propagation', 'propagateUplinkStatus'],
  'binding:host_id': ['binding', 'hostID'],
  'binding:vnic_type': ['binding', 'vnicType'],
  'binding:profile': ['binding', 'profile'],
  dns_name: ['dns-integration'],
  dns_domain: ['dns-integration'],
};

export function* extensionProblems(request: object, port: PortSpec, extensions: Set<string>): Iterable<Problem> {
  for (const [attribute, [alias, field]] of Object.entries(EXTENSIONS)) {
    if (!(attribute in request) || extensions.has(alias)) continue;
    const item = port.valueSpecs?.findIndex(({ key }) => key === attribute) ?? -1;
    const [name, path] = field && item < 0 ? [field, [field]] : [attribute, ['valueSpecs', item]];
    yield error(path, `${name} needs Neutron's ${alias} extension, which this cloud lacks; remove the field`);
  }
}

export function* bindingProblems(body: PortBody): Iterable<Problem> {
  if ('binding:host_id' in body) yield forAdministrators(['hostID'], 'bind a port to a host');
  if ('binding:profile' in body || 'trusted' in body) yield forAdministrators(['profile'], "set a port's profile");
}

/** A port without port security is sent with no pairs, so the spec alone does not decide this. */
export function* pairProblems({ allowed_address_pairs: pairs }: PortBody): Iterable<Problem> {
  const keys = pairs.map((pair) => `${pair.ip_address} ${pair.mac_address ?? ''}`);
  for (const [index, { ip_address: address, mac_address: mac }] of pairs.entries()) {
    const path = ['allowedAddressPairs', index];
    yield* under(path, macProblems(['macAddress'], mac));
    if (!isAddress(address) && !isCidr(address)) {
      const message = `${JSON.stringify(address)} is neither an address nor a CIDR; give one, such as 192.0.2.0/24`;
      yield error([...path, 'ipAddress'], message);
    } else if (keys.findIndex((key) => key === keys[index]) < index) {
      yield error(path, `the pair for ${address} is listed twice; remove one`);
    }
  }
  if (pairs.length > MOST_PAIRS) {
    const message = `there are ${pairs.length} address pairs, and by default Neutron takes at most ${MOST_PAIRS}`;
    yield warning(['allowedAddressPairs'], `${message}; merge some into a CIDR, unless that limit has been raised`);
  }
}

/** `isClusters` says that the port is on the cluster's network, whose own faults are reported with the cluster. */
export function* networkProblems(body: PortBody, network: KnownNetwork, isClusters: boolean): Iterable<Problem> {
  if (!isClusters) yield* usabilityProblems(['network'], network);
  for (const [index, { subnet_id, ip_address }] of body.fixed_ips.entries()) {
    if (!ip_address) continue;
    const path = ['fixedIPs', index, 'ipAddress'];
    yield* membershipProblems(path, ip_address, network, subnet_id);
    if (!network.own) yield forNetworkOwner(path, network, "choose a port's address");
  }
  if (network.own) return;
  if (body.mac_address) yield forNetworkOwner(['macAddress'], network, 'choose a MAC address');
  if ('port_security_enabled' in body) yield forNetworkOwner(['enablePortSecurity'], network, 'set port security');
  if (body.allowed_address_pairs.length > 0)
    yield forNetworkOwner(['allowedAddressPairs'], network, 'set address pairs');
}

/** Whether the network can take a server's port at all. */
export function* usabilityProblems(path: Path, network: KnownNetwork): Iterable<Problem> {
  yield* portCreationProblems(path, network);
  if (network.subnets?.length === 0)
    yield error(path, `${network.title} has no subnet, and Nova refuses a port without an address; add a subnet`);
}

/** Whether an address is one that the network, or the one subnet of it, can give to a port. */
export function* membershipProblems(path: Path, address: string, network: KnownNetwork, subnetId?: string) {
  const named = network.subnets?.filter(({ id }) => id && id === subnetId);
  const cidrs = (named?.length ? named : network.subnets)?.map(({ cidr }) => cidr);
  const routed = network.subnets?.find(({ routerAddress }) => routerAddress === address);
  if (routed)
    yield error(path, `${address} is the gateway of subnet ${routed.cidr}, which the router takes; choose another`);
  if (!cidrs?.length || !isAddress(address) || cidrs.some((cidr) => isHostOf(address, cidr))) return;
  const place = named?.length ? 'its subnet' : network.title;
  yield error(path, `${address} is not a host address of ${place}; choose one in ${few(cidrs)}`);
}
