import { expect } from 'chai';
import {
  cluster,
  deployment,
  identityRef,
  infrastructure,
  machine,
  machineSpec,
  named,
} from '../../support/manifests.js';
import { scenario } from '../../support/scenario.js';
import { addFloatingIP, addNetwork, addRouter } from '../../support/seed.js';
import { accepted, expectFindings, findingsOf, refused } from './check-cases.js';

const subnet = (fields, spec) => cluster({ managedSubnets: [{ cidr: '10.6.0.0/24', ...fields }], ...spec });
const pool = (start, end) => ({ allocationPools: [{ start, end }] });
const rules = (...list) =>
  cluster({
    managedSecurityGroups: {
      workerNodesSecurityGroupRules: list.map((rule, index) => ({ name: `r${index}`, direction: 'ingress', ...rule })),
    },
  });
const withPort = (port) => [cluster(), machine('m', { ports: [port] })];
const fixed = (ipAddress) => ({ fixedIPs: [{ ipAddress }] });
const pairs = (...addresses) => ({ allowedAddressPairs: addresses.map((ipAddress) => ({ ipAddress })) });
const on = ({ id }, spec) => cluster({ managedSubnets: undefined, network: { id }, ...spec });
const INTERNAL = { apiServer: { enableFloatingIP: false, fixedIP: '192.0.2.1' } };
const balanced = (managedLoadBalancer = {}, apiServer) => ({ apiServer: { managedLoadBalancer, ...apiServer } });
const virtual = (apiServer) => ({ apiServer: { managedVIP: {}, enableFloatingIP: false, ...apiServer } });
const addShared = (t, fields) => addNetwork(t.admin, t.namespace, '10.7.0.0/24', { shared: true, ...fields });
const addPort = (t, { id }, fields) =>
  t.api.create('network', '/ports', 'port', { network_id: id, name: 'other', ...fields });

/** Each row is a title, the manifests, the finding and the cloud's answer. */
function refusedRows(rows) {
  for (const [title, objects, finds, answers] of rows) refused(title, { finds, answers }, () => objects);
}

describe("capo-ts check on a cluster's subnets", () => {
  const sixServers = [1, 2, 3, 4, 5, 6].map((last) => `192.0.2.${last}`);
  refusedRows([
    [
      'two DNS servers in one item',
      subnet({ dnsNameservers: ['192.0.2.53,192.0.2.54'] }),
      /^error spec.managedSubnets\[0].dnsNameservers\[0]: DNS server ".*" is not an IP address; give each address as an item of its own$/,
      /Invalid input/,
    ],
    [
      'six DNS servers, as a warning',
      subnet({ dnsNameservers: sixServers }),
      /^warning .*dnsNameservers: .* at most 5/,
      /dns_nameservers/,
    ],
    [
      'a pool outside its subnet',
      subnet(pool('10.6.0.10', '10.6.1.10')),
      /^error .*allocationPools\[0]: .* between 10.6.0.2 and 10.6.0.254$/,
      /spans beyond/,
    ],
    [
      'a pool that ends before it starts',
      subnet(pool('10.6.0.20', '10.6.0.10')),
      /^error .* ends before it starts/,
      /allocation pool/,
    ],
    [
      'a pool with the gateway in it',
      subnet(pool('10.6.0.1', '10.6.0.10')),
      /^error .* gateway, 10.6.0.1;/,
      /Gateway ip 10.6.0.1 conflicts/,
    ],
    [
      'SLAAC without a /64',
      cluster({ managedSubnets: [{ cidr: '10.6.0.0/24' }, { cidr: 'fd00::/56', ipv6Mode: 'slaac' }] }),
      /^error spec.managedSubnets\[1].cidr: ipv6Mode slaac needs a \/64/,
      /EUI-64/,
    ],
    [
      'an MTU that is too small',
      cluster({ managedNetwork: { mtu: 67 } }),
      /^error spec.managedNetwork.mtu: .* at least 68/,
      /mtu/,
    ],
    [
      'a subnet with too few addresses',
      [subnet(pool('10.6.0.10', '10.6.0.11')), deployment('w', 3)],
      /^error spec.replicas: the cluster's network has 2 IPv4 addresses to hand out, and ports need 3, and 1 more for a rollout/,
      /No more IP addresses/,
    ],
    [
      'a subnet with no address left for metadata, as a warning',
      [subnet(pool('10.6.0.10', '10.6.0.10')), machine('m')],
      /^warning .* leaves none for DHCP or metadata/,
      /No more IP addresses/,
    ],
  ]);
  accepted('subnets at the edge of each rule', {}, () => [
    cluster({
      managedSubnets: [
        { cidr: '10.6.0.0/29', dnsNameservers: sixServers.slice(1), ...pool('10.6.0.2', '10.6.0.6') },
        { cidr: 'fd00::/56', ipv6Mode: 'dhcpv6-stateful', dnsNameservers: ['2001:db8::53'] },
      ],
      managedNetwork: { mtu: 1280 },
    }),
    deployment('w', 3),
  ]);
});

