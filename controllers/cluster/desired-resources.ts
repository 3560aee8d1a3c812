// Which cloud resources a cluster's spec implies. The steps create them, and `capo-ts check` counts them against quotas.
import { isIP } from 'node:net';
import type { ClusterSpec, ClusterStatus } from '../../api/index.js';
import type { Role } from '../../cloud/names.js';
import { rulesFor, type RuleInputs } from '../../cloud/managed-rules.js';
import type { Rule } from '../../cloud/security-rules.js';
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

/** What the rules depend on besides the spec. */
export type RuleFacts = Pick<RuleInputs, 'ids' | 'subnetCidrs' | 'ownSources' | 'cloudUrls'>;

/** The rules of one managed security group. */
export function desiredRules(spec: ClusterSpec, role: Role, facts: RuleFacts): Rule[] {
  const groups = spec.managedSecurityGroups;
  if (!groups) return [];
  return rulesFor(role, {
    ...facts,
    groups,
    apiHost: spec.controlPlaneEndpoint?.host,
    apiPort: apiPortOf(spec),
    additionalPorts: loadBalancerSpec(spec)?.additionalPorts ?? [],
    nameservers: spec.managedSubnets?.flatMap(({ dnsNameservers = [] }) => dnsNameservers.filter(isIP)),
  });
}

/** A machine reaches a floating IP from its router's address, or from a floating IP of its own. */
export function addressesIn(status: Partial<ClusterStatus> = {}): Pick<RuleFacts, 'subnetCidrs' | 'ownSources'> {
  const { network, router, bastion, apiServerManagedLoadBalancer: balancer } = status;
  const ofBalancer = balancer?.loadBalancerNetwork?.subnets?.map(({ cidr }) => cidr) ?? [];
  return {
    subnetCidrs: network?.subnets?.map(({ cidr }) => cidr) ?? [],
    ownSources: [...(router?.ips ?? []), ...ofBalancer, bastion?.floatingIP ?? ''].filter(Boolean),
  };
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
