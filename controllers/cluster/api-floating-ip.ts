// The API's floating IP. It leads to the load balancer, to the virtual IP, or else to one control plane machine.
import { isIP } from 'node:net';
import type { OpenStackMachine } from '../../api/index.js';
import { conditionOf } from '../../api/validation/evidence.js';
import type { FloatingIp } from '../../openstack/neutron.js';
import { byAge } from '../../runtime/objects.js';
import {
  attach,
  ensureFloatingIp,
  inUseElsewhere,
  isAnothers,
  readAgain,
  watchAddress,
} from '../resources/floating-ip.js';
import { RUNNING_STATES } from '../resources/server/state.js';
import { isDeleting } from '../kubernetes/metadata.js';
import { attachApiFloatingIp, desiredApiFloatingIp } from './api-address.js';
import { wantsFloatingIp } from './desired-resources.js';
import { findLoadBalancer } from './load-balancer.js';
import { desiredResourcesOf, machinesOf, type ClusterScope } from './scope.js';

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
  const { context } = scope;
  const before = context.status.apiServerFloatingIP;
  const known = await findOrAllocate(scope);
  if (!known) return;
  const report = ({ id, floating_ip_address: ip, port_id }: FloatingIp) => {
    context.status.apiServerFloatingIP = { id, ip, portID: port_id === '' ? undefined : port_id };
  };
  const { up, down } = controlPlanePorts(scope);
  // Deleting a machine's port detaches the address, which the cache shows only after its next poll.
  const address = !known.port_id || up.includes(known.port_id) ? known : await readAgain(scope, known);
  report(address);
  const { port_id: holder } = address;
  if (holder && !up.includes(holder) && !down.includes(holder)) {
    if (scope.owned.hasId(address.id) && isOutsideControlPlane(scope, holder)) throw inUseElsewhere(address);
    return;
  }
  const wasAttached = up.includes(before?.portID ?? '');
  if (up.length > 0) report(await attach(scope, address, up, { from: down, wasAttached }));
}

/** After a move, it takes a while until every machine's status names its ports. */
function isOutsideControlPlane(scope: ClusterScope, portId: string): boolean {
  const machines = machinesOf(scope, 'controlPlane').filter(({ spec }) => spec.providerID);
  const lacksPort = ({ status }: OpenStackMachine) => status?.resources?.ports?.every(({ id }) => id !== portId);
  return machines.length > 0 && machines.every(lacksPort);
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
  const known = context.status.apiServerFloatingIP?.ip;
  const desired = { ...desiredApiFloatingIp(scope), wasInUse: known !== undefined };
  const host = context.object.spec.controlPlaneEndpoint?.host ?? '';
  if (desiredResourcesOf(scope).apiFloatingIp || desired.named) return ensureFloatingIp(scope, desired);
  const ours = await resources.find(project.caches.floatingIps, desired.slot);
  if (ours) return ours;
  if (known ?? owned.idOf(desired.slot)) return ensureFloatingIp(scope, { ...desired, expected: known ?? host });
  const given = isIP(host) ? await watchAddress(scope, host) : undefined;
  return given && !isAnothers(scope, given) ? given : undefined;
}

/** A server that is migrating, or that Nova cannot see for now, is still serving. */
function isUp(machine: OpenStackMachine): boolean {
  const ports = conditionOf(machine, 'PortsReady');
  const hasLostPort = ports?.status === 'False' && ports.reason.startsWith('Resource');
  return !hasLostPort && [...RUNNING_STATES, 'UNKNOWN'].includes(machine.status?.instanceState ?? '');
}

function portOf({ status }: OpenStackMachine, networkId: string | undefined): string | undefined {
  const index = status?.resolved?.ports?.findIndex(({ networkID }) => networkID === networkId) ?? 0;
  return status?.resources?.ports?.[Math.max(index, 0)]?.id;
}
