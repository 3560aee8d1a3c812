// The rules that Neutron's source has, and that the simulated cloud does not copy exactly.
import { expect } from 'chai';
import { apiServerProblems } from '#cli/check/values/api-server.js';
import { machineProblems } from '#cli/check/values/machine.js';
import { ruleProblems } from '#cli/check/values/rules.js';
import { subnetProblems } from '#cli/check/values/subnets.js';

const linesOf = (problems) => [...problems].map(({ severity, message }) => `${severity}: ${message}`).join('\n');
const ofSubnet = (subnet, spec) =>
  linesOf(subnetProblems({ managedSubnets: [{ cidr: '10.6.0.0/24', ...subnet }], ...spec }, () => true));
const pools = (...ranges) => ({ allocationPools: ranges.map(([start, end]) => ({ start, end })) });

function ofRule(rule) {
  const managedSecurityGroups = { clusterNodesSecurityGroupRules: [{ name: 'r', direction: 'ingress', ...rule }] };
  return linesOf(ruleProblems({ managedSecurityGroups }, () => true));
}

describe('the values that a check refuses', () => {
  const refused = [
    [
      'a DNS server of the other family',
      () => ofSubnet({ dnsNameservers: ['2001:db8::53'] }),
      /^error: .* give an IPv4 address$/,
    ],
    ['a DNS server twice', () => ofSubnet({ dnsNameservers: ['192.0.2.53', '192.0.2.53'] }), /^error: .* listed twice/],
    [
      'an address with a leading zero',
      () => ofSubnet({ dnsNameservers: ['192.0.2.053'] }),
      /^error: .* is not an IP address; give an address such as/,
    ],
    ['a /31', () => ofSubnet({ cidr: '10.6.0.0/31' }), /^error: .* too small for a subnet with DHCP/],
    [
      'a pool with the broadcast address',
      () => ofSubnet(pools(['10.6.0.2', '10.6.0.255'])),
      /^error: .* goes beyond the hosts/,
    ],
    [
      'a pool of two families',
      () => ofSubnet(pools(['10.6.0.2', 'fd00::9'])),
      /^error: .* needs an IPv4 address at each end/,
    ],
    [
      'pools that overlap',
      () => ofSubnet(pools(['10.6.0.2', '10.6.0.9'], ['10.6.0.9', '10.6.0.20'])),
      /^error: .* overlaps an earlier one/,
    ],
    [
      'an MTU that is too small for IPv6',
      () => ofSubnet({ cidr: 'fd00::/64' }, { managedNetwork: { mtu: 1279 } }),
      /^warning: .* at least 1280/,
    ],
    ['an IPv6 protocol in an IPv4 rule', () => ofRule({ protocol: 'ipv6-icmp' }), /^error: .* set etherType to IPv6$/],
    [
      'ports for a protocol without any',
      () => ofRule({ protocol: 'gre', portRangeMin: 1, portRangeMax: 2 }),
      /^error: protocol gre has no ports/,
    ],
    ['an ICMP type of -1', () => ofRule({ protocol: 'icmp', portRangeMin: -1 }), /^error: .* from 0 to 255/],
    [
      'an ICMP code without a type',
      () => ofRule({ protocol: 'icmp', portRangeMax: 4 }),
      /^error: an ICMP code needs a type/,
    ],
    ['a protocol above 255', () => ofRule({ protocol: '256' }), /^error: Neutron knows no protocol/],
  ];
  for (const [title, find, pattern] of refused) {
    it(`include ${title}`, () => expect(find()).to.match(pattern));
  }

  it('leave out every spelling that Neutron takes', () => {
    const macs = ['FA-16-3E-01-02-03', 'fa16.3e01.0203', 'fa163e010203', 'fa:16:3e:1:2:3'];
    expect(
      [
        ofSubnet({ cidr: '10.6.0.7/30' }),
        ofSubnet({ cidr: 'fd00::/64', ipv6Mode: 'slaac', ...pools(['fd00::1', 'fd00::ffff:ffff:ffff:ffff']) }),
        ofSubnet(pools(['10.6.0.2', '10.6.0.9'], ['10.6.0.10', '10.6.0.254'])),
        ...['TCP', 'any', 'pgm', '0', '255', ''].map((protocol) => ofRule({ protocol })),
        ofRule({ protocol: '6', portRangeMin: 1, portRangeMax: 65_535, remoteIPPrefix: '10.0.0.0/255.0.0.0' }),
        linesOf(machineProblems({ ports: macs.map((macAddress) => ({ macAddress, vnicType: 'remote-managed' })) })),
      ].filter(Boolean),
    ).to.eql([]);
  });

  it('leave out what is never sent to the cloud', () => {
    const managedLoadBalancer = { enabled: false, additionalPorts: [0] };
    const apiServer = { fixedIP: 'api.example.com', enableFloatingIP: false, floatingIP: 'none', managedLoadBalancer };
    expect(linesOf(apiServerProblems({ apiServer }))).to.equal('');
  });

  it('leave out what depends on a range that is a placeholder', () => {
    const managedSubnets = [{ cidr: '10.6.0.0/24', dnsNameservers: ['fd00::53'], ...pools(['fd00::2', 'fd00::9']) }];
    expect(linesOf(subnetProblems({ managedSubnets }, () => false))).to.equal('');
  });
});
