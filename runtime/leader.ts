import { onAbort } from './abort.js';
import type { KubeClient } from './client.js';
import { sleep, type Clock } from './clock.js';
import { hasStatus, messageOf } from './errors.js';
import type { Logger } from './log.js';
import { gauge } from './metrics.js';
import { resource, type KubeObject, type ObjectRef } from './objects.js';

interface Lease extends KubeObject {
  spec?: { holderIdentity?: string; leaseDurationSeconds?: number; leaseTransitions?: number };
}

const leases = resource<Lease>('coordination.k8s.io/v1', 'Lease');

const RELEASE_TIMEOUT_MS = 2000;

const leading = gauge('leader_election_master_status', '1 while this replica holds the lease, else 0.', ['name']);

/** One uninterrupted period as the leader. */
export interface Term {
  /** Aborts when the term ends. */
  signal: AbortSignal;
  /** Throws once another replica may be leading, even if no timer has run since. */
  beforeWrite: () => void;
}

export interface ElectionOptions {
  lease: ObjectRef;
  identity: string;
  leaseDurationMs: number;
  renewDeadlineMs: number;
  retryPeriodMs: number;
  clock: Clock;
  /** Milliseconds on a monotonic clock. */
  monotonic: () => number;
  log: Logger;
}

/**
 * Leader election on a Lease, compatible with client-go's. No replica trusts another's clock: the leader stops writing
 * `renewDeadlineMs` after it sent its last renewal, and the others wait `leaseDurationMs` from when they saw it.
 */
export class Election {
  #lease?: Lease;
  #changedAt = -Infinity;
  #renewed = { monotonic: -Infinity, wall: -Infinity };

  /** `client` must not be shared, so that a renewal never waits behind the controllers' requests. */
  constructor(
    private readonly client: KubeClient,
    private readonly options: ElectionOptions,
  ) {}

  /** Runs `lead` for each term that this replica wins, until `signal` aborts. `lead` must end with its term. */
  async run(signal: AbortSignal, lead: (term: Term) => Promise<void>): Promise<void> {
    const { lease, identity, log } = this.options;
    const status = leading.labels({ name: lease.name });
    status.set(0);
    try {
      while (await this.#acquire(signal)) {
        log.info({ lease: lease.name, identity }, 'leading');
        status.set(1);
        await this.#runTerm(signal, lead).finally(() => status.set(0));
      }
    } finally {
      await this.#release();
    }
  }

  async #acquire(signal: AbortSignal): Promise<boolean> {
    const { clock, log, lease, retryPeriodMs } = this.options;
    log.info({ lease: lease.name, namespace: lease.namespace }, 'waiting for the lease');
    while (!signal.aborted) {
      if ((await this.#tryAcquireOrRenew(signal)) && this.#timeLeft() > 0) return true;
      // Checking twice in each period shortens the worst handover by a second, and costs one small read.
      const untilFree = this.#untilFree();
      await sleep(clock, untilFree > 0 ? Math.min(untilFree, retryPeriodMs / 2) : retryPeriodMs, signal);
    }
    return false;
  }

  async #runTerm(signal: AbortSignal, lead: (term: Term) => Promise<void>): Promise<void> {
    const { clock, log, retryPeriodMs } = this.options;
    const term = new AbortController();
    const holds = (): boolean => {
      if (!term.signal.aborted && this.#timeLeft() <= 0) {
        log.warn('lost the lease; stopping the controllers');
        term.abort();
      }
      return !term.signal.aborted;
    };
    const beforeWrite = (): void => {
      if (!holds()) throw new Error('this replica no longer leads, so the write was not sent');
    };
    const expire = async (): Promise<void> => {
      while (holds()) await sleep(clock, this.#timeLeft(), term.signal);
    };
    const renew = async (): Promise<void> => {
      for (;;) {
        await sleep(clock, retryPeriodMs, term.signal);
        if (!holds()) return;
        await this.#tryAcquireOrRenew(term.signal);
      }
    };
    const removeListener = onAbort(signal, () => term.abort());
    const renewals = Promise.all([expire(), renew()]);
    try {
      await lead({ signal: term.signal, beforeWrite });
    } finally {
      term.abort();
      removeListener();
      await renewals;
    }
  }

  /** Takes or renews the lease if it may. It reads first, so a lost reply or a deleted Lease needs no special case. */
  async #tryAcquireOrRenew(signal: AbortSignal): Promise<boolean> {
    const { lease: ref, identity, leaseDurationMs, clock, monotonic, log } = this.options;
    try {
      const lease = await this.client.get(leases, ref, signal);
      if (lease?.metadata.resourceVersion !== this.#lease?.metadata.resourceVersion && lease)
        this.#changedAt = monotonic();
      // A holder whose Lease was deleted goes on writing until it next looks.
      this.#lease = lease ?? this.#lease;
      if (this.#untilFree() > 0) {
        this.#renewed = { monotonic: -Infinity, wall: -Infinity };
        return false;
      }
      const sent = { monotonic: monotonic(), wall: clock.now() };
      const now = microTime(sent.wall);
      const spec = {
        holderIdentity: identity,
        leaseDurationSeconds: Math.ceil(leaseDurationMs / 1000),
        renewTime: now,
        ...(lease?.spec?.holderIdentity !== identity && {
          acquireTime: now,
          leaseTransitions: (lease?.spec?.leaseTransitions ?? -1) + 1,
        }),
      };
      const metadata = lease ? { resourceVersion: lease.metadata.resourceVersion } : ref;
      this.#lease = lease
        ? await this.client.patch(leases, ref, { metadata, spec }, signal)
        : await this.client.create(leases, { metadata, spec }, signal);
      this.#renewed = sent;
      return true;
    } catch (error) {
      if (!signal.aborted && !hasStatus(error, 409))
        log.warn({ error: messageOf(error) }, 'cannot take or renew the lease');
      return false;
    }
  }

  async #release(): Promise<void> {
    const { lease, identity, log } = this.options;
    // The test is on the holder, not the resourceVersion, since a renewal that was cut short may have changed that.
    const patch = [
      { op: 'test', path: '/spec/holderIdentity', value: identity },
      { op: 'remove', path: '/spec/holderIdentity' },
    ];
    if (this.#lease?.spec?.holderIdentity !== identity) return;
    await this.client.patch(leases, lease, patch, AbortSignal.timeout(RELEASE_TIMEOUT_MS), { type: 'json' }).then(
      () => log.info('released the lease'),
      (error: unknown) => log.warn({ error: messageOf(error) }, 'cannot release the lease; it will expire'),
    );
  }

  /** How long the other holder, if there is one, may still be leading. */
  #untilFree(): number {
    const { holderIdentity, leaseDurationSeconds = 0 } = this.#lease?.spec ?? {};
    if (!holderIdentity || holderIdentity === this.options.identity) return 0;
    return this.#changedAt + leaseDurationSeconds * 1000 - this.options.monotonic();
  }

  /** The wall clock counts too, because the monotonic one stands still while a virtual machine is suspended. */
  #timeLeft(): number {
    const { renewDeadlineMs, clock, monotonic } = this.options;
    return renewDeadlineMs - Math.max(monotonic() - this.#renewed.monotonic, clock.now() - this.#renewed.wall);
  }
}

function microTime(ms: number): string {
  return new Date(ms).toISOString().replace('Z', '000Z');
}
