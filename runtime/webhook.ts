import type { IncomingMessage } from 'node:http';
import { readBody, TooLargeError } from './body.js';
import { messageOf } from './errors.js';
import { counter, histogram } from './metrics.js';
import { waitForTurn } from './review-queue.js';
import type { Reply, Responder } from './server.js';

/** A review holds an object twice, and the API server takes none above 3 MiB. */
const MAX_BODY_BYTES = 16 * 2 ** 20;
const MAX_DEPTH = 100;

const requests = counter('controller_runtime_webhook_requests_total', 'Webhook requests, by HTTP status code.', [
  'webhook',
  'code',
]);

const latency = histogram('controller_runtime_webhook_latency_seconds', 'Duration of webhook requests.', ['webhook']);

export type Webhook = (body: unknown) => unknown;

/** Serves JSON handlers by path. If a handler throws, the request was not a review and gets a 400. */
export function webhookResponder(webhooks: Record<string, Webhook>): Responder {
  const byPath = new Map(Object.entries(webhooks));
  for (const webhook of byPath.keys()) requests.inc({ webhook, code: 200 }, 0);
  return async (request, path) => {
    const webhook = byPath.get(path);
    if (!webhook) return { status: 404, body: 'there is no such webhook\n' };
    const stop = latency.startTimer({ webhook: path });
    const reply = await review(request, webhook);
    stop();
    requests.inc({ webhook: path, code: reply.status });
    return reply;
  };
}

async function review(request: IncomingMessage, webhook: Webhook): Promise<Reply> {
  if (request.method !== 'POST') return { status: 405, body: 'a webhook takes only POST\n' };
  try {
    if (Number(request.headers['content-length']) > MAX_BODY_BYTES) throw new TooLargeError(MAX_BODY_BYTES);
    const body = await readBody(request, MAX_BODY_BYTES);
    if (nestsTooDeep(body)) throw new Error(`the body is nested deeper than the limit of ${MAX_DEPTH} levels`);
    const parsed: unknown = JSON.parse(body.toString());
    await waitForTurn(request, parsed, body.length);
    return { status: 200, contentType: 'application/json', body: JSON.stringify(webhook(parsed)) };
  } catch (error) {
    return { status: error instanceof TooLargeError ? 413 : 400, body: `${messageOf(error)}\n` };
  }
}

const [QUOTE, BACKSLASH, OPEN_LIST, OPEN_MAP, CLOSE_LIST, CLOSE_MAP] = Buffer.from('"\\[{]}');

/** This runs before parsing, since megabytes of brackets would become hundreds of megabytes of arrays. */
function nestsTooDeep(json: Buffer): boolean {
  let depth = 0;
  let inString = false;
  for (let i = 0; i < json.length && depth <= MAX_DEPTH; i++) {
    const byte = json[i];
    if (byte === QUOTE) inString = !inString;
    else if (inString) i += byte === BACKSLASH ? 1 : 0;
    else if (byte === OPEN_LIST || byte === OPEN_MAP) depth++;
    else if (byte === CLOSE_LIST || byte === CLOSE_MAP) depth--;
  }
  return depth > MAX_DEPTH;
}
