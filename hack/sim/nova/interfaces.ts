import { z } from 'zod';
import { accepted, ok, owned, parse, type Routes } from '../call.js';
import type { Port } from '../neutron/model.js';
import { fail } from '../refusal.js';
import { bindPorts, releasePorts } from './lifecycle.js';
import { findServer } from './server.js';

const view = (port: Port): object => ({
  port_id: port.id,
  net_id: port.network_id,
  mac_addr: port.mac_address,
  port_state: port.status,
  fixed_ips: port.fixed_ips,
});

export const interfaceRoutes: Routes = {
  'GET /servers/:id/os-interface': (call, id) =>
    ok({ interfaceAttachments: call.region.ports.by('device_id', findServer(call, id).id).map(view) }),
  'POST /servers/:id/os-interface'(call, id) {
    const server = findServer(call, id);
    const { port_id } = parse(z.object({ port_id: z.guid() }), call.body, 'interfaceAttachment');
    const port = owned(call, call.region.ports, port_id) ?? fail(404, `Port id ${port_id} could not be found.`);
    if (port.device_id) fail(409, `Port ${port_id} is still in use.`);
    server.portIds = [...server.portIds, port_id];
    bindPorts(call.region, server);
    return ok({ interfaceAttachment: view(port) });
  },
  'DELETE /servers/:id/os-interface/:port'(call, id, portId) {
    const server = findServer(call, id);
    if (call.region.ports.get(portId)?.device_id !== id) fail(404, `Port ${portId} is not attached`);
    server.portIds = server.portIds.filter((each) => each !== portId);
    releasePorts(call.region, server, [portId]);
    return accepted();
  },
};