describe('capo-ts check on security group rules', () => {
  const ports = (portRangeMin, portRangeMax, protocol = 'tcp') => ({ protocol, portRangeMin, portRangeMax });
  refusedRows([
    [
      'an unknown protocol',
      rules({ protocol: 'http' }),
      /^error .*Rules\[0].protocol: Neutron knows no protocol "http"/,
      /protocol http not supported/,
    ],
    [
      'ports without a protocol',
      rules(ports(80, 80, '')),
      /^error .*portRangeMin: .* needs a protocol/,
      /Must also specify protocol/,
    ],
    ['a range with one end', rules(ports(80)), /^error .*portRangeMin: .* needs both ends/, /port_range_min must be/],
    ['a range that ends before it starts', rules(ports(81, 80)), /^error .* swap the two$/, /port_range_min must be/],
    ['a port above 65535', rules(ports(80, 65_536)), /^error .* ports go from 1 to 65535/, /port_range_max/],
    [
      'a prefix of the other family',
      rules({ etherType: 'IPv4', remoteIPPrefix: '::/0' }),
      /^error .*etherType: IPv4 is not the family/,
      /Conflicting value/,
    ],
    [
      'a prefix that is none',
      rules({ remoteIPPrefix: '10.0.0.0/33' }),
      /^error .*remoteIPPrefix: .* is not a CIDR/,
      /Invalid input/,
    ],
    [
      "a remote group's name",
      rules({ remoteGroupID: 'default' }),
      /^error .*remoteGroupID: "default" is not the id/,
      /remote_group_id/,
    ],
    [
      'a remote group that it cannot see, as a warning',
      rules({ remoteGroupID: crypto.randomUUID() }),
      /^warning .*remoteGroupID: security group .* not found/,
      /could not be found/,
    ],
    [
      'a description that is too long',
      rules({ protocol: 'gre', description: 'x'.repeat(256) }),
      /^error .*description: .* at most 255/,
      /description/,
    ],
  ]);
  accepted('rules at the edge of each rule', {}, () =>
    rules(
      ports(0, 0, '4'),
      ports(1, 65_535, 'udp'),
      ports(8, undefined, 'icmp'),
      { protocol: 'vrrp', remoteIPPrefix: '192.0.2.7', description: 'x'.repeat(255) },
      { protocol: 'ipv6-icmp', remoteIPPrefix: '::/0' },
      { ...ports(179, 179), remoteManagedGroups: ['worker', 'controlplane'] },
      // These are never sent: one repeats a default rule, and there is no bastion.
      { ...ports(1, 65_535, ''), direction: 'egress' },
      { protocol: 'http', remoteManagedGroups: ['bastion'] },
    ),
  );
});

