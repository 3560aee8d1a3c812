import retry from 'async-retry';
import type { z } from 'zod';
import { sleep, type Clock } from '../runtime/clock.js';
import { messageOf } from '../runtime/errors.js';
import type { Logger } from '../runtime/log.js';
import type { Priority } from '../runtime/priority.js';
import type { Reservation } from '../runtime/quota.js';
import type { Tenant } from '../runtime/tenant.js';
import { OpenStackError } from './errors.js';
import { exchange, type Connections, type NoReply, type Reply } from './http.js';
import { Limiter, MAX_PAUSE_MS, type Rejection } from './limiter.js';
import { countRequest } from './metrics.js';
import { RateLimiter } from './rate-limiter.js';
import { parseReply, httpError, noReplyError, type RequestSummary } from './replies.js';
import { LOGIN, PROJECT_NAMES, type Api } from './services.js';

const DEFAULT_TIMEOUT_MS = 60_000;
const READ_RETRIES = 2;
const MAX_REFUSALS = 6;

export interface Call {
  signal: AbortSignal;
  priority?: Priority;
  /** Called for each request that is sent, such as each page of a list. */
  onRequest?: () => void;
}

export interface TransportOptions {
  clock: Clock;
  log: Logger;
  /** Other logins may use them too. */
  connections: Connections;
  /** Called just before a write is sent. If it throws, the write is not sent. */
  beforeWrite?: () => void;
  /** The time-out of each request, counted from when it is sent. */
  timeoutMs?: number;
  /** The tenant that is charged for DNS look-ups, replies and the login. CLI commands have none. */
  tenant?: Tenant;
}

export interface TokenSource {
  token(signal: AbortSignal): Promise<{ id: string }>;
  /** Reports a request that has succeeded. */
  accepted(): void;
  /** Reports a 401, and returns whether to retry with another token. `again` is true if this was the retry. */
  refused(id: string, again: boolean): boolean;
}

export interface Message<T> extends RequestSummary {
  method: string;
  headers?: Record<string, string>;
  body?: unknown;
  tokens?: TokenSource;
  /** Without one, the reply's body is ignored. */
  schema?: z.ZodType<T>;
}

export interface Answer<T> {
  body: T;
  headers: Reply['headers'];
  /** The length of the reply. */
  size: number;
  parsedBytes: number;
  latencyMs: number;
}

type Attempt<T> = Answer<T> | { error: OpenStackError; token?: string; repeatable?: boolean };

/** Sends requests to one cloud. It limits their rate, retries them when that is safe, and counts and logs them. */
export class Transport {
  readonly #options: TransportOptions;
  /** The total size of the replies that are being read. */
  readonly #buffered = { bytes: 0 };
  readonly #limiters = new Map<Api, Limiter>();
  readonly #rateLimiters = new Map<string, RateLimiter>();
  /** The memory for the last login's reply, whose catalogue is kept. */
  readonly #tokenMemory: Reservation | undefined;

  constructor(options: TransportOptions) {
    this.#options = options;
    this.#tokenMemory = options.tenant?.reserveForCache();
  }

  request<T>(message: Message<T> & { schema: z.ZodType<T> }, call: Call): Promise<Answer<T>>;
  request(message: Message<unknown>, call: Call): Promise<Answer<unknown>>;
  async request(message: Message<unknown>, call: Call): Promise<Answer<unknown>> {
    const result = message.write ? await this.#sendUntilAccepted(message, call) : await this.#read(message, call);
    if ('error' in result) throw result.error;
    try {
      if (message.operation === LOGIN) this.#tokenMemory?.resize(result.parsedBytes);
    } catch (error) {
      throw noReplyError(message, { cause: 'oversize', detail: messageOf(error), sent: true });
    }
    return result;
  }

  async #read(message: Message<unknown>, call: Call): Promise<Attempt<unknown>> {
    const outcome = await retry(
      async (_, attempt) => {
        // The library's own waits would not follow our clock.
        if (attempt > 1) await sleep(this.#options.clock, 50 * 2 ** attempt * (0.5 + Math.random()), call.signal);
        const result = await this.#sendUntilAccepted(message, call).catch((thrown: unknown) => ({ thrown }));
        if ('error' in result && result.repeatable && attempt <= READ_RETRIES) throw result.error;
        return result;
      },
      { retries: READ_RETRIES, minTimeout: 0, maxTimeout: 0 },
    );
    if ('thrown' in outcome) throw outcome.thrown;
    return outcome;
  }

