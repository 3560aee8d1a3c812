import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import type { Reply, Request } from '../../proxy/exchange.js';
import { member, noContent, parse, type Routes } from '../call.js';
import { fail } from '../refusal.js';
import type { Settings } from '../settings.js';
import { newId, rolesOf, type Identity, type Token } from './identity.js';

export interface IdentityCall {
  identity: Identity;
  settings: Settings;
  headers: IncomingHttpHeaders;
  query: URLSearchParams;
  body: unknown;
  catalog: (projectId: string) => object[];
}

export const UNAUTHORIZED = 'The request you have made requires authentication.';

const domain = { id: 'default', name: 'Default' };
const named = z.object({ id: z.string(), name: z.string() }).partial();
const inDomain = named.extend({ domain: named.optional() });

const login = z.object({
  identity: z.object({
    methods: z.array(z.string()).min(1),
    password: z.object({ user: inDomain.extend({ password: z.string() }) }).optional(),
    application_credential: named.extend({ secret: z.string(), user: inDomain.optional() }).optional(),
    token: z.object({ id: z.string() }).optional(),
  }),
  scope: z.object({ project: inDomain.optional() }).optional(),
});

function lookUp<T extends { name: string }>(all: Map<string, T>, reference: z.infer<typeof inDomain> = {}): T {
  if (reference.id !== undefined) return all.get(reference.id) ?? fail(401, UNAUTHORIZED);
  if (!reference.domain) fail(400, "Invalid input for field identity: 'domain' is a required property.");
  const known = reference.domain.id === domain.id || reference.domain.name?.toLowerCase() === domain.id;
  return [...all.values()].find(({ name }) => known && name === reference.name) ?? fail(401, UNAUTHORIZED);
}

function authenticate({ identity, body }: IdentityCall): Omit<Token, 'id' | 'issuedAt'> {
  const { identity: proof, scope } = parse(login, body, 'auth');
  const [method = ''] = proof.methods;
  if (method === 'application_credential' && proof.application_credential) {
    const { id, name, secret, user } = proof.application_credential;
    const credential =
      id === undefined
        ? [...identity.credentials.values()].find((c) => c.name === name && c.user === lookUp(identity.users, user))
        : identity.credentials.get(id);
    if (!credential) fail(404, `Could not find Application Credential: ${id ?? name ?? ''}.`);
    if (credential.secret !== secret || credential.expiresAt <= identity.clock.now()) fail(401, UNAUTHORIZED);
    if (scope) {
      fail(401, 'Error authenticating with application credential: Application credentials cannot request a scope.');
    }
    return { method, user: credential.user, project: credential.project, credential, expiresAt: credential.expiresAt };
  }
  const earlier = method === 'token' ? identity.validate(proof.token?.id) : undefined;
  const given = method === 'password' ? proof.password?.user : undefined;
  const user = earlier?.user ?? (given && lookUp(identity.users, given));
  if (!user || (given && user.password !== given.password)) fail(401, UNAUTHORIZED);
  const project = scope?.project && lookUp(identity.projects, scope.project);
  if (project && !user.roles.has(project.id)) fail(401, UNAUTHORIZED);
  return { method, user, project, expiresAt: earlier?.expiresAt ?? Infinity };
}

function describe(call: IdentityCall, status: number, token: Token): Reply {
  const time = (ms: number): string => new Date(ms).toISOString().replace('Z', '000Z');
  const { credential } = token;
  const scoped = token.project && {
    project: { ...token.project, domain },
    roles: [...rolesOf(token)].map((name) => ({ id: name, name })),
    catalog: call.catalog(token.project.id),
  };
  const body = {
    methods: [token.method],
    user: { id: token.user.id, name: token.user.name, domain },
    issued_at: time(token.issuedAt),
    expires_at: time(token.expiresAt),
    application_credential: credential && {
      id: credential.id,
      name: credential.name,
      restricted: !credential.unrestricted,
      access_rules: credential.accessRules,
    },
    ...scoped,
  };
  return { status, headers: { 'x-subject-token': token.id }, body: { token: body } };
}

/** The name of the project that a request is for, whether or not it will be let in. */
export function projectOf(identity: Identity, { headers, body, path }: Request): string | undefined {
  const token = identity.tokens.get(String(headers['x-auth-token']));
  if (token || path !== '/auth/tokens') return token?.project?.name;
  const { identity: proof, scope } = login.safeParse(member(body, 'auth')).data ?? {};
  const project =
    identity.credentials.get(proof?.application_credential?.id ?? '')?.project ??
    identity.projects.get(scope?.project?.id ?? '');
  return project?.name ?? scope?.project?.name;
}

export function caller({ identity, headers }: IdentityCall): Token {
  return identity.validate(headers['x-auth-token']) ?? fail(401, UNAUTHORIZED);
}

function subject(call: IdentityCall): Token {
  caller(call);
  return call.identity.validate(call.headers['x-subject-token']) ?? fail(404, 'Failed to validate token');
}

export const tokenRoutes: Routes<IdentityCall> = {
  'POST /auth/tokens'(call) {
    const proven = authenticate(call);
    const issuedAt = call.identity.clock.now();
    const expiresAt = Math.min(proven.expiresAt, issuedAt + call.settings.tokenMs);
    const token = { ...proven, id: `gAAAAA${newId()}${newId()}`, issuedAt, expiresAt };
    call.identity.tokens.set(token.id, token);
    return describe(call, 201, token);
  },
  'GET /auth/tokens': (call) => describe(call, 200, subject(call)),
  'DELETE /auth/tokens'(call) {
    subject(call).expiresAt = 0;
    return noContent;
  },
};
