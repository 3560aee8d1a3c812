import http, { type Agent, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import type { Request } from './exchange.js';

/** Without the headers that concern one connection only, or that a changed body would make wrong. */
export function endToEnd(headers: OutgoingHttpHeaders): OutgoingHttpHeaders {
  const dropped = ['host', 'connection', 'keep-alive', 'transfer-encoding', 'content-length', 'accept-encoding'];
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !dropped.includes(name)));
}

/** Sends a request on to `url`, and resolves when the reply begins. */
export function sendUpstream(
  url: URL,
  { method, headers, raw }: Request,
  options: { agent: Agent; signal: AbortSignal; headers?: OutgoingHttpHeaders },
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const all = { ...endToEnd(headers), ...options.headers, 'content-length': raw.length };
    (url.protocol === 'https:' ? https : http)
      .request(url, { ...options, method, headers: all }, resolve)
      .on('error', reject)
      .end(raw);
  });
}
