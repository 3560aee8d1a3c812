import type { OpenStack } from '../../openstack/client.js';
import { unlessMissing } from '../../openstack/collection.js';
import type { Listener, LoadBalancer, Member, Monitor, Pool } from '../../openstack/octavia.js';
import type { Call } from '../../openstack/session.js';
import { sameJson } from '../../runtime/status.js';
import type { CacheOptions } from './polling.js';
import { CacheSize, sizeOfResource } from './size.js';
import type { Watchers } from './watchers.js';

export type PoolWithParts = Pool & { monitor: Monitor | undefined; members: Member[] };

export interface Parts {
  listeners: Listener[];
  pools: PoolWithParts[];
}

interface Entry {
  parts: Parts;
  /** The load balancer as it was just before they were read. */
  balancer: LoadBalancer;
  readAt: number;
  /** `updated_at` has whole seconds, so it can hide a second change. A later read with the same value rules that out. */
  isConfirmed: boolean;
  isExpired?: true;
}

/** A part that is not ACTIVE may change by itself. What was read of it serves only the steps of one pass. */
const UNSETTLED_MS = 500;

/**
 * The listeners, pools, health monitors and members of each load balancer. Octavia cannot list a project's members, but
 * a change to any part moves the load balancer's `updated_at`. So the parts are read only when that has moved.
 */
export class LoadBalancerParts {
  /** The one that was read longest ago comes first. */
  readonly #entries = new Map<string, Entry>();
  readonly #size: CacheSize;

  constructor(
    private readonly octavia: OpenStack['octavia'],
    private readonly watchers: Watchers,
    private readonly options: CacheOptions,
  ) {
    this.#size = new CacheSize(options.tenant);
  }

  async get(balancer: LoadBalancer, call: Call): Promise<Parts> {
    const entry = this.#entries.get(balancer.id);
    if (!entry || entry.isExpired || !sameJson(entry.balancer, balancer)) return this.read(balancer, call);
    const isRecent = this.options.clock.now() - entry.readAt < UNSETTLED_MS;
    return isRecent || isSettled(entry.parts) ? entry.parts : this.read(balancer, call);
  }

  /** Asks Octavia, whatever is known. */
  async read(balancer: LoadBalancer, call: Call): Promise<Parts> {
    const { octavia } = this;
    const query = { loadbalancer_id: balancer.id };
    const readAt = this.options.clock.now();
    const listeners = await octavia.listeners.list(query, call);
    const pools = [];
    for (const pool of await octavia.pools.list(query, call)) {
      const monitor = pool.healthmonitor_id ? await octavia.monitors.get(pool.healthmonitor_id, call) : undefined;
      // A pool that has just been deleted has no members.
      pools.push({ ...pool, monitor, members: (await unlessMissing(octavia.members(pool.id).list({}, call))) ?? [] });
    }
    const parts = { listeners, pools };
    const before = this.#entries.get(balancer.id);
    const isConfirmed = before !== undefined && sameJson(before.balancer, balancer) && readAt - before.readAt > 1000;
    this.forget(balancer.id);
    this.#size.add(sizeOfResource(parts));
    this.#entries.set(balancer.id, { parts, balancer, readAt, isConfirmed });
    if (before && !sameJson(before.parts, parts)) this.watchers.notify(balancer.id);
    return parts;
  }

  /** Makes the next `get` ask Octavia. Unlike after `forget`, the watchers then hear of what has changed. */
  expire(id: string): void {
    const entry = this.#entries.get(id);
    if (entry) entry.isExpired = true;
  }

  forget(id: string): void {
    this.#size.add(-sizeOfResource(this.#entries.get(id)?.parts));
    this.#entries.delete(id);
  }

  /** Reads once more the parts that have changed lately. */
  async confirm(): Promise<void> {
    const call = { signal: this.options.signal, priority: 'background' } as const;
    for (const { balancer, isConfirmed } of [...this.#entries.values()]) {
      if (!this.watchers.has(balancer.id)) this.forget(balancer.id);
      else if (!isConfirmed) await this.read(balancer, call);
    }
  }

  /** For the resync. It takes one load balancer each time, so that its cost does not grow with the project. */
  expireOldest(): void {
    const [oldest] = this.#entries.values();
    if (oldest) oldest.isConfirmed = false;
  }
}

function isSettled({ listeners, pools }: Parts): boolean {
  const all = [
    ...listeners,
    ...pools.flatMap((pool) => [pool, ...pool.members, ...(pool.monitor ? [pool.monitor] : [])]),
  ];
  return all.every(({ provisioning_status }) => provisioning_status === 'ACTIVE');
}
