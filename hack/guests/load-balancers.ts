// Octavia's listeners, as HAProxy with the settings that an amphora gives it. Each reaches its members from its own address.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Daemon } from '../lab/processes.js';
import { eventually } from '../lab/wait.js';
import type { Listener, Monitor } from '../sim/octavia/model.js';
import type { Region } from '../sim/region.js';
import { RUN } from './paths.js';
import { addressOn } from './router.js';
import type { Wanted } from './running.js';

const fileOf = (listenerId: string, suffix: string) => join(RUN, `${listenerId.slice(0, 8)}.haproxy.${suffix}`);

function probeOf({ type, http_method = 'GET', url_path = '/', expected_codes = '200', timeout }: Monitor): string[] {
  const http = [`option httpchk ${http_method} ${url_path}`, `http-check expect rstatus ${expected_codes}`];
  return [`timeout check ${timeout}s`, ...(type.startsWith('HTTP') ? http : [])];
}

function checkOf({ type, delay, max_retries, max_retries_down }: Monitor): string {
  const tls = type === 'HTTPS' ? 'check-ssl verify none ' : '';
  return `check ${tls}inter ${delay}s fall ${max_retries_down} rise ${max_retries}`;
}

function configOf(region: Region, listener: Listener, vip: string): string {
  const poolId = listener.default_pool_id ?? '';
  const [monitor] = region.monitors.by('pool_id', poolId);
  const members = region.members.by('pool_id', poolId).filter(({ admin_state_up }) => admin_state_up);
  return [
    ...['global', 'maxconn 1000', 'nbthread 1', `stats socket ${fileOf(listener.id, 'sock')}`],
    `server-state-file ${fileOf(listener.id, 'state')}`,
    ...['listen pool', 'mode tcp', `bind ${vip}:${listener.protocol_port}`, `source ${vip}`],
    ...['balance roundrobin', 'retries 3', 'option redispatch', 'load-server-state-from-file global'],
    `timeout client ${listener.timeout_client_data}`,
    `timeout server ${listener.timeout_member_data}`,
    `timeout connect ${listener.timeout_member_connect}`,
    ...(monitor ? probeOf(monitor) : []),
    ...members.map(
      ({ id, address, protocol_port, weight }) =>
        `server ${id} ${address}:${protocol_port} weight ${weight} ${monitor ? checkOf(monitor) : ''}`,
    ),
    '',
  ].join('\n');
}

function ask(listenerId: string, command: string): Promise<string> {
  return text(connect(fileOf(listenerId, 'sock')).end(`${command}\n`));
}

export class LoadBalancers {
  /** By listener id. */
  readonly #proxies = new Map<string, Daemon>();

  constructor(private readonly region: Region) {}

  wanted(): Wanted[] {
    const { region } = this;
    return region.loadBalancers.all().flatMap(({ id, vip_address, vip_network_id }) => [
      addressOn(vip_network_id, `${vip_address}/32`),
      ...region.listeners.by('loadbalancer_id', id).flatMap((listener) => {
        const config = configOf(region, listener, vip_address);
        return [
          { key: config, start: () => this.#configure(listener.id, config) },
          { key: `listener ${listener.id}`, start: () => this.#start(listener.id) },
        ];
      }),
    ]);
  }

  /** Gives each member the operating status that its probes show, as Octavia's health manager does. */
  async reportHealth(): Promise<void> {
    for (const id of this.#proxies.keys()) {
      // The socket is away for a moment during a reload.
      for (const row of (await ask(id, 'show stat').catch(() => '')).split('\n')) {
        const { 1: memberId = '', 17: status } = row.split(',');
        const member = this.region.members.get(memberId);
        if (member)
          member.operating_status = status === 'UP' ? 'ONLINE' : status === 'no check' ? 'NO_MONITOR' : 'ERROR';
      }
    }
  }

  /** A reload keeps the open connections, and what is known of the members' health. */
  async #configure(id: string, config: string): Promise<undefined> {
    const proxy = this.#proxies.get(id);
    writeFileSync(fileOf(id, 'state'), proxy ? await eventually(() => ask(id, 'show servers state')) : '');
    writeFileSync(fileOf(id, 'cfg'), config);
    if (!proxy) return;
    const before = await ask(id, 'show info');
    proxy.signal('SIGUSR2');
    // HAProxy ignores the signal while it is reloading, so the next one has to wait for this.
    await eventually(async () => assert.notEqual(pidIn(await ask(id, 'show info')), pidIn(before)));
  }

  async #start(id: string) {
    const options = { command: 'haproxy', args: ['-W', '-f', fileOf(id, 'cfg')], logFile: fileOf(id, 'log') };
    const proxy = await new Daemon({ ...options, ready: () => ask(id, 'show info') }).start();
    this.#proxies.set(id, proxy);
    return () => {
      this.#proxies.delete(id);
      return proxy.stop('SIGTERM');
    };
  }
}

const pidIn = (info: string) => /^Pid: (\d+)/m.exec(info)?.[1];
