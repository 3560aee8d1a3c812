import type { Budget } from './budget.js';
import type { KubeClient } from './client.js';
import type { Clock } from './clock.js';
import { messageOf } from './errors.js';
import type { Logger } from './log.js';
import type { KubeObject, Resource } from './objects.js';
import { RecentSet } from './recent.js';
import { cut, timestamp } from './status.js';

const events: Resource<KubeObject> = { apiVersion: 'v1', kind: 'Event', plural: 'events', namespaced: true };

const MAX_PENDING = 500;
const MAX_MESSAGE_LENGTH = 1024;
/** The API server keeps an event for an hour, so a lasting problem is worth telling again after that. */
const REPEATS = { size: 4096, forMs: 3_600_000 };

export interface EventRecorderOptions {
  clock: Clock;
  log: Logger;
  signal: AbortSignal;
  budget: Budget;
}

/** Writes events one at a time, in order, off the path of the work that they tell of. */
export class EventRecorder {
  readonly #pending: object[] = [];
  readonly #told: RecentSet;

  constructor(
    private readonly client: KubeClient,
    private readonly options: EventRecorderOptions,
  ) {
    this.#told = new RecentSet(options.clock, REPEATS);
  }

  get idle(): boolean {
    return this.#pending.length === 0;
  }

  /** Drops repeats, and Normal events once the budget is spent. */
  emit(object: KubeObject, type: 'Normal' | 'Warning', reason: string, message: string): void {
    const { clock, budget, signal } = this.options;
    const { name, namespace, uid } = object.metadata;
    const story = `${uid} ${reason} ${message}`;
    if (signal.aborted || this.#pending.length >= MAX_PENDING || this.#told.has(story)) return;
    if (!budget.take() && type === 'Normal') return;
    this.#told.add(story);
    const now = timestamp(clock.now());
    this.#pending.push({
      // Timestamps are whole seconds. With the time in the name too, kubectl lists one second's events in order.
      metadata: {
        namespace: namespace ?? 'default',
        name: `${name.slice(0, 200).replace(/[.-]+$/, '')}.${serial(clock)}`,
      },
      involvedObject: { apiVersion: object.apiVersion, kind: object.kind, namespace, name, uid },
      type,
      reason,
      message: cut(message, MAX_MESSAGE_LENGTH),
      source: { component: 'capo-ts' },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    });
    if (this.#pending.length === 1) void this.#flush();
  }

  async #flush(): Promise<void> {
    const { log, signal } = this.options;
    for (let event = this.#pending[0]; event; this.#pending.shift(), event = this.#pending[0]) {
      await this.client.create(events, event, signal).catch((error: unknown) => {
        log.debug({ error: messageOf(error) }, 'an event was not written');
      });
    }
  }
}

let lastSerial = 0;

function serial(clock: Clock): string {
  lastSerial = Math.max(lastSerial + 1, Math.floor(clock.now()) * 1000);
  return lastSerial.toString(16);
}
