import { stringify } from 'yaml';
import { sleep, systemClock, type Clock } from '../../runtime/clock.js';
import { locateInCloud } from '../proxy/cloud-paths.js';
import { serve, type Served } from '../proxy/serve.js';
import type { Traffic } from '../proxy/traffic.js';
import { createCertificate } from './certificate.js';
import { dispatch, services, type World } from './dispatch.js';
import { addImage } from './glance/images.js';
import type { Image, ImageInput } from './glance/model.js';
import { Identity, newId, type ApplicationCredential, type User } from './keystone/identity.js';
import { projectOf } from './keystone/tokens.js';
import { createGroup } from './neutron/groups.js';
import { addFlavor, addKeyPair, type FlavorInput } from './nova/catalog.js';
import { migrate, schedule, setHostDown, setState } from './nova/lifecycle.js';
import type { Flavor, Server } from './nova/model.js';
import { Region } from './region.js';
import { resourcesOf, type Resource } from './resources.js';
import { defaultSettings, type Release, type Settings } from './settings.js';

export interface CloudOptions extends Partial<Settings> {
  /** Whose defaults the settings start from. 2026.2 unless given. */
  release?: Release;
  clock?: Clock;
  /** The address to listen on. 127.0.0.1 unless given. */
  host?: string;
  /** Any free one by default. */
  port?: number;
  /** Serves HTTPS, with a certificate from a CA of its own. */
  tls?: boolean;
  /** The first is the default. */
  regions?: string[];
}

/** A project, with a user and an application credential that can work in it. */
export interface Tenant {
  id: string;
  name: string;
  user: User;
  credential: ApplicationCredential;
}

interface DirectOptions {
  project?: string;
  region?: string;
  microversion?: number;
}

function missing(what: string): never {
  throw new Error(`The simulated cloud has no ${what}.`);
}

/** A running simulated OpenStack, and the controls that no real one has. */
export class Cloud {
  readonly authUrl: string;
  readonly settings: Settings;
  readonly identity: Identity;
  readonly traffic: Traffic;
  /** The default region's resources. */
  readonly state: Region;
  readonly #tenants = new Map<string, Tenant>();

  constructor(
    private readonly world: World,
    private readonly served: Served,
    /** PEM, when it serves HTTPS. */
    readonly caCert: string | undefined,
  ) {
    this.authUrl = `${served.url}/identity/v3`;
    this.settings = world.settings;
    this.identity = world.identity;
    this.traffic = served.traffic;
    this.state = [...world.regions.values()][0] ?? missing('region');
    this.addProject('admin', ['admin']);
    this.addProject('demo');
    for (const region of world.regions.keys()) seed(this, region);
  }

  region(name = this.state.name): Region {
    return this.world.regions.get(name) ?? missing(`region ${name}`);
  }

  /** A project without quotas, whose user has the key pair `demo` in every region. */
  addProject(name: string, roles = ['member', this.settings.loadBalancerRole]): Tenant {
    const project = this.identity.addProject(name);
    const user = this.identity.addUser(name, `password-${newId()}`);
    for (const role of roles) this.identity.grant(user, project, role);
    const secret = `secret-${newId()}`;
    const credential = this.identity.addCredential({ name, secret, user, project, expiresAt: Infinity });
    for (const region of this.world.regions.values()) addKeyPair(region, user.id, 'demo');
    const tenant = { ...project, user, credential };
    this.#tenants.set(name, tenant);
    return tenant;
  }

  project(name = 'demo'): Tenant {
    return this.#tenants.get(name) ?? missing(`project ${name}`);
  }