describe("capo-ts check on a machine's ports", () => {
  const MAC = 'fa:16:3e:ab:cd:ef';
  const elevenPairs = Array.from({ length: 11 }, (_, index) => `192.0.2.${index}`);
  refusedRows([
    [
      'a fixed IP that is no address',
      withPort(fixed('10.6.0.9/24')),
      /^error spec.ports\[0].fixedIPs\[0].ipAddress: .* is not an IP address/,
      /Invalid input/,
    ],
    [
      'a fixed IP outside the subnets',
      withPort(fixed('10.7.0.9')),
      /^error .*: 10.7.0.9 is not a host address of the cluster's network; choose one in 10.6.0.0\/24$/,
      /not a valid IP/,
    ],
    ["the router's address", withPort(fixed('10.6.0.1')), /^error .* is the gateway of subnet/, /already allocated/],
    [
      'an empty item of fixedIPs',
      withPort({ fixedIPs: [{}] }),
      /^error spec.ports\[0].fixedIPs\[0]: names neither/,
      /invalid subnet/,
    ],
    [
      'one address for two replicas',
      [cluster(), deployment('w', 2, { ports: [fixed('10.6.0.9')] })],
      /^error .* but 2 machines ask for it/,
      /already allocated/,
    ],
    [
      "a machine with the VIP's address",
      [cluster(virtual({ fixedIP: '10.6.0.9' })), machine('m', { ports: [fixed('10.6.0.9')] })],
      /^error .* and OpenStackCluster\/demo spec.apiServer.fixedIP asks for it too/,
      /already allocated/,
    ],
    [
      'one MAC address for two machines',
      [withPort({ macAddress: MAC }), machine('other', { ports: [{ macAddress: MAC.toUpperCase() }] })],
      /^error .*macAddress: MAC address .* only one port/,
      /mac address .* is in use/,
    ],
    [
      'a MAC address that is none',
      withPort({ macAddress: 'fa:16:3e:ab:cd' }),
      /^error .*macAddress: .* is not a MAC address/,
      /mac_address/,
    ],
    [
      'an unknown vnicType',
      withPort({ vnicType: 'drect' }),
      /^error .*vnicType: .* did you mean "direct"\?$/,
      /vnic_type/,
    ],
    ['a name that is too long', withPort({ nameSuffix: 'x'.repeat(254) }), /^error .*nameSuffix: /, /attribute name/],
    [
      'an address pair that is none',
      withPort(pairs('pods')),
      /^error .*allowedAddressPairs\[0].ipAddress: "pods" is neither/,
      /Invalid input/,
    ],
    [
      'an address pair twice',
      withPort(pairs('192.0.2.1', '192.0.2.1')),
      /^error .*allowedAddressPairs\[1]: .* listed twice/,
      /duplicate address pair/,
    ],
    [
      'eleven address pairs, as a warning',
      withPort(pairs(...elevenPairs)),
      /^warning .* at most 10/,
      /allowed_address_pairs/,
    ],
    [
      'a field whose extension is missing',
      withPort({ propagateUplinkStatus: false }),
      /^error .*propagateUplinkStatus: .* uplink-status-propagation extension/,
      /Unrecognized attribute/,
    ],
    [
      'a chosen host, as a warning',
      withPort({ hostID: 'az1-host1' }),
      /^warning .*hostID: by default only an administrator/,
      /binding:host_id\) is disallowed/,
    ],
    [
      'a profile, as a warning',
      withPort({ profile: { trustedVF: true } }),
      /^warning .*profile: by default only an administrator/,
      /binding:profile\) is disallowed/,
    ],
    [
      'a port on the external network, as a warning',
      withPort({ network: named('public') }),
      /^warning spec.ports\[0].network: .* not shared/,
      /not allowed to create port/,
    ],
  ]);
  refused(
    'an attribute in valueSpecs whose extension is missing',
    {
      cloud: { absentExtensions: ['dns-integration'] },
      finds: /^error .*valueSpecs\[0]: dns_name needs/,
      answers: /Unrecognized/,
    },
    () => withPort({ valueSpecs: [{ name: 'dns', key: 'dns_name', value: 'm' }] }),
  );
  refused(
    'an address that another port has',
    { finds: /^error .* is taken by port .*other/, answers: /already allocated/ },
    async (t) => {
      const network = await addNetwork(t.api, 'nodes', '10.7.0.0/24');
      await addPort(t, network, { fixed_ips: [{ ip_address: '10.7.0.9' }] });
      return [on(network, INTERNAL), machine('m', { ports: [fixed('10.7.0.9')] })];
    },
  );
  refused(
    'a MAC address that another port has',
    { finds: /^error .*MAC address .* is taken/, answers: /is in use/ },
    async (t) => {
      const network = await addNetwork(t.api, 'nodes', '10.7.0.0/24');
      await addPort(t, network, { mac_address: MAC });
      return [on(network, INTERNAL), machine('m', { ports: [{ macAddress: MAC }] })];
    },
  );
  refused(
    'a network without a subnet',
    { finds: /^error spec.ports\[0].network: .* has no subnet/, answers: /requires a FixedIP/ },
    async (t) => {
      const { id } = await t.api.create('network', '/networks', 'network', { name: 'bare' });
      return withPort({ network: { id } });
    },
  );
  refused('a quota of trunks', { finds: /^error .*quota of trunks/, answers: /Quota exceeded .*trunk/ }, (t) => {
    t.cloud.setQuota(t.namespace, { trunk: 0 });
    return withPort({ trunk: true });
  });

  accepted('chosen addresses, also once the cluster has them', {}, async (t) => {
    const [network, second] = [
      await addNetwork(t.api, 'a', '10.7.0.0/24'),
      await addNetwork(t.api, 'b', '10.7.0.0/24'),
    ];
    const port = { ...fixed('10.7.0.254'), macAddress: MAC, ...pairs(...elevenPairs.slice(2), '10.244.0.0/16') };
    return [
      on(network, balanced({}, { enableFloatingIP: false, fixedIP: '10.7.0.9' })),
      machine('m', { trunk: true, ports: [port, { ...port, network: { id: second.id }, description: 'storage' }] }),
    ];
  });
  accepted('pairs that are never sent, since the port has no port security', {}, () =>
    withPort({ enablePortSecurity: false, ...pairs('pods', 'pods') }),
  );
  accepted('the first address of a subnet that has no router', {}, () => [
    cluster({ enableExternalNetwork: false, ...INTERNAL }),
    machine('m', { ports: [fixed('10.6.0.1')] }),
  ]);
  scenario("warns that a rollout's machine cannot have the address of the one that it replaces", async (t) => {
    const objects = [cluster(), deployment('w', 1, { ports: [fixed('10.6.0.9')] })];
    expectFindings(await findingsOf(t, objects), /^warning .* set maxSurge to 0$/);
  });
  scenario(
    "does not take another cluster's subnet of the same range for the one that a new cluster will make",
    async (t) => {
      await addPort(t, await addNetwork(t.api, 'other', '10.6.0.0/24'), { fixed_ips: [{ ip_address: '10.6.0.9' }] });
      const fixedIPs = [{ subnet: { filter: { cidr: '10.6.0.0/24' } }, ipAddress: '10.6.0.9' }];
      expect(await findingsOf(t, withPort({ fixedIPs }))).to.eql([]);
    },
  );
});

