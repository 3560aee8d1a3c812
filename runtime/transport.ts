import type { Agent, IncomingMessage } from 'node:http';
import https from 'node:https';
import { onAbort } from './abort.js';
import { createAgent, hostOf, whenConnected } from './agent.js';
import { CertificateAuthority, secureContextFor } from './authority.js';
import { sleep, type Clock } from './clock.js';
import type { Credentials } from './credentials.js';
import { asError, KubeError, messageOf } from './errors.js';
import { FairQueue } from './fair-queue.js';
import { isObject, parseJson } from './json.js';
import type { Connection } from './kubeconfig.js';
import { counter, statusLabel } from './metrics.js';
import { http } from './node-http.js';
import { readReply } from './reply.js';
import type { Tenant } from './tenant.js';

/** These keep an API server busy. More would only queue inside it, where a quiet namespace has to wait behind them. */
const MAX_SOCKETS = 16;
const CONGESTED_FROM = 64;
const MAX_THROTTLED_MS = 30_000;
const MAX_ERROR_BYTES = 2 ** 20;
const MAX_MESSAGE_LENGTH = 2000;

const requests = counter(
  'rest_client_requests_total',
  'Requests to Kubernetes API servers, by status code and method.',
  ['code', 'method'],
);

export interface KubeRequest<T> {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  path: string;
  /** When every connection is in use, requests are queued fairly by namespace. */
  namespace?: string;
  /** What errors call the request, such as `get Secret demo/cloud`. */
  action: string;
  accept?: string;
  contentType?: string;
  body?: object;
  /** A streaming request holds its connection for minutes, so it does not use the limited pool. */
  streaming?: boolean;
  timeoutMs: number;
  /** Consumes a successful reply. Calling `alive` grants another `timeoutMs`. */
  read: (reply: IncomingMessage, alive: () => void) => Promise<T>;
}

type Result<T> = { value: T } | { error: KubeError; retryAfterMs?: number; staleSocket?: boolean };

export interface TransportOptions {
  clock: Clock;
  /** Called just before each write is sent. If it throws, the write is not sent. */
  beforeWrite?: () => void;
  /** The tenant that chose the server. It is charged for the DNS look-up and the replies. */
  tenant?: Tenant;
}

interface Pools {
  short: Agent;
  streaming: Agent;
}

/** HTTP to one API server. It is `node:https` because `undici` peaks 40 MiB higher for the same CPU. */
export class Transport {
  readonly #authority: CertificateAuthority;
  readonly #connectionQueue = new FairQueue(MAX_SOCKETS);
  #current?: { ca?: string; cert?: string; pools: Promise<Pools> };

  constructor(
    private readonly connection: Connection,
    private readonly options: TransportOptions,
  ) {
    this.#authority = new CertificateAuthority(connection);
  }

  /** Repeats a request only when that is safe: after a 429, a 401 with new credentials, or a read on a dead socket. */
  async send<T>(request: KubeRequest<T>, signal: AbortSignal): Promise<T> {
    let refused: Credentials | undefined;
    let throttledMs = 0;
    for (;;) {
      const credentials = await this.connection.credentials(refused);
      const pools = await this.#poolsFor(credentials);
      const deadline = this.options.clock.now() + request.timeoutMs;
      const release = request.streaming ? undefined : await this.#acquireConnection(request, signal);
      const result = await this.#exchange({ ...request, deadline }, credentials, pools, signal).finally(release);
      if ('value' in result) return result.value;
      const { error, retryAfterMs = 0, staleSocket } = result;
      // The server may have a certificate from a new CA.
      if (error.status === undefined) this.#authority.expire();
      if (error.status === 401 && !refused) refused = credentials;
      else if (error.status === 429 && (throttledMs += retryAfterMs) <= MAX_THROTTLED_MS) {
        await sleep(this.options.clock, retryAfterMs, signal);
      } else if (!staleSocket || request.method !== 'GET') throw error;
    }
  }

  /** Whether so many of a namespace's requests are waiting for a connection that more work would only wait too. */
  isCongested(namespace: string): boolean {
    return this.#connectionQueue.waiting(namespace) >= CONGESTED_FROM;
  }

  async close(): Promise<void> {
    const pools = await this.#current?.pools.catch(() => undefined);
    pools?.short.destroy();
    pools?.streaming.destroy();
  }

