import { z } from 'zod';
import { apiServer, portNumber } from './api-server.js';
import { atLeastOne, flag, keyedBy, nonEmpty, optional, setOf, strings, text, withRules } from './keywords.js';
import { machineSpec } from './machine.js';
import { identityRef, neutronRef, subnetRef } from './references.js';
import { managedSecurityGroups } from './security-groups.js';
import { workloadCleanup, workloadCloudConfig } from './workload.js';

const allocationPool = z.strictObject({
  start: nonEmpty.describe('The first address.'),
  end: nonEmpty.describe('The last address.'),
});

const managedSubnet = withRules(
  z.strictObject({
    cidr: nonEmpty.max(64).describe('The address range, IPv4 or IPv6.'),
    dnsNameservers: optional(strings, 'DNS servers that DHCP hands out. Editable.'),
    allocationPools: optional(
      z.array(allocationPool),
      'The parts of the range that Neutron hands out. Default: all of it.',
    ),
    ipv6Mode: optional(
      z.enum(['slaac', 'dhcpv6-stateless', 'dhcpv6-stateful']),
      'How machines get their IPv6 addresses: both the address mode and the advertisement mode of the subnet.',
    ),
  }),
  {
    cel: "!has(self.ipv6Mode) || self.cidr.contains(':')",
    holds: (self) => self.ipv6Mode === undefined || self.cidr.includes(':'),
    message: 'ipv6Mode needs an IPv6 cidr',
  },
);

const managedSubnets = withRules(z.array(managedSubnet).max(2), {
  cel: "size(self) < 2 || self[0].cidr.contains(':') != self[1].cidr.contains(':')",
  holds: ([first, second]) => !first || !second || first.cidr.includes(':') !== second.cidr.includes(':'),
  message: 'of two subnets, one must be IPv4 and the other IPv6',
});

const failureDomainSubnet = z.strictObject({
  failureDomain: nonEmpty.describe("The zone's name."),
  subnet: subnetRef.describe('An existing subnet.'),
});

export const managedNetwork = atLeastOne({
  mtu: optional(z.int32(), "The MTU of the managed network. Default: the cloud's."),
  enablePortSecurity: flag('False turns off security groups and anti-spoofing on the managed network.'),
});

export const managedRouter = atLeastOne({
  externalIPs: optional(
    z.array(
      z.strictObject({
        subnet: subnetRef.describe('A subnet of the external network.'),
        fixedIP: text('The address. Default: a free one.'),
      }),
    ),
    "The managed router's addresses on the external network.",
  ),
});

export const serverGroupPolicy = z.enum(['anti-affinity', 'soft-anti-affinity']);

const serverGroup = z.strictObject({
  policy: serverGroupPolicy.describe(
    '`anti-affinity` refuses to put two members on one host; `soft-anti-affinity` avoids it while it can.',
  ),
});

const managedServerGroups = z.strictObject({
  controlPlane: optional(serverGroup, 'One group for the control plane.'),
  workers: optional(serverGroup, 'One group for each MachineDeployment.'),
});

const labelPropagation = z.strictObject({
  enabled: z.boolean().default(true).describe('False keeps all labels out of the cloud.'),
  include: optional(
    z.array(nonEmpty),
    'Patterns of label keys to copy, in which `*` matches any run of characters. Default: all.',
  ),
  exclude: optional(z.array(nonEmpty), 'Patterns of label keys to leave out. Wins over `include`.'),
  fromMachines: flag("Copies each Machine's labels to its server, ports and volumes too. They win over the cluster's."),
});

// An empty host and port 0 are how Go clients of v1beta1 write "not known yet".
const endpoint = z.strictObject({
  host: optional(z.string().max(512), 'A DNS name or an address.'),
  port: optional(portNumber, 'The TCP port.'),
});

export function bastionOf<Output, Input>(spec: z.ZodType<Output, Input>) {
  return optional(
    withRules(
      z.strictObject({
        enabled: z.boolean().default(true).describe('False deletes the bastion and keeps its settings.'),
        spec: optional(spec, "The bastion's server, described as a machine is."),
        availabilityZone: text("The server's zone."),
        floatingIP: optional(z.ipv4(), 'The floating IP to use. Default: a new one.'),
      }),
      {
        cel: '!self.enabled || has(self.spec)',
        holds: (self) => !self.enabled || self.spec !== undefined,
        message: 'spec is needed while the bastion is enabled',
      },
    ),
    'An SSH host with a floating IP, from which the machines can be reached. Editable.',
  );
}

