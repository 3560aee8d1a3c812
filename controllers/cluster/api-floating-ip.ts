// The API's floating IP. It leads to the load balancer, to the virtual IP, or else to one control plane machine.
import { isIP } from 'node:net';
import type { OpenStackMachine } from '../../api/index.js';
import type { FloatingIp } from '../../openstack/neutron.js';
import { byAge } from '../../runtime/objects.js';
import { attach, ensureFloatingIp, findAddress, isAnothers } from '../resources/floating-ip.js';
import { isDeleting } from '../kubernetes/metadata.js';
import { attachApiFloatingIp, desiredApiFloatingIp } from './api-address.js';
import { wantsFloatingIp } from './desired-resources.js';
import { findLoadBalancer } from './load-balancer.js';
import { desiredResourcesOf, machinesOf, type ClusterScope } from './scope.js';

export function apiFloatingIpInputs(scope: ClusterScope): unknown {
  const { object, status } = scope.context;
  const target = status.apiServerManagedLoadBalancer?.id ?? status.apiServerVIP?.portID ?? controlPlanePorts(scope);
  return [object.spec.apiServer?.enableFloatingIP, object.spec.apiServer?.floatingIP, target];
}

export async function reconcileApiFloatingIp(scope: ClusterScope): Promise<undefined> {
  const { context } = scope;
  const { status } = context;
  const { apiServerManagedLoadBalancer: balancer, apiServerVIP: vip } = status;
  if (!wantsFloatingIp(context.object.spec)) return;
  if (balancer) {
    const portId = (await findLoadBalancer(scope))?.vip_port_id ?? '';
    const ip = await attachApiFloatingIp(scope, portId, balancer.ip === '' ? undefined : balancer.ip);
    status.apiServerManagedLoadBalancer = { ...balancer, ip };
  } else if (vip) {
    status.apiServerVIP = { ...vip, floatingIP: await attachApiFloatingIp(scope, vip.portID, vip.floatingIP) };
  } else {
    await attachToControlPlane(scope);
  }
}

/** The address stays where it is for as long as that machine is up. */
async function attachToControlPlane(scope: ClusterScope): Promise<void> {
  const { context, resources, project, call } = scope;
  const known = await findOrAllocate(scope);
  if (!known) return;
  const report = ({ id, floating_ip_address: ip, port_id }: FloatingIp) => {
    context.status.apiServerFloatingIP = { id, ip, portID: port_id === '' ? undefined : port_id };
  };
  // Deleting a port detaches the address, and nothing tells us so.
  const address = (resources.isNew(known) ? known : await project.api.neutron.floatingIps.get(known.id, call)) ?? known;
  report(address);
  const { up, down } = controlPlanePorts(scope);
  const movable = !address.port_id || down.includes(address.port_id);
  if (movable && up.length > 0) report(await attach(scope, address, up, down));
}

/** The oldest machine's port comes first. */
function controlPlanePorts(scope: ClusterScope): { up: string[]; down: string[] } {
  const machines = machinesOf(scope, 'controlPlane').sort(byAge);
  const portsOf = (chosen: OpenStackMachine[]) =>
    chosen.flatMap((machine) => portOf(machine, scope.context.status.network?.id) ?? []);
  const up = portsOf(machines.filter((machine) => !isDeleting(machine) && isUp(machine)));
  return { up, down: portsOf(machines).filter((id) => !up.includes(id)) };
}

/** An endpoint that the user gave needs no address from us, but may be a floating IP for us to attach. */
async function findOrAllocate(scope: ClusterScope): Promise<FloatingIp | undefined> {
  const { context, resources, project, owned } = scope;
  const desired = desiredApiFloatingIp(scope);
  const host = context.object.spec.controlPlaneEndpoint?.host ?? '';
  if (desiredResourcesOf(scope).apiFloatingIp || desired.named) return ensureFloatingIp(scope, desired);
  const ours = await resources.find(project.caches.floatingIps, desired.slot);
  if (ours) return ours;
  if (owned.idOf(desired.slot))
    return ensureFloatingIp(scope, { ...desired, expected: context.status.apiServerFloatingIP?.ip ?? host });
  const given = isIP(host) ? await findAddress(scope, host) : undefined;
  return given && !isAnothers(scope, given) ? given : undefined;
}

/** A server that is migrating, or that Nova cannot see for now, is still serving. */
function isUp({ status }: OpenStackMachine): boolean {
  return ['ACTIVE', 'MIGRATING', 'UNKNOWN'].includes(status?.instanceState ?? '');
}

function portOf({ status }: OpenStackMachine, networkId: string | undefined): string | undefined {
  const index = status?.resolved?.ports?.findIndex(({ networkID }) => networkID === networkId) ?? 0;
  return status?.resources?.ports?.[Math.max(index, 0)]?.id;
}
