import { unlessMissing } from '../../openstack/collection.js';
import type { Result } from '../framework/result.js';
import { attach, ensureFloatingIp } from '../resources/floating-ip.js';
import { attachPoolAddress, poolAddressOf } from '../resources/server/pool-address.js';
import { findPorts, mainPort } from '../resources/server/ports.js';
import { BASTION_ADDRESS_SLOT, bastionServerSpec } from './bastion.js';
import type { ClusterScope } from './scope.js';

export function bastionAddressInputs(scope: ClusterScope): unknown {
  const { object, status } = scope.context;
  return [status.bastion?.resources, object.spec.bastion, poolAddressOf(scope, scope.names.bastion)];
}

/** Gives the bastion its floating IP: the pool's, the one that the spec names, or else a new one. */
export async function reconcileBastionAddress(scope: ClusterScope): Promise<Result | undefined> {
  const { object, status } = scope.context;
  const serverSpec = await bastionServerSpec(scope);
  if (!serverSpec) return undefined;
  if (serverSpec.spec.floatingIPPoolRef) return attachPoolAddress({ ...scope, serverSpec });
  const port = mainPort(await findPorts(scope, serverSpec), serverSpec);
  if (!port || !status.externalNetwork || !status.bastion) return undefined;
  status.bastion = {
    ...status.bastion,
    floatingIP: await attachAddress(scope, port.id, object.spec.bastion?.floatingIP),
  };
  return undefined;
}

/** As under CAPO, an address that is on the port already stays, unless the spec names another. */
async function attachAddress(scope: ClusterScope, portId: string, named?: string): Promise<string | undefined> {
  const { context, project, names, call } = scope;
  const { floatingIps } = project.api.neutron;
  const networkId = context.status.externalNetwork?.id;
  const [present] = await floatingIps.list({ port_id: portId, floating_network_id: networkId }, call);
  const desired = { slot: BASTION_ADDRESS_SLOT, networkId, description: names.description, named };
  const { id } = await ensureFloatingIp(scope, { ...desired, expected: present?.floating_ip_address });
  if (present?.id === id) return present.floating_ip_address;

  // A port takes one address from each external network. One that the spec used to name is the user's to keep.
  if (present) await unlessMissing(floatingIps.update(present.id, { port_id: null }, call));
  const address = await floatingIps.get(id, call);
  return address && (await attach(scope, address, [portId])).floating_ip_address;
}
