import { z } from 'zod';
import { created, noContent, ok, parse, requireAdmin, type Routes } from '../call.js';
import { fail } from '../refusal.js';
import { ROLES, rolesOf, type Identity } from './identity.js';
import { caller, type IdentityCall } from './tokens.js';

const account = z.object({ name: z.string().min(1), password: z.string().default('') });

function asAdmin(call: IdentityCall, rule: string): Identity {
  requireAdmin({ admin: rolesOf(caller(call)).has('admin') }, `identity:${rule}`);
  return call.identity;
}

function listed({ query }: IdentityCall, all: Iterable<{ id: string; name: string }>): object[] {
  return [...all].filter(({ name }) => name === (query.get('name') ?? name)).map(({ id, name }) => ({ id, name }));
}

function accounts(
  kind: 'project' | 'user',
  add: (identity: Identity, input: z.infer<typeof account>) => { id: string },
): Routes<IdentityCall> {
  const plural = `${kind}s` as const;
  return {
    [`GET /${plural}`]: (call) => ok({ [plural]: listed(call, asAdmin(call, `list_${plural}`)[plural].values()) }),
    [`POST /${plural}`](call) {
      const identity = asAdmin(call, `create_${kind}`);
      const input = parse(account, call.body, kind);
      if ([...identity[plural].values()].some(({ name }) => name === input.name)) {
        fail(409, `Conflict occurred attempting to store ${kind} - Duplicate entry found with name ${input.name}.`);
      }
      return created({ [kind]: { id: add(identity, input).id, name: input.name, domain_id: 'default' } });
    },
    [`DELETE /${plural}/:id`]: (call, id) =>
      asAdmin(call, `delete_${kind}`)[plural].delete(id) ? noContent : fail(404, `Could not find ${kind}: ${id}.`),
  };
}

/** As much of Keystone's management API as a test needs to give itself a project. */
export const adminRoutes: Routes<IdentityCall> = {
  ...accounts('project', (identity, { name }) => identity.addProject(name)),
  ...accounts('user', (identity, { name, password }) => identity.addUser(name, password)),
  'GET /roles'(call) {
    asAdmin(call, 'list_roles');
    return ok({
      roles: listed(
        call,
        ROLES.map((name) => ({ id: name, name })),
      ),
    });
  },
  'PUT /projects/:project/users/:user/roles/:role'(call, projectId, userId, role) {
    const identity = asAdmin(call, 'create_grant');
    const user = identity.users.get(userId) ?? fail(404, `Could not find user: ${userId}.`);
    const project = identity.projects.get(projectId) ?? fail(404, `Could not find project: ${projectId}.`);
    identity.grant(user, project, role);
    return noContent;
  },
};
