import { conditionOf } from '../../api/validation/evidence.js';
import type { FloatingIp } from '../../openstack/neutron.js';
import { unlessMissing } from '../../openstack/collection.js';
import type { Result } from '../framework/result.js';
import { attach, ensureFloatingIp } from '../resources/floating-ip.js';
import { attachPoolAddress } from '../resources/server/pool-address.js';
import { findPorts, mainPort } from '../resources/server/ports.js';
import { BASTION, BASTION_ADDRESS_SLOT, bastionServerSpec } from './bastion.js';
import type { ClusterScope } from './scope.js';

/** Gives the bastion its floating IP: the pool's, the one that the spec names, or else a new one. */
export async function reconcileBastionAddress(scope: ClusterScope): Promise<Result | undefined> {
  const { object, status } = scope.context;
  const serverSpec = await bastionServerSpec(scope);
  if (!serverSpec) return undefined;
  if (serverSpec.spec.floatingIPPoolRef)
    return attachPoolAddress({ ...scope, serverSpec }, conditionOf(object, BASTION)?.status === 'True');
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
  const { context, project, watches, names, call } = scope;
  const { floatingIps } = project.api.neutron;
  const networkId = context.status.externalNetwork?.id;
  const isOnPort = (each: FloatingIp) => each.port_id === portId && each.floating_network_id === networkId;
  const search = () => floatingIps.list({ port_id: portId, floating_network_id: networkId }, call);
  const present = await watches.find(project.caches.floatingIps, isOnPort, search, call);
  const known = context.status.bastion?.floatingIP;
  const desired = { slot: BASTION_ADDRESS_SLOT, networkId, description: names.description, named };
  const wasInUse = known !== undefined && known === (named ?? known);
  const address = await ensureFloatingIp(scope, {
    ...desired,
    expected: present?.floating_ip_address ?? known,
    wasInUse,
  });

  // A port takes one address from each external network. One that the spec used to name is the user's to keep.
  if (present && present.id !== address.id) {
    await unlessMissing(floatingIps.update(present.id, { port_id: null }, call));
    project.caches.floatingIps.expire(present.id);
  }
  const wasAttached = known === address.floating_ip_address;
  return (await attach(scope, address, [portId], { wasAttached })).floating_ip_address;
}
