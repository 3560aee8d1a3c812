// How OpenStack's cloud controller (OCCM) and the Cinder driver say which cluster a resource is for. Each function gives
// that cluster's name, whole, so that one name is never mistaken for the beginning of another.

const SERVICE_PREFIX = 'kube_service_';
const VOLUME_KEY = 'cinder.csi.openstack.org/cluster';

// A cluster's name may hold anything. Those of a namespace and a Service have no "_", no "/" and no space.
const LABEL = '[a-z0-9-]{1,63}';
const SERVICE = `${LABEL}/${LABEL}`;
const BALANCER_NAME = new RegExp(`^${SERVICE_PREFIX}(.+)_${LABEL}_${LABEL}$`, 's');
const BALANCER_TEXT = new RegExp(`^Kubernetes external service ${SERVICE} from cluster (.+)$`, 's');
const ADDRESS_TEXT = new RegExp(`^Floating IP for Kubernetes external service ${SERVICE} from cluster (.+)$`, 's');
const GROUP_TEXT = new RegExp(`^Security Group for ${SERVICE} Service LoadBalancer in cluster (.+)$`, 's');

/** For the name of a load balancer, or for the tag that it has for each Service that shares it. */
export const isOfService = (text: string) => text.startsWith(SERVICE_PREFIX);
export const clusterOfService = (text: string) => BALANCER_NAME.exec(text)?.[1];

/** When `--cluster-name` changes, OCCM renames a load balancer and leaves its description. */
export const creatorOfBalancer = ({ description }: { description: string }) => BALANCER_TEXT.exec(description)?.[1];

export const clusterOfFloatingIp = ({ description }: { description: string }) => ADDRESS_TEXT.exec(description)?.[1];

export function clusterOfGroup({ name, description }: { name: string; description: string }): string | undefined {
  return name.startsWith('lb-sg-') ? GROUP_TEXT.exec(description)?.[1] : undefined;
}

/** For a volume or a snapshot. */
export const clusterOfData = ({ metadata }: { metadata: Record<string, string> }) => metadata[VOLUME_KEY];
