import { z } from 'zod';
import { optional, strings } from './keywords.js';
import { identityRef, neutronRef } from './references.js';
import { reported, tagged } from './status.js';

export const poolSpec = z.strictObject({
  identityRef: identityRef.describe('Credentials for the project that holds the addresses.'),
  reclaimPolicy: z
    .enum(['Retain', 'Delete'])
    .describe('Whether an address that the pool allocated is kept or released when its claim goes.'),
  floatingIPNetwork: optional(neutronRef, "The external network to allocate from. Default: the cloud's only one."),
  maxIPs: optional(
    z.int32(),
    'The most addresses that the pool may allocate, not counting `preAllocatedFloatingIPs`. Default: no limit.',
  ),
  preAllocatedFloatingIPs: optional(
    strings,
    'Floating IPs that exist already. They are handed out first and never released.',
  ),
});

export const poolStatus = z.strictObject({
  ...reported,
  availableIPs: strings.default([]).describe('Addresses that are free to claim.'),
  claimedIPs: strings.default([]).describe('Addresses in use.'),
  failedIPs: optional(strings, 'Addresses that could not be used.'),
  floatingIPNetwork: optional(z.strictObject(tagged), 'The external network.'),
});
