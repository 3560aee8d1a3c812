import { hash } from 'node:crypto';
import type { z } from 'zod';
import { joinShared } from '../runtime/abort.js';
import { endpointOf, regionOf, type Endpoint } from './catalog.js';
import type { CloudConfig } from './config.js';
import { OpenStackError } from './errors.js';
import type { Connections } from './http.js';
import { Keystone, type Token, type User } from './keystone.js';
import { listAllPages, pageSchema } from './paging.js';
import { redact } from './redact.js';
import { PROJECT_NAMES, type Api, type Service } from './services.js';
import { Transport, type Call, type Message, type TransportOptions } from './transport.js';
import { highestVersion, versionHeaders, versionsSchema } from './versions.js';

export type { Call, Service };

/** Keystone's own limit for an id or a region. They end up in objects and in the labels of metrics. */
const MAX_IDENTIFIER_LENGTH = 255;

const WORKLOAD_SERVICES: Service[] = ['compute', 'network', 'volume', 'load-balancer'];

/** An array repeats its key. */
export type Query = Record<string, string | number | boolean | readonly string[] | undefined>;

export interface Request {
  service: Api;
  /** For metrics and logs, such as `server_get`. */
  operation: string;
  /** The default is GET. */
  method?: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** For a POST that changes nothing. */
  onlyReads?: boolean;
  /** Segments below the versioned root, not yet encoded. */
  path: readonly string[];
  query?: Query;
  body?: unknown;
  /** The minor version, such as 52 for Nova's 2.52. */
  microversion?: number;
  /** More text to keep out of errors. */
  secrets?: readonly string[];
}

export interface Identity {
  projectId: string;
  projectName: string;
  region: string;
  userId: string;
  /**
   * It is equal for two logins only if the same Keystone has given them the same rights in the same project, and they
   * reach the same services. A project that the credentials merely name plays no part in it.
   */
  scope: string;
}

/** One project in one region: a login, its catalogue, and requests to any of its services. */
export class Session {
  /** It holds the secret. */
  readonly config: CloudConfig;
  readonly connections: Connections;
  readonly #options: TransportOptions;
  readonly #transport: Transport;
  readonly #keystone: Keystone;
  readonly #closing = new AbortController();
  readonly #endpoints = new WeakMap<object, Partial<Record<Service, Endpoint>>>();
  readonly #identities = new WeakMap<Token, Identity>();
  #nova: { version?: number } = {};
  #novaDiscovery?: Promise<number>;

  constructor(config: CloudConfig, options: TransportOptions) {
    this.config = config;
    this.connections = options.connections;
    this.#options = options;
    this.#transport = new Transport(options);
    this.#keystone = new Keystone(config, this.#transport, options.clock, this.#closing.signal);
  }

  /** When the cloud last accepted these credentials. */
  get acceptedAt(): number {
    return this.#keystone.acceptedAt;
  }

  /** Whether the next request would have to wait for Keystone. */
  get needsLogin(): boolean {
    return this.#keystone.needsLogin;
  }

  /** That of the latest token. */
  get latestScope(): string | undefined {
    const token = this.#keystone.latest;
    return token && this.#identityOf(token).scope;
  }

  /** Logs in if there is no valid token. */
  async identity(call: Call): Promise<Identity> {
    return this.#identityOf(await this.#keystone.token(call.signal));
  }

