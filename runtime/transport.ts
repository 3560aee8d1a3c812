import http, { type Agent, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { createSecureContext } from 'node:tls';
import { Counter } from 'prom-client';
import { onAbort } from './abort.js';
import { createAgent, hostOf, whenConnected } from './agent.js';
import { readBody } from './body.js';
import { sleep, type Clock } from './clock.js';
import type { Credentials } from './credentials.js';
import { KubeError, messageOf } from './errors.js';
import type { Connection } from './kubeconfig.js';
import { registry } from './metrics.js';

const MAX_SOCKETS = 32;
const MAX_THROTTLED_MS = 30_000;
const MAX_ERROR_BYTES = 2 ** 20;
const MAX_MESSAGE_LENGTH = 2000;

const requests = new Counter({
  name: 'rest_client_requests_total',
  help: 'Requests to Kubernetes API servers, by status code and method.',
  labelNames: ['code', 'method'],
  registers: [registry],
});

export interface KubeRequest<T> {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  path: string;
  /** What errors call the request, such as `get Secret demo/cloud`. */
  action: string;
  accept?: string;
  contentType?: string;
  body?: object;
  /** It holds its connection for minutes, so it must not use up the pool. */
  streaming?: boolean;
  timeoutMs: number;
  /** Consumes a successful reply. Calling `alive` grants another `timeoutMs`. */
  read: (reply: IncomingMessage, alive: () => void) => Promise<T>;
}

type Outcome<T> = { value: T } | { error: KubeError; retryAfterMs?: number; staleSocket?: boolean };

interface Pools {
  cert?: string;
  short: Agent;
  streaming: Agent;
}

/** HTTP to one API server. It is `node:https` because `undici` peaks 40 MiB higher for the same CPU. */
export class Transport {
  #pools?: Promise<Pools>;

  constructor(
    private readonly connection: Connection,
    private readonly clock: Clock,
    private readonly beforeWrite?: () => void,
  ) {}

  /** Repeats a request only when that is safe: after a 429, a 401 with new credentials, or a read on a dead socket. */
  async send<T>(request: KubeRequest<T>, signal: AbortSignal): Promise<T> {
    let refused: Credentials | undefined;
    let throttledMs = 0;
    for (;;) {
      const credentials = await this.connection.credentials(refused);
      const pools = await this.#poolsFor(credentials);
      const outcome = await this.#exchange(request, credentials, pools, signal);
      if ('value' in outcome) return outcome.value;
      const { error, retryAfterMs = 0, staleSocket } = outcome;
      if (error.status === 401 && !refused) refused = credentials;
      else if (error.status === 429 && (throttledMs += retryAfterMs) <= MAX_THROTTLED_MS) {
        await sleep(this.clock, retryAfterMs, signal);
      } else if (!staleSocket || request.method !== 'GET') throw error;
    }
  }

  async close(): Promise<void> {
    const pools = await this.#pools?.catch(() => undefined);
    pools?.short.destroy();
    pools?.streaming.destroy();
  }

  /** The pools of a replaced client certificate finish their requests, and their sockets then time out. */
  async #poolsFor(credentials: Credentials): Promise<Pools> {
    const pools = await (this.#pools ??= createPools(this.connection, credentials)).catch(() => undefined);
    if (pools && pools.cert === credentials.cert) return pools;
    return (this.#pools = createPools(this.connection, credentials));
  }

  #exchange<T>(
    request: KubeRequest<T>,
    credentials: Credentials,
    pools: Pools,
    signal: AbortSignal,
  ): Promise<Outcome<T>> {
    const { server, headers } = this.connection;
    const { method, action, timeoutMs } = request;
    if (signal.aborted) return Promise.resolve({ error: new KubeError(`${action}: cancelled`) });
    const body = request.body && JSON.stringify(request.body);
    const outgoing = (server.protocol === 'https:' ? https : http).request({
      agent: request.streaming ? pools.streaming : pools.short,
      host: hostOf(server),
      port: server.port,
      method,
      path: server.pathname.replace(/\/$/, '') + request.path,
      headers: {
        ...headers,
        'user-agent': 'capo-ts',
        accept: request.accept ?? 'application/json',
        ...(credentials.authorization && { authorization: credentials.authorization }),
        ...(body && {
          'content-type': request.contentType ?? 'application/json',
          'content-length': Buffer.byteLength(body),
        }),
      },
    });

    let status: number | undefined;
    let cancelDeadline: () => void;
    let cancelAbort: () => void;
    return new Promise<Outcome<T>>((resolve, reject) => {
      const fail = (cause: unknown): void => {
        const reset = cause instanceof Error && 'code' in cause && cause.code === 'ECONNRESET';
        resolve({
          error: cause instanceof KubeError ? cause : new KubeError(`${action}: ${messageOf(cause)}`),
          staleSocket: reset && outgoing.reusedSocket && status === undefined,
        });
        outgoing.destroy();
      };
      let alive = false;
      const checkDeadline = (): void => {
        if (alive) cancelDeadline = this.clock.after(timeoutMs, checkDeadline);
        else fail(`no answer from ${server.host} in ${timeoutMs / 1000} s`);
        alive = false;
      };
      cancelDeadline = this.clock.after(timeoutMs, checkDeadline);
      cancelAbort = onAbort(signal, () => fail('cancelled'));

      outgoing.on('error', fail);
      // The fence is checked with the connection in hand, since waiting for one can outlast a lease.
      outgoing.on('socket', (socket) =>
        whenConnected(socket, () => {
          try {
            if (method !== 'GET') this.beforeWrite?.();
            outgoing.end(body);
          } catch (error) {
            reject(error instanceof Error ? error : new Error(String(error)));
            outgoing.destroy();
          }
        }),
      );
      outgoing.on('response', (reply) => {
        status = reply.statusCode ?? 0;
        requests.inc({ code: status, method });
        if (status >= 300) readFailure(action, reply).then(resolve, fail);
        else request.read(reply, () => (alive = true)).then((value) => resolve({ value }), fail);
      });
    }).finally(() => {
      if (status === undefined && !signal.aborted) requests.inc({ code: '<error>', method });
      cancelDeadline();
      cancelAbort();
    });
  }
}

/** Turns a `Status` object, from a reply or from a watch, into an error. */
export function statusError(action: string, status: unknown, code?: number): KubeError {
  const fields: { message?: unknown; code?: unknown } = typeof status === 'object' && status ? status : {};
  code ??= typeof fields.code === 'number' ? fields.code : undefined;
  const message = typeof fields.message === 'string' ? fields.message : `HTTP ${code ?? 'error'}`;
  return new KubeError(`${action}: ${message.slice(0, MAX_MESSAGE_LENGTH)}`, code);
}

async function readFailure(action: string, reply: IncomingMessage): Promise<Outcome<never>> {
  const text = (await readBody(reply, MAX_ERROR_BYTES)).toString();
  let status: unknown;
  try {
    status = JSON.parse(text);
  } catch {
    // A proxy's HTML page says nothing that the status code does not.
  }
  const seconds = Math.max(Number(reply.headers['retry-after']) || 0, 1);
  return { error: statusError(action, status, reply.statusCode), retryAfterMs: seconds * 1000 };
}

async function createPools(connection: Connection, { cert, key }: Credentials): Promise<Pools> {
  const { server, ca, serverName, insecure, proxyUrl } = connection;
  // Like kubectl, ignore the environment's proxy for a server on this host.
  const proxy = proxyUrl ?? (/^(localhost|127\.[\d.]+|::1)$/.test(hostOf(server)) ? false : undefined);
  try {
    const tls = {
      secureContext: createSecureContext({ ca, cert, key }),
      rejectUnauthorized: !insecure,
      ...(serverName && { servername: serverName }),
    };
    return {
      cert,
      short: await createAgent(server, { ...tls, maxSockets: MAX_SOCKETS }, proxy),
      streaming: await createAgent(server, tls, proxy),
    };
  } catch (error) {
    throw new KubeError(`the kubeconfig's certificates are unusable: ${messageOf(error)}`);
  }
}
