import { z } from 'zod';
import { flag, keyedBy, optional, setOf, text } from './keywords.js';

export const securityGroupRule = z.strictObject({
  name: z.string().describe('Identifies the rule in this list. Not sent to Neutron.'),
  description: text("The rule's description in Neutron."),
  direction: z.enum(['ingress', 'egress']).describe('Whether the rule admits traffic to the machine or from it.'),
  etherType: optional(z.enum(['IPv4', 'IPv6']), 'The address family.'),
  protocol: text('The IP protocol, by name or number. Default: any.'),
  portRangeMin: optional(z.int32(), 'The first port, or the ICMP type.'),
  portRangeMax: optional(z.int32(), 'The last port, or the ICMP code.'),
  remoteGroupID: text('Limits the rule to members of this security group. A rule has at most one kind of remote.'),
  remoteIPPrefix: text('Limits the rule to this CIDR.'),
  remoteManagedGroups: optional(
    z.array(z.enum(['bastion', 'controlplane', 'worker'])),
    "Limits the rule to members of these of the cluster's groups.",
  ),
});

const rules = keyedBy('name', securityGroupRule);

export const managedSecurityGroups = z.strictObject({
  allowAllInClusterTraffic: z
    .boolean()
    .default(false)
    .describe(
      "Admits all traffic between the cluster's machines, where the default admits only what Kubernetes itself needs.",
    ),
  allowAllOutboundTraffic: flag(
    "False lets machines reach only each other, the Kubernetes API, OpenStack's APIs, the metadata service, DNS and NTP. Default: true.",
  ),
  outboundCIDRs: optional(
    setOf(z.string()),
    'Where those of these services are whose addresses the controller does not know, if `allowAllOutboundTraffic` is false. Default: anywhere.',
  ),
  apiServerAllowedCIDRs: optional(
    setOf(z.string()),
    "Who may reach the API's ports on the control plane machines, besides the cluster itself and its load balancer. Default: anyone.",
  ),
  clusterNodesSecurityGroupRules: optional(
    rules,
    'Further rules for the control plane and the workers, such as those of the CNI.',
  ),
  controlPlaneNodesSecurityGroupRules: optional(rules, 'Further rules for the control plane.'),
  workerNodesSecurityGroupRules: optional(rules, 'Further rules for the workers.'),
});