  /** A 401 or a 429 says that nothing was done, so even a write is sent again. */
  async #sendUntilAccepted(message: Message<unknown>, call: Call): Promise<Attempt<unknown>> {
    let renewed = false;
    for (let refusals = 0; ;) {
      const result = await this.#attempt(message, call, renewed);
      if (!('error' in result)) return result;
      const { kind, status, retryAfterMs = 0 } = result.error;
      if (status === 401 && result.token && message.tokens?.refused(result.token, renewed)) renewed = true;
      else if (kind !== 'rateLimited' || retryAfterMs > MAX_PAUSE_MS || ++refusals >= MAX_REFUSALS) return result;
    }
  }

  async #attempt(message: Message<unknown>, call: Call, renewed: boolean): Promise<Attempt<unknown>> {
    const { beforeWrite, connections, tenant, timeoutMs = DEFAULT_TIMEOUT_MS } = this.#options;
    const { signal, priority = 'normal' } = call;
    const agent = await connections.agent(message.url, tenant).catch((error: unknown) => {
      throw noReplyError(message, { cause: 'connection', detail: String(error), sent: false });
    });
    const slot = await this.#limiterFor(message).acquire(priority, signal);
    if ('denied' in slot) {
      signal.throwIfAborted();
      return { error: limiterError(message, slot) };
    }
    try {
      // The token is fetched only now, because it can expire while the request is queued.
      const token = (await message.tokens?.token(signal))?.id;
      const body = message.body === undefined ? undefined : JSON.stringify(message.body);
      const headers = {
        accept: 'application/json',
        'user-agent': 'capo-ts',
        ...(token && { 'x-auth-token': token }),
        ...(body && { 'content-type': 'application/json' }),
        ...message.headers,
      };
      signal.throwIfAborted();
      call.onRequest?.();
      const start = performance.now();
      const beforeSend = message.write ? beforeWrite : undefined;
      const options = { timeoutMs, signal, buffered: this.#buffered, tenant, beforeSend };
      const reply = await exchange(agent, { method: message.method, url: message.url, headers, body }, options);
      const latencyMs = performance.now() - start;
      const cause = reply.status === undefined ? reply.cause : undefined;
      if (cause === 'aborted' && !message.write) signal.throwIfAborted();

      const result = interpret(token ? { ...message, secrets: [...message.secrets, token] } : message, reply);
      const error = result instanceof OpenStackError ? result : undefined;
      if (error?.kind === 'rateLimited') slot.refused(error.retryAfterMs ?? 1000);
      else if (cause === 'timeout') slot.timedOut();
      // Errors have their own baseline, because a quick error would make normal requests look slow.
      else if (!cause) slot.answered(error ? `${message.operation} failed` : message.operation, latencyMs);
      this.#record(message, { status: reply.status, latencyMs, error, mayBeExpiry: token !== undefined && !renewed });

      if (!(result instanceof OpenStackError)) {
        message.tokens?.accepted();
        return { ...result, latencyMs };
      }
      const repeatable = cause === 'connection' || (result.kind === 'unavailable' && (reply.status ?? 0) >= 500);
      return { error: result, token, repeatable };
    } finally {
      slot.release();
    }
  }

  #limiterFor({ service, url }: RequestSummary): Limiter {
    let limiter = this.#limiters.get(service);
    if (!limiter) {
      const rateLimiter = this.#rateLimiters.get(url.origin) ?? new RateLimiter();
      this.#rateLimiters.set(url.origin, rateLimiter);
      limiter = new Limiter(this.#options.clock, rateLimiter);
      this.#limiters.set(service, limiter);
    }
    return limiter;
  }

  #record(
    { service, operation }: RequestSummary,
    outcome: { status?: number; latencyMs: number; error?: OpenStackError; mayBeExpiry: boolean },
  ): void {
    const { status, latencyMs, error } = outcome;
    const expected =
      error?.kind === 'notFound' || error?.kind === 'conflict' || (status === 401 && outcome.mayBeExpiry);
    countRequest({ service, operation }, { status, latencyMs, failed: error !== undefined && !expected });
    if (!error) return;
    const fields = { service, operation, status, requestId: error.requestId, error: error.message };
    const level = expected ? 'debug' : error.kind === 'rateLimited' ? 'info' : 'warn';
    this.#options.log[level](fields, 'OpenStack request failed');
  }
}

function interpret(
  message: Message<unknown>,
  reply: Reply | NoReply,
): Omit<Answer<unknown>, 'latencyMs'> | OpenStackError {
  if (reply.status === undefined) return noReplyError(message, reply);
  // A service's list of versions comes as 300 Multiple Choices.
  if (reply.status >= 300 && !(reply.status === 300 && message.operation === 'version_list')) {
    return httpError(message, reply);
  }
  const body = message.schema && parseReply(message, reply, message.schema);
  return body instanceof OpenStackError
    ? body
    : { body, headers: reply.headers, size: reply.text.length, parsedBytes: reply.parsedBytes };
}

function limiterError({ service, operation, url, write }: RequestSummary, why: Rejection): OpenStackError {
  const name = `${PROJECT_NAMES[service]} at ${url.origin}`;
  if (why.denied !== 'paused')
    return new OpenStackError(`${name} has stopped answering`, { service, operation, write, kind: 'unavailable' });
  const message = `${name} is limiting our requests and has asked us to wait`;
  return new OpenStackError(message, { service, operation, write, kind: 'rateLimited', retryAfterMs: why.waitMs });
}