  async user(call: Call): Promise<User> {
    return (await this.#keystone.token(call.signal)).user;
  }

  /** Where Keystone is, and those services that a cloud controller or a Cinder driver uses. */
  async workloadUrls(call: Call): Promise<string[]> {
    const urls = [this.config.identityUrl];
    for (const service of WORKLOAD_SERVICES) {
      try {
        urls.push((await this.#endpoint(service, call)).base);
      } catch (error) {
        if (!(error instanceof OpenStackError) || error.kind !== 'noService') throw error;
      }
    }
    return urls;
  }

  /** Keeps Nova's highest microversion in `nova`, so that only one of the logins that share it has to ask. */
  shareNovaVersion(nova: { version?: number }): void {
    this.#nova = nova;
  }

  /** The minor of Nova's highest microversion: 93 for 2.93. */
  async novaVersion(call: Call): Promise<number> {
    const nova = this.#nova;
    if (nova.version !== undefined) return nova.version;
    this.#novaDiscovery ??= this.#discoverNovaVersion().finally(() => (this.#novaDiscovery = undefined));
    return (nova.version = await joinShared(this.#novaDiscovery, call.signal));
  }

  async send(request: Request, call: Call): Promise<void> {
    await this.#transport.request(await this.#message(request, call), call);
  }

  async fetch<T>(request: Request, schema: z.ZodType<T>, call: Call): Promise<T> {
    return (await this.#transport.request({ ...(await this.#message(request, call)), schema }, call)).body;
  }

  /**
   * Reads every page of a collection. `startedAt` is the earliest of what our clock, Keystone's and the reply's Date
   * header say, since any of them may be ahead of the clock that stamps the changes.
   */
  async list<T>(
    request: Omit<Request, 'method' | 'body'>,
    key: string,
    item: z.ZodType<T>,
    call: Call,
  ): Promise<{ items: T[]; startedAt: number }> {
    const first = { ...(await this.#message(request, call)), schema: pageSchema(key, item) };
    const byOurClock = this.#options.clock.now();
    const byLogin = byOurClock + (this.#keystone.latest?.clockOffsetMs ?? 0);
    const { items, firstPage } = await listAllPages(first, call, this.#options.tenant, (url, call) =>
      this.#transport.request({ ...first, url }, call),
    );
    const byHeader = Math.floor(Date.parse(firstPage.date ?? '') - firstPage.latencyMs) || byLogin;
    return { items, startedAt: Math.min(byOurClock, byLogin, byHeader) };
  }

  /** Redacts text from a successful reply, such as a server's fault, so that it can go into a condition. */
  redact(text: string, secrets: readonly string[] = []): string {
    return redact(text, [this.config.auth.secret, this.#keystone.latest?.id ?? '', ...secrets]);
  }

  /** Ends a login that is under way. The connections may be shared, so their owner closes them. */
  close(): void {
    this.#closing.abort();
  }

  #identityOf(token: Token): Identity {
    const known = this.#identities.get(token);
    if (known) return known;
    const { identityUrl, verify, cacert, endpoints } = this.config;
    const { projectId, projectName, rights, user } = token;
    const region = regionOf(this.config, token);
    if ([projectId, projectName, region].some(({ length }) => length > MAX_IDENTIFIER_LENGTH)) {
      throw new OpenStackError(
        `Keystone named a project or a region with more than the limit of ${MAX_IDENTIFIER_LENGTH} characters`,
        { service: 'identity', operation: 'token_create', kind: 'unavailable' },
      );
    }
    const scope = hash('sha256', JSON.stringify([identityUrl, verify, cacert, endpoints, projectId, region, rights]));
    const identity = { projectId, projectName, region, userId: user.id, scope };
    this.#identities.set(token, identity);
    return identity;
  }

  async #endpoint(service: Service, call: Call): Promise<Endpoint> {
    const token = await this.#keystone.token(call.signal);
    const endpoints = this.#endpoints.get(token) ?? {};
    this.#endpoints.set(token, endpoints);
    return (endpoints[service] ??= endpointOf(this.config, token, service));
  }

  async #message(request: Request, call: Call): Promise<Omit<Message<never>, 'schema'>> {
    const { service, operation, method = 'GET', body, microversion, secrets = [] } = request;
    const root = service === 'identity' ? this.config.identityUrl : (await this.#endpoint(service, call)).root;
    return {
      service,
      operation,
      method,
      body,
      url: urlOf(root, request),
      headers: microversion === undefined ? undefined : versionHeaders(service, microversion),
      write: method !== 'GET' && !request.onlyReads,
      secrets: [this.config.auth.secret, ...secrets],
      tokens: this.#keystone,
    };
  }

  async #discoverNovaVersion(): Promise<number> {
    const call = { signal: this.#closing.signal };
    const request = { service: 'compute', operation: 'version_list', path: [] } as const;
    const message = { ...(await this.#message(request, call)), schema: versionsSchema };
    const { base } = await this.#endpoint('compute', call);
    return highestVersion(
      async (path) => (await this.#transport.request({ ...message, url: new URL(base + path) }, call)).body,
    );
  }
}

function urlOf(root: string, { service, operation, path, query = {} }: Request): URL {
  // Servers decode %2F and resolve dots before routing, so these would address another resource.
  const unsafe = path.find((segment) => /^\.{0,2}$|\/|\p{Cs}/u.test(segment));
  if (unsafe !== undefined) {
    const message = `${JSON.stringify(unsafe.slice(0, 80))} cannot be a name or id in a request to ${PROJECT_NAMES[service]}`;
    throw new OpenStackError(message, { service, operation, kind: 'invalid' });
  }
  const url = new URL([root, ...path.map(encodeURIComponent)].join('/'));
  const parameters = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((one): [string, string] => [name, String(one)]),
  );
  url.search = new URLSearchParams(parameters).toString();
  return url;
}
