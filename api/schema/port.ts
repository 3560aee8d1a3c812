import { z } from 'zod';
import { flag, keyedBy, optional, setOf, text } from './keywords.js';
import { neutronRef, subnetRef } from './references.js';

/** These settings go to Neutron as they are written, and need no look-up. */
export const portSettings = {
  description: text("The port's description. The ownership mark is appended."),
  tags: optional(setOf(z.string()), "Tags for this port and its trunk, besides the machine's. Editable."),
  trunk: flag("Makes the port the parent of a trunk. Default: the machine's `trunk`."),
  adminStateUp: flag('False creates the port administratively down.'),
  macAddress: text('The MAC address. Default: Neutron picks one.'),
  allowedAddressPairs: optional(
    z.array(
      z.strictObject({
        ipAddress: z.string().describe('An address or a CIDR.'),
        macAddress: text("The MAC address that goes with it. Default: the port's."),
      }),
    ),
    'Further source addresses that the port may use. Ignored without port security. Editable.',
  ),
  hostID: text("The host to bind the port to (`binding:host_id`). It has nothing to do with the server's hostId."),
  vnicType: text('The kind of interface (`binding:vnic_type`), such as `normal`, `direct` or `macvtap`.'),
  profile: optional(
    z.strictObject({
      ovsHWOffload: flag('Asks for Open vSwitch hardware offload (the `switchdev` capability).'),
      trustedVF: flag('Asks for a trusted SR-IOV virtual function.'),
    }),
    'The binding profile. Most clouds reserve it for administrators.',
  ),
  enablePortSecurity: flag("False turns off security groups and anti-spoofing. Default: the network's setting."),
  propagateUplinkStatus: flag("Makes a virtual function's link state follow that of its physical function."),
  valueSpecs: optional(
    keyedBy(
      'name',
      z.strictObject({
        name: z.string().describe('Identifies the entry in this list. Not sent to Neutron.'),
        key: z.string().describe('The attribute of the port.'),
        value: z.string().describe('Its value.'),
      }),
    ),
    'Further attributes for the request that creates the port, for Neutron extensions.',
  ),
};

export const port = z.strictObject({
  network: optional(neutronRef, "The port's network. Default: that of its subnets, or else the cluster's."),
  fixedIPs: optional(
    z.array(
      z.strictObject({
        subnet: optional(subnetRef, 'The subnet to take an address from.'),
        ipAddress: text('The address. Default: a free one.'),
      }),
    ),
    "The port's addresses.",
  ),
  nameSuffix: text("The port is named `<server>-<nameSuffix>`. Default: the port's index in the list."),
  securityGroups: optional(
    z.array(neutronRef),
    "Security groups for this port, in place of the cluster's managed group.",
  ),
  ...portSettings,
});
