import type { z } from 'zod';
import { isObject, parseJson } from '../runtime/json.js';
import { OpenStackError, type ErrorKind } from './errors.js';
import type { NoReply, Reply } from './http.js';
import { redact } from './redact.js';
import { LOGIN, PROJECT_NAMES, type Api } from './services.js';

/** The facts about a request that its errors need. */
export interface RequestSummary {
  service: Api;
  operation: string;
  url: URL;
  write: boolean;
  secrets: readonly string[];
}

const MAX_RETRY_AFTER_MS = 15 * 60_000;

/** A reply with a million wrong values would otherwise make a million issues, of which we report one. */
export const FIRST_ISSUE_ONLY: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

// Glance is missing because its errors are HTML.
const NOT_FOUND_KEYS = {
  identity: 'error',
  compute: 'itemNotFound',
  volume: 'itemNotFound',
  network: 'NeutronError',
  'load-balancer': 'faultstring',
};

/** The error for a reply that is not a success. */
export function httpError({ service, operation, url, write, secrets }: RequestSummary, reply: Reply): OpenStackError {
  const { status } = reply;
  const body = parseJson(reply.text);
  const fault = faultIn(body);
  const requestId = requestIdOf(reply);
  const faultText = typeof fault.message === 'string' ? fault.message : body === undefined ? reply.text : '';
  const type = typeof fault.type === 'string' && /^[A-Za-z]{1,80}$/.test(fault.type) ? fault.type : undefined;
  const retryAfterMs = retryAfter(reply, fault.retryAfter);

  // A 404 means "gone", which releases finalizers, so a 404 from a proxy must not count as one.
  const own =
    service === 'image'
      ? requestId !== undefined || faultText.includes('No image found')
      : isObject(body) && NOT_FOUND_KEYS[service] in body;
  // This is how Neutron answers for a resource that exists, but that its policy does not let the user read.
  const isHidden = service === 'network' && status === 404 && isObject(body) && body.type === 'HTTPNotFound';
  const ofOthers = isHidden ? 'forbidden' : 'unavailable';
  const kind = status === 404 && !own ? ofOthers : kindOf(operation, status, { faultText, type, retryAfterMs });

  const name = PROJECT_NAMES[service];
  const isPage = body === undefined || service === 'image';
  const stable = faultText.replace(/\s?\(?(Request-ID: )?req-[\da-f-]{36}\)?/g, '');
  const reason = redact(isPage ? withoutMarkup(stable, secrets) : stable, secrets);
  let message = `${name} answered ${status}${reason && `: ${reason}`}`;
  if (status < 400) message = `${name} at ${url.origin} answered ${status}, and redirects are not followed`;
  if (status === 404 && !own)
    message = `${url.origin} answered 404, but not as ${name} does; check the address and any proxy`;
  if (isHidden) message = `${name}'s policy does not let this user read the resource`;

  const ambiguous = write && (status === 408 || (status >= 500 && status !== 501));
  const answer = { status, type, requestId, retryAfterMs };
  return new OpenStackError(message, { service, operation, kind, write, ambiguous, ...answer });
}

/** The error for a request that got no whole reply. */
export function noReplyError(
  { service, operation, url, write, secrets }: RequestSummary,
  { detail, sent }: NoReply,
): OpenStackError {
  const hint = /certificate/.test(detail) ? `; if its CA is private, put that in the Secret's "cacert" key` : '';
  // OpenSSL's messages start with the address of a thread.
  const reason = redact(detail.replace(/\b[\dA-F]{16}:error:/, ''), secrets);
  const message = `${PROJECT_NAMES[service]} at ${url.origin}: ${reason}${hint}`;
  return new OpenStackError(message, { service, operation, kind: 'unavailable', write, ambiguous: write && sent });
}

/** The body of a successful reply, or the error that says why it cannot be used. */
export function parseReply<T>(request: RequestSummary, reply: Reply, schema: z.ZodType<T>): T | OpenStackError {
  const body = parseJson(reply.text);
  const result = body === undefined ? undefined : schema.safeParse(body, FIRST_ISSUE_ONLY);
  if (result?.success) return result.data;

  const { service, operation, url, write, secrets } = request;
  const issue = result?.error.issues[0];
  const problem = issue
    ? `an unexpected body (${redact(`${issue.path.join('.') || 'top level'}: ${issue.message}`, secrets)})`
    : 'something other than JSON; check the address and any proxy';
  const message = `${PROJECT_NAMES[service]} at ${url.origin} answered with ${problem}`;
  const answer = { status: reply.status, requestId: requestIdOf(reply) };
  return new OpenStackError(message, { service, operation, kind: 'unavailable', write, ambiguous: write, ...answer });
}

function kindOf(
  operation: string,
  status: number,
  { faultText, type, retryAfterMs }: { faultText: string; type?: string; retryAfterMs?: number },
): ErrorKind {
  if (status === 429 || status === 498) return 'rateLimited';
  if (operation === LOGIN && [400, 401, 403, 404].includes(status)) return 'authentication';
  const overQuota = /quota|limit ?exceeded|maximum number of/i.test(faultText) && !/policy/i.test(faultText);
  if (type === 'OverQuota' || (overQuota && (status === 403 || status === 413))) return 'quota';
  if (status === 413 && retryAfterMs) return 'rateLimited';
  if (status === 401) return 'authentication';
  if (status === 403) return 'forbidden';
  if (status === 404) return 'notFound';
  if (status === 409 || status === 412) return 'conflict';
  if (status === 406 || status === 501) return 'unsupported';
  return status >= 400 && status < 500 && status !== 407 && status !== 408 ? 'invalid' : 'unavailable';
}

/** Each service wraps its message differently: at the top level, or under one key that names the error. */
function faultIn(body: unknown): Record<string, unknown> {
  if (!isObject(body)) return {};
  const wrapped = Object.values(body).filter(isObject);
  const message = body.faultstring ?? body.NeutronError ?? body.error;
  return [body, ...wrapped].find((fault) => typeof fault.message === 'string') ?? { message };
}

function retryAfter({ headers }: Reply, inBody: unknown): number | undefined {
  const value = headers['retry-after'] ?? headers['x-ratelimit-reset'] ?? inBody;
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const seconds = Number(value);
  const timeMs = Number.isNaN(seconds) ? Date.parse(String(value)) : seconds * 1000;
  // A date, or a number this large, is a time on the server's clock and not a delay.
  const ms = timeMs > 1e12 ? timeMs - Date.parse(headers.date ?? '') : timeMs;
  return ms > 0 ? Math.min(ms, MAX_RETRY_AFTER_MS) : undefined;
}

function requestIdOf({ headers }: Reply): string | undefined {
  return /req-[\w-]{1,64}/.exec(String(headers['x-openstack-request-id'] ?? headers['x-compute-request-id']))?.[0];
}

function withoutMarkup(page: string, secrets: readonly string[]): string {
  // A secret echoed unescaped may itself look like a tag.
  const text = secrets.reduce(
    (rest, secret) => (secret.includes('<') ? rest.replaceAll(secret, '[redacted]') : rest),
    page,
  );
  return text
    .slice(0, 16_384)
    .replace(/<(head|style|script)\b[^]*?<\/\1>/gi, ' ')
    .replace(/<[a-z!/][^<>]*>/gi, ' ');
}
