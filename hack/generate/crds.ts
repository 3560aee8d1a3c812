import type { Kind, Version } from '../../api/kinds.js';
import { GROUP } from '../../api/resources.js';
import { CONVERT_PATH } from '../../api/webhooks.js';
import { INJECT_CA, LABELS, webhookClient } from './installation.js';
import { toOpenApi } from './openapi.js';

const column = (name: string, jsonPath: string) => ({ name, type: 'string', jsonPath });
const wide = (name: string, jsonPath: string) => ({ ...column(name, jsonPath), priority: 1 });

const CLUSTER = column('Cluster', '.metadata.labels.cluster\\.x-k8s\\.io/cluster-name');
const READY = [
  column('Ready', '.status.conditions[?(@.type=="Ready")].status'),
  wide('Reason', '.status.conditions[?(@.type=="Ready")].reason'),
];

const COLUMNS: Record<string, object[]> = {
  OpenStackCluster: [
    CLUSTER,
    ...READY,
    column('Network', '.status.network.id'),
    column('Endpoint', '.spec.controlPlaneEndpoint.host'),
    column('Bastion IP', '.status.bastion.floatingIP'),
  ],
  OpenStackMachine: [
    CLUSTER,
    ...READY,
    column('State', '.status.instanceState'),
    column('Zone', '.status.failureDomain'),
    column('HostID', '.status.hostID'),
    wide('ProviderID', '.spec.providerID'),
    wide('Machine', '.metadata.ownerReferences[?(@.kind=="Machine")].name'),
  ],
  OpenStackMachineTemplate: [column('CPU', '.status.capacity.cpu'), column('Memory', '.status.capacity.memory')],
  OpenStackFloatingIPPool: [
    ...READY,
    column('Network', '.status.floatingIPNetwork.name'),
    column('Reclaim', '.spec.reclaimPolicy'),
  ],
  OpenStackClusterIdentity: [
    column('Secret', '.spec.secretRef.name'),
    column('Secret Namespace', '.spec.secretRef.namespace'),
  ],
};

/** No Cluster owns these, so `clusterctl move` would leave them behind. */
const UNOWNED = ['OpenStackFloatingIPPool', 'OpenStackClusterIdentity'];

function labelsOf({ kind, versions }: Kind): Record<string, string> {
  return {
    ...LABELS,
    // Each contract is met by the version of the same name or, in a kind with one version, by that.
    ...Object.fromEntries(
      versions.map(({ name }) => [`cluster.x-k8s.io/${versions.length > 1 ? name : 'v1beta2'}`, name]),
    ),
    // `clusterctl move` looks only at kinds with this label, which kubectl and Flux would not add.
    'clusterctl.cluster.x-k8s.io': '',
    ...(UNOWNED.includes(kind) && { 'clusterctl.cluster.x-k8s.io/move-hierarchy': '' }),
  };
}

function versionOf({ kind, description }: Kind, { name, spec, status }: Version, storage: boolean): object {
  const properties = {
    apiVersion: { type: 'string' },
    kind: { type: 'string' },
    metadata: { type: 'object' },
    spec: { description: 'What is wanted.', ...toOpenApi(spec) },
    ...(status && { status: { description: 'What the controller last saw.', ...toOpenApi(status) } }),
  };
  return {
    name,
    served: true,
    storage,
    ...(status && { subresources: { status: {} } }),
    additionalPrinterColumns: [
      ...(COLUMNS[kind] ?? []),
      { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
    ],
    schema: { openAPIV3Schema: { description, type: 'object', required: ['spec'], properties } },
  };
}

export function crdOf(definition: Kind): object {
  const { kind, plural, namespaced, shortName, versions } = definition;
  const converted = versions.length > 1;
  const webhook = { conversionReviewVersions: ['v1'], clientConfig: webhookClient(CONVERT_PATH) };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: `${plural}.${GROUP}`,
      labels: labelsOf(definition),
      ...(converted && { annotations: INJECT_CA }),
    },
    spec: {
      group: GROUP,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: kind.toLowerCase(),
        shortNames: shortName && [shortName],
        categories: ['cluster-api'],
      },
      ...(converted && { conversion: { strategy: 'Webhook', webhook } }),
      versions: versions.map((version, index) => versionOf(definition, version, index === 0)),
    },
  };
}
