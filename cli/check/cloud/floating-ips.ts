// Whether a cluster or a pool can have its floating IPs.
import type { ClusterSpec } from '../../../api/index.js';
import type { Path } from '../../../api/json.js';
import { familyOf } from '../../../cloud/ip.js';
import type { Project } from '../../../cloud/project.js';
import { desiredResources, wantsFloatingIp } from '../../../controllers/cluster/desired-resources.js';
import { call } from '../../shared/session.js';
import { isAddress } from '../ip-ranges.js';
import { error, type Problem } from '../problems.js';
import type { KnownNetwork } from './networks.js';
import { forAdministrators } from './policy.js';
import { membershipProblems } from './ports.js';

export interface WantedFloatingIp {
  user: 'api' | 'bastion';
  path: Path;
  /** Absent if any will do. */
  address?: string;
}

export function wantedFloatingIps(spec: ClusterSpec, hasExternalNetwork: boolean): WantedFloatingIp[] {
  const { apiServer, bastion, controlPlaneEndpoint: { host } = {} } = spec;
  const desired = desiredResources(spec, hasExternalNetwork);
  const wanted: WantedFloatingIp[] = [];
  if (wantsFloatingIp(spec) && apiServer?.floatingIP) {
    wanted.push({ user: 'api', path: ['apiServer', 'floatingIP'], address: apiServer.floatingIP });
  } else if (desired.apiFloatingIp) {
    // An endpoint that is given has to lead to the floating IP.
    const path = host ? ['controlPlaneEndpoint', 'host'] : ['apiServer', 'enableFloatingIP'];
    wanted.push({ user: 'api', path, address: host === '' ? undefined : host });
  }
  if (desired.bastionFloatingIp) wanted.push({ user: 'bastion', path: ['bastion', 'enabled'] });
  else if (hasExternalNetwork && bastion?.enabled && !bastion.spec?.floatingIPPoolRef)
    wanted.push({ user: 'bastion', path: ['bastion', 'floatingIP'], address: bastion.floatingIP });
  return wanted;
}

/** The network that the floating IP is on or would come from, and what stands in the way of allocating it. */
export async function allocationOf(
  { api, id, name }: Project,
  { path, address }: WantedFloatingIp,
  external: KnownNetwork | undefined,
): Promise<{ networkId?: string; problems: Problem[] }> {
  // A host name is not resolved here, and any other text has been reported.
  if (address && !(isAddress(address) && familyOf(address) === 4)) return { problems: [] };
  const query = { floating_ip_address: address, project_id: id };
  const [existing] = address ? await api.neutron.floatingIps.list(query, call) : [];
  if (existing) return { networkId: existing.floating_network_id, problems: [] };
  if (!external) {
    const message = `a floating IP needs an external network, and project ${name} has none`;
    return { problems: [error(path, `${message}; set apiServer.enableFloatingIP to false`)] };
  }
  if (!address) return { networkId: external.id, problems: [] };
  const outside = [...membershipProblems(path, address, external)];
  const action = `allocate a chosen floating IP, and project ${name} does not have ${address}`;
  const policy = forAdministrators(path, action, 'name one that the project has');
  return { networkId: external.id, problems: outside.length > 0 ? outside : [policy] };
}

/** A reference by id finds any network. */
export function* externalNetworkProblems(path: Path, network: KnownNetwork | undefined): Iterable<Problem> {
  if (!network || network.external) return;
  const advice = 'choose one from: openstack network list --external';
  yield error(path, `${network.title} is not external, so it can give no gateway and no floating IP; ${advice}`);
}
