import type { Budget } from './budget.js';
import type { KubeClient } from './client.js';
import type { Clock } from './clock.js';
import { messageOf } from './errors.js';
import { FairQueue } from './fair-queue.js';
import type { Logger } from './log.js';
import { keyOf, resource, type KubeObject } from './objects.js';
import { RecentSet } from './recent.js';
import { cut, timestamp } from './status.js';

const events = resource('v1', 'Event');

/** While a namespace has many other writes, its events get few turns. This has room for those of 2,000 small clusters. */
export const LARGEST_BURST = 25_000;
/** A quarter of the client's connections. */
const WRITES_AT_ONCE = 4;
const MAX_MESSAGE_LENGTH = 1024;
/** The API server keeps an event for an hour, so a lasting problem is worth recording again after that. */
const REPEATS = { size: 4096, forMs: 3_600_000 };

export interface EventRecorderOptions {
  clock: Clock;
  log: Logger;
  signal: AbortSignal;
  budget: Budget;
  /** Reasons for which the same message again means that the same thing has happened again. */
  recurring?: readonly string[];
}

/** Writes events in the background, with namespaces taking turns. */
export class EventRecorder {
  readonly #pending = new FairQueue(WRITES_AT_ONCE);
  readonly #recent: RecentSet;

  constructor(
    private readonly client: KubeClient,
    private readonly options: EventRecorderOptions,
  ) {
    this.#recent = new RecentSet(options.clock, REPEATS);
  }

  get idle(): boolean {
    return this.#pending.idle;
  }

  /** Logs the message, and records it as a Normal event. */
  normal(object: KubeObject, reason: string, message: string): void {
    this.options.log.info({ kind: object.kind, object: keyOf(object.metadata), reason }, message);
    this.emit(object, 'Normal', reason, message);
  }

  /** Logs the message, and records it as a Warning event. */
  warning(object: KubeObject, reason: string, message: string): void {
    this.options.log.warn({ kind: object.kind, object: keyOf(object.metadata), reason }, message);
    this.emit(object, 'Warning', reason, message);
  }

  /** Drops repeats, and Normal events once the budget is spent. */
  emit(object: KubeObject, type: 'Normal' | 'Warning', reason: string, message: string): void {
    const { clock, log, budget, signal, recurring } = this.options;
    const { name, namespace, uid } = object.metadata;
    const identity = `${uid} ${reason} ${message}`;
    const eventNamespace = namespace ?? 'default';
    const isFull = this.#pending.waiting(eventNamespace) >= LARGEST_BURST;
    if (signal.aborted || isFull || this.#recent.has(identity)) return;
    if (type === 'Normal' && !budget.take()) return;
    if (!recurring?.includes(reason)) this.#recent.add(identity);
    const now = timestamp(clock.now());
    const event = {
      // Timestamps are whole seconds. With the time in the name too, kubectl lists one second's events in order.
      metadata: { namespace: eventNamespace, name: `${name.slice(0, 200).replace(/[.-]+$/, '')}.${serial(clock)}` },
      involvedObject: { apiVersion: object.apiVersion, kind: object.kind, namespace, name, uid },
      type,
      reason,
      message: cut(message, MAX_MESSAGE_LENGTH),
      source: { component: 'capo-ts' },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    const logFailure = (error: unknown) => log.debug({ error: messageOf(error) }, 'an event was not written');
    this.#pending.add(eventNamespace, (done) => {
      void this.client.create(events, event, signal).catch(logFailure).then(done);
    });
  }
}

let lastSerial = 0;

function serial(clock: Clock): string {
  lastSerial = Math.max(lastSerial + 1, Math.floor(clock.now()) * 1000);
  return lastSerial.toString(16);
}
