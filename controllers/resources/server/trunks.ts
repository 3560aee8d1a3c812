import { kindOfSlot } from '../../../cloud/ownership/mark.js';
import { OpenStackError } from '../../../openstack/errors.js';
import type { Trunk } from '../../../openstack/neutron.js';
import type { Scope } from '../../framework/context.js';

const HELD_BY_TRUNK = ['PortInUseAsTrunkParent', 'PortInUseAsSubPort'];

/** Removes the ports in these slots. As under CAPO, a trunk on one of them goes with it, and so do its subports. */
export async function removeWithTrunks(scope: Scope, slots: (slot: string) => boolean): Promise<void> {
  const { resources, owned, project } = scope;
  const { ports } = project.caches;
  if (owned.hasAny((slot) => kindOfSlot(slot) === 'trunk')) await removeTrunks(scope, slots);
  try {
    await resources.delete(ports, slots);
  } catch (error) {
    // Of a trunk that is not recorded, such as a CNI's, we learn from Neutron's refusal.
    if (!(error instanceof OpenStackError) || !HELD_BY_TRUNK.includes(error.type ?? '')) throw error;
    await removeTrunks(scope, slots);
    await resources.delete(ports, slots);
  }
}

async function removeTrunks(scope: Scope, portSlots: (slot: string) => boolean): Promise<void> {
  const { resources, project, call } = scope;
  const { ports, trunks } = project.caches;
  for (const { slot, resource } of await resources.findWithDuplicates(ports, portSlots)) {
    for (const trunk of await project.api.neutron.trunks.list({ port_id: resource.id }, call)) {
      await adoptSubports(scope, trunk, slot);
      await trunks.kind.remove(trunk, call);
      trunks.drop(trunk.id);
    }
  }
}

/** A subport can be deleted only once it has left its trunk, and then nothing but our mark leads to it. */
async function adoptSubports({ owned, project, call }: Scope, trunk: Trunk, parentSlot: string): Promise<void> {
  const { ports } = project.caches;
  for (const { port_id } of trunk.sub_ports) {
    const port = await ports.read(port_id, call);
    const owner = port && ports.kind.markOf(port)?.owner;
    if (!port || (owner && owner !== owned.owner)) continue;
    if (!owner) await ports.kind.setMark?.(port, { owner: owned.owner, slot: `${parentSlot}.${port_id}` }, call);
    await ports.read(port_id, call);
  }
}