  /** The entries `<project>`, with a password, and `<project>-appcred`, for these projects or for all. */
  cloudsYaml(projects = [...this.#tenants.keys()]): string {
    const clouds: Record<string, object> = {};
    for (const { name, user, credential } of projects.map((project) => this.project(project))) {
      const domains = { user_domain_name: 'Default', project_domain_name: 'Default' };
      clouds[name] = this.#entry('password', {
        username: name,
        password: user.password,
        project_name: name,
        ...domains,
      });
      clouds[`${name}-appcred`] = this.#entryOf(credential);
    }
    return stringify({ clouds });
  }

  /** Another application credential for a project, with a clouds.yaml whose entry has the project's name. */
  addCredential(project: string, fields: Partial<Omit<ApplicationCredential, 'id'>> = {}) {
    const { id, name, user } = this.project(project);
    const defaults = { name: newId(), secret: `secret-${newId()}`, user, project: { id, name }, expiresAt: Infinity };
    const credential = this.identity.addCredential({ ...defaults, ...fields });
    return { credential, cloudsYaml: stringify({ clouds: { [name]: this.#entryOf(credential) } }) };
  }

  /** Everything that a project holds, in all regions, but for what Neutron makes and removes by itself. */
  resources(project = 'demo'): Resource[] {
    const id = this.#projectId(project);
    return [...this.world.regions.values()].flatMap((region) => resourcesOf(region, id));
  }

  /**
   * Calls the API as another user of the project would, but at once, past the faults and the log. Returns a copy of
   * the reply's body, and throws if it is refused.
   */
  call(service: string, method: string, url: string, body?: unknown, options: DirectOptions = {}): unknown {
    const { id, user } = this.project(options.project);
    const [path = '', search] = url.split('?');
    const call = {
      region: this.region(options.region),
      projectId: id,
      userId: user.id,
      admin: user.roles.get(id)?.has('admin') ?? false,
      query: new URLSearchParams(search),
      body,
      microversion: options.microversion ?? this.settings.maxMicroversion,
      link: path,
    };
    return structuredClone((services.get(service) ?? missing(`service ${service}`)).route(call, method, path).body);
  }

  addImage(input: ImageInput, region?: string): Image {
    return addImage(this.region(region), this.project('admin').id, { visibility: 'public', ...input });
  }

  addFlavor(input: FlavorInput, region?: string): Flavor {
    return addFlavor(this.region(region), input);
  }

  /** Starts a live migration, within the zone unless `host` says otherwise. Returns the host that it will end on. */
  migrate(serverId: string, host?: string): string {
    const [region, server] = this.#server(serverId);
    if (host !== undefined && !region.hosts.has(host)) missing(`host ${host}`);
    const target =
      host ?? schedule(region, server, server.availability_zone) ?? missing(`other host for server ${serverId}`);
    migrate(region, server, target);
    return target;
  }

  /** `fault` is Nova's text for an ERROR. */
  setServerState(serverId: string, status: string, fault?: string): void {
    setState(...this.#server(serverId), status, fault);
  }

  /** Kills a hypervisor, or revives it. Nova notices after `serviceDownMs`. */
  setHostDown(host: string, down = true, region?: string): void {
    if (!this.region(region).hosts.has(host)) missing(`host ${host}`);
    setHostDown(this.region(region), host, down);
  }

  setCellDown(zone: string, down = true, region?: string): void {
    const { downCells } = this.region(region);
    if (down) downCells.add(zone);
    else downCells.delete(zone);
  }

  /** By each service's own names, such as `instances`, `port`, `volumes`, `load_balancer`. -1 lifts a limit. */
  setQuota(project: string, limits: Record<string, number>, region?: string): void {
    Object.assign(this.region(region).account(this.#projectId(project)).quota, limits);
  }

  /** Ends the tokens issued so far, for one project or for all, sooner than their holders were told. */
  revokeTokens(project?: string): void {
    const id = project === undefined ? undefined : this.#projectId(project);
    for (const token of this.identity.tokens.values()) {
      if (id === undefined || token.project?.id === id) token.expiresAt = 0;
    }
  }

  /** Deletes the application credential behind `<project>-appcred`, and with it its tokens. */
  deleteCredential(project = 'demo'): void {
    this.identity.credentials.delete(this.project(project).credential.id);
  }

  async stop(): Promise<void> {
    await this.served.stop();
    for (const region of this.world.regions.values()) region.stop();
  }

  #entry(auth_type: string, auth: object): object {
    const where = { region_name: this.state.name, interface: 'public', identity_api_version: 3 };
    return { auth_type, auth: { auth_url: this.authUrl, ...auth }, ...where };
  }

  #entryOf({ id, secret }: ApplicationCredential): object {
    return this.#entry('v3applicationcredential', {
      application_credential_id: id,
      application_credential_secret: secret,
    });
  }

  /** Takes a name or an id, and knows the projects that were made through Keystone too. */
  #projectId(project: string): string {
    const found = [...this.identity.projects.values()].find(({ id, name }) => id === project || name === project);
    return found?.id ?? missing(`project ${project}`);
  }

  #server(id: string): [Region, Server] {
    for (const region of this.world.regions.values()) {
      const server = region.servers.get(id);
      if (server) return [region, server];
    }
    return missing(`server ${id}`);
  }
}

export async function startCloud(options: CloudOptions = {}): Promise<Cloud> {
  const { release, clock = systemClock, host, port, tls, regions: names = ['RegionOne'], ...chosen } = options;
  const settings = { ...defaultSettings(release), ...chosen };
  const regions = new Map(names.map((name) => [name, new Region(name, clock, settings)]));
  const identity = new Identity(clock, ({ id }) => {
    for (const region of regions.values()) {
      createGroup({ region, projectId: id }, { name: 'default', description: 'Default security group' });
    }
  });
  const world: World = { origin: '', settings, identity, regions };
  const certificate = tls ? await createCertificate(host) : undefined;
  const served = await serve({
    clock,
    host,
    port,
    tls: certificate && { cert: certificate.cert, key: certificate.key },
    locate: locateInCloud,
    projectOf: (request) => projectOf(identity, request),
    async answer(request, stopped) {
      if (settings.latencyMs > 0) await sleep(clock, settings.latencyMs, stopped);
      stopped.throwIfAborted();
      return dispatch(world, request);
    },
  });
  world.origin = served.url;
  return new Cloud(world, served, certificate?.ca);
}

/** Gives a region what the OpenStack lab has. */
function seed(cloud: Cloud, name: string): void {
  const region = cloud.region(name);
  for (const zone of ['az1', 'az2', 'az3']) {
    for (const number of [1, 2]) region.hosts.set(`${zone}-host${number}`, zone);
  }
  cloud.addImage({ name: 'ubuntu-24.04', tags: ['lab'] }, name);
  cloud.addFlavor({ name: 'm1.small', vcpus: 1, ram: 2048, disk: 20 }, name);
  cloud.addFlavor({ name: 'm1.medium', vcpus: 2, ram: 4096, disk: 40 }, name);

  const asAdmin = { project: 'admin', region: name };
  cloud.call('network', 'POST', '/networks', { network: { name: 'public', 'router:external': true } }, asAdmin);
  const network_id = region.networks.all()[0]?.id;
  const subnet = { name: 'public', network_id, ip_version: 4, cidr: cloud.settings.externalCidr, enable_dhcp: false };
  cloud.call('network', 'POST', '/subnets', { subnet }, asAdmin);
}
