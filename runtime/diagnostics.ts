import type { KubeClient } from './client.js';
import type { Clock } from './clock.js';
import { registry } from './metrics.js';
import { resource, type KubeObject } from './objects.js';
import { RecentSet } from './recent.js';
import type { Reply, Responder } from './server.js';

interface TokenReview extends KubeObject {
  status?: { authenticated?: boolean; user?: { username?: string; uid?: string; groups?: string[]; extra?: object } };
}

interface SubjectAccessReview extends KubeObject {
  status?: { allowed?: boolean };
}

const tokenReviews = resource<TokenReview>('authentication.k8s.io/v1', 'TokenReview', false);

const subjectAccessReviews = resource<SubjectAccessReview>('authorization.k8s.io/v1', 'SubjectAccessReview', false);

const NOT_FOUND: Reply = { status: 404, body: 'not found\n' };
const UNAUTHORIZED: Reply = { status: 401, body: 'a valid bearer token is required\n' };

/** Answers 200 at each path whose check passes, and otherwise 503. */
export function healthResponder(checks: Record<string, () => boolean>): Responder {
  const byPath = new Map(Object.entries(checks));
  return (_request, path) => {
    const check = byPath.get(path);
    if (!check) return NOT_FOUND;
    return check() ? { status: 200, body: 'ok' } : { status: 503, body: 'not ready' };
  };
}

export const metricsResponder: Responder = async (_request, path) =>
  path === '/metrics' ? { status: 200, contentType: registry.contentType, body: await registry.metrics() } : NOT_FOUND;

/** Lets through only the bearers of a token that RBAC allows to `get` the path as a non-resource URL. */
export function authorized(respond: Responder, client: KubeClient, clock: Clock, signal: AbortSignal): Responder {
  const allowed = new RecentSet(clock, { size: 64, forMs: 60_000 });
  return async (request, path) => {
    const [, token] = /^Bearer (\S+)$/i.exec(request.headers.authorization ?? '') ?? [];
    if (!token) return UNAUTHORIZED;
    const grant = `${token} ${path}`;
    if (!allowed.has(grant)) {
      const { status: identity } = await client.create(tokenReviews, { spec: { token } }, signal);
      if (!identity?.authenticated) return UNAUTHORIZED;
      const { username: user = '', ...rest } = identity.user ?? {};
      const spec = { user, ...rest, nonResourceAttributes: { path, verb: 'get' } };
      const { status: access } = await client.create(subjectAccessReviews, { spec }, signal);
      if (!access?.allowed) return { status: 403, body: `${user} may not get ${path}\n` };
      allowed.add(grant);
    }
    return respond(request, path);
  };
}
