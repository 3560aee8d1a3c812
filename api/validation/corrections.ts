// A reference can be corrected until the resource that uses it exists. The webhook can tell that only from the stored
// object, and refuses the edit if it cannot be sure.
import type * as api from '../index.js';
import type { Path } from '../json.js';
import { conditionOf, hasRole, isStoppedAt, whyStatusIsInconclusive } from './evidence.js';

/** Why it is too late to correct a field, or undefined if it can still be corrected. */
type TooLateReason = string | undefined;

/** The keys are fields. Each rule also covers everything inside its field. */
export type Corrections = Record<string, (path: Path, after: unknown) => TooLateReason>;

const exists = (noun: string, ...signs: unknown[]): TooLateReason =>
  signs.some(Boolean) ? `${noun} exists` : undefined;

/** For each reference of a cluster, the resource that already depends on it according to the status. */
export function builtOn(cluster: api.OpenStackCluster) {
  const { spec, status = {} } = cluster;
  const recorded = (role: string) => hasRole(cluster, (each) => each === role);
  const router = exists('the router', recorded('router'));
  const loadBalancer = exists('the load balancer', recorded('loadbalancer'), status.apiServerManagedLoadBalancer);
  const address = loadBalancer ?? exists("the API's port", recorded('port.vip'), status.apiServerVIP);
  const floatingIP = exists(
    "the API's floating IP",
    recorded('floatingip.api'),
    status.apiServerManagedLoadBalancer?.ip,
    status.apiServerVIP?.floatingIP,
    status.apiServerFloatingIP,
  );
  // Only managed subnets are attached to the router. Otherwise only the load balancer depends on it.
  const joined = status.router && !isStoppedAt(cluster, 'RouterReady') ? 'the router is in use' : undefined;
  return {
    externalNetwork: router ?? floatingIP,
    network: exists("the cluster's network", recorded('network')) ?? address,
    router: router ?? (spec.managedSubnets?.length ? joined : loadBalancer),
    managedRouter: router,
    loadBalancer,
    address,
    floatingIP,
  };
}

/** `clusterctl move` drops the status. Then only the endpoint, if there is one, shows that the cluster was up. */
function mayHaveBeenUp({ controlPlaneEndpoint, apiServer = {} }: api.ClusterSpec): boolean {
  const { enableFloatingIP = true, fixedIP, managedLoadBalancer, managedVIP } = apiServer;
  const getsEndpoint = [enableFloatingIP, fixedIP, managedLoadBalancer?.enabled, managedVIP?.enabled].some(Boolean);
  return Boolean(controlPlaneEndpoint?.host) || !getsEndpoint;
}

export function forCluster(cluster: api.OpenStackCluster): Corrections {
  const built = builtOn(cluster);
  const { spec } = cluster;
  const until = (tooLate: TooLateReason, condition: string) => () =>
    tooLate ?? whyStatusIsInconclusive(cluster, mayHaveBeenUp(spec) ? condition : undefined);
  const network = until(built.network, 'NetworkReady');
  const loadBalancer = until(built.loadBalancer, 'APIEndpointReady');
  const isStoppedAtNetwork = isStoppedAt(cluster, 'NetworkReady') && !built.network;
  const hasNoNetwork =
    !spec.managedSubnets?.length && !spec.network && !spec.subnets?.length && !spec.failureDomainSubnets?.length;
  const hasAnything = hasRole(cluster, () => true);
  return {
    'identityRef.region': until(exists('a resource in the cloud', hasAnything), 'NetworkReady'),
    externalNetwork: until(built.externalNetwork, 'NetworkReady'),
    network,
    subnets: network,
    failureDomainSubnets: network,
    ...(hasNoNetwork && { managedSubnets: network }),
    // A router is also looked up before the network is made.
    router: until(built.router, isStoppedAtNetwork ? 'NetworkReady' : 'RouterReady'),
    managedRouter: until(built.managedRouter, 'RouterReady'),
    'apiServer.floatingIP': until(built.floatingIP, 'APIEndpointReady'),
    'apiServer.fixedIP': until(built.address, 'APIEndpointReady'),
    'apiServer.managedLoadBalancer.provider': loadBalancer,
    'apiServer.managedLoadBalancer.flavor': loadBalancer,
    'apiServer.managedLoadBalancer.availabilityZone': loadBalancer,
    'apiServer.managedLoadBalancer.network': loadBalancer,
    'apiServer.managedLoadBalancer.subnets': loadBalancer,
  };
}

/** A template produces only OpenStackClusters, and each validates the edit when Cluster API passes it on. */
export function forClusterTemplate(template: api.OpenStackClusterTemplate): Corrections {
  return forCluster({ ...template, spec: template.spec.template.spec });
}

export function forMachine(machine: api.OpenStackMachine): Corrections {
  const { spec, status = {} } = machine;
  // An id in status may be that of a server that was deleted before it ran, and is to be made again.
  const hasServer = status.ownership ? hasRole(machine, (role) => role === 'server') : status.instanceID;
  const server = () => exists('the server', spec.providerID, hasServer) ?? whyStatusIsInconclusive(machine);
  const until = (noun: string, matches: (role: string) => boolean) =>
    server() ?? exists(noun, hasRole(machine, matches));
  const port = ([, index]: Path) => until('the port', (role) => role === `port.${String(index)}`);
  // The role of a volume with an unusual name has a hash in the name's place.
  const volume = (name = '') => until('the volume', (role) => role === `volume.${name}` || role.includes('.--'));
  const awaitsPool =
    !status.initialization?.provisioned &&
    conditionOf(machine, 'FloatingAddressFromPoolReady')?.reason === 'WaitingForIPAMProvider';
  return {
    'identityRef.region': () => until('a resource in the cloud', () => true),
    flavor: server,
    image: () => (spec.rootVolume ? volume('root') : server()),
    sshKeyName: server,
    serverGroup: server,
    schedulerHintAdditionalProperties: server,
    'ports[].network': port,
    'ports[].fixedIPs': port,
    'ports[].securityGroups': port,
    'rootVolume.type': () => volume('root'),
    'rootVolume.availabilityZone': () => volume('root'),
    'additionalBlockDevices[].storage.volume': ([, index]) =>
      volume(spec.additionalBlockDevices?.[Number(index)]?.name),
    // The address is claimed once the server runs.
    floatingIPPoolRef: (_, after) => (awaitsPool && after !== undefined ? undefined : server()),
  };
}

/**
 * Cluster API replaces no machine for an edit of its template, so an edit is a correction only while the template's
 * status says that no machine can be made from it.
 */
export function forMachineTemplate(template: api.OpenStackMachineTemplate): Corrections {
  const reason = conditionOf(template, 'Ready')?.reason ?? '';
  const isUnusable = ['ReferenceNotFound', 'ReferenceAmbiguous'].includes(reason);
  const tooLate = () => (isUnusable ? undefined : 'no machine would be replaced; create a new template');
  return { flavor: tooLate, image: tooLate };
}

export function forPool(pool: api.OpenStackFloatingIPPool): Corrections {
  const hasLoggedIn = pool.status?.ownership ?? pool.status?.floatingIPNetwork;
  return { 'identityRef.region': () => (hasLoggedIn ? 'the pool is in use' : whyStatusIsInconclusive(pool)) };
}
