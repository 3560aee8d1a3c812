import type { DescribedBody } from '../../cloud/kinds.js';
import { withMark } from '../../cloud/mark.js';
import type { Port } from '../../openstack/neutron.js';
import type { Scope } from '../reconcile/pass.js';
import { hasTrunk, portSpecsOf, type Blueprint } from './blueprint.js';

/** In the order of the spec, with a gap for each that does not exist. */
export async function findPorts({ engine, project }: Scope, { spec, slots }: Blueprint): Promise<(Port | undefined)[]> {
  const ports = [];
  for (const index of portSpecsOf(spec).keys())
    ports.push(await engine.find(project.inventories.ports, slots.port(index)));
  return ports;
}

export async function ensurePorts(
  { engine, project }: Scope,
  { spec, slots }: Blueprint,
  requests: DescribedBody[],
): Promise<Port[]> {
  const ports = [];
  for (const [index, request] of requests.entries()) {
    const port = await engine.ensure(project.inventories.ports, slots.port(index), { body: () => request });
    if (hasTrunk(spec, portSpecsOf(spec)[index] ?? {})) {
      const body = () => ({ name: port.name, description: withMark(port.description, undefined), port_id: port.id });
      await engine.ensure(project.inventories.trunks, slots.trunk(index), { body });
    }
    ports.push(port);
  }
  return ports;
}

export async function removePorts({ engine, project }: Scope, { spec, slots }: Blueprint): Promise<void> {
  for (const [index, port] of portSpecsOf(spec).entries()) {
    if (hasTrunk(spec, port)) await engine.prune(project.inventories.trunks, (slot) => slot === slots.trunk(index));
    await engine.prune(project.inventories.ports, (slot) => slot === slots.port(index));
  }
}

/** The server's first port on the cluster's network, or else its first. */
export function mainPort(ports: (Port | undefined)[], { cluster }: Blueprint): Port | undefined {
  return ports.find((port) => port && port.network_id === cluster.status.network?.id) ?? ports[0];
}