describe("capo-ts check warns, on another project's network, and", () => {
  const owner = (field) => new RegExp(`^warning spec.*${field}: network ".*" is another project's, and by default`);
  refused(
    'a managed VIP',
    { finds: owner('managedVIP'), answers: /allowed_address_pairs\) is disallowed/ },
    async (t) => [on(await addShared(t), virtual()), machine('m', {}, { controlPlane: true })],
  );
  refused(
    "a managed VIP's chosen address",
    { finds: owner('fixedIP'), answers: /ip_address\) is disallowed/ },
    async (t) => on(await addShared(t, { port_security_enabled: false }), virtual({ fixedIP: '10.7.0.9' })),
  );
  const fields = {
    ipAddress: fixed('10.7.0.9'),
    macAddress: { macAddress: 'fa:16:3e:ab:cd:ef' },
    enablePortSecurity: { enablePortSecurity: true },
    allowedAddressPairs: pairs('192.0.2.1'),
  };
  for (const [field, port] of Object.entries(fields)) {
    refused(`a port's ${field}`, { finds: owner(field), answers: /is disallowed by policy/ }, async (t) =>
      withPort({ network: { id: (await addShared(t)).id }, ...port }),
    );
  }
  accepted('a managed VIP that needs no address pair', {}, async (t) => [
    on(await addShared(t, { port_security_enabled: false }), virtual()),
    machine('m', {}, { controlPlane: true }),
  ]);
});

