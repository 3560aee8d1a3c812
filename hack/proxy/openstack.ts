import http from 'node:http';
import https from 'node:https';
import { z } from 'zod';
import { readBody } from '../../runtime/body.js';
import { systemClock, type Clock } from '../../runtime/clock.js';
import { locateInCloud, servicePrefix } from './cloud-paths.js';
import { errorReply } from './errors.js';
import { parseJson, type Reply, type Request } from './exchange.js';
import { serve, type Served } from './serve.js';
import { endToEnd, sendUpstream } from './upstream.js';

const ALIASES: Record<string, string> = { volumev3: 'volume', 'block-storage': 'volume' };

const endpoint = z.looseObject({ url: z.string(), interface: z.string(), region_id: z.string().nullish() });
const login = z.object({
  token: z.looseObject({
    project: z.looseObject({ name: z.string() }),
    catalog: z.array(z.looseObject({ type: z.string(), endpoints: z.array(endpoint) })),
  }),
});

/** An endpoint's URL, cut before its version. */
function split(url: string): { root: string; rest: string } {
  const { origin, pathname } = new URL(url);
  const [, prefix = '', rest = ''] = /^(.*?)(\/v\d[\d.]*(?:\/.*)?)?\/?$/.exec(pathname) ?? [];
  return { root: origin + prefix, rest };
}

export interface CloudProxy extends Served {
  /** To put in a clouds.yaml instead of the cloud's own. */
  authUrl: string;
}

/**
 * Puts a `Traffic` in front of a real cloud. It rewrites the catalogue, version documents and links, so that a client
 * that logs in here sends everything here. Every interface leads to the cloud's public endpoints.
 */
export async function startCloudProxy(options: {
  authUrl: string;
  cacert?: string;
  clock?: Clock;
  port?: number;
}): Promise<CloudProxy> {
  const { authUrl, cacert, clock = systemClock, port } = options;
  /** The cloud's own root for each prefix that is served here. */
  const roots = new Map([['/identity', split(authUrl).root]]);
  const projects = new Map<unknown, string>();
  // Without keep-alive, so that a server closing an idle connection never adds a fault to those asked for.
  const agents = { http: new http.Agent(), https: new https.Agent({ ca: cacert }) };

  function redirectCatalog(raw: Buffer, token: unknown): object | undefined {
    const body = login.safeParse(parseJson(raw)).data;
    if (!body) return undefined;
    projects.set(token, body.token.project.name);
    for (const { type, endpoints } of body.token.catalog) {
      for (const each of endpoints) {
        const prefix = servicePrefix(ALIASES[type] ?? type, each.region_id ?? 'default');
        const { root, rest } = split(each.url);
        if (type !== 'identity' && (each.interface === 'public' || !roots.has(prefix))) roots.set(prefix, root);
        each.url = served.url + prefix + rest;
      }
    }
    return body;
  }

  async function answer(request: Request, signal: AbortSignal): Promise<Reply> {
    const prefix = servicePrefix(request.service, request.region ?? '');
    const root = roots.get(prefix);
    if (root === undefined) return errorReply(request.service, 502, 'No catalogue has named this service.');
    const url = new URL(root + request.url.slice(prefix.length));
    const agent = url.protocol === 'https:' ? agents.https : agents.http;
    const reply = await sendUpstream(url, request, { agent, signal });
    const raw = await readBody(reply, Infinity);
    const relink = (text: string): string => text.replaceAll(root, served.url + prefix);
    const { location, 'x-subject-token': token } = reply.headers;
    const headers = { ...endToEnd(reply.headers), ...(location && { location: relink(location) }) };
    const body = (token && redirectCatalog(raw, token)) || relink(raw.toString());
    return { status: reply.statusCode ?? 502, headers, body };
  }

  const served: Served = await serve({
    clock,
    port,
    locate: locateInCloud,
    projectOf: ({ headers }) => projects.get(headers['x-auth-token']),
    answer,
  });
  return { ...served, authUrl: `${served.url}/identity/v3` };
}
