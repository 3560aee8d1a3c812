// What shows that CAPO is installed or running. It stops the controllers for everybody, so only what a tenant cannot
// make counts: a cluster-scoped object, or one in a namespace that an administrator has given to CAPO.
import type { KubeClient, Selection } from '../../runtime/client.js';
import type { Clock } from '../../runtime/clock.js';
import type { KubeObject, Resource } from '../../runtime/objects.js';

export const REMOVE_CAPO = 'run "clusterctl delete --infrastructure openstack", never with --include-crd';
export const IF_IT_IS_CAPO = 'if CAPO really runs there, add the namespace to --capo-namespaces';

export interface Sign extends KubeObject {
  /** Of a Lease. */
  spec?: { holderIdentity?: string; renewTime?: string; leaseDurationSeconds?: number };
  /** Of a ClusterRoleBinding. */
  subjects?: { kind: string; namespace?: string }[];
}

export interface Signs {
  counted: Sign[];
  /** They look like CAPO's, but a tenant may have made them. */
  ignored: Sign[];
}

const labelSelector = 'cluster.x-k8s.io/provider=infrastructure-openstack';
const component = { labelSelector, metadataOnly: true };
const ADMISSION = 'admissionregistration.k8s.io/v1';
const BINDING = 'ClusterRoleBinding';

function source(apiVersion: string, kind: string, namespaced: boolean, selection: Selection) {
  const resource: Resource<Sign> = { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced };
  return { resource, selection };
}

export const SOURCES = [
  source('apps/v1', 'Deployment', true, component),
  source(ADMISSION, 'ValidatingWebhookConfiguration', false, component),
  source(ADMISSION, 'MutatingWebhookConfiguration', false, component),
  source('coordination.k8s.io/v1', 'Lease', true, { fieldSelector: 'metadata.name=controller-leader-election-capo' }),
  source('rbac.authorization.k8s.io/v1', BINDING, false, { labelSelector }),
];

/** Sorts the objects of `SOURCES`. A binding only says where CAPO was installed, since one may outlast it. */
export function classifySigns(objects: Sign[], namedNamespaces: readonly string[], now: number): Signs {
  const bound = objects.flatMap(({ subjects }) => subjects ?? []).filter(({ kind }) => kind === 'ServiceAccount');
  const namespaces = new Set([...namedNamespaces, ...bound.map(({ namespace }) => namespace)]);
  const counts = ({ metadata: { namespace } }: Sign) => namespace === undefined || namespaces.has(namespace);
  const signs = objects.filter((object) => object.kind !== BINDING && isLive(object, now));
  return { counted: signs.filter(counts), ignored: signs.filter((sign) => !counts(sign)) };
}

export async function listSigns(
  kube: KubeClient,
  namedNamespaces: readonly string[],
  clock: Clock,
  signal: AbortSignal,
): Promise<Signs> {
  const lists = await Promise.all(SOURCES.map(({ resource, selection }) => kube.list(resource, selection, signal)));
  return classifySigns(lists.flat(), namedNamespaces, clock.now());
}

/** A Lease outlives its holder, since nothing deletes it. */
function isLive({ kind, spec = {} }: Sign, now: number): boolean {
  if (kind !== 'Lease') return true;
  const { holderIdentity, renewTime = '', leaseDurationSeconds = 0 } = spec;
  return Boolean(holderIdentity) && Date.parse(renewTime) + leaseDurationSeconds * 1000 > now;
}
