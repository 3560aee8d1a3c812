import { mkdirSync, rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { startCloud, type Cloud } from '../sim/cloud.js';
import type { Port } from '../sim/neutron/model.js';
import type { Server } from '../sim/nova/model.js';
import { dhcp } from './dhcp.js';
import { Guest } from './guest.js';
import { LoadBalancers } from './load-balancers.js';
import { serveMetadata } from './metadata.js';
import { prepareNamespaces } from './namespaces.js';
import { RUN } from './paths.js';
import { API_ADDRESS, createRouter, EXTERNAL_CIDR, gateways, routing } from './router.js';
import { Running, type Wanted } from './running.js';
import { securityGroupRules } from './security-groups.js';
import { bridges, createSwitch, filter } from './switch.js';

const SYNC_MS = 250;

/** Makes the simulated cloud's state real: its servers boot, and its networks carry their packets. */
export class GuestCloud {
  /** Names a service that does not answer this server. */
  outage: (server: Server) => 'dhcp' | 'metadata' | undefined = () => undefined;
  readonly #running = new Running();
  readonly #loadBalancers: LoadBalancers;

  private constructor(readonly cloud: Cloud) {
    this.#loadBalancers = new LoadBalancers(cloud.state);
  }

  /** Only in `IN_LAB_NAMESPACES`, and once: it runs until the process ends. */
  static async start(): Promise<GuestCloud> {
    await prepareNamespaces();
    rmSync(RUN, { recursive: true, force: true });
    mkdirSync(RUN);
    await createSwitch();
    await createRouter();
    const cloud = await startCloud({ host: API_ADDRESS, tls: true, externalCidr: EXTERNAL_CIDR, buildMs: 1000 });
    cloud.settings.consoleOf = (server) => new Guest(server).console();
    const guests = new GuestCloud(cloud);
    await serveMetadata((address) => guests.#served('metadata').find((server) => guests.#has(server, address)));
    // A failure here is an unhandled rejection, which fails the test that is running.
    void guests.#sync();
    return guests;
  }

  async #sync(): Promise<never> {
    for (;;) {
      await this.#running.keep(this.#wanted());
      await this.#loadBalancers.reportHealth();
      await delay(SYNC_MS);
    }
  }

  #wanted(): Wanted[] {
    const { state } = this.cloud;
    const servers = this.#launched();
    const portsOf = (server: Server): Port[] => this.#portsOf(server);
    return [
      ...bridges(state),
      ...gateways(state),
      routing(state),
      filter(securityGroupRules(state, servers.flatMap(portsOf))),
      dhcp(state, this.#served('dhcp').flatMap(portsOf)),
      ...this.#loadBalancers.wanted(),
      ...servers.map((server) => ({ key: `guest ${server.id}`, start: () => new Guest(server).boot(portsOf(server)) })),
    ];
  }

  #launched(): Server[] {
    return this.cloud.state.servers.all().filter(({ launched }) => launched);
  }

  #served(service: 'dhcp' | 'metadata'): Server[] {
    return this.#launched().filter((server) => this.outage(server) !== service);
  }

  #portsOf({ portIds }: Server): Port[] {
    return portIds.flatMap((id) => this.cloud.state.ports.get(id) ?? []);
  }

  #has(server: Server, address: string): boolean {
    return this.#portsOf(server).some(({ fixed_ips }) => fixed_ips.some(({ ip_address }) => ip_address === address));
  }
}
