// The internal address of a cluster's API: that of its load balancer, or its managed VIP.
import type { ClusterSpec } from '../../../api/index.js';
import { wantsFloatingIp } from '../../../controllers/cluster/desired-resources.js';
import { isSecuredByDefault } from '../../../controllers/resources/server/port-request.js';
import { isAddress } from '../ip-ranges.js';
import { error, type Problem } from '../problems.js';
import type { Context } from '../references.js';
import { BALANCER_PATH } from '../values/api-server.js';
import type { AddressUse } from './addresses.js';
import type { KnownNetwork } from './networks.js';
import { forNetworkOwner } from './policy.js';
import { membershipProblems } from './ports.js';
import type { ResolvedCluster } from './resolved-cluster.js';

export async function checkApiAddress(
  { cluster, desired, balancer, ...resolved }: ResolvedCluster,
  { project }: Context,
) {
  const { spec } = cluster;
  const network = desired.virtualIp ? resolved.network : balancer?.network;
  const problems: Problem[] = [];
  if (!network || !cluster.isKnown('apiServer')) return { problems, uses: [] };
  if (balancer && network.subnets?.length === 0)
    problems.push(error(BALANCER_PATH, `${network.title} has no subnet for the load balancer's address; add one`));
  const wanted = wantedAddress(spec);
  if (wanted) problems.push(...membershipProblems(wanted.path, wanted.address, network, balancer?.subnetId));
  if (desired.virtualIp && network.id)
    problems.push(
      ...virtualIpProblems(spec, network, await isSecuredByDefault(project, { spec, status: {} }, network.id)),
    );
  const use: AddressUse = {
    network,
    named: wanted && { kind: 'IP address', value: wanted.address },
    count: 1,
    surge: 0,
    where: cluster.at(...(wanted?.path ?? ['apiServer'])),
  };
  return { problems, uses: [use] };
}

/** The address that the cluster would ask for, and the field that gives it. A host name is not resolved. */
function wantedAddress(spec: ClusterSpec): { address: string; path: string[] } | undefined {
  const { fixedIP } = spec.apiServer ?? {};
  const host = wantsFloatingIp(spec) ? undefined : spec.controlPlaneEndpoint?.host;
  if (fixedIP) return isAddress(fixedIP) ? { address: fixedIP, path: ['apiServer', 'fixedIP'] } : undefined;
  return host && isAddress(host) ? { address: host, path: ['controlPlaneEndpoint', 'host'] } : undefined;
}

/** `secured` says that ports on the network have port security, without which they need no address pair. */
function* virtualIpProblems(spec: ClusterSpec, network: KnownNetwork, secured: boolean): Iterable<Problem> {
  if (network.own) return;
  const wanted = wantedAddress(spec);
  if (wanted) yield forNetworkOwner(wanted.path, network, "choose a port's address", 'let Neutron choose');
  if (secured) {
    const action = 'set address pairs, which every control plane machine needs for the VIP';
    yield forNetworkOwner(['apiServer', 'managedVIP'], network, action, 'use a load balancer');
  }
}
