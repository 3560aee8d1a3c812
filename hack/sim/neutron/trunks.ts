import { ok, parse, type Call, type Routes } from '../call.js';
import { fail } from '../refusal.js';
import { collection, find, revise, standard, type Kind } from './collection.js';
import { subports, trunkEdit, trunkInput, type Trunk } from './model.js';
import { ports } from './ports.js';

const trunks: Kind<Trunk> = { name: 'trunk', title: 'Trunk', table: (region) => region.trunks, extension: 'trunk' };

function checkFree(call: Call, wanted: { port_id: string }[]): void {
  for (const { port_id } of wanted) {
    find(call, ports, port_id);
    if (call.region.trunks.count('port_id', port_id) + call.region.trunks.count('subport', port_id) > 0) {
      fail(409, `Port ${port_id} is currently in use and is not eligible for use as a parent port.`, 'ParentPortInUse');
    }
  }
}

/** OVN's driver sets a subport's owner and leaves its `device_id` empty, so only the trunk says whose it is. */
function setOwner({ region }: Call, subports: { port_id: string }[], device_owner: 'trunk:subport' | ''): void {
  for (const port of subports.flatMap(({ port_id }) => region.ports.get(port_id) ?? [])) {
    revise(region, region.ports, port, { device_owner });
  }
}

export const trunkRoutes: Routes = {
  ...collection(trunks, {
    createInput: trunkInput,
    updateInput: trunkEdit,
    create(call, input) {
      checkFree(call, [input, ...(input.sub_ports ?? [])]);
      setOwner(call, input.sub_ports ?? [], 'trunk:subport');
      const defaults = { name: '', status: 'DOWN', admin_state_up: true, sub_ports: [] };
      return call.region.trunks.add({ ...standard(call), ...defaults, ...input });
    },
    update: (_call, _trunk, input) => input,
    remove(call, trunk) {
      setOwner(call, trunk.sub_ports, '');
      call.region.trunks.remove(trunk);
    },
  }),
  'GET /trunks/:id/get_subports': (call, id) => ok({ sub_ports: find(call, trunks, id).sub_ports }),
  'PUT /trunks/:id/add_subports'(call, id) {
    const trunk = find(call, trunks, id);
    const added = parse(subports, call.body, 'sub_ports');
    checkFree(call, added);
    setOwner(call, added, 'trunk:subport');
    return ok(revise(call.region, call.region.trunks, trunk, { sub_ports: [...trunk.sub_ports, ...added] }));
  },
  'PUT /trunks/:id/remove_subports'(call, id) {
    const trunk = find(call, trunks, id);
    const removed = parse(subports, call.body, 'sub_ports').map(({ port_id }) => port_id);
    const sub_ports = trunk.sub_ports.filter(({ port_id }) => !removed.includes(port_id));
    setOwner(
      call,
      trunk.sub_ports.filter((subport) => !sub_ports.includes(subport)),
      '',
    );
    return ok(revise(call.region, call.region.trunks, trunk, { sub_ports }));
  },
};