  /** The pools of a replaced certificate finish their requests, and their sockets then time out. */
  async #poolsFor(credentials: Credentials): Promise<Pools> {
    const ca = await this.#authority.current();
    const { cert } = credentials;
    if (!this.#current || this.#current.ca !== ca || this.#current.cert !== cert) {
      const pools = createPools({ ...this.connection, ca }, credentials, this.options.tenant);
      this.#current = { ca, cert, pools };
      // A certificate may have been read before its key was replaced.
      pools.catch(() => (this.#current = undefined));
    }
    return this.#current.pools;
  }

  /** Waits for a free connection, within the request's time-out. Returns a function that releases it. */
  #acquireConnection(request: KubeRequest<unknown>, signal: AbortSignal): Promise<() => void> {
    const { namespace = '', action, timeoutMs } = request;
    let cancelDeadline: () => void;
    let cancelAbort: () => void;
    return new Promise<() => void>((resolve, reject) => {
      const leaveQueue = this.#connectionQueue.add(namespace, resolve);
      const fail = (why: string): void => {
        leaveQueue();
        reject(new KubeError(`${action}: ${why}`));
      };
      cancelDeadline = this.options.clock.after(timeoutMs, () => fail(`no free connection in ${timeoutMs / 1000} s`));
      cancelAbort = onAbort(signal, () => fail('cancelled'));
    }).finally(() => {
      cancelDeadline();
      cancelAbort();
    });
  }

  async #exchange<T>(
    request: KubeRequest<T> & { deadline: number },
    credentials: Credentials,
    pools: Pools,
    signal: AbortSignal,
  ): Promise<Result<T>> {
    const { server, headers } = this.connection;
    const { method, action, timeoutMs } = request;
    const { clock, beforeWrite, tenant } = this.options;
    if (signal.aborted) return { error: new KubeError(`${action}: cancelled`) };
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
    return new Promise<Result<T>>((resolve, reject) => {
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
        if (alive) cancelDeadline = clock.after(timeoutMs, checkDeadline);
        else fail(`no answer from ${server.host} in ${timeoutMs / 1000} s`);
        alive = false;
      };
      cancelDeadline = clock.after(Math.max(0, request.deadline - clock.now()), checkDeadline);
      cancelAbort = onAbort(signal, () => fail('cancelled'));

      outgoing.on('error', fail);
      // The lease is checked once we have a connection, since it can expire while we wait for one.
      outgoing.on('socket', (socket) =>
        whenConnected(socket, () => {
          try {
            if (method !== 'GET') beforeWrite?.();
            outgoing.end(body);
          } catch (error) {
            reject(asError(error));
            outgoing.destroy();
          }
        }),
      );
      outgoing.on('response', (reply) => {
        status = reply.statusCode ?? 0;
        requests.inc({ code: statusLabel(status), method });
        if (status >= 300) readFailure(action, reply, tenant).then(resolve, fail);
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
  const fields = isObject(status) ? status : {};
  code ??= typeof fields.code === 'number' ? fields.code : undefined;
  const message = typeof fields.message === 'string' ? fields.message : `HTTP ${code ?? 'error'}`;
  return new KubeError(`${action}: ${message.slice(0, MAX_MESSAGE_LENGTH)}`, code);
}

async function readFailure(action: string, reply: IncomingMessage, tenant?: Tenant): Promise<Result<never>> {
  const { text } = await readReply(reply, MAX_ERROR_BYTES, tenant);
  // A proxy's HTML page says nothing that the status code does not.
  const status = parseJson(text);
  const seconds = Math.max(Number(reply.headers['retry-after']) || 0, 1);
  return { error: statusError(action, status, reply.statusCode), retryAfterMs: seconds * 1000 };
}

async function createPools(connection: Connection, { cert, key }: Credentials, tenant?: Tenant): Promise<Pools> {
  const { server, ca, serverName, insecure, proxyUrl } = connection;
  // Like kubectl, ignore the environment's proxy for a server on this host.
  const proxy = proxyUrl ?? (/^(localhost|127\.[\d.]+|::1)$/.test(hostOf(server)) ? false : undefined);
  try {
    const options = {
      lookup: tenant?.lookup,
      secureContext: secureContextFor({ ca, cert, key }),
      rejectUnauthorized: !insecure,
      ...(serverName && { servername: serverName }),
    };
    return {
      short: await createAgent(server, { ...options, maxSockets: MAX_SOCKETS }, proxy),
      streaming: await createAgent(server, options, proxy),
    };
  } catch (error) {
    throw new KubeError(`the kubeconfig's certificates are unusable: ${messageOf(error)}`);
  }
}
