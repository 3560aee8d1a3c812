// Neutron's networks, as one bridge each. They are in a namespace with no address, so that every packet to or from a
// guest is bridged, and passes the security groups.
import { run } from '../lab/processes.js';
import type { Network, Port, Subnet } from '../sim/neutron/model.js';
import type { Region } from '../sim/region.js';
import { ip } from './namespaces.js';
import type { Stop, Wanted } from './running.js';

const SWITCH = 'switch';

// A link's name has at most 15 characters.
const linkName = (prefix: string, id: string): string => `${prefix}${id.slice(0, 11)}`;
const bridgeOf = (networkId: string): string => linkName('brq', networkId);
export const tapOf = (port: Port): string => linkName('tap', port.id);
/** The link by which the lab's own namespace, which is the router, is on a network. */
export const routerLinkOf = (networkId: string): string => linkName('qr-', networkId);

const tenantNetworks = (region: Region): Network[] => region.networks.where({ 'router:external': false });

/** Guests have IPv4 only. */
export function tenantSubnets(region: Region): Subnet[] {
  return tenantNetworks(region).flatMap(({ id }) => region.subnets.where({ network_id: id, ip_version: 4 }));
}

const inSwitch = (command: string[], input?: string): Promise<string> =>
  run('ip', ['netns', 'exec', SWITCH, ...command], { input });

export async function createSwitch(): Promise<void> {
  await ip([`netns add ${SWITCH}`]);
  await inSwitch(['sh', '-c', 'echo 1 >/proc/sys/net/bridge/bridge-nf-call-iptables']).catch((cause: unknown) => {
    throw new Error('the kernel cannot filter bridged packets. Run `modprobe br_netfilter`.', { cause });
  });
}

async function createBridge(networkId: string): Promise<Stop> {
  const [bridge, router, uplink] = [bridgeOf(networkId), routerLinkOf(networkId), linkName('qs-', networkId)];
  await ip([`link add ${router} up type veth peer ${uplink} netns ${SWITCH}`]);
  await ip([`link add ${bridge} up type bridge`, `link set ${uplink} master ${bridge} up`], SWITCH);
  return () => ip([`link delete ${uplink}`, `link delete ${bridge}`], SWITCH);
}

export function bridges(region: Region): Wanted[] {
  return tenantNetworks(region).map(({ id }) => ({ key: `bridge ${id}`, start: () => createBridge(id) }));
}

/** Makes a network namespace with a link, eth0 and so on, for each port. */
export async function plug(namespace: string, ports: Port[]): Promise<Stop> {
  await ip([`netns add ${namespace}`]);
  const link = (port: Port, index: number): string =>
    `link add ${tapOf(port)} up master ${bridgeOf(port.network_id)} type veth ` +
    `peer eth${index} address ${port.mac_address} netns ${namespace}`;
  await ip(ports.map(link), SWITCH);
  return () => ip([...ports.map((port) => `link delete ${tapOf(port)}`), `netns delete ${namespace}`], SWITCH);
}

/** Replaces the switch's iptables, all at once. */
export function filter(rules: string): Wanted {
  return { key: rules, start: () => inSwitch(['iptables-restore'], rules).then(() => undefined) };
}
