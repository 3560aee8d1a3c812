// The internal address of a cluster's API: that of its load balancer, or its managed VIP.
import type { ClusterSpec } from '../../../api/index.js';
import { wantsFloatingIp } from '../../../controllers/cluster/desired-resources.js';
import { isAddress } from '../ip-ranges.js';
import type { Problem } from '../problems.js';
import type { KnownNetwork } from './networks.js';
import { forNetworkOwner } from './policy.js';

/** The address that the cluster would ask for, and the field that gives it. A host name is not resolved. */
export function wantedAddress(spec: ClusterSpec): { address: string; path: string[] } | undefined {
  const { fixedIP } = spec.apiServer ?? {};
  const host = wantsFloatingIp(spec) ? undefined : spec.controlPlaneEndpoint?.host;
  if (fixedIP) return isAddress(fixedIP) ? { address: fixedIP, path: ['apiServer', 'fixedIP'] } : undefined;
  return host && isAddress(host) ? { address: host, path: ['controlPlaneEndpoint', 'host'] } : undefined;
}

/** `secured` says that ports on the network have port security, without which they need no address pair. */
export function* virtualIpProblems(spec: ClusterSpec, network: KnownNetwork, secured: boolean): Iterable<Problem> {
  if (network.own) return;
  const wanted = wantedAddress(spec);
  if (wanted) yield forNetworkOwner(wanted.path, network, "choose a port's address", 'let Neutron choose');
  if (secured) {
    const action = 'set address pairs, which every control plane machine needs for the VIP';
    yield forNetworkOwner(['apiServer', 'managedVIP'], network, action, 'use a load balancer');
  }
}