describe('capo-ts check on routers and floating IPs', () => {
  const UNREACHABLE = /no router joins an IPv4 subnet/;
  refusedRows([
    [
      'a floating IP that is no address',
      cluster({ apiServer: { floatingIP: 'api.example.com' } }),
      /^error spec.apiServer.floatingIP: .* not an IPv4 address/,
      /floating_ip_address/,
    ],
    [
      'a floating IP that the project lacks, as a warning',
      cluster({ apiServer: { floatingIP: '127.100.15.9' } }),
      /^warning spec.apiServer.floatingIP: .* does not have 127.100.15.9/,
      /floating_ip_address\) is disallowed/,
    ],
    [
      "a bastion's floating IP that the project lacks, as a warning",
      cluster({ bastion: { spec: machineSpec(), floatingIP: '127.100.15.9' } }),
      /^warning spec.bastion.floatingIP: /,
      /floating_ip_address\) is disallowed/,
    ],
    [
      "a router's chosen address, as a warning",
      cluster({ managedRouter: { externalIPs: [{ subnet: named('public') }] } }),
      /^warning spec.managedRouter.externalIPs: by default only/,
      /external_fixed_ips\) is disallowed/,
    ],
    [
      'a floating IP for a cluster with only IPv6',
      cluster({ managedSubnets: [{ cidr: 'fd00::/64' }], ...balanced() }),
      /^error .* has no IPv4 subnet/,
      UNREACHABLE,
    ],
  ]);
  refused(
    'a floating IP outside the external network',
    {
      cloud: { deniedPolicies: [] },
      finds: /^error spec.apiServer.floatingIP: .* of network "public"/,
      answers: /not a valid IP/,
    },
    () => cluster({ apiServer: { floatingIP: '192.0.2.9' } }),
  );
  refused(
    'an external network that is not one',
    { finds: /^error spec.externalNetwork: .* is not external/, answers: /not an external network/ },
    async (t) => cluster({ externalNetwork: { id: (await addNetwork(t.api, 'inner', '10.7.0.0/24')).id } }),
  );
  refused(
    'a floating IP on a cloud with no external network',
    { cloud: {}, finds: /^error .* needs an external network/, answers: /needs an external network/ },
    (t) => {
      t.cloud.state.networks.remove(t.cloud.state.networks.all()[0]);
      return cluster();
    },
  );
  refused(
    'a network that no router leads out of',
    { finds: /^error .* cannot reach network "nodes", since no router/, answers: UNREACHABLE },
    async (t) => on(await addNetwork(t.api, 'nodes', '10.7.0.0/24'), balanced()),
  );
  refused(
    'a router without a gateway',
    { finds: /^error .* cannot reach the cluster's network/, answers: UNREACHABLE },
    async (t) => {
      await t.api.create('network', '/routers', 'router', { name: 'inner' });
      return [cluster({ router: named('inner') }), machine('m', {}, { controlPlane: true })];
    },
  );
  refused(
    "a range that overlaps one of its router's",
    { finds: /^error .*cidr: 10.6.0.0\/24 overlaps 10.6.0.0\/16 of network "old"/, answers: /overlaps with cidr/ },
    async (t) => {
      await addRouter(t.api, 'r', (await addNetwork(t.api, 'old', '10.6.0.0/16')).subnet);
      return cluster({ router: named('r') });
    },
  );
  scenario('finds a range that overlaps the external network', async (t) => {
    expectFindings(
      await findingsOf(t, subnet({ cidr: '127.100.1.0/24' })),
      /^error .* overlaps 127.100.0.0\/20 of network "public"/,
    );
  });

  accepted("the next range on an existing router, and a floating IP of the project's", {}, async (t) => {
    await addRouter(t.api, 'r', (await addNetwork(t.api, 'old', '10.6.1.0/24')).subnet);
    return cluster({ router: named('r'), ...balanced({}, { floatingIP: await addFloatingIP(t.api) }) });
  });
  accepted('an existing network with a router, and a bastion', {}, async (t) => {
    const network = await addNetwork(t.api, 'nodes', '10.7.0.0/24');
    await addRouter(t.api, 'r', network.subnet);
    return on(network, { ...balanced(), bastion: { spec: machineSpec() } });
  });
  accepted("a shared network whose router is another project's", {}, async (t) => {
    const network = await addShared(t);
    await addRouter(t.admin, t.namespace, network.subnet);
    return on(network, balanced());
  });

  scenario("finds a pool's network that is not external, and warns of an address that the project lacks", async (t) => {
    const { id } = await addNetwork(t.api, 'inner', '10.7.0.0/24');
    const preAllocatedFloatingIPs = [await addFloatingIP(t.api), '192.0.2.9'];
    const spec = { identityRef, reclaimPolicy: 'Delete', floatingIPNetwork: { id }, preAllocatedFloatingIPs };
    expectFindings(
      await findingsOf(t, infrastructure('OpenStackFloatingIPPool', 'p', spec)),
      /^error spec.floatingIPNetwork: network "inner" is not external/,
      /^warning spec.preAllocatedFloatingIPs\[1]: .* has no floating IP 192.0.2.9/,
    );
    const allocate = () =>
      t.cloud.call(
        'network',
        'POST',
        '/floatingips',
        { floatingip: { floating_network_id: id } },
        { project: t.namespace },
      );
    expect(allocate).to.throw('not a valid external network');
  });
});

