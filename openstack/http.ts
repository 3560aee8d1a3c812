import type { Agent, IncomingHttpHeaders } from 'node:http';
import https from 'node:https';
import type { SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { onAbort } from '../runtime/abort.js';
import { createAgent, proxyFor, whenConnected } from '../runtime/agent.js';
import { secureContextFor } from '../runtime/authority.js';
import { asError } from '../runtime/errors.js';
import { http } from '../runtime/node-http.js';
import { LimitError } from '../runtime/quota.js';
import { readReply, SMALL_REPLY_BYTES, type ReplyBody } from '../runtime/reply.js';
import type { Tenant } from '../runtime/tenant.js';

const MAX_REPLY_BYTES = 32 * 1024 * 1024;
const MAX_ERROR_BYTES = 1024 * 1024;
/** This limits all replies that one login is receiving at once, so that endless replies cannot fill our memory. */
const MAX_BUFFERED_BYTES = 64 * 1024 * 1024;
/** A reply up to this size is never refused because of that limit. */
const EXEMPT_BYTES = 1024 * 1024;
/** A cloud has one origin for each service, but each new token may bring a catalogue with others. */
const MAX_ORIGINS = 32;

// This is below Apache's 5 s, because a write on a connection that the server is closing has an unknown result.
const IDLE_MS = 4000;

export interface Outgoing {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string;
}

export interface Reply extends ReplyBody {
  status: number;
  headers: IncomingHttpHeaders;
}

export interface NoReply {
  status?: undefined;
  cause: 'timeout' | 'aborted' | 'oversize' | 'connection';
  detail: string;
  /** Whether the request may have reached the server. */
  sent: boolean;
}

/** By their CA. One with the whole public bundle takes almost 1 MiB, and many clouds may have that. */
const contexts = new LRUCache<string, SecureContext>({ max: 4, memoMethod: (ca) => secureContextFor({ ca }) });

/** Keep-alive connections to one cloud. They use `node:http`, since undici takes 47 MiB more at its peak. */
export class Connections {
  readonly #options: https.AgentOptions;
  readonly #agents = new Map<string, Promise<Agent>>();

  constructor({ verify, cacert }: { verify: boolean; cacert?: string }) {
    this.#options = { rejectUnauthorized: verify, ...(cacert && { secureContext: contexts.memo(cacert) }) };
  }

  /** `tenant` resolves the name of a proxy. Each request has the names of the cloud resolved by its own tenant. */
  agent(url: URL, tenant?: Tenant): Promise<Agent> {
    let agent = this.#agents.get(url.origin);
    if (!agent) {
      const proxy = proxyFor(url, process.env);
      // A proxy's agent would apply the short time-out to its CONNECT as well.
      agent = createAgent(
        url,
        { ...this.#options, ...(proxy ? { lookup: tenant?.lookup } : { timeout: IDLE_MS }) },
        proxy,
      );
      this.#agents.set(url.origin, agent);
      // The oldest agent finishes its requests, and its sockets then time out.
      const [oldest = ''] = this.#agents.keys();
      if (this.#agents.size > MAX_ORIGINS) this.#agents.delete(oldest);
    }
    return agent;
  }

  async close(): Promise<void> {
    for (const agent of await Promise.allSettled(this.#agents.values())) {
      if (agent.status === 'fulfilled') agent.value.destroy();
    }
  }
}

interface ExchangeOptions {
  timeoutMs: number;
  signal: AbortSignal;
  /** The total size of the replies that this login is reading. */
  buffered: { bytes: number };
  tenant?: Tenant;
  /** Called once there is a connection, which can take long. If it throws, the request fails with that error. */
  beforeSend?: () => void;
}

/** Sends one request and reads its whole reply, within a deadline in real time. It follows no redirect. */
export function exchange(
  agent: Agent,
  { method, url, headers, body }: Outgoing,
  { timeoutMs, signal, buffered, tenant, beforeSend }: ExchangeOptions,
): Promise<Reply | NoReply> {
  return new Promise((resolve, reject) => {
    // Memory for a small reply is reserved first. This also limits the number of a tenant's connections.
    const reservation = tenant?.reserveForReplies((error) => onError(error));
    try {
      reservation?.resize(SMALL_REPLY_BYTES);
    } catch (error) {
      resolve({ cause: 'oversize', detail: asError(error).message, sent: false });
      return;
    }
    const request = (url.protocol === 'https:' ? https : http).request(url, {
      agent,
      method,
      headers,
      lookup: tenant?.lookup,
    });
    let sent = false;
    let received: number | undefined = 0;
    let removeListener = (): void => undefined;
    const finish = (result: Reply | NoReply): void => {
      clearTimeout(deadline);
      removeListener();
      reservation?.release();
      buffered.bytes -= received ?? 0;
      received = undefined;
      resolve(result);
    };
    const fail = (cause: NoReply['cause'], detail: string): void => {
      finish({ cause, detail, sent });
      request.destroy();
    };
    const onError = (error: NodeJS.ErrnoException): void =>
      fail(error instanceof LimitError ? 'oversize' : 'connection', error.message || (error.code ?? ''));
    const deadline = setTimeout(() => fail('timeout', `no answer within ${timeoutMs / 1000} s`), timeoutMs);

    request.on('error', onError);
    const send = (): void => {
      if (request.destroyed) return;
      try {
        beforeSend?.();
        sent = true;
        request.end(body);
      } catch (error) {
        reject(asError(error));
        fail('aborted', 'the request was stopped');
      }
    };
    request.on('socket', (socket) => whenConnected(socket, send));
    request.on('response', (response) => {
      const status = response.statusCode ?? 0;
      readReply(response, status < 400 ? MAX_REPLY_BYTES : MAX_ERROR_BYTES, tenant).then(
        (body) => finish({ status, headers: response.headers, ...body }),
        onError,
      );
      response.on('data', ({ length }: Buffer) => {
        if (received === undefined) return;
        received += length;
        buffered.bytes += length;
        if (received <= EXEMPT_BYTES || buffered.bytes <= MAX_BUFFERED_BYTES) return;
        fail('oversize', `its replies together are larger than the limit of ${MAX_BUFFERED_BYTES / 2 ** 20} MiB`);
      });
    });
    removeListener = onAbort(signal, () => fail('aborted', 'the request was cancelled'));
  });
}
