import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { noContent, ok, owned, parse, type Call, type Routes } from '../call.js';
import { limitOf } from '../lists.js';
import { fail } from '../refusal.js';
import { serverName } from './create.js';
import { groupPolicy, type ServerGroup } from './model.js';

const input = z.strictObject({ name: serverName, policy: groupPolicy });
const inputBefore64 = z
  .strictObject({ name: serverName, policies: z.tuple([groupPolicy]) })
  .transform(({ name, policies }) => ({ name, policy: policies[0] }));

function view({ region, microversion }: Call, { policy, ...group }: ServerGroup): object {
  const members = region.servers.by('group', group.id).map((server) => server.id);
  return { ...group, members, ...(microversion >= 64 ? { policy, rules: {} } : { policies: [policy], metadata: {} }) };
}

function find(call: Call, id: string): ServerGroup {
  return owned(call, call.region.serverGroups, id) ?? fail(404, `Instance group ${id} could not be found.`);
}

export const groupRoutes: Routes = {
  'GET /os-server-groups'(call) {
    // This list pages by offset, and gives no links.
    const offset = Number(call.query.get('offset'));
    const groups = call.region.serverGroups.by('project_id', call.projectId).slice(offset, offset + limitOf(call));
    return ok({ server_groups: groups.map((group) => view(call, group)) });
  },
  'GET /os-server-groups/:id': (call, id) => ok({ server_group: view(call, find(call, id)) }),
  'POST /os-server-groups'(call) {
    const { region, projectId, microversion } = call;
    const fields = parse(microversion >= 64 ? input : inputBefore64, call.body, 'server_group');
    if (microversion < 15 && fields.policy.startsWith('soft')) fail(400, 'Invalid input for field/attribute policies.');
    if (region.exceeds(projectId, 'server_groups', region.serverGroups.count('project_id', projectId) + 1)) {
      fail(403, 'Quota exceeded, too many server groups.');
    }
    const group = region.serverGroups.add({ id: randomUUID(), project_id: projectId, ...fields });
    return ok({ server_group: view(call, group) });
  },
  'DELETE /os-server-groups/:id'(call, id) {
    call.region.serverGroups.remove(find(call, id));
    return noContent;
  },
};
