import type { OpenStack } from '../../openstack/client.js';
import { unlessMissing } from '../../openstack/collection.js';
import type { Listener, LoadBalancer, Member, Monitor, Pool } from '../../openstack/octavia.js';
import type { Call } from '../../openstack/session.js';
import { parseTime } from '../../openstack/time.js';
import type { Clock } from '../../runtime/clock.js';
import { sameJson } from '../../runtime/status.js';
import type { Login } from './login.js';
import { sizeOfResource, type CacheSize } from './size.js';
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
  /** When the parts were first seen as they are now. */
  changedAt: number;
  /** `updated_at` has whole seconds, so it can hide a second change. A later read with the same value rules that out. */
  isConfirmed: boolean;
  isExpired?: true;
}

/** A part that is not ACTIVE may change by itself. What was read of it serves only the steps of one pass. */
const UNSETTLED_MS = 500;
/** No second change can hide behind an `updated_at` that is this old, even if the cloud's clock differs from ours. */
const LONG_AGO_MS = 600_000;

/** What the logins of one project share of its load balancers' parts. */
export interface SharedParts {
  /** The one that was read longest ago comes first. */
  entries: Map<string, Entry>;
  size: CacheSize;
  watchers: Watchers;
}

/** For the resync. It takes one load balancer each time, so that its cost does not grow with the project. */
export function expireOldestParts({ entries }: SharedParts): void {
  const [oldest] = entries.values();
  if (oldest) oldest.isConfirmed = false;
}

/**
 * The listeners, pools, health monitors and members of each load balancer. Octavia cannot list a project's members, but
 * a change to any part moves the load balancer's `updated_at`. So the parts are read only when that has moved.
 */
export class LoadBalancerParts {
  constructor(
    private readonly octavia: OpenStack['octavia'],
    private readonly login: Login,
    private readonly shared: SharedParts,
    private readonly clock: Clock,
  ) {}

  async get(balancer: LoadBalancer, call: Call): Promise<Parts> {
    const entry = this.shared.entries.get(balancer.id);
    if (!entry || entry.isExpired || !sameJson(entry.balancer, balancer)) return this.read(balancer, call);
    if (!this.login.wasAcceptedSince(entry.changedAt)) return this.read(balancer, call);
    const isRecent = this.clock.now() - entry.readAt < UNSETTLED_MS;
    return isRecent || isSettled(entry.parts) ? entry.parts : this.read(balancer, call);
  }

  /** Asks Octavia, whatever is known. */
  async read(balancer: LoadBalancer, call: Call): Promise<Parts> {
    const { entries, size, watchers } = this.shared;
    const readAt = this.clock.now();
    const parts = await this.login.read(() => readParts(this.octavia, balancer.id, call));
    const before = entries.get(balancer.id);
    const isSame = before !== undefined && sameJson(before.parts, parts);
    const isReadAgain = before !== undefined && sameJson(before.balancer, balancer) && readAt - before.readAt > 1000;
    const isConfirmed = isReadAgain || readAt - parseTime(balancer.updated_at) > LONG_AGO_MS;
    this.forget(balancer.id);
    size.add(sizeOfResource(parts));
    entries.set(balancer.id, { parts, balancer, readAt, changedAt: isSame ? before.changedAt : readAt, isConfirmed });
    if (before && !isSame) watchers.notify(balancer.id);
    return parts;
  }

  /** Makes the next `get` ask Octavia. Unlike after `forget`, the watchers then hear of what has changed. */
  expire(id: string): void {
    const entry = this.shared.entries.get(id);
    if (entry) entry.isExpired = true;
  }

  forget(id: string): void {
    this.shared.size.add(-sizeOfResource(this.shared.entries.get(id)?.parts));
    this.shared.entries.delete(id);
  }

  /** Reads once more the parts that have changed lately. */
  async confirm(call: Call): Promise<void> {
    for (const { balancer, isConfirmed } of [...this.shared.entries.values()]) {
      if (!this.shared.watchers.has(balancer.id)) this.forget(balancer.id);
      else if (!isConfirmed) await this.read(balancer, call);
    }
  }
}

async function readParts(octavia: OpenStack['octavia'], id: string, call: Call): Promise<Parts> {
  const query = { loadbalancer_id: id };
  const listeners = await octavia.listeners.list(query, call);
  const pools = [];
  for (const pool of await octavia.pools.list(query, call)) {
    const monitor = pool.healthmonitor_id ? await octavia.monitors.get(pool.healthmonitor_id, call) : undefined;
    // A pool that has just been deleted has no members.
    pools.push({ ...pool, monitor, members: (await unlessMissing(octavia.members(pool.id).list({}, call))) ?? [] });
  }
  return { listeners, pools };
}

function isSettled({ listeners, pools }: Parts): boolean {
  const all = [
    ...listeners,
    ...pools.flatMap((pool) => [pool, ...pool.members, ...(pool.monitor ? [pool.monitor] : [])]),
  ];
  return all.every(({ provisioning_status }) => provisioning_status === 'ACTIVE');
}
