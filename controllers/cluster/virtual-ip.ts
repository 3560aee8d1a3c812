import { describe } from '../../cloud/blockers.js';
import { familyOf, isInCidr } from '../../cloud/ip.js';
import { needsAction, type Result } from '../framework/result.js';
import { disabledOrInError } from '../resources/damage.js';
import { isSecuredByDefault } from '../resources/server/port-request.js';
import { wantedFixedIp } from './api-address.js';
import { desiredResourcesOf, hasBootedMachines, type ClusterScope } from './scope.js';

export const VIP_SLOT = 'port.vip';

/** A port that no server has: it keeps the address for kube-vip or keepalived to announce. */
export async function ensureVirtualIp(scope: ClusterScope): Promise<Result | undefined> {
  const { context, resources, project, names } = scope;
  const { status } = context;
  const { spec } = context.object;
  if (!desiredResourcesOf(scope).virtualIp) return undefined;
  const port = await resources.ensure(project.caches.ports, VIP_SLOT, {
    irreplaceable: () => hasBootedMachines(scope),
    async body() {
      const ip_address = await wantedFixedIp(scope);
      const group = status.controlPlaneSecurityGroup?.id;
      const cluster = { spec, status };
      const secured = group && (await isSecuredByDefault(project, cluster, status.network?.id ?? ''));
      return {
        name: names.virtualIp,
        description: names.description,
        network_id: status.network?.id,
        fixed_ips: [ip_address ? { ip_address } : { subnet_id: await apiSubnetId(scope) }],
        security_groups: secured ? [group] : undefined,
      };
    },
  });
  const known = status.apiServerVIP?.portID === port.id ? status.apiServerVIP.ip : undefined;
  const ip = known ?? port.fixed_ips[0]?.ip_address ?? '';
  status.apiServerVIP = { ...status.apiServerVIP, portID: port.id, ip };
  if (!known || port.fixed_ips.some(({ ip_address }) => ip_address === known)) return disabledOrInError('port', port);
  return needsAction(
    'ResourceChanged',
    `${describe('port', port)} no longer has the API's address ${ip}; to give it back, run: openstack port set --fixed-ip ip-address=${ip} ${port.id}`,
  );
}

/** The subnet that holds `address`, if one is given. Otherwise the primary one, the first zone's, or the first with IPv4. */
export async function apiSubnetId({ context, project }: ClusterScope, address?: string): Promise<string | undefined> {
  const { network } = context.status;
  const { primarySubnet, subnets, failureDomainSubnets } = context.object.spec;
  if (address) return network?.subnets?.find(({ cidr }) => isInCidr(address, cidr))?.id;
  if (primarySubnet) return (await project.references.subnet(primarySubnet, network?.id)).id;
  const firstZone = subnets?.length ? undefined : failureDomainSubnets?.[0]?.failureDomain;
  if (firstZone) return network?.subnets?.find(({ failureDomain }) => failureDomain === firstZone)?.id;
  return (network?.subnets?.find(({ cidr }) => familyOf(cidr) === 4) ?? network?.subnets?.[0])?.id;
}
