import { EventEmitter, once, setMaxListeners } from 'node:events';
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { pino } from 'pino';
import { resourceOf } from '#hack/lab/kinds.js';
import { startCloud } from '#hack/sim/cloud.js';
import { systemClock } from '#runtime/clock.js';
import { parseUntrustedKubeconfig } from '#runtime/kubeconfig.js';
import { ManualClock } from '../support/clock.js';
import { never } from '../support/planes.js';
import { loadRelease } from './release.js';
import { describeWrite } from './writes.js';

export const SETTLE_MS = 60_000;

const CLOUD = { buildMs: 4000, deleteMs: 1500, migrateMs: 3000, volumeMs: 1500, loadBalancerMs: 2000 };
/** A request over loopback, connection and all, takes fewer turns of the event loop than this to arrive. */
const QUIET_TURNS = 8;
/** A write that changes nothing causes no event, so the wait for one must end. */
const ECHO_MS = 200;
const RESTART_MS = 2000;
/** Longer than any run, so that a resync cannot hide a missed wake-up. */
const SYNC_PERIOD_MS = 24 * 3_600_000;

/**
 * One manager, in this process, between a simulated cloud and a real API server. Its clock, which the cloud shares,
 * moves only while no request or watch event is on its way, so minutes of waiting take milliseconds.
 */
export class Rig {
  clock = new ManualClock();
  /** Every write and every step of the run, for the report of a failure. */
  trace = [];
  /** Decides what becomes of each request of the manager, as a fault of hack/proxy/faults.ts does. */
  disturb = (_request, { forward }) => forward();
  /** When the last fault is over, late requests included. */
  faultsEndAt = 0;
  /** Each as `reason: message`. */
  events = [];
  /** The manager's writes that the cloud has accepted, named as in writes.js. */
  cloudWrites = [];

  #startedAt = this.clock.now();
  #manager;
  #release;
  #times;
  #objects = new Map();
  #events = new EventEmitter().setMaxListeners(0);
  #inFlight = new Set();
  #begun = 0;
  #readHasFailed = false;
  #closed = false;

  constructor({ kube, namespace, proxy }) {
    Object.assign(this, { kube, namespace, proxy });
  }

