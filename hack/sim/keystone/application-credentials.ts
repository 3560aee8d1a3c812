import { z } from 'zod';
import { created, noContent, ok, parse, requireAdmin, type Routes } from '../call.js';
import { fail } from '../refusal.js';
import { newId, ROLES, rolesOf, type ApplicationCredential, type Token } from './identity.js';
import { caller, type IdentityCall } from './tokens.js';

const request = z.object({
  name: z.string().min(1).max(255),
  description: z.string().nullish(),
  secret: z.string().nullish(),
  expires_at: z.string().nullish(),
  unrestricted: z.boolean().nullable().default(null),
  roles: z.array(z.object({ name: z.string() })).default([]),
  access_rules: z.array(z.object({ service: z.string(), method: z.string(), path: z.string() })).optional(),
});

function shown({ id, name, description, project, user, unrestricted, roles }: ApplicationCredential): object {
  const named = [...(roles ?? user.roles.get(project.id) ?? [])].map((role) => ({ id: role, name: role }));
  return { id, name, description, project_id: project.id, user_id: user.id, unrestricted, roles: named };
}

function asOwner(call: IdentityCall, userId: string, rule: string): Token {
  const token = caller(call);
  if (token.user.id !== userId) requireAdmin({ admin: rolesOf(token).has('admin') }, `identity:${rule}`);
  return token;
}

/** The policy is checked against the credential's own user, and not against the one in the path. */
function lookUp(call: IdentityCall, userId: string, id: string, rule: string): ApplicationCredential {
  const credential = call.identity.credentials.get(id);
  asOwner(call, credential?.user.id ?? userId, rule);
  return credential ?? fail(404, `Could not find Application Credential: ${id}.`);
}

function refuseRestricted({ credential }: Token): void {
  if (!credential || credential.unrestricted) return;
  fail(
    403,
    "You are not authorized to perform the requested action: Using method 'application_credential' is not allowed for managing additional application credentials..",
  );
}

function checkRoles(token: Token, names: string[]): void {
  for (const name of names) {
    if (!ROLES.includes(name)) fail(404, `Role ${name} is not defined`);
    if (!rolesOf(token).has(name))
      fail(400, 'Invalid application credential: Cannot create an application credential with unassigned role.');
  }
}

export const applicationCredentialRoutes: Routes<IdentityCall> = {
  'GET /users/:user/application_credentials'(call, userId) {
    asOwner(call, userId, 'list_application_credentials');
    const all = [...call.identity.credentials.values()].filter(({ user }) => user.id === userId);
    return ok({ application_credentials: all.map(shown) });
  },
  'GET /users/:user/application_credentials/:id': (call, userId, id) =>
    ok({ application_credential: shown(lookUp(call, userId, id, 'get_application_credential')) }),
  'POST /users/:user/application_credentials'(call, userId) {
    const token = caller(call);
    const { user, project } = token;
    if (user.id !== userId || !project) fail(403, 'Cannot create an application credential for another user.');
    refuseRestricted(token);
    const { name, description, unrestricted, ...input } = parse(request, call.body, 'application_credential');
    const roles = input.roles.map((role) => role.name);
    checkRoles(token, roles);
    if ([...call.identity.credentials.values()].some((each) => each.user === user && each.name === name))
      fail(
        409,
        `Conflict occurred attempting to store application_credential - Duplicate entry found with name ${name}.`,
      );
    const credential = call.identity.addCredential({
      ...{ name, description, unrestricted, user, project },
      secret: input.secret ?? newId(),
      accessRules: input.access_rules,
      roles: roles.length > 0 ? new Set(roles) : token.credential?.roles,
      expiresAt: input.expires_at ? Date.parse(input.expires_at.replace(/Z?$/, 'Z')) : Infinity,
    });
    return created({ application_credential: { ...shown(credential), secret: credential.secret } });
  },
  'DELETE /users/:user/application_credentials/:id'(call, userId, id) {
    refuseRestricted(caller(call));
    call.identity.credentials.delete(lookUp(call, userId, id, 'delete_application_credential').id);
    return noContent;
  },
};
