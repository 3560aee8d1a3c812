import { z } from 'zod';
import { atomic, flag, keyedBy, nonEmpty, optional, type Rule, setOf, text, withRules } from './keywords.js';
import { port } from './port.js';
import { flavorRef, identityRef, imageRef, neutronRef, serverGroupRef } from './references.js';
import { blockDevice, rootVolume } from './storage.js';

const hintValue = z.strictObject({
  type: z.enum(['Bool', 'String', 'Number']).describe('Which of the other fields holds the value.'),
  bool: flag('The value, for the type `Bool`.'),
  string: optional(nonEmpty.max(255), 'The value, for the type `String`.'),
  number: optional(z.int(), 'The value, for the type `Number`.'),
});

function holdsValueOf(type: string, field: 'bool' | 'string' | 'number'): Rule<z.output<typeof hintValue>> {
  return {
    cel: `has(self.${field}) == (self.type == '${type}')`,
    holds: (self) => (self[field] !== undefined) === (self.type === type),
    message: `${field} is needed when type is ${type}, and not allowed otherwise`,
  };
}

const schedulerHint = z.strictObject({
  name: nonEmpty.describe('The name of the hint.'),
  value: withRules(
    hintValue,
    holdsValueOf('Bool', 'bool'),
    holdsValueOf('String', 'string'),
    holdsValueOf('Number', 'number'),
  ).describe('Its value.'),
});

const metadataItem = z.strictObject({
  key: z.string().max(255).describe('The key.'),
  value: z.string().max(255).describe('The value.'),
});

const poolRef = atomic(
  z.strictObject({
    apiGroup: text("The pool's API group: `infrastructure.cluster.x-k8s.io` for an OpenStackFloatingIPPool."),
    kind: z.string().describe("The pool's kind."),
    name: z.string().describe("The pool's name, in this namespace."),
  }),
);

export const machineSpec = z.strictObject({
  providerID: text(
    "`openstack://<region>/<server id>`, set by the controller. It equals the Node's. Not allowed in a template.",
  ),
  flavor: flavorRef.describe("The server's flavor."),
  fallbackFlavors: optional(
    z.array(flavorRef).max(10),
    'Flavors to try in this order if Nova finds no host for `flavor`. A server that has booted keeps its flavor. Editable.',
  ),
  image: imageRef.describe('The image to boot. A filter must find exactly one.'),
  sshKeyName: text('The Nova key pair to install.'),
  identityRef: optional(identityRef, "Credentials for this machine. Default: the cluster's. Editable."),
  configDrive: flag('Hands metadata and bootstrap data to the server on a config drive.'),
  tags: optional(
    setOf(z.string()),
    "Tags for the server and its ports, besides the cluster's tags and labels. Editable.",
  ),
  serverMetadata: optional(
    keyedBy('key', metadataItem),
    "Metadata for the server, besides the cluster's labels. Editable.",
  ),
  serverGroup: optional(
    serverGroupRef,
    "An existing server group to join. Wins over the cluster's `managedServerGroups`.",
  ),
  schedulerHintAdditionalProperties: optional(keyedBy('name', schedulerHint), "Hints for Nova's scheduler."),
  securityGroups: optional(
    z.array(neutronRef),
    'Security groups added to every port. A filter takes all that it finds. Editable, though that replaces a bastion.',
  ),
  ports: optional(z.array(port), "The server's network interfaces, in order. Default: one on the cluster's network."),
  trunk: flag('Makes each port the parent of a trunk, unless the port says otherwise.'),
  rootVolume: optional(
    rootVolume,
    'Boots from a Cinder volume, which is made from the image and deleted with the machine.',
  ),
  additionalBlockDevices: optional(keyedBy('name', blockDevice), 'Further disks, which are deleted with the machine.'),
  floatingIPPoolRef: optional(poolRef, 'An IPAM pool from which the machine claims a floating IP.'),
});
