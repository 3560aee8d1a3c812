import { z } from 'zod';
import { serverGroupPolicy } from './cluster.js';
import { flag, keyedBy, nonEmpty, optional, stringMap, strings, text } from './keywords.js';
import { resolvedOf, resolvedPort, resources } from './machine-status.js';
import { deprecated, id, initialization, named, reported, tagged } from './status.js';
import { workloadCloudConfigStatus } from './workload.js';

const network = z.strictObject({
  ...tagged,
  subnets: optional(
    z.array(
      z.strictObject({
        ...tagged,
        cidr: z.string().describe('Its address range.'),
        failureDomain: text('The zone that `failureDomainSubnets` gives it to.'),
      }),
    ),
    'The subnets in use.',
  ),
});

const loadBalancer = z.strictObject({
  ...tagged,
  ip: z.string().describe('Its floating IP, or empty.'),
  internalIP: z.string().describe('Its address on its own network.'),
  allowedCIDRs: optional(strings, 'Who may connect.'),
  idleTimeoutSeconds: optional(z.int32(), 'The timeout that its listeners have been given.'),
  loadBalancerNetwork: optional(network, 'The network that it is on.'),
});

const vip = z.strictObject({
  portID: z.string().describe('The port that holds the address.'),
  ip: z.string().describe('The address.'),
  floatingIP: text('The floating IP that leads to it.'),
});

const floatingIP = z.strictObject({
  id,
  ip: z.string().describe('The address.'),
  portID: text('The port that it leads to.'),
});

const serverGroup = z.strictObject({
  name: z.string().describe('`control-plane`, or `deployment/<MachineDeployment>`.'),
  id,
  policy: serverGroupPolicy.describe('Its policy.'),
});

export const failureDomain = z.strictObject({
  name: nonEmpty.describe("The zone's name."),
  controlPlane: flag('Whether control plane machines may use it.'),
  attributes: optional(stringMap, 'Free-form facts about it.'),
});

export const bastionStatus = z.strictObject({
  id: text("The server's id."),
  name: text("The server's name."),
  sshKeyName: text('Its key pair.'),
  state: text('Its status in Nova.'),
  ip: text("Its address on the cluster's network."),
  floatingIP: text('Its floating IP.'),
  resolved: resolvedOf(resolvedPort),
  resources,
});

export const clusterStatus = z.strictObject({
  ...reported,
  initialization,
  network: optional(network, "The cluster's network."),
  externalNetwork: optional(z.strictObject(tagged), 'The external network.'),
  router: optional(
    z.strictObject({ ...tagged, ips: optional(strings, 'Its external addresses.') }),
    "The cluster's router.",
  ),
  apiServerManagedLoadBalancer: optional(loadBalancer, "The API's load balancer."),
  apiServerVIP: optional(vip, 'The address reserved for the API.'),
  apiServerFloatingIP: optional(floatingIP, "The API's floating IP, where it moves between control plane machines."),
  controlPlaneSecurityGroup: optional(z.strictObject(named), "The control plane's managed security group."),
  workerSecurityGroup: optional(z.strictObject(named), "The workers' managed security group."),
  bastionSecurityGroup: optional(z.strictObject(named), "The bastion's managed security group."),
  serverGroups: optional(keyedBy('name', serverGroup), 'The managed server groups.'),
  failureDomains: optional(keyedBy('name', failureDomain), "Nova's available zones."),
  bastion: optional(bastionStatus, 'The bastion.'),
  workloadClusterName: text(
    "A name that no other cluster has, for the cloud controller's `--cluster-name` and the Cinder driver's `--cluster`.",
  ),
  workloadCloudConfig: optional(
    workloadCloudConfigStatus,
    'Present while the workload cluster may hold credentials from us.',
  ),
  deprecated,
});