export const clusterFields = z.strictObject({
  identityRef: identityRef.describe('Credentials for the cluster, and for machines without their own. Editable.'),
  managedSubnets: optional(
    managedSubnets,
    'Creates a network with these subnets, at most one of each address family, and a router.',
  ),
  managedNetwork: optional(managedNetwork, 'Settings for the network that `managedSubnets` creates.'),
  managedRouter: optional(managedRouter, 'Settings for the router that `managedSubnets` creates.'),
  network: optional(neutronRef, 'An existing network to use. A filter may later be replaced by the id that it found.'),
  subnets: optional(
    z.array(subnetRef),
    "Existing subnets to use. Default: all of the network's. A filter may later be replaced by the id that it found.",
  ),
  primarySubnet: optional(
    subnetRef,
    'The subnet for new machines and load balancer members, where there are several. Editable.',
  ),
  failureDomainSubnets: optional(
    keyedBy('failureDomain', failureDomainSubnet),
    "The subnet for the machines of each zone, all on the cluster's network. A zone that is not listed gets no machine. Zones may be added.",
  ),
  router: optional(neutronRef, 'An existing router to use, so that none is created.'),
  externalNetwork: optional(
    neutronRef,
    "The network for the router's gateway and for floating IPs. Default: the cloud's only external network.",
  ),
  enableExternalNetwork: flag(
    "False uses no external network, and so no floating IPs; the API's must be turned off too. Default: true.",
  ),
  apiServer: optional(apiServer, 'How the Kubernetes API is reached.'),
  controlPlaneEndpoint: optional(
    endpoint,
    'Where clients reach the API. The controller fills it in if you do not. Once it has a host it cannot change.',
  ),
  managedSecurityGroups: optional(
    managedSecurityGroups,
    'Creates security groups for the control plane, the workers and the bastion; `{}` gives the default rules. May be added and edited, but not removed.',
  ),
  managedServerGroups: optional(
    managedServerGroups,
    'Creates server groups that spread new machines over hypervisors. Each may be added later, but not changed or removed.',
  ),
  controlPlaneLiveMigration: flag(
    'Live-migrates control plane servers that share a hypervisor, one at a time. It needs the role `manager`. Editable.',
  ),
  controlPlaneAvailabilityZones: optional(
    setOf(z.string()),
    'The zones that control plane machines may use. Default: all. Editable.',
  ),
  controlPlaneOmitAvailabilityZone: flag("Leaves the zones of control plane machines to Nova's scheduler. Editable."),
  tags: optional(setOf(z.string()), "Tags for all of the cluster's resources, servers included. Editable."),
  labelPropagation: optional(
    labelPropagation,
    'Which labels of the Cluster and of this object become tags and metadata. Default: all but those of Cluster API. Editable.',
  ),
  labelNodesWithHostID: flag(
    'False keeps the label `topology.openstack.org/host-id` off the Nodes. Default: true. Editable.',
  ),
  bastion: bastionOf(machineSpec),
  workloadCloudConfig: optional(
    workloadCloudConfig,
    "Writes the Secret `kube-system/cloud-config` in the workload cluster, for OpenStack's cloud controller; `{}` gives the defaults. Editable.",
  ),
  workloadCleanup: optional(
    workloadCleanup,
    'What becomes of the cloud resources that the workload cluster created, when the cluster is deleted. Editable, also during the deletion.',
  ),
});

export const clusterSpec = withRules(
  clusterFields,
  {
    cel: '!has(self.enableExternalNetwork) || self.enableExternalNetwork || has(self.apiServer) && has(self.apiServer.enableFloatingIP) && !self.apiServer.enableFloatingIP',
    holds: (self) => self.enableExternalNetwork !== false || self.apiServer?.enableFloatingIP === false,
    message: 'apiServer.enableFloatingIP must be false when enableExternalNetwork is false',
  },
  {
    cel: '!has(self.enableExternalNetwork) || self.enableExternalNetwork || !has(self.bastion) || !has(self.bastion.floatingIP)',
    holds: (self) => self.enableExternalNetwork !== false || self.bastion?.floatingIP === undefined,
    message: 'bastion.floatingIP is not allowed when enableExternalNetwork is false',
  },
  {
    cel: '!(has(self.apiServer) && has(self.apiServer.managedVIP) && self.apiServer.managedVIP.enabled && has(self.apiServer.managedLoadBalancer) && self.apiServer.managedLoadBalancer.enabled)',
    holds: (self) => !(self.apiServer?.managedVIP?.enabled && self.apiServer.managedLoadBalancer?.enabled),
    message: 'apiServer.managedVIP and apiServer.managedLoadBalancer cannot both be enabled',
  },
);
