// With no load balancer, the API's floating IP belongs to the cluster and sits on one control plane machine at a time.
import { isIP } from 'node:net';
import type { OpenStackMachine } from '../../api/index.js';
import type { FloatingIp } from '../../openstack/neutron.js';
import { byAge } from '../../runtime/objects.js';
import { attach, ensureFloatingIp, findAddress, isAnothers } from '../resources/floating-ip.js';
import { isDeleting } from '../kubernetes/metadata.js';
import { desiredApiFloatingIp, wantsFloatingIp } from './api-address.js';
import { machinesOf, type ClusterScope } from './scope.js';

export async function ensureApiFloatingIp(scope: ClusterScope): Promise<string | undefined> {
  const { context, resources, project, call } = scope;
  const { status } = context;
  if (!wantsFloatingIp(context.object.spec)) return undefined;

  const machines = machinesOf(scope, 'controlPlane').sort(byAge);
  const portsOf = (chosen: OpenStackMachine[]) =>
    chosen.flatMap((machine) => portOf(machine, status.network?.id) ?? []);
  const live = portsOf(machines.filter((machine) => !isDeleting(machine) && isUp(machine)));
  const down = portsOf(machines).filter((id) => !live.includes(id));

  await resources.routine('api-floating-ip', [live, down, context.object.spec.apiServer?.floatingIP], async () => {
    const known = await findOrAllocate(scope);
    if (!known) return undefined;
    const report = ({ id, floating_ip_address: ip, port_id }: FloatingIp) => {
      status.apiServerFloatingIP = { id, ip, portID: port_id === '' ? undefined : port_id };
    };
    // Deleting a port detaches the address, with no word to us.
    const address =
      (resources.isNew(known) ? known : await project.api.neutron.floatingIps.get(known.id, call)) ?? known;
    report(address);
    const movable = !address.port_id || down.includes(address.port_id);
    if (movable && live.length > 0) report(await attach(scope, address, live, down));
    return undefined;
  });
  return status.apiServerFloatingIP?.ip;
}

/** An endpoint that the user gave needs no address from us, but may be a floating IP for us to attach. */
async function findOrAllocate(scope: ClusterScope): Promise<FloatingIp | undefined> {
  const { context, resources, project, owned } = scope;
  const desired = desiredApiFloatingIp(scope);
  const host = context.object.spec.controlPlaneEndpoint?.host;
  if (!host || desired.named) return ensureFloatingIp(scope, desired);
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
