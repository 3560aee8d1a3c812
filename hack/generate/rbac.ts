import { GROUP } from '../../api/resources.js';
import { RECONCILED_RESOURCES } from '../../controllers/kinds.js';
import { LABELS, NAMESPACE, SERVICE_ACCOUNT } from './installation.js';

const allow = (group: string, resources: string[], verbs: string[]) => ({ apiGroups: [group], resources, verbs });

const READ = ['get', 'list', 'watch'];
const IPAM = 'ipam.cluster.x-k8s.io';
const RECONCILED = RECONCILED_RESOURCES.map(({ plural }) => plural);
const subresources = (name: string) => RECONCILED.map((plural) => `${plural}/${name}`);

const everywhere = [
  allow(GROUP, [...RECONCILED, 'openstackclusteridentities'], [...READ, 'patch']),
  allow(GROUP, subresources('status'), ['patch']),
  // An owner reference that blocks deletion needs this on the owner.
  allow(GROUP, subresources('finalizers'), ['update']),
  allow('cluster.x-k8s.io', ['clusters'], ['list', 'watch']),
  // The hostId goes into a Machine's labels and conditions.
  allow('cluster.x-k8s.io', ['machines'], [...READ, 'patch']),
  allow('cluster.x-k8s.io', ['machines/status'], ['patch']),
  // Credentials get a finalizer and labels.
  allow('', ['secrets'], [...READ, 'patch']),
  // For the selectors of identities.
  allow('', ['namespaces'], ['list', 'watch']),
  allow('', ['events'], ['create', 'patch']),
  allow(IPAM, ['ipaddressclaims', 'ipaddresses'], [...READ, 'create', 'patch', 'delete']),
  allow(IPAM, ['ipaddressclaims/status'], ['patch']),
  allow(IPAM, ['ipaddressclaims/finalizers'], ['update']),
  allow('openstack.k-orc.cloud', ['images'], ['get']),
  // The manager stands by while CAPO is installed or running, and afterwards releases its OpenStackServers.
  allow('apps', ['deployments'], ['list', 'watch']),
  allow('rbac.authorization.k8s.io', ['clusterrolebindings'], ['list', 'watch']),
  allow(
    'admissionregistration.k8s.io',
    ['validatingwebhookconfigurations', 'mutatingwebhookconfigurations'],
    ['list', 'watch'],
  ),
  {
    ...allow('coordination.k8s.io', ['leases'], ['list', 'watch']),
    resourceNames: ['controller-leader-election-capo'],
  },
  allow(GROUP, ['openstackservers'], [...READ, 'patch', 'delete']),
  // The metrics endpoint asks the API server who is calling, and whether they may.
  allow('authentication.k8s.io', ['tokenreviews'], ['create']),
  allow('authorization.k8s.io', ['subjectaccessreviews'], ['create']),
];

const inOwnNamespace = [allow('coordination.k8s.io', ['leases'], ['get', 'create', 'patch'])];

function grant(kind: 'ClusterRole' | 'Role', name: string, rules: object[]): object[] {
  const apiGroup = 'rbac.authorization.k8s.io';
  const apiVersion = `${apiGroup}/v1`;
  const metadata = { name, namespace: kind === 'Role' ? NAMESPACE : undefined, labels: LABELS };
  const subjects = [{ kind: 'ServiceAccount', name: SERVICE_ACCOUNT, namespace: NAMESPACE }];
  return [
    { apiVersion, kind, metadata, rules },
    { apiVersion, kind: `${kind}Binding`, metadata, roleRef: { apiGroup, kind, name }, subjects },
  ];
}

export const rbac = [
  {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: SERVICE_ACCOUNT, namespace: NAMESPACE, labels: LABELS },
  },
  ...grant('ClusterRole', 'capo-ts-manager', everywhere),
  ...grant('Role', 'capo-ts-leader-election', inOwnNamespace),
];
