import { expect } from 'chai';
import fc from 'fast-check';
import { normalCidr } from '#cloud/ip.js';
import { rulesFor } from '#cloud/managed-rules.js';
import { diffRules } from '#cloud/security-rules.js';
import { check } from './arbitrary.js';

const inputs = (more) => ({
  groups: {},
  ids: { controlplane: 'cp', worker: 'w' },
  subnetCidrs: ['10.6.0.0/24'],
  apiPort: 6443,
  additionalPorts: [],
  ...more,
});
const ingress = (fields) => ({ direction: 'ingress', ethertype: 'IPv4', ...fields });
const openPorts = (rules) =>
  rules
    .filter((rule) => rule.direction === 'ingress' && !rule.remote_group_id && !rule.remote_ip_prefix)
    .map((rule) => rule.port_range_min);

describe('the default security rules', () => {
  it("open nothing to the world but the API's ports and the bastion's SSH", () => {
    const subnetCidrs = fc.subarray(['10.6.0.0/24', 'fd00::/64']);
    check(30, fc.boolean(), fc.boolean(), subnetCidrs, (allowAllInClusterTraffic, bastion, cidrs) => {
      const given = inputs({
        groups: { allowAllInClusterTraffic },
        ids: { controlplane: 'cp', worker: 'w', ...(bastion && { bastion: 'b' }) },
        subnetCidrs: cidrs,
        additionalPorts: [8132],
      });
      expect(new Set(openPorts(rulesFor('controlplane', given)))).to.have.keys(6443, 8132);
      expect(openPorts(rulesFor('worker', given))).to.eql([]);
      expect(new Set(openPorts(rulesFor('bastion', given)))).to.have.keys(22);
    });
  });

  it('drop a rule for a bastion that is off, and do not open it to all', () => {
    const rule = { name: 'x', direction: 'ingress', protocol: 'tcp', remoteManagedGroups: ['bastion'] };
    expect(rulesFor('worker', inputs({ groups: { workerNodesSecurityGroupRules: [rule] } }))).to.eql(
      rulesFor('worker', inputs()),
    );
  });
});

describe('the difference between security rules', () => {
  const SAME = {
    'a protocol by name and by number': [{ protocol: 'TCP' }, { protocol: '6' }],
    'every port and no port': [{ protocol: 'tcp', port_range_min: 1, port_range_max: 65535 }, { protocol: 'tcp' }],
    'every address and no address': [{ remote_ip_prefix: '0.0.0.0/0' }, { remote_ip_prefix: null }],
    'a range with and without host bits': [{ remote_ip_prefix: '10.0.0.7/8' }, { remote_ip_prefix: '10.0.0.0/8' }],
    'the names of ICMP for IPv6': ['icmp', 'ipv6-icmp'].map((protocol) => ({ ethertype: 'IPv6', protocol })),
    "a group's id in two spellings": ['0A1B2C3D00004000800000000000ABCD', '0a1b2c3d-0000-4000-8000-00000000abcd'].map(
      (id) => ({ remote_group_id: id }),
    ),
    'two descriptions': [{ description: 'a' }, { description: 'b' }],
  };
  for (const [what, pair] of Object.entries(SAME)) {
    it(`is none for ${what}`, () => {
      const [one, other] = pair.map(ingress);
      expect(diffRules([one], [other])).to.eql({ add: [], remove: [] });
      expect(diffRules([one, other], []).add).to.eql([one]);
    });
  }

  it('leads to exactly the wanted rules', () => {
    const rule = fc.record({
      direction: fc.constantFrom('ingress', 'egress'),
      ethertype: fc.constantFrom('IPv4', 'IPv6'),
      protocol: fc.constantFrom('tcp', 'udp'),
      port_range_min: fc.constantFrom(22, 80),
      port_range_max: fc.constantFrom(80, 443),
      remote_group_id: fc.constantFrom('cp', 'w', undefined),
    });
    const text = (each) => JSON.stringify(each);
    check(31, fc.array(rule), fc.uniqueArray(rule, { selector: text }), (wanted, actual) => {
      const { add, remove } = diffRules(wanted, actual);
      const result = [...actual.filter((each) => !remove.includes(each)), ...add];
      expect(result.map(text)).to.have.members([...new Set(wanted.map(text))]);
      for (const each of remove) expect(wanted).not.to.deep.include(each);
    });
  });
});

describe('an address range', () => {
  it('is spelt as the cloud stores it', () => {
    const written = ['10.6.0.9/24', '10.6.0.9', 'FD00:0:0::1/64', 'fd00::0001', 'nonsense/8'];
    expect(written.map(normalCidr)).to.eql(['10.6.0.0/24', '10.6.0.9/32', 'fd00::/64', 'fd00::1/128', 'nonsense/8']);
  });

  it('keeps that spelling', () => {
    check(32, fc.oneof(fc.ipV4(), fc.ipV6()), fc.nat(32), (address, length) => {
      const normal = normalCidr(`${address}/${length}`);
      expect(normalCidr(normal)).to.equal(normal);
    });
  });
});
