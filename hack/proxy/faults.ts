import { once } from 'node:events';
import { sleep, type Clock } from '../../runtime/clock.js';
import { errorReply } from './errors.js';
import type { Reply, Request } from './exchange.js';

export interface FaultContext {
  /** Passes the request on: to the next rule that matches, and in the end to the server. */
  forward: () => Promise<Reply | undefined>;
  clock: Clock;
  /** Aborts when the client hangs up. */
  gone: AbortSignal;
  /** Aborts when the server stops. */
  stopped: AbortSignal;
}

/** Decides what becomes of a request. Undefined resets the connection. */
export type Fault = (request: Request, context: FaultContext) => Promise<Reply | undefined> | Reply | undefined;

function failure({ service }: Request, status: number | undefined): Reply | undefined {
  return status === undefined ? undefined : errorReply(service, status, 'Injected fault.');
}

/** Answers with an error in the service's own format, and applies nothing. */
export function refuse(
  status = 503,
  { message = 'Injected fault.', type, retryAfter }: { message?: string; type?: string; retryAfter?: number } = {},
): Fault {
  return ({ service }) => {
    const answer = errorReply(service, status, message, type);
    return retryAfter === undefined
      ? answer
      : { ...answer, headers: { ...answer.headers, 'retry-after': `${retryAfter}` } };
  };
}

/** Answers with exactly this, and applies nothing. */
export function reply(answer: Reply): Fault {
  return () => answer;
}

/** Applies the request, then answers with `status` or, without one, resets the connection. */
export function loseReply(status?: number): Fault {
  return async (request, { forward }) => {
    await forward();
    return failure(request, status);
  };
}

/** Fails at once as `loseReply` does, and applies the request `ms` later. */
export function applyLate(ms: number, status?: number): Fault {
  return (request, { forward, clock, stopped }) => {
    void sleep(clock, ms, stopped).then(() => (stopped.aborted ? undefined : forward()));
    return failure(request, status);
  };
}

/** Never answers, and applies nothing. */
export function hang(): Fault {
  return async (_request, { gone }) => {
    if (!gone.aborted) await once(gone, 'abort');
    return undefined;
  };
}

/** Passes the request on after `wait`: milliseconds, or a promise that the test settles. */
export function delay(wait: number | Promise<unknown>): Fault {
  return async (_request, { forward, clock, stopped }) => {
    await (typeof wait === 'number' ? sleep(clock, wait, stopped) : wait);
    return forward();
  };
}

/** Lets `limit` requests to each service through in any `windowMs`, and answers the rest with 429 and Retry-After. */
export function rateLimit(limit: number, windowMs = 1000): Fault {
  const admitted = new Map<string, number[]>();
  return (request, context) => {
    const now = context.clock.now();
    const times = admitted.get(request.service) ?? [];
    admitted.set(request.service, times);
    while ((times[0] ?? now) <= now - windowMs) times.shift();
    if (times.length < limit) {
      times.push(now);
      return context.forward();
    }
    const retryAfter = Math.ceil(((times[0] ?? now) + windowMs - now) / 1000);
    return refuse(429, { message: 'Too many requests.', retryAfter })(request, context);
  };
}
