// What the controllers accept in place of a server's own ports, trunks and volumes.
import type { MachineSpec } from '../../api/index.js';
import { kindOfSlot } from '../../cloud/ownership/mark.js';
import type { Project } from '../../cloud/project.js';
import type { CloudResource, Kind } from '../../cloud/resource-kind.js';
import { hasEnoughVolumes } from '../../controllers/resources/server/disk-checks.js';
import { replacementTest } from '../../controllers/resources/server/port-checks.js';
import { hasTrunk, portSpecsOf, type ServerPlace, type Slots } from '../../controllers/resources/server/spec.js';
import type { Server } from '../../openstack/nova.js';
import { call } from '../shared/session.js';
import { NOT_OURS } from './node.js';
import { entryOf, resourceOf, type Entry } from './tree.js';

export interface ServerParts extends ServerPlace {
  spec: MachineSpec;
  slots: Slots;
}

/** The entries, with what somebody has put in the place of a lost port or trunk. */
export async function withReplacements(
  project: Project,
  own: Entry[],
  server: Server,
  parts: ServerParts,
): Promise<Entry[]> {
  const { api, caches } = project;
  const { spec, slots, role } = parts;
  const isUnknownVolume = ({ slot, node }: Entry) => kindOfSlot(slot) === 'volume' && !node.id;
  let entries = own.filter((entry) => !(isUnknownVolume(entry) && hasEnoughVolumes(server, spec)));
  const inSlot = (slot: string) => entries.filter((entry) => entry.slot === slot);
  const replace = (slot: string, kind: Kind<CloudResource>, resource: CloudResource | undefined) => {
    if (!resource) return;
    const entry = entryOf(slot, kind, resource);
    entries = [...entries.filter((each) => each.slot !== slot), { ...entry, node: { ...entry.node, state: NOT_OURS } }];
  };
  const portIn = (index: number) =>
    inSlot(slots.port(index))
      .map((entry) => resourceOf(entry, caches.ports))
      .find((port) => port?.device_id === server.id);

  for (const [index, portSpec] of portSpecsOf(spec).entries()) {
    if (!portIn(index) && role !== 'bastion') {
      const mayReplace = await replacementTest(project, parts, server.id, portSpec);
      const attached = await api.neutron.ports.list({ device_id: server.id }, call);
      const others = attached.filter(({ id }) => !own.some(({ node }) => node.id === id));
      replace(slots.port(index), caches.ports.kind, others.find(mayReplace));
    }
    const port = portIn(index);
    if (!port || !hasTrunk(spec, portSpec)) continue;
    if (inSlot(slots.trunk(index)).some((entry) => resourceOf(entry, caches.trunks)?.port_id === port.id)) continue;
    replace(slots.trunk(index), caches.trunks.kind, (await api.neutron.trunks.list({ port_id: port.id }, call))[0]);
  }
  return entries;
}
