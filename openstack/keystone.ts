import { z } from 'zod';
import { joinShared } from '../runtime/abort.js';
import type { Clock } from '../runtime/clock.js';
import { catalogSchema, type Project } from './catalog.js';
import type { CloudConfig } from './config.js';
import { OpenStackError, type ErrorKind } from './errors.js';
import { logins } from './metrics.js';
import { LOGIN } from './services.js';
import { parseTime } from './time.js';
import type { TokenSource, Transport } from './transport.js';

const RENEW_AHEAD_MS = 5 * 60_000;
const EXPIRY_MARGIN_MS = 30_000;
const RELOGIN_DELAY_MS = 5000;

// Keystone can lock an account after a few bad passwords. An outage carries no such risk.
const BACK_OFF = { rejected: { firstMs: 2000, maxMs: 5 * 60_000 }, error: { firstMs: 250, maxMs: 15_000 } };

const timestampMs = z.string().transform(parseTime).pipe(z.number());

const accessRule = z.object({ service: z.string(), method: z.string(), path: z.string() });

const tokenSchema = z.object({
  token: z.object({
    issued_at: timestampMs.optional(),
    expires_at: timestampMs,
    project: z.object({ id: z.string(), name: z.string() }).optional(),
    user: z.object({ id: z.string().max(255) }).optional(),
    application_credential: z
      .object({ restricted: z.boolean().optional(), access_rules: z.array(accessRule).nullish() })
      .optional(),
    roles: z.array(z.object({ id: z.string().optional(), name: z.string().optional() })).default([]),
    'OS-TRUST:trust': z.object({}).optional(),
    catalog: catalogSchema.default([]),
  }),
});

export interface User {
  id: string;
  /** Whether the login is one that may neither create nor delete application credentials. */
  isRestricted: boolean;
  /** Whether it has the role `manager` or `admin` in the project. */
  isManager: boolean;
}

export interface Token extends Project {
  id: string;
  user: User;
  projectName: string;
  /** Its roles and, if it has any, its access rules, in a fixed order. */
  rights: string[];
  /** This and `usableUntil` are times on our clock. */
  renewAt: number;
  usableUntil: number;
  /** The cloud's clock is at least this far ahead of ours. */
  clockOffsetMs: number;
}

/** One login, shared by every request to every service. */
export class Keystone implements TokenSource {
  /** When the cloud last accepted these credentials, or a token of theirs. */
  acceptedAt = -Infinity;
  readonly #config: CloudConfig;
  readonly #transport: Transport;
  readonly #clock: Clock;
  readonly #closed: AbortSignal;
  #current?: Token;
  #pending?: Promise<Token>;
  #failure?: { error: OpenStackError; count: number; until: number };
  #keepUntil = 0;

  constructor(config: CloudConfig, transport: Transport, clock: Clock, closed: AbortSignal) {
    this.#config = config;
    this.#transport = transport;
    this.#clock = clock;
    this.#closed = closed;
  }

  /** The latest token, valid or not. */
  get latest(): Token | undefined {
    return this.#current;
  }

  /** Whether `token` would have to wait for Keystone. */
  get needsLogin(): boolean {
    const now = this.#clock.now();
    return now >= (this.#current?.usableUntil ?? -Infinity) && now >= (this.#failure?.until ?? -Infinity);
  }

  async token(signal: AbortSignal): Promise<Token> {
    const now = this.#clock.now();
    const usable = this.#current && now < this.#current.usableUntil ? this.#current : undefined;
    if (usable && now < usable.renewAt) return usable;

    if (this.#failure && now < this.#failure.until) {
      if (usable) return usable;
      throw withRetryAfter(this.#failure.error, this.#failure.until - now);
    }
    this.#pending ??= this.#renew().finally(() => (this.#pending = undefined));
    if (!usable) return joinShared(this.#pending, signal);
    // Nobody waits for an early renewal. Its failure is logged, and reported once the token runs out.
    this.#pending.catch(() => undefined);
    return usable;
  }

  accepted(): void {
    this.acceptedAt = this.#clock.now();
  }

  refused(id: string, again: boolean): boolean {
    const now = this.#clock.now();
    // A service that refuses even a new token would otherwise cause a login for each request.
    if (again) this.#keepUntil = now + RELOGIN_DELAY_MS;
    if (id !== this.#current?.id) return !again;
    if (now < this.#keepUntil) return false;
    this.#current.usableUntil = 0;
    return true;
  }

  async #renew(): Promise<Token> {
    try {
      this.#current = await this.#login();
      this.#failure = undefined;
      this.accepted();
      logins.inc({ result: 'success' });
      return this.#current;
    } catch (error) {
      if (!(error instanceof OpenStackError)) throw error;
      const result = error.kind === 'authentication' ? 'rejected' : 'error';
      logins.inc({ result });
      const count = this.#failure?.error.kind === error.kind ? this.#failure.count + 1 : 0;
      const { firstMs, maxMs } = BACK_OFF[result];
      const waitMs = Math.max(error.retryAfterMs ?? 0, Math.min(maxMs, firstMs * 2 ** count));
      this.#failure = { error, count, until: this.#clock.now() + waitMs };
      throw withRetryAfter(error, waitMs);
    }
  }

  async #login(): Promise<Token> {
    const { identityUrl, auth } = this.#config;
    const request = { service: 'identity', operation: LOGIN } as const;
    const fail = (kind: ErrorKind, problem: string): never => {
      throw new OpenStackError(problem, { ...request, kind });
    };
    const message = {
      ...request,
      method: 'POST',
      url: new URL(`${identityUrl}/auth/tokens`),
      body: { auth: auth.request },
      // A login changes nothing, so it is safe to repeat and needs no check of the leader's lease.
      write: false,
      secrets: [auth.secret],
      schema: tokenSchema,
    };
    const { body, headers, latencyMs } = await this.#transport.request(message, { signal: this.#closed });
    const id = headers['x-subject-token'];
    const { project, catalog, issued_at, expires_at, user, roles, application_credential } = body.token;
    if (typeof id !== 'string' || !id) return fail('unavailable', 'Keystone sent no X-Subject-Token; check any proxy');
    if (!project) return fail('authentication', 'Keystone gave a token for no project; set auth.project_id');

    // The cloud's clock may differ from ours, so we use only the token's lifetime and not its expiry time.
    const now = this.#clock.now();
    const issuedAt = issued_at ?? (Date.parse(headers.date ?? '') || now);
    const lifeMs = Math.max(1000, expires_at - issuedAt - latencyMs);
    return {
      id,
      user: {
        id: user?.id ?? '',
        isRestricted: application_credential?.restricted ?? 'OS-TRUST:trust' in body.token,
        isManager: roles.some(({ name }) => name === 'manager' || name === 'admin'),
      },
      projectId: project.id,
      projectName: project.name,
      rights: [...roles, ...(application_credential?.access_rules ?? [])].map((each) => JSON.stringify(each)).sort(),
      catalog,
      renewAt: now + lifeMs - Math.min(RENEW_AHEAD_MS, lifeMs / 2),
      usableUntil: now + lifeMs - Math.min(EXPIRY_MARGIN_MS, lifeMs / 2),
      clockOffsetMs: issuedAt - now,
    };
  }
}

function withRetryAfter(error: OpenStackError, retryAfterMs: number): OpenStackError {
  const { service, operation, kind, status, requestId } = error;
  const details = { service, operation, kind, status, requestId, retryAfterMs };
  return new OpenStackError(`login failed: ${error.message}`, details);
}
