import { z } from 'zod';
import { atomic, optional, strings, text } from './keywords.js';
import { portSettings } from './port.js';
import * as shared from './status.js';

export const resolvedPort = z.strictObject({
  name: z.string().describe("The port's name."),
  networkID: z.string().describe("Its network's id."),
  fixedIPs: optional(
    z.array(z.strictObject({ subnet: text("The subnet's id."), ipAddress: text('The address asked for.') })),
    'Where its addresses come from.',
  ),
  securityGroups: optional(strings, 'The ids of its security groups.'),
  ...portSettings,
  tags: optional(strings, 'Its tags.'),
});

export function resolvedOf<T extends z.ZodType>(port: T) {
  return optional(
    atomic(
      z.strictObject({
        imageID: text("The image's id."),
        flavorID: text("The flavor's id."),
        flavorName: text("The flavor's name, if the spec has `fallbackFlavors`."),
        failedFlavors: optional(strings, 'The flavors for which Nova has found this server no host.'),
        serverGroupID: text("The server group's id."),
        ports: optional(z.array(port), 'The ports, with defaults filled in.'),
      }),
    ),
    'What the references in the spec were found to mean.',
  );
}

export const resources = optional(
  atomic(
    z.strictObject({
      ports: optional(z.array(z.strictObject({ id: shared.id })), 'The ports, in the order of the spec.'),
    }),
  ),
  'What was created for the server.',
);

const address = z.strictObject({
  type: z.string().describe('`InternalIP`, `ExternalIP` or `InternalDNS`.'),
  address: z.string().describe('The address or name.'),
});

export const appliedGroups = z.strictObject({
  specHash: text('A hash of the list that the ports have. Absent while an edit is being made.'),
  ids: optional(strings, 'The groups that the ports have, or may have, because of that list.'),
});

export const machineStatus = z.strictObject({
  ...shared.reported,
  initialization: shared.initialization,
  instanceID: text("The server's id."),
  instanceState: text("The server's status in Nova, such as `BUILD` or `ACTIVE`."),
  hostID: text("Nova's hostId: equal for servers of one project on one hypervisor. It follows migrations."),
  failureDomain: text('The zone that the server is in.'),
  addresses: optional(z.array(address), "The server's addresses."),
  resolved: resolvedOf(resolvedPort),
  resources,
  securityGroups: optional(
    atomic(appliedGroups),
    'What `spec.securityGroups` has put on the ports, for the controller to follow its edits.',
  ),
  deprecated: shared.deprecated,
});

export const machineTemplateStatus = z.strictObject({
  conditions: shared.conditions,
  observedGeneration: shared.observedGeneration,
  capacity: optional(
    z.record(z.string(), z.union([z.int(), z.string()]).meta({ 'x-kubernetes-int-or-string': true })),
    'What a Node made from this template offers, so that the autoscaler can scale from zero.',
  ),
  nodeInfo: optional(
    z.strictObject({
      operatingSystem: text("From the image's `os_type`."),
      architecture: text("From the image's architecture, as Kubernetes names it, such as `amd64`."),
    }),
    'What such a Node runs.',
  ),
  edits: text('Which fields have been edited, for the controller to pass them on to the machines.'),
  deprecated: shared.deprecatedSeverities,
});
