import { whenAborted } from './abort.js';
import { backoffMs } from './backoff.js';
import type { Clock } from './clock.js';
import { KubeError } from './errors.js';
import { HeldBack } from './held-back.js';
import type { Logger } from './log.js';
import { namespaceOfKey } from './objects.js';
import type { Priority } from './priority.js';
import { queueMetrics } from './queue-metrics.js';

export const MAX_BACKOFF_MS = 60_000;
/** In one turn of the event loop, over all groups. A resync would otherwise start thousands of passes ahead of any other work. */
const MOST_STARTS: Record<Priority, number> = { normal: 32, background: 16 };

export interface ReconcileRequest {
  signal: AbortSignal;
  priority: Priority;
  /** How many passes in a row have failed and left the back-off to the queue. */
  failures: number;
  /** Whether only the key's own timer asked for this pass, and no change. */
  startedByTimer: boolean;
}

export interface QueueResult {
  failed?: boolean;
  /** When to run again. After a failure without it, the queue backs off. */
  requeueAfterMs?: number;
}

export interface WorkQueueOptions {
  name: string;
  clock: Clock;
  log: Logger;
  workersPerGroup: number;
  groupOf: (key: string) => string;
  /** Whether a pass that began now in this namespace would only wait for something else, and perhaps time out there. */
  isCongested?: (namespace: string) => boolean;
  work: (key: string, request: ReconcileRequest) => Promise<QueueResult | undefined>;
}

/** A key that waits for a worker. */
interface Item {
  key: string;
  group: Group;
  priority: Priority;
  since: number;
}

type Group = Record<Priority, { waiting: Set<Item>; running: number }> & { name: string };

/**
 * Runs `work` for each added key, never twice at once for one key. Each group has its own workers, so a stalled group
 * stalls no other, and background work gets at most half of them.
 */
export class WorkQueue {
  readonly #groups = new Map<string, Group>();
  readonly #waiting = new Map<string, Item>();
  /** `again` is set when the key is added during its pass. */
  readonly #running = new Map<string, { since: number; again?: Priority }>();
  readonly #timers = new Map<string, { at: number; priority: Priority; cancel: () => void }>();
  readonly #failures = new Map<string, number>();
  /** The keys that were added since their last pass began, other than by their timer. */
  readonly #changed = new Set<string>();
  readonly #toDispatch = new Set<Group>();
  /** The groups whose next key is in a congested namespace, by that key's priority. */
  readonly #held: Record<Priority, HeldBack<Group>>;
  readonly #metrics: ReturnType<typeof queueMetrics>;
  #signal?: AbortSignal;
  #drained?: () => void;

