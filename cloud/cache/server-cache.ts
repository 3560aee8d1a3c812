import type { OpenStack } from '../../openstack/client.js';
import { OpenStackError } from '../../openstack/errors.js';
import type { NewServer, Server } from '../../openstack/nova.js';
import type { Call } from '../../openstack/session.js';
import type { Clock } from '../../runtime/clock.js';
import type { Priority } from '../../runtime/priority.js';
import { sameJson } from '../../runtime/status.js';
import type { Tenant } from '../../runtime/tenant.js';
import { ResourceCache } from './resource-cache.js';
import type { Kind } from '../resource-kind.js';

const BUSY_INTERVAL_MS = 1000;
/** Hypervisors stamp changes with their own clocks, so each list reaches back before the last one began. */
const OVERLAP_MS = { busy: 5000, resting: 30_000 };
/** If servers are being built or deleted and none has changed for this long, a change may have been missed. */
const STALL_MS = 60_000;

export type Enqueue = (priority: Priority) => void;

export interface CacheOptions {
  clock: Clock;
  signal: AbortSignal;
  pollIntervalMs: number;
  /** Who is charged for what the caches and the look-ups keep. */
  tenant?: Tenant;
}

/** The servers of one project, kept current by one poller for as long as anybody watches. */
export class ServerCache extends ResourceCache<Server, Kind<Server, NewServer>> {
  readonly #watchers = new Map<string, Enqueue>();
  readonly #inFlight = new Set<string>();
  /** When the last list began, on the cloud's clock. */
  #cursor: number | undefined;
  #lastList = { endedAt: 0, tookMs: 0, wholeAt: 0 };
  #lastChangeAt = 0;
  #polling = false;
  #failure: unknown;
  #cancelPoll: (() => void) | undefined;

  constructor(
    kind: Kind<Server, NewServer>,
    private readonly servers: OpenStack['nova']['servers'],
    private readonly options: CacheOptions,
  ) {
    super(kind, options.clock, options.tenant);
    this.#lastList.endedAt = this.#lastList.wholeAt = options.clock.now();
  }

  /** How old the view is, or undefined while nobody watches. */
  get ageMs(): number | undefined {
    return this.#watchers.size > 0 ? this.clock.now() - this.#lastList.endedAt : undefined;
  }

  /** Calls `enqueue` whenever a server of this owner changes. */
  watch(owner: string, enqueue: Enqueue): void {
    this.#watchers.set(owner, enqueue);
    if (!this.#cancelPoll) this.#schedule();
  }

  unwatch(owner: string): void {
    this.#watchers.delete(owner);
    if (this.#watchers.size === 0) this.#schedule();
  }

  stop(): void {
    this.#watchers.clear();
    this.#schedule();
  }

  protected override changed(owner: string | undefined, before: Server | undefined, after: Server | undefined): void {
    const wasResting = this.#inFlight.size === 0;
    if (before) this.#inFlight.delete(before.id);
    if (after && (after.status === 'BUILD' || after.task)) this.#inFlight.add(after.id);
    if (sameJson(before, after)) return;

    if (this.#inFlight.size > 0 && (before?.status !== after?.status || before?.task !== after?.task)) {
      const wasQuiet = wasResting || this.clock.now() - this.#lastChangeAt > STALL_MS;
      this.#lastChangeAt = this.clock.now();
      if (wasQuiet) this.#schedule();
    }
    // Any other change is our own, or is a stage of a build or a delete that no step acts on.
    if (!after || (before && needsReconcile(before, after)) || (!before && this.#polling)) {
      this.#watchers.get(owner ?? '')?.(before && after && canWait(before, after) ? 'background' : 'normal');
    }
  }

  protected override async fetch(whole: boolean, call: Call) {
    const began = this.clock.now();
    const busy = this.#inFlight.size > 0;
    const quietMs = began - this.#lastChangeAt;
    const stalled = busy && quietMs > STALL_MS && began - this.#lastList.wholeAt > Math.max(STALL_MS, quietMs / 2);
    const since =
      whole || stalled || this.#cursor === undefined
        ? undefined
        : new Date(this.#cursor - OVERLAP_MS[busy ? 'busy' : 'resting']).toISOString().replace(/\.\d+/, '');

    const { items, startedAt } = await this.servers.list({ 'changes-since': since }, call);
    const endedAt = this.clock.now();
    this.#cursor = startedAt;
    this.#lastList = { endedAt, tookMs: endedAt - began, wholeAt: since ? this.#lastList.wholeAt : began };
    return {
      resources: items.filter(({ status }) => status !== 'DELETED'),
      gone: since ? items.filter(({ status }) => status === 'DELETED').map(({ id }) => id) : undefined,
    };
  }

  #schedule(): void {
    this.#cancelPoll?.();
    this.#cancelPoll = undefined;
    if (this.#polling || this.#watchers.size === 0 || this.options.signal.aborted) return;
    this.#cancelPoll = this.clock.after(this.#pauseMs(), () => void this.#poll());
  }

  /** Slow lists get longer pauses, and so does a build that never ends. */
  #pauseMs(): number {
    const { pollIntervalMs } = this.options;
    const { tookMs } = this.#lastList;
    if (this.#inFlight.size === 0) return Math.max(pollIntervalMs, 3 * tookMs);
    const quietMs = this.clock.now() - this.#lastChangeAt;
    return Math.min(pollIntervalMs, Math.max(BUSY_INTERVAL_MS, 2 * tookMs, quietMs / 60));
  }

  async #poll(): Promise<void> {
    const wasLockedOut = isLoginFailure(this.#failure);
    this.#polling = true;
    try {
      await this.refresh({ signal: this.options.signal });
      this.#failure = undefined;
    } catch (error) {
      // The client has logged it, and the age of the cache is a metric.
      this.#failure = error;
    }
    this.#polling = false;
    if (isLoginFailure(this.#failure) !== wasLockedOut)
      for (const enqueue of this.#watchers.values()) enqueue('background');
    this.#schedule();
  }
}

function isLoginFailure(error: unknown): boolean {
  return error instanceof OpenStackError && error.kind === 'authentication';
}

function needsReconcile(before: Server, after: Server): boolean {
  if (before.status !== after.status) return true;
  return after.status !== 'BUILD' && after.task !== 'deleting';
}

function canWait(before: Server, after: Server): boolean {
  return before.status === after.status && before.hostId === after.hostId;
}
