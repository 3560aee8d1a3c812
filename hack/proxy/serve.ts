import { once, setMaxListeners } from 'node:events';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import { pipeline, Readable } from 'node:stream';
import { readBody } from '../../runtime/body.js';
import type { Clock } from '../../runtime/clock.js';
import { errorReply } from './errors.js';
import { parseJson, type Reply, type Request, type Target } from './exchange.js';
import { Traffic } from './traffic.js';

export interface ServeOptions {
  clock: Clock;
  /** 127.0.0.1 unless given. */
  host?: string;
  port?: number;
  tls?: { key: string; cert: string };
  locate: (pathname: string) => Target;
  projectOf?: (request: Request) => string | undefined;
  answer: (request: Request, stopped: AbortSignal) => Promise<Reply> | Reply;
}

export interface Served {
  /** Scheme, address and port. */
  url: string;
  traffic: Traffic;
  stop: () => Promise<void>;
}

function write(response: ServerResponse, { status, headers, body }: Reply, now: number): void {
  const all = {
    date: new Date(now).toUTCString(),
    ...(body ? { 'content-type': 'application/json' } : {}),
    ...headers,
  };
  if (body instanceof Readable) {
    response.writeHead(status, all).flushHeaders();
    pipeline(body, response, () => undefined);
    return;
  }
  const text = body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
  response.writeHead(status, { ...all, 'content-length': Buffer.byteLength(text ?? '') }).end(text);
}

/** An HTTP server whose every request passes through a `Traffic`. */
export async function serve(options: ServeOptions): Promise<Served> {
  const { clock, host = '127.0.0.1', port = 0, tls, locate, projectOf, answer } = options;
  const traffic = new Traffic();
  const stopping = new AbortController();
  const stopped = stopping.signal;
  setMaxListeners(0, stopped);

  async function handle(message: IncomingMessage, response: ServerResponse): Promise<void> {
    const gone = new AbortController();
    response.on('close', () => {
      if (!response.writableFinished) gone.abort();
    });
    const { method = 'GET', url = '/', headers } = message;
    const [pathname = '', ...search] = url.split('?');
    const raw = await readBody(message, Infinity);
    const query = new URLSearchParams(search.join('?'));
    const body = parseJson(raw);
    const request: Request = { ...locate(pathname), at: clock.now(), method, url, query, headers, raw, body };
    request.project = projectOf?.(request);
    const forward = async (): Promise<Reply> => {
      try {
        return await answer(request, stopped);
      } catch (error) {
        return errorReply(request.service, 502, String(error));
      }
    };
    const reply = await traffic.pass(request, { forward, clock, gone: gone.signal, stopped });
    if (!reply) {
      response.destroy();
      return;
    }
    request.status = reply.status;
    write(response, reply, clock.now());
  }

  const server = tls ? https.createServer(tls) : http.createServer();
  // Closing idle connections would race with a loaded client that reuses them, and inject faults of its own.
  server.keepAliveTimeout = 0;
  server.on('request', (message: IncomingMessage, response: ServerResponse) => {
    handle(message, response).catch((error: unknown) => {
      response.destroy();
      // A client may hang up half way through its request. Anything else is a bug in a test's fault.
      if (message.complete) throw error;
    });
  });
  await once(server.listen({ host, port, backlog: 4096 }), 'listening');
  const address = server.address();
  return {
    url: `${tls ? 'https' : 'http'}://${host}:${typeof address === 'object' && address ? address.port : port}`,
    traffic,
    async stop() {
      if (stopped.aborted) return;
      stopping.abort();
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}