  /**
   * `cloud` has settings for the simulated cloud, and `release` the commit of an earlier manager to start with.
   * The other options are the manager's intervals.
   */
  async open({ cloud, release = process.env.FAULT_RELEASE, ...times } = {}) {
    // No guest boots here, so a Machine without a Node is no fault.
    this.#times = { settleMs: SETTLE_MS, syncPeriodMs: SYNC_PERIOD_MS, nodeDiagnosisDelayMs: 0, ...times };
    this.#release = await loadRelease(release);
    this.cloud = await startCloud({ clock: this.clock, ...CLOUD, ...cloud });
    this.proxy.watches.onEvent = (kind) => this.#events.emit(kind);
    for (const { traffic } of [this.cloud, this.proxy]) {
      traffic.logging = false;
      traffic.intercept({}, (request, context) => this.#track(this.#pass(request, context)));
    }
    await this.#startManager();
  }

  async close() {
    this.#closed = true;
    this.#stopManager();
    await Promise.allSettled(this.#inFlight);
    this.proxy.traffic.heal();
    this.proxy.watches.release();
    await this.cloud.stop();
  }

  note(text) {
    if (this.trace.length > 2 && this.trace.slice(-3).every((line) => line.endsWith(text))) return;
    this.trace.push(`${((this.clock.now() - this.#startedAt) / 1000).toFixed(1).padStart(7)} ${text}`);
  }

  // Time.

  /** Runs `action` later, as the tail of a fault. */
  later(ms, action) {
    this.faultsEndAt = Math.max(this.faultsEndAt, this.clock.now() + ms);
    this.clock.after(ms, () => void this.#track(action()));
  }

  /** Waits until nothing more can happen without time passing. */
  async rest() {
    for (let quiet = 0, begun = this.#begun; quiet < QUIET_TURNS; quiet++) {
      await (this.#inFlight.size > 0 ? Promise.allSettled(this.#inFlight) : nextTurn());
      if (begun !== this.#begun || this.#inFlight.size > 0) [quiet, begun] = [0, this.#begun];
    }
    if (!this.#readHasFailed) return;
    this.#readHasFailed = false;
    // async-retry has set a real timer of 1 ms, in which our clock could run minutes ahead. Timers fire in order.
    await delay(1);
    await this.rest();
  }

  /** Moves on to the next timer, but no further than `until`. */
  tick(until) {
    return this.clock.advance(Math.max(0, Math.min(this.clock.pending[0] ?? Infinity, until - this.clock.now())));
  }

  #track(work) {
    const promise = Promise.resolve(work).finally(() => this.#inFlight.delete(promise));
    this.#inFlight.add(promise);
    this.#begun++;
    return promise;
  }

  // The manager.

  /** As SIGKILL does: requests that have left still arrive, and nothing else happens. Another manager follows. */
  kill() {
    if (!this.#manager) return;
    this.note('the manager is killed');
    this.#stopManager();
    // Not tracked as a whole, since a fault can keep it waiting for the clock.
    this.later(RESTART_MS, () => void this.#startManager());
  }

  /** Runs `action` while there is no manager. The next one is this clone's, or that of `release`. */
  async whileStopped(action, release = process.env.FAULT_RELEASE) {
    this.#stopManager();
    await this.rest();
    const result = await action();
    this.#release = await loadRelease(release);
    await this.#startManager();
    return result;
  }

  #stopManager() {
    this.#manager?.abort();
    this.#manager = undefined;
  }

  async #startManager() {
    if (this.#closed) return;
    this.#stopManager();
    const { startManager, KubeClient } = this.#release;
    const { signal } = (this.#manager = new AbortController());
    setMaxListeners(0, signal);
    const beforeWrite = () => signal.throwIfAborted();
    const write = (line) => signal.aborted || this.note(`  log ${line.trim().slice(0, 600)}`);
    const log = pino({ level: 'warn', base: undefined, timestamp: false }, { write });
    // The client's long timers guard real connections, which are none the worse for the minutes that we skip.
    const after = (ms, action) => (ms >= 30_000 ? systemClock : this.clock).after(ms, action);
    const clock = { now: () => this.clock.now(), after };
    const kube = new KubeClient(parseUntrustedKubeconfig(this.proxy.kubeconfig), { clock, beforeWrite });
    signal.addEventListener('abort', () => void kube.close());
    const { namespace } = this;
    await startManager({ kube, clock: this.clock, log, signal, beforeWrite, namespace, ...this.#times });
  }

  #pass(request, context) {
    if (request.method === 'GET' || request.path === '/auth/tokens') return this.#passRead(request, context);
    const write = describeWrite(request, this);
    const forward = async () => {
      const reply = await (request.service === 'kubernetes'
        ? this.#forwardToKube(request, context)
        : context.forward());
      if (!write.isEvent) this.note(`${reply.status} ${write.name}`);
      if (request.service !== 'kubernetes' && reply.status < 300) this.cloudWrites.push(write.name);
      return reply;
    };
    return this.disturb(request, { ...context, forward, write });
  }

  async #passRead(request, context) {
    const reply = await this.disturb(request, context);
    this.#readHasFailed ||= !reply || reply.status >= 500;
    return reply;
  }

  #forwardToKube({ route, path, body }, { forward }) {
    const [, plural] = route.split('/');
    // Storing events would take a third of the time.
    if (plural === 'events') {
      this.events.push(`${body.reason}: ${body.message}`);
      this.note(`  event ${this.events.at(-1)}`);
      return { status: 201, body };
    }
    return this.#changing(plural, path.split(`/${plural}/`)[1]?.split('/')[0], forward);
  }

  // Kubernetes, past the faults.

  /** Keeps the clock still until a write has reached the manager's watch. */
  async #changing(plural, name, write) {
    const waiting = new AbortController();
    const echo = once(this.#events, plural, { signal: waiting.signal }).catch(() => undefined);
    this.#track(echo);
    let refused = false;
    try {
      const result = await write();
      refused = result?.status >= 300;
      return result;
    } finally {
      this.#objects.delete(`${plural}/${name}`);
      const timer = setTimeout(() => waiting.abort(), !refused && this.proxy.watches.count(plural) ? ECHO_MS : 0);
      echo.then(() => clearTimeout(timer));
    }
  }

  /** Asks the API server only if the object has been written since the last time. */
  get(kind, name) {
    const key = `${resourceOf(kind).plural}/${name}`;
    if (!this.#objects.has(key)) this.#objects.set(key, this.kube.get(resourceOf(kind), this.#ref(name), never));
    return this.#objects.get(key);
  }

  list(kind) {
    return this.kube.list(resourceOf(kind), { namespace: this.namespace, metadataOnly: true }, never);
  }

  create(object) {
    const body = { ...object, metadata: { ...object.metadata, namespace: this.namespace } };
    return this.#write('create', object.kind, object.metadata.name, (resource) =>
      this.kube.create(resource, body, never),
    );
  }

  patch(kind, name, body, options) {
    return this.#write('patch', kind, name, (resource) =>
      this.kube.patch(resource, this.#ref(name), body, never, options),
    );
  }

  remove(kind, name) {
    return this.#write('delete', kind, name, (resource) => this.kube.remove(resource, this.#ref(name), never));
  }

  #write(verb, kind, name, write) {
    this.note(`the test does: ${verb} ${kind} ${name}`);
    const resource = resourceOf(kind);
    return this.#track(this.#changing(resource.plural, name, () => write(resource)));
  }

  #ref(name) {
    return { name, namespace: this.namespace };
  }
}
