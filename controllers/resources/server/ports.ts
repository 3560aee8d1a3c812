import type { DescribedBody } from '../../../cloud/kinds/kinds.js';
import { withMark } from '../../../cloud/ownership/mark.js';
import { isServerPort, type Port } from '../../../openstack/neutron.js';
import type { Server } from '../../../openstack/nova.js';
import type { Scope } from '../../framework/context.js';
import { hasTrunk, portSpecsOf, type ServerScope, type ServerSpec } from './spec.js';
import { removeWithTrunks } from './trunks.js';

/** In the order of the spec, with a gap for each that does not exist. */
export async function findPorts(
  { resources, project }: Scope,
  { spec, slots }: ServerSpec,
): Promise<(Port | undefined)[]> {
  const ports = [];
  for (const index of portSpecsOf(spec).keys())
    ports.push(await resources.find(project.caches.ports, slots.port(index)));
  return ports;
}

/** As `findPorts`, but with any ports that have taken the place of lost ones. Those are not ours to edit. */
export async function portsInUse(scope: ServerScope): Promise<(Port | undefined)[]> {
  return (await findPorts(scope, scope.serverSpec)).map((port, index) => scope.replacementPorts?.get(index) ?? port);
}

export async function ensurePorts(
  { resources, project }: Scope,
  { spec, slots }: ServerSpec,
  requests: { body: DescribedBody }[],
): Promise<Port[]> {
  const ports = [];
  for (const [index, request] of requests.entries()) {
    const port = await resources.ensure(project.caches.ports, slots.port(index), { body: () => request.body });
    if (hasTrunk(spec, portSpecsOf(spec)[index] ?? {})) {
      const body = () => ({ name: port.name, description: withMark(port.description, undefined), port_id: port.id });
      await resources.ensure(project.caches.trunks, slots.trunk(index), { body });
    }
    ports.push(port);
  }
  return ports;
}

/** Removes the ports, so that they are made again. */
export async function removePorts(scope: Scope, { spec, slots }: ServerSpec): Promise<void> {
  const { resources, project } = scope;
  for (const [index, port] of portSpecsOf(spec).entries()) {
    const ofPort = (slot: string) => `${slot}.`.startsWith(`${slots.port(index)}.`);
    await removeWithTrunks(scope, ofPort);
    await resources.deleteAndForget(project.caches.ports, ofPort);
    if (hasTrunk(spec, port))
      await resources.deleteAndForget(project.caches.trunks, (slot) => slot === slots.trunk(index));
  }
}

/** The server that one of these ports is bound to, unless it is recorded. */
export async function unrecordedServerOn(
  { owned, project, call }: Scope,
  ports: (Port | undefined)[],
): Promise<Server | undefined> {
  const bound = ports.find((port) => port && isServerPort(port) && !owned.hasId(port.device_id));
  return bound && project.caches.servers.get(bound.device_id, call);
}

/** The server's first port on the cluster's network, or else its first. */
export function mainPort(ports: (Port | undefined)[], { cluster }: ServerSpec): Port | undefined {
  return ports.find((port) => port && port.network_id === cluster.status.network?.id) ?? ports[0];
}
