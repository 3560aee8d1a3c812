import { Agent, request } from 'undici';
import { parse } from 'yaml';
import { z } from 'zod';
import { loadLocalCloud } from '../../cli/shared/local-cloud.js';
import { readCloudConfig, type CloudConfig } from '../../openstack/config.js';

// The tests look at the cloud through this client, and not through ours, so that they share none of its faults.

const entrySchema = z.record(z.string(), z.unknown());

/** One entry of a clouds.yaml, and the certificates to trust. */
export interface Account {
  entry: z.infer<typeof entrySchema>;
  cacert?: string;
}

export function accountIn(cloudsYaml: string, name: string, cacert?: string): Account {
  const { clouds } = z.object({ clouds: z.record(z.string(), z.unknown()) }).parse(parse(cloudsYaml));
  if (!clouds[name]) throw new Error(`clouds.yaml has no cloud "${name}", only ${Object.keys(clouds).join(', ')}`);
  return { entry: entrySchema.parse(clouds[name]), cacert };
}

/** A cloud of the user's own clouds.yaml. */
export async function localAccount(name: string): Promise<Account> {
  const { cloudsYaml, cloudName, cacert } = await loadLocalCloud(name);
  return accountIn(cloudsYaml, cloudName, cacert);
}

/** The content of a credentials Secret whose cloud is called `openstack`. */
export function secretData({ entry, cacert }: Account): { 'clouds.yaml': string; cacert?: string } {
  return { 'clouds.yaml': JSON.stringify({ clouds: { openstack: entry } }), cacert };
}

const VERSIONS = {
  identity: '/v3',
  compute: '/v2.1',
  network: '/v2.0',
  image: '/v2',
  volume: '/v3',
  'load-balancer': '/v2',
};
export type Service = keyof typeof VERSIONS;

export interface RequestOptions {
  /** Sent as JSON, unless it is a Buffer. */
  body?: unknown;
  headers?: Record<string, string>;
  /** The minor version of Nova (by default 60, which shows tags) or of Cinder (27, which has attachments). */
  microversion?: number;
}

export interface Answer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** Parsed, if it is JSON. */
  body: unknown;
}

const identified = z.looseObject({ id: z.string() });
export type CloudResource = z.infer<typeof identified>;

const endpoint = z.object({ interface: z.string(), region_id: z.string().nullish(), url: z.string() });
const tokenSchema = z.object({
  project: identified,
  user: identified,
  catalog: z.array(z.object({ type: z.string(), endpoints: z.array(endpoint) })),
});
type Login = z.infer<typeof tokenSchema> & { token: string };

function versioned(url: string, service: Service): string {
  const root = url.replace(/\/+$/, '');
  return /\/v\d[\d.]*(\/|$)/.test(new URL(root).pathname) ? root : root + VERSIONS[service];
}

function versionHeader(service: Service, minor: number | undefined): Record<string, string> {
  if (service === 'compute') return { 'x-openstack-nova-api-version': `2.${minor ?? 60}` };
  return service === 'volume' ? { 'openstack-api-version': `volume 3.${minor ?? 27}` } : {};
}

async function send(config: CloudConfig, method: string, url: string, options: RequestOptions): Promise<Answer> {
  const dispatcher = new Agent({ connect: { ca: config.cacert, rejectUnauthorized: config.verify } });
  try {
    const json = options.body !== undefined && !Buffer.isBuffer(options.body);
    const answer = await request(url, {
      dispatcher,
      method,
      body: Buffer.isBuffer(options.body) ? options.body : JSON.stringify(options.body),
      headers: { 'user-agent': 'capo-ts-lab', ...(json && { 'content-type': 'application/json' }), ...options.headers },
    });
    const text = await answer.body.text();
    const isJson = text !== '' && String(answer.headers['content-type']).includes('json');
    return { status: answer.statusCode, headers: answer.headers, body: isJson ? JSON.parse(text) : text };
  } finally {
    await dispatcher.destroy();
  }
}

