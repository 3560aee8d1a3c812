// Which cloud resources a cluster's spec implies. The steps create them, and `capo-ts check` counts them against quotas.
import type { ClusterSpec } from '../../api/index.js';
import type { Role } from '../../cloud/names.js';
import { rulesFor, type Rule } from '../../cloud/security-rules.js';
import { apiPortOf, loadBalancerSpec } from '../resources/load-balancer.js';

export function desiredResources(spec: ClusterSpec, hasExternalNetwork: boolean) {
  const { apiServer, bastion, managedSubnets: subnets = [] } = spec;
  const loadBalancer = loadBalancerSpec(spec) !== undefined;
  const virtualIp = !loadBalancer && apiServer?.managedVIP?.enabled === true;
  const roles: Role[] = bastion?.enabled ? ['controlplane', 'worker', 'bastion'] : ['controlplane', 'worker'];
  return {
    /** The cluster has a network of its own if there are any. */
    subnets,
    router: subnets.length > 0 && hasExternalNetwork && !spec.router,
    securityGroups: spec.managedSecurityGroups ? roles : [],
    loadBalancer,
    virtualIp,
    /** Whether we choose an address. With neither a load balancer nor a virtual IP, a given endpoint needs none. */
    apiFloatingIp:
      wantsFloatingIp(spec) &&
      !apiServer?.floatingIP &&
      (loadBalancer || virtualIp || !spec.controlPlaneEndpoint?.host),
    bastionFloatingIp:
      hasExternalNetwork && bastion?.enabled === true && !bastion.floatingIP && !bastion.spec?.floatingIPPoolRef,
  };
}

export function wantsFloatingIp({ apiServer }: ClusterSpec): boolean {
  return apiServer?.enableFloatingIP !== false;
}

/** A cluster's status may name an external network that it can do without. */
export function usesExternalNetwork(spec: ClusterSpec, ownsRouter: boolean): boolean {
  return wantsFloatingIp(spec) || ownsRouter;
}

/** The rules of one managed security group. `ids` are those of all the groups. */
export function desiredRules(
  spec: ClusterSpec,
  role: Role,
  ids: Partial<Record<Role, string>>,
  subnetCidrs: string[],
): Rule[] {
  const additionalPorts = loadBalancerSpec(spec)?.additionalPorts ?? [];
  const groups = spec.managedSecurityGroups;
  return groups ? rulesFor(role, { groups, ids, subnetCidrs, apiPort: apiPortOf(spec), additionalPorts }) : [];
}

/** The managed server group of a machine that names none of its own. `deployment` is its MachineDeployment, if any. */
export function desiredServerGroup(
  { managedServerGroups: groups }: ClusterSpec,
  machine: { isControlPlane: boolean; deployment: string | undefined },
) {
  if (machine.isControlPlane) return groups?.controlPlane && { name: 'control-plane', ...groups.controlPlane };
  return groups?.workers && machine.deployment
    ? { name: `deployment/${machine.deployment}`, ...groups.workers }
    : undefined;
}
