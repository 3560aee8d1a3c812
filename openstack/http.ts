import http, { type IncomingHttpHeaders } from 'node:http';
import https from 'node:https';
import { unescape } from 'node:querystring';
import { createSecureContext, TLSSocket } from 'node:tls';
import { proxyFor } from './proxy.js';

export const MAX_REPLY_BYTES = 32 * 1024 * 1024;
const MAX_ERROR_BYTES = 1024 * 1024;

// Below Apache's 5 s: a write sent on a connection that the server is closing has an unclear result.
const IDLE_MS = 4000;

export interface Outgoing {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

export interface NoReply {
  status?: undefined;
  cause: 'timeout' | 'aborted' | 'oversize' | 'connection';
  detail: string;
  /** Whether the request may have reached the server. */
  sent: boolean;
}

/** Opens a request to one origin. */
export type Route = (request: Outgoing) => http.ClientRequest;

/** Keep-alive connections to one cloud. They use `node:http`, since undici takes 47 MiB more at its peak. */
export class Connections {
  readonly #tls: https.AgentOptions;
  readonly #routes = new Map<string, Promise<Route>>();
  readonly #agents: http.Agent[] = [];

  constructor({ verify, cacert }: { verify: boolean; cacert?: string }) {
    this.#tls = { rejectUnauthorized: verify, ...(cacert && { secureContext: createSecureContext({ ca: cacert }) }) };
  }

  route(target: URL): Promise<Route> {
    const route = this.#routes.get(target.origin) ?? this.#newRoute(target);
    this.#routes.set(target.origin, route);
    return route;
  }

  close(): void {
    for (const agent of this.#agents) agent.destroy();
  }

  async #newRoute(target: URL): Promise<Route> {
    const proxy = proxyFor(target);
    const secure = target.protocol === 'https:';
    const firstHop = (secure ? target : (proxy ?? target)).protocol === 'https:' ? https : http;
    const options = { keepAlive: true, timeout: IDLE_MS, ...(secure && this.#tls) };
    const agent =
      proxy && secure
        ? // This agent applies its time-out to the CONNECT as well.
          new (await import('hpagent')).HttpsProxyAgent({ ...options, proxy, timeout: 30_000 })
        : new firstHop.Agent(options);
    this.#agents.push(agent);
    if (!proxy || secure) return ({ url, method, headers }) => firstHop.request(url, { agent, method, headers });

    const login = Buffer.from(unescape(`${proxy.username}:${proxy.password}`)).toString('base64');
    const extra = { host: target.host, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) };
    return ({ url, method, headers }) =>
      firstHop.request(proxy.origin, { agent, method, path: url.href, headers: { ...headers, ...extra } });
  }
}

/** One request and its whole reply, within a deadline in real time. A redirect is a reply like any other. */
export function exchange(
  route: Route,
  outgoing: Outgoing,
  { timeoutMs, signal }: { timeoutMs: number; signal: AbortSignal },
): Promise<Reply | NoReply> {
  return new Promise((resolve) => {
    const request = route(outgoing);
    let sent = false;
    const finish = (result: Reply | NoReply): void => {
      clearTimeout(deadline);
      signal.removeEventListener('abort', abort);
      resolve(result);
    };
    const fail = (cause: NoReply['cause'], detail: string): void => {
      finish({ cause, detail, sent });
      request.destroy();
    };
    const abort = (): void => fail('aborted', 'the request was cancelled');
    const broken = (error: NodeJS.ErrnoException): void => fail('connection', error.message || (error.code ?? ''));
    const deadline = setTimeout(() => fail('timeout', `no answer within ${timeoutMs / 1000} s`), timeoutMs);
    signal.addEventListener('abort', abort);

    request.on('error', broken);
    request.on('socket', (socket) => {
      if (request.reusedSocket) sent = true;
      else socket.once(socket instanceof TLSSocket ? 'secureConnect' : 'connect', () => (sent = true));
    });
    request.on('response', (response) => {
      const status = response.statusCode ?? 0;
      const limit = status < 400 ? MAX_REPLY_BYTES : MAX_ERROR_BYTES;
      const chunks: Buffer[] = [];
      let size = 0;
      response.on('error', broken);
      response.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= limit) chunks.push(chunk);
        else fail('oversize', `its ${status} reply is larger than the limit of ${limit / 2 ** 20} MiB`);
      });
      response.on('end', () => finish({ status, headers: response.headers, text: Buffer.concat(chunks).toString() }));
    });
    request.end(outgoing.body);
  });
}
