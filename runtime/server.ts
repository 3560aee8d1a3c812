import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { messageOf } from './errors.js';
import type { Logger } from './log.js';
import { http } from './node-http.js';
import { createTlsServer, type ServingTls } from './tls.js';

const REQUEST_TIMEOUT_MS = 30_000;
/** Longer than the 90 s for which the API server keeps an idle connection, so that it never uses one that we close. */
const KEEP_ALIVE_MS = 100_000;
const DRAIN_MS = 2000;

export interface Address {
  /** Every interface if absent. */
  host?: string;
  port: number;
}

export interface Reply {
  status: number;
  body: string;
  contentType?: string;
}

export type Responder = (request: IncomingMessage, path: string) => Reply | Promise<Reply>;

export interface ServerOptions {
  name: string;
  address: Address;
  tls?: ServingTls;
  log: Logger;
  /**
   * Once it aborts, each reply closes its connection. A Service that drops a pod leaves open connections as they are, so
   * a client would otherwise keep its connection until we cut it, perhaps in the middle of a request.
   */
  draining?: AbortSignal;
}

/** Starts a server. Returns a function that stops it after the current requests have finished. */
export async function serve(options: ServerOptions, respond: Responder): Promise<() => Promise<void>> {
  const { name, address, tls, log, draining } = options;
  const server = tls ? createTlsServer(tls, log) : http.createServer();
  server.requestTimeout = server.headersTimeout = REQUEST_TIMEOUT_MS;
  server.keepAliveTimeout = KEEP_ALIVE_MS;

  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const [path = ''] = (request.url ?? '').split('?');
    let reply: Reply;
    try {
      reply = await respond(request, path);
    } catch (error) {
      log.warn({ server: name, path, error: messageOf(error) }, 'cannot answer a request');
      reply = { status: 500, body: 'internal error\n' };
    }
    // The rest of a refused body is discarded as it arrives, so that the sender can read the error.
    request.resume();
    if (draining?.aborted || !server.listening) response.setHeader('connection', 'close');
    const { status, body, contentType = 'text/plain; charset=utf-8' } = reply;
    response.writeHead(status, { 'content-type': contentType }).end(body);
  };
  server.on('request', (request: IncomingMessage, response: ServerResponse) => void answer(request, response));
  await once(server.listen(address), 'listening');
  log.info({ server: name, ...address }, 'listening');

  return async () => {
    const closed = new Promise((resolve) => server.close(resolve));
    await Promise.race([closed, once(AbortSignal.timeout(DRAIN_MS), 'abort')]);
    server.closeAllConnections();
  };
}
