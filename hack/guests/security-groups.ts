// Security groups and allowed address pairs as iptables rules, with the meaning that Neutron gives them.
import type { Port, Rule } from '../sim/neutron/model.js';
import type { Region } from '../sim/region.js';
import { tapOf } from './switch.js';

const REPLIES = '-m conntrack --ctstate ESTABLISHED,RELATED';

/** The IPv4 addresses and ranges that a port may send from. They all count as members of its groups. */
function sourcesOf(port: Port): { address: string; mac: string }[] {
  const sources: { ip_address: string; mac_address?: string }[] = [...port.fixed_ips, ...port.allowed_address_pairs];
  return sources
    .map(({ ip_address, mac_address = port.mac_address }) => ({ address: ip_address, mac: mac_address }))
    .filter(({ address }) => !address.includes(':'));
}

function remotesOf(region: Region, { remote_group_id, remote_ip_prefix }: Rule): string[] {
  if (!remote_group_id) return [remote_ip_prefix ?? '0.0.0.0/0'];
  const members = region.ports.all().filter((port) => port.security_groups.includes(remote_group_id));
  return members.flatMap(sourcesOf).map(({ address }) => address);
}

function protocolMatch({ protocol, port_range_min: min, port_range_max: max }: Rule): string {
  if (!protocol) return '';
  if (typeof min !== 'number') return `-p ${protocol}`;
  // For ICMP the two numbers are the type and the code.
  if (protocol === 'icmp' || protocol === '1') return `-p icmp --icmp-type ${min}${max ? `/${max}` : ''}`;
  return `-p ${protocol} --dport ${min}:${max ?? min}`;
}

function allowed(region: Region, port: Port, direction: Rule['direction']): string[] {
  const remote = direction === 'ingress' ? '-s' : '-d';
  return port.security_groups
    .flatMap((security_group_id) => region.rules.where({ security_group_id, direction, ethertype: 'IPv4' }))
    .flatMap((rule) => remotesOf(region, rule).map((address) => `${remote} ${address} ${protocolMatch(rule)}`));
}

/** A chain that drops a packet unless one of the matches fits it. */
function chain(name: string, entry: string, matches: string[]): string[] {
  const rules = matches.map((match) => `-A ${name} ${match} -j RETURN`);
  return [`-N ${name}`, `-A FORWARD -m physdev ${entry} -j ${name}`, ...rules, `-A ${name} -j DROP`];
}

function chainsOf(region: Region, port: Port): string[] {
  const tap = tapOf(port);
  const [from, to] = [`--physdev-in ${tap}`, `--physdev-is-bridged --physdev-out ${tap}`];
  const [dhcpRequest, dhcpReply] = ['-p udp --sport 68 --dport 67', '-p udp --sport 67 --dport 68'];
  const sources = sourcesOf(port).map(({ address, mac }) => `-s ${address} -m mac --mac-source ${mac}`);
  return [
    ...chain(`source-${tap}`, from, [dhcpRequest, ...sources]),
    ...chain(`egress-${tap}`, from, [dhcpRequest, REPLIES, ...allowed(region, port, 'egress')]),
    ...chain(`ingress-${tap}`, to, [dhcpReply, REPLIES, ...allowed(region, port, 'ingress')]),
  ];
}

/** For `iptables-restore`. */
export function securityGroupRules(region: Region, ports: Port[]): string {
  const secured = ports.filter((port) => port.port_security_enabled);
  return ['*filter', ...secured.flatMap((port) => chainsOf(region, port)), 'COMMIT', ''].join('\n');
}