describe('capo-ts check on load balancers', () => {
  refusedRows([
    [
      'a port that is none',
      cluster(balanced({ additionalPorts: [65_536] })),
      /^error .*additionalPorts\[0]: 65536 is not a port/,
      /protocol_port/,
    ],
    [
      'an address that is none',
      cluster(balanced({}, { fixedIP: 'api' })),
      /^error spec.apiServer.fixedIP: "api" is not an IP address/,
      /Invalid input/,
    ],
    [
      'an address outside the subnets',
      cluster(balanced({}, { fixedIP: '10.7.0.9' })),
      /^error spec.apiServer.fixedIP: 10.7.0.9 is not a host address/,
      /not a valid IP/,
    ],
    [
      'an endpoint outside the subnets',
      cluster({ ...balanced({}, { enableFloatingIP: false }), controlPlaneEndpoint: { host: '10.7.0.9', port: 6443 } }),
      /^error spec.controlPlaneEndpoint.host: /,
      /not a valid IP/,
    ],
    [
      'allowedCIDRs with OVN, as a warning',
      cluster(balanced({ provider: 'ovn', allowedCIDRs: ['192.0.2.0/24'] })),
      /^warning .*allowedCIDRs: .* anyone could connect/,
      /allowed_?CIDRs/i,
    ],
    [
      'an allowed CIDR that is none, as a warning',
      cluster(balanced({ allowedCIDRs: ['192.0.2.0/24', 'office'] })),
      /^warning .*allowedCIDRs\[1]: "office"/,
      /"office", which is neither/,
    ],
  ]);
  refused(
    'a network without a subnet',
    { finds: /^error .*managedLoadBalancer: .* has no subnet/, answers: /Subnet .*not found/ },
    async (t) => {
      const { id } = await t.api.create('network', '/networks', 'network', { name: 'bare' });
      return cluster(balanced({ network: { id } }, { enableFloatingIP: false }));
    },
  );
  refused(
    'credentials that Octavia does not serve',
    {
      cloud: { deniedPolicies: ['load-balancer'] },
      finds: [/^warning .* a quota could not be read/, /^error .*managedLoadBalancer: .* load-balancer_member/],
      answers: /Policy does not allow/,
    },
    () => cluster(balanced()),
  );
  const twoPorts = () => [
    cluster(balanced({ additionalPorts: [65_535] })),
    machine('m', {}, { controlPlane: true }),
    machine('w'),
  ];
  const quotas = { listener: 'listeners', pool: 'pools', health_monitor: 'health monitors', member: 'pool members' };
  for (const [name, noun] of Object.entries(quotas)) {
    const finds = new RegExp(`^error .*quota of ${noun} .* 2 needed, but only 1 free`);
    refused(`a quota of ${noun}`, { finds, answers: new RegExp(`Quota has been met for resources: ${name}`) }, (t) => {
      t.cloud.setQuota(t.namespace, { [name]: 1 });
      return twoPorts();
    });
  }
  accepted('quotas that fit exactly', {}, (t) => {
    t.cloud.setQuota(t.namespace, { listener: 2, pool: 2, health_monitor: 2, member: 2 });
    return twoPorts();
  });
});
