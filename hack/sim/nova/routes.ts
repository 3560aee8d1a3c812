import { z } from 'zod';
import { accepted, noContent, ok, owned, parse, requireAdmin, type Call, type Routes } from '../call.js';
import { fail } from '../refusal.js';
import { catalogRoutes } from './catalog.js';
import { consoleOutput } from './console.js';
import { createRoutes, serverName } from './create.js';
import { groupRoutes } from './groups.js';
import { interfaceRoutes } from './interfaces.js';
import { labelRoutes } from './labels.js';
import { deleteServer, migrate, setState } from './lifecycle.js';
import { listRoutes } from './list.js';
import type { Server } from './model.js';
import { findServer, inDownCell, requireNoTask, requireState, serverView, stubView, touch } from './server.js';
import { volumeAttachmentRoutes } from './volumes.js';

const serverEdit = z.strictObject({ name: serverName, description: z.string().nullable() }).partial();

function transition(action: string, from: string[], status: string): (call: Call, server: Server) => void {
  return ({ region }, server) => {
    requireState(server, action, from);
    setState(region, server, status);
  };
}

const actions: Record<string, (call: Call, server: Server) => void> = {
  'os-stop': transition('stop', ['active', 'error'], 'SHUTOFF'),
  'os-start': transition('start', ['stopped'], 'ACTIVE'),
  shelve: transition('shelve', ['active', 'stopped'], 'SHELVED_OFFLOADED'),
  unshelve: transition('unshelve', ['shelved_offloaded'], 'ACTIVE'),
  rebuild(call, server) {
    requireState(server, 'rebuild', ['active', 'stopped', 'error']);
    touch(call.region, server, parse(z.object({ imageRef: z.guid() }), call.body, 'rebuild'));
  },
  lock: ({ region }, server) => touch(region, server, { locked: true }),
  unlock: ({ region }, server) => touch(region, server, { locked: false }),
  forceDelete: ({ region }, server) => deleteServer(region, server, { force: true }),
  'os-migrateLive'(call, server) {
    const { host } = parse(z.object({ host: z.string().nullable() }), call.body, 'os-migrateLive');
    if (host !== null || !call.manager || !call.region.settings.managersMayMigrate)
      requireAdmin(call, 'os_compute_api:os-migrate-server:migrate_live');
    requireState(server, 'os-migrateLive', ['active', 'paused']);
    requireNoTask(server, 'os-migrateLive');
    if (host !== null && !call.region.hosts.has(host)) fail(400, `Compute host ${host} could not be found.`);
    migrate(call.region, server, host ?? undefined);
  },
};

export const novaRoutes: Routes = {
  ...createRoutes,
  ...listRoutes,
  ...labelRoutes,
  ...groupRoutes,
  ...catalogRoutes,
  ...volumeAttachmentRoutes,
  ...interfaceRoutes,
  'GET /servers/:id'(call, id) {
    const server = owned(call, call.region.servers, id);
    if (server && inDownCell(call.region, server) && call.microversion >= 69) return ok({ server: stubView(server) });
    const found = findServer(call, id);
    const groups = call.microversion >= 71 ? { server_groups: found.group ? [found.group] : [] } : {};
    return ok({ server: { ...serverView(call, found), ...groups } });
  },
  'PUT /servers/:id'(call, id) {
    const server = findServer(call, id);
    touch(call.region, server, parse(serverEdit, call.body, 'server'));
    return ok({ server: serverView(call, server) });
  },
  'DELETE /servers/:id'(call, id) {
    const server = findServer(call, id);
    if (server.locked && !call.admin) fail(409, `Instance ${id} is locked`);
    deleteServer(call.region, server);
    return noContent;
  },
  'POST /servers/:id/action'(call, id) {
    const [name = ''] = Object.keys(call.body ?? {});
    if (name === 'os-getConsoleOutput') return consoleOutput(call, findServer(call, id));
    (actions[name] ?? fail(400, `There is no such action: ${name}`))(call, findServer(call, id));
    return accepted();
  },
};
