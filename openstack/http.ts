import http, { type IncomingHttpHeaders } from 'node:http';
import https from 'node:https';
import { createSecureContext } from 'node:tls';
import { onAbort } from '../runtime/abort.js';
import { createAgent, proxyFor, whenConnected } from '../runtime/agent.js';
import { readBody, TooLargeError } from '../runtime/body.js';

const MAX_REPLY_BYTES = 32 * 1024 * 1024;
const SMALL_REPLY_BYTES = 1024 * 1024;
/** For all that one cloud is sending at once, so that endless replies to many workers cannot fill our memory. */
const MAX_BUFFERED_BYTES = 64 * 1024 * 1024;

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

/** Keep-alive connections to one cloud. They use `node:http`, since undici takes 47 MiB more at its peak. */
export class Connections {
  /** Of the replies that are being read. */
  readonly buffered = { bytes: 0 };
  readonly #tls: https.AgentOptions;
  readonly #agents = new Map<string, Promise<http.Agent>>();

  constructor({ verify, cacert }: { verify: boolean; cacert?: string }) {
    this.#tls = { rejectUnauthorized: verify, ...(cacert && { secureContext: createSecureContext({ ca: cacert }) }) };
  }

  agent(url: URL): Promise<http.Agent> {
    let agent = this.#agents.get(url.origin);
    if (!agent) {
      const proxy = proxyFor(url, process.env);
      // A proxy's agent would apply the short time-out to its CONNECT as well.
      agent = createAgent(url, proxy ? this.#tls : { ...this.#tls, timeout: IDLE_MS }, proxy);
      this.#agents.set(url.origin, agent);
    }
    return agent;
  }

  async close(): Promise<void> {
    for (const agent of await Promise.allSettled(this.#agents.values())) {
      if (agent.status === 'fulfilled') agent.value.destroy();
    }
  }
}

interface Conditions {
  timeoutMs: number;
  signal: AbortSignal;
  buffered: Connections['buffered'];
  /** Called once there is a connection, which can take long. What it throws stops the request, and is thrown on. */
  beforeSend?: () => void;
}

/** One request and its whole reply, within a deadline in real time. A redirect is a reply like any other. */
export function exchange(
  agent: http.Agent,
  { method, url, headers, body }: Outgoing,
  { timeoutMs, signal, buffered, beforeSend }: Conditions,
): Promise<Reply | NoReply> {
  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'https:' ? https : http).request(url, { agent, method, headers });
    let sent = false;
    let received: number | undefined = 0;
    let forget = (): void => undefined;
    const finish = (result: Reply | NoReply): void => {
      clearTimeout(deadline);
      forget();
      buffered.bytes -= received ?? 0;
      received = undefined;
      resolve(result);
    };
    const fail = (cause: NoReply['cause'], detail: string): void => {
      finish({ cause, detail, sent });
      request.destroy();
    };
    const broken = (error: NodeJS.ErrnoException): void =>
      fail(error instanceof TooLargeError ? 'oversize' : 'connection', error.message || (error.code ?? ''));
    const deadline = setTimeout(() => fail('timeout', `no answer within ${timeoutMs / 1000} s`), timeoutMs);

    request.on('error', broken);
    const send = (): void => {
      if (request.destroyed) return;
      try {
        beforeSend?.();
        sent = true;
        request.end(body);
      } catch (error) {
        reject(error instanceof Error ? error : new Error(String(error)));
        fail('aborted', 'the request was stopped');
      }
    };
    request.on('socket', (socket) => whenConnected(socket, send));
    request.on('response', (response) => {
      const status = response.statusCode ?? 0;
      readBody(response, status < 400 ? MAX_REPLY_BYTES : SMALL_REPLY_BYTES).then(
        (bytes) => finish({ status, headers: response.headers, text: bytes.toString() }),
        broken,
      );
      response.on('data', ({ length }: Buffer) => {
        if (received === undefined) return;
        received += length;
        buffered.bytes += length;
        if (received <= SMALL_REPLY_BYTES || buffered.bytes <= MAX_BUFFERED_BYTES) return;
        fail('oversize', `its replies together are larger than the limit of ${MAX_BUFFERED_BYTES / 2 ** 20} MiB`);
      });
    });
    forget = onAbort(signal, () => fail('aborted', 'the request was cancelled'));
  });
}
