import { randomUUID } from 'node:crypto';
import { servicePrefix } from '../proxy/cloud-paths.js';
import { errorReply } from '../proxy/errors.js';
import type { Reply, Request } from '../proxy/exchange.js';
import { router } from './call.js';
import { cinderRoutes } from './cinder/routes.js';
import { catalog, versionDocument } from './discovery.js';
import { glanceRoutes } from './glance/images.js';
import { adminRoutes } from './keystone/admin.js';
import { applicationCredentialRoutes } from './keystone/application-credentials.js';
import { rolesOf, type Identity } from './keystone/identity.js';
import { tokenRoutes, UNAUTHORIZED } from './keystone/tokens.js';
import { neutronRoutes } from './neutron/routes.js';
import { novaRoutes } from './nova/routes.js';
import { octaviaRoutes } from './octavia/routes.js';
import { fail, Refusal } from './refusal.js';
import type { Region } from './region.js';
import type { Settings } from './settings.js';

export interface World {
  origin: string;
  settings: Settings;
  identity: Identity;
  regions: Map<string, Region>;
}

const keystone = router({ ...tokenRoutes, ...adminRoutes, ...applicationCredentialRoutes });

export const services = new Map([
  ['compute', { root: /^\/v2\.1\//, route: router(novaRoutes) }],
  ['network', { root: /^\/v2\.0\//, route: router(neutronRoutes) }],
  ['image', { root: /^\/v2\//, route: router(glanceRoutes) }],
  ['volume', { root: /^\/v3\//, route: router(cinderRoutes) }],
  ['load-balancer', { root: /^\/v2(\.0)?\//, route: router(octaviaRoutes) }],
]);

function volumeMicroversionOf({ headers }: Request, { volumeMicroversion: highest }: Settings): number {
  const asked = /^volume (.+)/.exec(String(headers['openstack-api-version']))?.[1] ?? '3.0';
  const minor = asked === 'latest' ? highest : Number(/^3\.(\d+)$/.exec(asked)?.[1]);
  if (minor <= highest) return minor;
  return fail(406, `Version ${asked} is not supported by the API. Minimum is 3.0 and maximum is 3.${highest}.`);
}

function microversionOf({ service, headers }: Request, { maxMicroversion }: Settings): number {
  if (service !== 'compute') return 0;
  const modern = /^compute (.+)/.exec(String(headers['openstack-api-version']))?.[1];
  const asked = modern ?? String(headers['x-openstack-nova-api-version'] ?? '2.1');
  if (asked === 'latest') return maxMicroversion;
  const minor = Number(/^2\.(\d+)$/.exec(asked)?.[1] ?? fail(400, `API Version String ${asked} is of invalid format.`));
  if (minor >= 1 && minor <= maxMicroversion) return minor;
  return fail(406, `Version ${asked} is not supported by the API. Minimum is 2.1 and maximum is 2.${maxMicroversion}.`);
}

function route({ origin, settings, identity, regions }: World, request: Request): Reply {
  const { service, method, path, query, body, headers } = request;
  const notFound = (): never => fail(404, 'The resource could not be found.');
  const prefix = servicePrefix(service, request.region ?? '');
  const [below = ''] = request.url.slice(prefix.length).split('?');
  const root = `${settings.linkOrigin ?? origin}${prefix}`;
  if (service !== 'identity' && (!services.has(service) || settings.absentServices.includes(service))) notFound();
  if (path === '/' && method === 'GET') return versionDocument(service, root, below.length > 1, settings);
  if (service === 'identity') {
    if (!below.startsWith('/v3/')) notFound();
    const catalogOf = (projectId: string): object[] => catalog(origin, [...regions.keys()], settings, projectId);
    return keystone({ identity, settings, headers, query, body, catalog: catalogOf }, method, path);
  }

  const region = regions.get(request.region ?? '') ?? notFound();
  const api = services.get(service) ?? notFound();
  const token = identity.validate(headers['x-auth-token']);
  if (!token?.project) fail(401, UNAUTHORIZED);
  if (!api.root.test(below)) notFound();
  const roles = rolesOf(token);
  const admin = roles.has('admin');
  const mayBalance = roles.has(settings.loadBalancerRole) && !settings.deniedPolicies.includes('load-balancer');
  if (service === 'load-balancer' && !admin && !mayBalance) {
    fail(403, 'Policy does not allow this request to be performed.');
  }
  const caller = { projectId: token.project.id, userId: token.user.id, admin, manager: roles.has('manager') };
  const microversion = (service === 'volume' ? volumeMicroversionOf : microversionOf)(request, settings);
  return api.route({ region, ...caller, query, body, microversion, link: `${root}${below}` }, method, path);
}

/** Answers one HTTP request, as whichever service it is for. */
export function dispatch(world: World, request: Request): Reply {
  let reply: Reply;
  try {
    reply = route(world, request);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    reply = errorReply(request.service, error.status, error.message, error.type);
  }
  return { ...reply, headers: { ...reply.headers, 'x-openstack-request-id': `req-${randomUUID()}` } };
}