function successful({ status, body }: Answer, what: string): unknown {
  if (status >= 300) throw new Error(`${what} answered ${status}: ${JSON.stringify(body)}`);
  return body;
}

async function logIn(config: CloudConfig): Promise<Login> {
  const url = `${config.identityUrl}/auth/tokens`;
  const answer = await send(config, 'POST', url, { body: { auth: config.auth.request } });
  const { token } = z.object({ token: tokenSchema }).parse(successful(answer, `POST ${url}`));
  return { ...token, token: String(answer.headers['x-subject-token']) };
}

const field = (body: unknown, key: string): unknown => z.record(z.string(), z.unknown()).parse(body)[key];

/** Plain HTTP requests to a cloud. A path starts below the service's versioned root: `/servers/detail`. */
export class OpenStackApi {
  constructor(
    readonly account: Account,
    private readonly config: CloudConfig,
    private login: Login,
  ) {}

  get projectId(): string {
    return this.login.project.id;
  }

  get userId(): string {
    return this.login.user.id;
  }

  /** The versioned root of a service, if the cloud has it. */
  root(service: Service): string | undefined {
    const { identityUrl, region, endpoints } = this.config;
    if (service === 'identity') return identityUrl;
    const choice = endpoints[service];
    const found = this.login.catalog
      .filter(({ type }) => choice.types.includes(type))
      .flatMap((entry) => entry.endpoints)
      .find((each) => each.interface === choice.interface && (!region || each.region_id === region));
    const url = choice.override ?? found?.url;
    return url && versioned(url, service);
  }

  /** Any answer, errors too. Only a 401 is acted on, with one new login. */
  async request(service: Service, method: string, path: string, options: RequestOptions = {}): Promise<Answer> {
    const root = this.root(service);
    if (!root) throw new Error(`the catalogue has no ${service} service`);
    const version = versionHeader(service, options.microversion);
    const attempt = (): Promise<Answer> =>
      send(this.config, method, root + path, {
        body: options.body,
        headers: { 'x-auth-token': this.login.token, ...version, ...options.headers },
      });
    const answer = await attempt();
    if (answer.status !== 401) return answer;
    this.login = await logIn(this.config);
    return attempt();
  }

  async get(service: Service, path: string): Promise<unknown> {
    return successful(await this.request(service, 'GET', path), `GET ${path}`);
  }

  async post(service: Service, path: string, body: unknown): Promise<unknown> {
    return successful(await this.request(service, 'POST', path, { body }), `POST ${path}`);
  }

  async put(service: Service, path: string, body?: unknown): Promise<unknown> {
    return successful(await this.request(service, 'PUT', path, { body }), `PUT ${path}`);
  }

  /** What is already gone counts as removed. */
  async remove(service: Service, path: string): Promise<void> {
    const answer = await this.request(service, 'DELETE', path);
    if (answer.status !== 404) successful(answer, `DELETE ${path}`);
  }

  /** Posts `{ [kind]: fields }` and unwraps the answer. */
  async create(service: Service, path: string, kind: string, fields: object): Promise<CloudResource> {
    return identified.parse(field(await this.post(service, path, { [kind]: fields }), kind));
  }

  /** The items under `key`, from every page. */
  async list(service: Service, path: string, key: string): Promise<CloudResource[]> {
    const items: CloudResource[] = [];
    const links = z.array(z.object({ rel: z.string(), href: z.string() })).default([]);
    for (let page = path; ; ) {
      const body = await this.get(service, page);
      const listed = z.array(identified).parse(field(body, key));
      items.push(...listed);
      const next = links.parse(field(body, `${key}_links`)).find(({ rel }) => rel === 'next');
      if (!next || listed.length === 0) return items;
      page = path.replace(/\?.*/, '') + new URL(next.href).search;
    }
  }
}

export async function signIn(account: Account): Promise<OpenStackApi> {
  const { 'clouds.yaml': cloudsYaml, cacert } = secretData(account);
  const config = readCloudConfig({ cloudsYaml, cloudName: 'openstack', cacert });
  return new OpenStackApi(account, config, await logIn(config));
}