  constructor(private readonly options: WorkQueueOptions) {
    this.#metrics = queueMetrics(options.name);
    const { clock, isCongested = () => false } = options;
    const heldBack = (batch: number) =>
      new HeldBack<Group>({ clock, isCongested, batch, release: (group) => this.#dispatchSoon(group) });
    this.#held = { normal: heldBack(MOST_STARTS.normal), background: heldBack(MOST_STARTS.background) };
  }

  /** Nothing runs or waits for a worker. Keys that wait for a timer do not count. */
  get idle(): boolean {
    return this.#waiting.size === 0 && this.#running.size === 0;
  }

  add(key: string, priority: Priority = 'normal'): void {
    this.#changed.add(key);
    this.#enqueue(key, priority);
  }

  #enqueue(key: string, priority: Priority): void {
    if (this.#signal?.aborted) return;
    const running = this.#running.get(key);
    if (running) {
      running.again = higher(priority, running.again);
      return;
    }
    const name = this.options.groupOf(key);
    const old = this.#waiting.get(key);
    priority = higher(priority, old?.priority);
    if (old?.priority === priority && old.group.name === name) return;
    if (old) old.group[old.priority].waiting.delete(old);
    else this.#metrics.added();

    const lane = () => ({ waiting: new Set<Item>(), running: 0 });
    const group = this.#groups.get(name) ?? { name, normal: lane(), background: lane() };
    this.#groups.set(name, group);
    const item = { key, group, priority, since: old?.since ?? this.options.clock.now() };
    this.#waiting.set(key, item);
    group[priority].waiting.add(item);
    this.#dispatchSoon(group);
  }

  /** A key has one timer: the earliest. A pass that starts before it is due replaces it, and keeps its urgency. */
  addAfter(key: string, ms: number, priority: Priority = 'normal'): void {
    if (this.#signal?.aborted) return;
    const at = this.options.clock.now() + ms;
    const old = this.#timers.get(key);
    if (old && old.at <= at) return;
    old?.cancel();
    const cancel = this.options.clock.after(ms, () => {
      this.#timers.delete(key);
      this.#enqueue(key, priority);
    });
    this.#timers.set(key, { at, priority, cancel });
  }

  /** Resolves once `signal` has aborted and the running passes have ended. */
  async start(signal: AbortSignal): Promise<void> {
    const { clock, workersPerGroup } = this.options;
    this.#signal = signal;
    const hide = this.#metrics.expose(() => ({
      depth: this.#waiting.size,
      workersPerGroup,
      runningSeconds: [...this.#running.values()].map(({ since }) => (clock.now() - since) / 1000),
    }));
    for (const group of this.#groups.values()) this.#dispatchSoon(group);
    await whenAborted(signal);
    for (const timer of this.#timers.values()) timer.cancel();
    for (const held of Object.values(this.#held)) held.clear();
    this.#waiting.clear();
    if (this.#running.size > 0) await new Promise<void>((resolve) => (this.#drained = resolve));
    hide();
  }

  /** Waiting for the event loop merges a burst of adds, and lets lease renewals through between passes. */
  #dispatchSoon(group: Group): void {
    const signal = this.#signal;
    if (!signal) return;
    if (this.#toDispatch.size === 0) {
      setImmediate(() => {
        const groups = [...this.#toDispatch];
        this.#toDispatch.clear();
        const starts = { normal: 0, background: 0 };
        for (const each of groups) this.#dispatch(each, signal, starts);
      });
    }
    this.#toDispatch.add(group);
  }

  #dispatch(group: Group, signal: AbortSignal, starts: Record<Priority, number>): void {
    const { normal, background } = group;
    const workers = this.options.workersPerGroup;
    const backgroundWorkers = Math.max(1, Math.floor(workers / 2));
    while (!signal.aborted && normal.running + background.running < workers) {
      const isBackgroundNext = normal.waiting.size === 0 && background.running < backgroundWorkers;
      const [item] = (isBackgroundNext ? background : normal).waiting;
      if (!item) break;
      const namespace = namespaceOfKey(item.key);
      if (this.options.isCongested?.(namespace)) {
        this.#held[item.priority].add(namespace, group);
        return;
      }
      if (starts[item.priority]++ >= MOST_STARTS[item.priority]) {
        this.#dispatchSoon(group);
        return;
      }
      group[item.priority].waiting.delete(item);
      void this.#run(item, signal);
    }
    if (normal.running + background.running === 0 && this.#groups.get(group.name) === group)
      this.#groups.delete(group.name);
  }

  async #run({ key, group, priority, since }: Item, signal: AbortSignal): Promise<void> {
    const { clock } = this.options;
    const running: { since: number; again?: Priority } = { since: clock.now() };
    this.#metrics.waited(running.since - since);
    this.#waiting.delete(key);
    const replaced = this.#timers.get(key);
    replaced?.cancel();
    this.#timers.delete(key);
    this.#running.set(key, running);
    group[priority].running++;

    const failures = this.#failures.get(key) ?? 0;
    const startedByTimer = !this.#changed.delete(key);
    const { failed, requeueAfterMs } = await this.#work(key, { signal, priority, failures, startedByTimer });

    group[priority].running--;
    this.#running.delete(key);
    if (signal.aborted) {
      if (this.#running.size === 0) this.#drained?.();
      return;
    }
    const result = failed ? 'error' : requeueAfterMs === undefined ? 'success' : 'requeue_after';
    this.#metrics.finished(result, clock.now() - running.since);
    const backsOff = failed && requeueAfterMs === undefined;
    if (backsOff) this.#failures.set(key, failures + 1);
    else this.#failures.delete(key);
    const delay = backsOff ? backoffMs(failures + 1, MAX_BACKOFF_MS) : requeueAfterMs;
    if (delay !== undefined) this.addAfter(key, delay, higher(priority, replaced?.priority));
    if (running.again) this.#enqueue(key, running.again);
    this.#dispatchSoon(group);
  }

  async #work(key: string, request: ReconcileRequest): Promise<QueueResult> {
    const { name: controller, log, work } = this.options;
    try {
      return (await work(key, request)) ?? {};
    } catch (error) {
      if (request.signal.aborted) return {};
      if (error instanceof KubeError) {
        // A conflict only means that somebody else wrote first.
        log[error.status === 409 ? 'debug' : 'warn']({ controller, key, error: error.message }, 'reconcile failed');
      } else {
        this.#metrics.threw();
        log.error({ controller, key, err: error }, 'reconcile failed unexpectedly');
      }
      return { failed: true };
    }
  }
}

function higher(priority: Priority, other: Priority | undefined): Priority {
  return other === 'normal' ? other : priority;
}
