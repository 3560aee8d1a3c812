// What Neutron and Octavia refuse in a cluster's addresses and in its load balancer's ports.
import type { ClusterSpec } from '../../../api/index.js';
import type { Path } from '../../../api/json.js';
import { familyOf } from '../../../cloud/ip.js';
import { desiredResources, wantsFloatingIp } from '../../../controllers/cluster/desired-resources.js';
import { invalidCidrsOf } from '../../../controllers/cluster/listener-plan.js';
import { loadBalancerSpec } from '../../../controllers/resources/load-balancer.js';
import { isAddress } from '../ip-ranges.js';
import { error, warning, type Problem } from '../problems.js';

export const BALANCER_PATH = ['apiServer', 'managedLoadBalancer'];

export function* addressProblems(path: Path, address: string | undefined): Iterable<Problem> {
  if (address && !isAddress(address))
    yield error(path, `${JSON.stringify(address)} is not an IP address; give one address, with no prefix length`);
}

export function* apiServerProblems(spec: ClusterSpec): Iterable<Problem> {
  const { fixedIP, floatingIP } = spec.apiServer ?? {};
  const desired = desiredResources(spec, spec.enableExternalNetwork !== false);
  // Otherwise it only becomes the endpoint's host, which may be a name.
  if (desired.loadBalancer || desired.virtualIp) yield* addressProblems(['apiServer', 'fixedIP'], fixedIP);
  if (floatingIP && wantsFloatingIp(spec) && !(isAddress(floatingIP) && familyOf(floatingIP) === 4)) {
    const message = `${JSON.stringify(floatingIP)} is not an IPv4 address; give the address, or remove it to get a new one`;
    yield error(['apiServer', 'floatingIP'], message);
  }
  for (const [index, address] of (desired.router ? (spec.managedRouter?.externalIPs ?? []) : []).entries())
    yield* addressProblems(['managedRouter', 'externalIPs', index, 'fixedIP'], address.fixedIP);

  if (desired.virtualIp && (spec.failureDomainSubnets?.length ?? 0) > 1) {
    const message =
      'an address that is announced by ARP cannot move between subnets; announce it by BGP, or use a load balancer';
    yield warning(['apiServer', 'managedVIP'], message);
  }

  const { additionalPorts = [], allowedCIDRs = [] } = loadBalancerSpec(spec) ?? {};
  for (const [index, port] of additionalPorts.entries()) {
    if (port < 1 || port > 65_535)
      yield error([...BALANCER_PATH, 'additionalPorts', index], `${port} is not a port; give one from 1 to 65535`);
  }
  for (const entry of invalidCidrsOf(spec)) {
    const message = `${JSON.stringify(entry)} is neither an address nor a CIDR, and would be left out; correct it`;
    yield warning([...BALANCER_PATH, 'allowedCIDRs', allowedCIDRs.indexOf(entry)], message);
  }
}
