// The fields that we add to CAPO's specs, which a client built on CAPO's types does not know. A test holds these lists
// against the schemas and CAPO's own list of fields.
import { pathInV1beta1 } from './conversion/moves.js';
import type { Path } from './json.js';
import { V1BETA1 } from './resources.js';

const MACHINE = ['fallbackFlavors'];

const CLUSTER = [
  ...within('apiServer.managedLoadBalancer', ['idleTimeoutSeconds', 'monitor.readyz', 'removeDeletingMembers']),
  'apiServer.managedVIP',
  'controlPlaneLiveMigration',
  'failureDomainSubnets',
  'labelNodesWithHostID',
  'labelPropagation',
  ...within('managedSecurityGroups', ['allowAllOutboundTraffic', 'apiServerAllowedCIDRs', 'outboundCIDRs']),
  'managedServerGroups',
  'managedSubnets[].ipv6Mode',
  'workloadCleanup',
  'workloadCloudConfig',
  ...within('bastion.spec', MACHINE),
];

function within(parent: string, fields: string[]): string[] {
  return fields.map((field) => `${parent}.${field}`);
}

function namesIn(kind: string, apiVersion: unknown): string[] {
  const templateMetadata = 'spec.template.metadata';
  switch (kind) {
    case 'OpenStackCluster':
      return within('spec', CLUSTER);
    case 'OpenStackMachine':
      return within('spec', MACHINE);
    case 'OpenStackClusterTemplate':
      return [...within('spec.template.spec', CLUSTER), ...(apiVersion === V1BETA1 ? [templateMetadata] : [])];
    case 'OpenStackMachineTemplate':
      return [...within('spec.template.spec', MACHINE), templateMetadata];
    case 'OpenStackClusterIdentity':
      return ['spec.allowedWorkloadCredentials'];
    default:
      return [];
  }
}

/** The paths of the added fields in one version of a kind. The index 0 stands for every item of a list. */
export function addedFields(kind: string, apiVersion: unknown): Path[] {
  return namesIn(kind, apiVersion)
    .map((name) => name.split('.').flatMap((step): Path => (step.endsWith('[]') ? [step.slice(0, -2), 0] : [step])))
    .map((path) => (apiVersion === V1BETA1 ? pathInV1beta1(kind, path) : path));
}
