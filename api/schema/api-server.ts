import { z } from 'zod';
import { flag, optional, setOf, text } from './keywords.js';
import { neutronRef, subnetRef } from './references.js';

export const portNumber = z.int32().min(0).max(65535);

const monitor = z.strictObject({
  delay: optional(z.int32().min(0), 'Seconds between probes. Unset or 0: 10.'),
  timeout: optional(z.int32().min(0), 'Seconds that a probe may take. Unset or 0: 5.'),
  maxRetries: optional(z.int32().min(0).max(10), 'Good probes before a member takes traffic. Unset or 0: 5.'),
  maxRetriesDown: optional(z.int32().min(1).max(10), 'Failed probes before a member is taken out. Unset: 3.'),
  readyz: flag(
    "Probes the API's port with an HTTPS request for `/readyz` where the provider supports that. Otherwise a probe only connects.",
  ),
});

const loadBalancer = z.strictObject({
  enabled: z.boolean().default(true).describe('False is the same as leaving the load balancer out.'),
  additionalPorts: optional(setOf(z.int32()), 'Further TCP ports to forward to the control plane. Editable.'),
  allowedCIDRs: optional(
    setOf(z.string()),
    "Who may connect, besides the cluster's own subnets, router and bastion. Default: anyone. Editable.",
  ),
  provider: text("The Octavia provider, such as `amphora` or `ovn`. Default: the cloud's."),
  flavor: text('The name of an Octavia flavor.'),
  availabilityZone: text('The Octavia availability zone.'),
  network: optional(neutronRef, "The network of the load balancer's address. Default: the cluster's."),
  subnets: optional(z.array(subnetRef), 'Subnets of that network. The address comes from the first.'),
  monitor: optional(monitor, 'How members are probed. Editable.'),
  idleTimeoutSeconds: optional(
    z.int32().min(1).max(2_073_600),
    "How long a connection may be silent before it is cut, at most 24 days. Default: Octavia's, usually 50. Editable.",
  ),
  removeDeletingMembers: flag(
    'Takes a control plane machine out of the pools when its Machine starts deleting, before its API server stops, unless it is the last. Editable.',
  ),
});

const vip = z.strictObject({
  enabled: z.boolean().default(true).describe('False is the same as leaving the address out.'),
});

export const apiServer = z.strictObject({
  port: optional(portNumber, "The API server's port. Default: 6443."),
  enableFloatingIP: flag('False keeps the API on the internal network, with no floating IP. Default: true.'),
  floatingIP: text(
    'The floating IP to use. One that exists already is kept when the cluster is deleted. Default: a new one.',
  ),
  fixedIP: text(
    "The API's internal address: that of the load balancer or managed VIP, or else one that you look after.",
  ),
  managedLoadBalancer: optional(loadBalancer, 'Puts an Octavia load balancer in front of the control plane.'),
  managedVIP: optional(
    vip,
    'Reserves an address for kube-vip or keepalived, and allows it on every control plane port. Not with a load balancer.',
  ),
});
