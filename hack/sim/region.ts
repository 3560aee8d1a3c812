import type { Clock } from '../../runtime/clock.js';
import type { Attachment, Snapshot, Volume } from './cinder/model.js';
import type { Image } from './glance/model.js';
import type { AddressPool } from './neutron/addresses.js';
import type { FloatingIP, Network, Port, Router, Rule, SecurityGroup, Subnet, Trunk } from './neutron/model.js';
import type { Flavor, KeyPair, Server, ServerGroup } from './nova/model.js';
import type { Listener, LoadBalancer, Member, Monitor, MonitorMapping, Pool } from './octavia/model.js';
import type { Settings } from './settings.js';
import { Table } from './table.js';

/** The key under which the project_id index also holds what every project sees. */
export const EVERYONE = '*';

const viewers = (owner: string, network?: Network): string[] =>
  network?.shared || network?.['router:external'] ? [owner, EVERYONE] : [owner];

/** What a project has in one region besides its resources. */
interface Account {
  /** By each service's own names, such as `instances`, `port`, `gigabytes`, `load_balancer`. Absent is unlimited. */
  quota: Record<string, number>;
  cores: number;
  ram: number;
  gigabytes: number;
  /** Every change to a server, oldest first, so that `changes-since` reads only the tail. */
  changes: { at: number; server: Server }[];
}

/** Everything that one region holds. */
export class Region {
  readonly servers = new Table<Server>({ name: (s) => s.name, host: (s) => s.host, group: (s) => s.group });
  readonly deletedServers = new Table<Server>();
  readonly serverGroups = new Table<ServerGroup>();
  readonly flavors = new Table<Flavor>();
  readonly keyPairs = new Table<KeyPair>({ user_id: (k) => k.user_id });
  readonly images = new Table<Image>();
  readonly volumes = new Table<Volume>({ name: (v) => v.name });
  readonly attachments = new Table<Attachment>({ volume_id: (a) => a.volume_id, instance: (a) => a.instance });
  readonly snapshots = new Table<Snapshot>({ volume_id: (s) => s.volume_id });

  readonly networks = new Table<Network>({ project_id: (n) => viewers(n.project_id, n) });
  readonly subnets = new Table<Subnet>({
    project_id: (s) => viewers(s.project_id, this.networks.get(s.network_id)),
    network_id: (s) => s.network_id,
  });
  readonly routers = new Table<Router>();
  readonly ports = new Table<Port>({
    name: (p) => p.name,
    description: (p) => p.description,
    network_id: (p) => p.network_id,
    device_id: (p) => p.device_id,
    mac_address: (p) => p.mac_address,
    security_groups: (p) => p.security_groups,
    subnet: (p) => p.fixed_ips.map((ip) => ip.subnet_id),
  });
  readonly trunks = new Table<Trunk>({ port_id: (t) => t.port_id, subport: (t) => t.sub_ports.map((s) => s.port_id) });
  readonly securityGroups = new Table<SecurityGroup>({ default: (g) => (g.name === 'default' ? g.project_id : null) });
  readonly rules = new Table<Rule>({
    security_group_id: (r) => r.security_group_id,
    remote_group_id: (r) => r.remote_group_id,
  });
  readonly floatingIPs = new Table<FloatingIP>({
    description: (f) => f.description,
    floating_ip_address: (f) => f.floating_ip_address,
    port_id: (f) => f.port_id,
    router_id: (f) => f.router_id,
  });
  /** By subnet id. */
  readonly addressPools = new Map<string, AddressPool>();

  readonly loadBalancers = new Table<LoadBalancer>();
  readonly listeners = new Table<Listener>({ loadbalancer_id: (l) => l.loadbalancer_id });
  readonly pools = new Table<Pool>({ loadbalancer_id: (p) => p.loadbalancer_id });
  readonly members = new Table<Member>({ pool_id: (m) => m.pool_id });
  readonly monitors = new Table<Monitor>({ pool_id: (m) => m.pool_id });
  readonly monitorMappings = new Table<MonitorMapping>({ loadbalancer_id: (m) => m.loadbalancer_id });

  /** Hypervisors and their zones. */
  readonly hosts = new Map<string, string>();
  /** When each of the dead ones died. */
  readonly downHosts = new Map<string, number>();
  /** Each zone is a cell of its own. */
  readonly downCells = new Set<string>();

  readonly #accounts = new Map<string, Account>();
  readonly #timers = new Set<() => void>();
  #serial = 0;

  constructor(
    readonly name: string,
    readonly clock: Clock,
    readonly settings: Settings,
  ) {}

  account(projectId: string): Account {
    const account = this.#accounts.get(projectId) ?? {
      quota: { metadata_items: 128 },
      cores: 0,
      ram: 0,
      gigabytes: 0,
      changes: [],
    };
    this.#accounts.set(projectId, account);
    return account;
  }

  /** -1 is unlimited, as in the APIs. */
  limit(projectId: string, resource: string): number {
    return this.account(projectId).quota[resource] ?? -1;
  }

  exceeds(projectId: string, resource: string, total: number): boolean {
    const limit = this.limit(projectId, resource);
    return limit >= 0 && total > limit;
  }

  nextSerial(): number {
    return ++this.#serial;
  }

  /** The time to the second, which is all that the databases keep. */
  timestamp(): string {
    return `${new Date(this.clock.now()).toISOString().slice(0, 19)}Z`;
  }

  /** Whether no build, deletion or other change is under way. */
  get idle(): boolean {
    return this.#timers.size === 0;
  }

  after(ms: number, action: () => void): void {
    const cancel = this.clock.after(ms, () => {
      this.#timers.delete(cancel);
      action();
    });
    this.#timers.add(cancel);
  }

  stop(): void {
    for (const cancel of this.#timers) cancel();
    this.#timers.clear();
  }
}
