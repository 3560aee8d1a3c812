import { OpenStackError } from '../../openstack/errors.js';
import type { Call } from '../../openstack/session.js';
import type { Clock } from '../../runtime/clock.js';
import { isAboutCredentials } from './login.js';

/** As a `since`: only a list that begins after the call will do. */
export const FRESH_LIST = Infinity;

/** How long urgent work waits for a list before it reads by id. */
const PATIENCE_MS = 5000;
/** How long after a failed list `tryList` sends no other. */
const PAUSE_AFTER_FAILURE_MS = 10_000;

export type ListOutcome = 'listed' | 'slow' | 'failed';

interface Sender {
  sendList(call: Call): Promise<void>;
}

/** Has one list of a kind sent at a time, for all who need one. The first to ask sends it, with its own credentials. */
export class SharedList {
  /** When the last list that succeeded began. */
  listedAt = -Infinity;
  #failedAt = -Infinity;
  #running: { beganAt: number; finished: Promise<void> } | undefined;
  #next: Promise<void> | undefined;
  readonly #senderOfError = new WeakMap<OpenStackError, Sender>();

  constructor(private readonly clock: Clock) {}

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  /** Resolves after a list that began at `since` or later. */
  async list(since: number, sender: Sender, call: Call): Promise<void> {
    try {
      if (this.listedAt < since && since !== FRESH_LIST) await this.#running?.finished;
      if (this.listedAt < since) await this.#listAgain(sender, call);
    } catch (error) {
      // What is wrong with another's credentials is not this sender's failure.
      if (!isAboutCredentials(error) || this.#senderOfError.get(error) === sender) throw error;
      await this.list(since, sender, call);
    }
  }

  /**
   * As `list`, for a caller that can read by id instead. A list can fail or hang while such reads work: a gateway gives
   * up on a large project, or Nova waits for a cell that is silent. A call in the background is never told `slow`.
   */
  async tryList(since: number, sender: Sender, call: Call): Promise<ListOutcome> {
    if (this.listedAt >= since) return 'listed';
    const now = this.clock.now();
    if (now < this.#failedAt + PAUSE_AFTER_FAILURE_MS) return 'failed';
    const leftMs = (this.#running?.beganAt ?? now) + PATIENCE_MS - now;
    const isUrgent = call.priority !== 'background';
    if (isUrgent && leftMs <= 0) return this.#failedAt > this.listedAt ? 'failed' : 'slow';

    const outcome = this.list(since, sender, call).then(
      () => 'listed' as const,
      (error: unknown) => {
        if (error instanceof OpenStackError && error.kind === 'unavailable') return 'failed' as const;
        throw error;
      },
    );
    if (!isUrgent) return outcome;
    return new Promise((resolve, reject) => {
      const cancel = this.clock.after(leftMs, () => resolve('slow'));
      outcome.then(resolve, reject).finally(cancel);
    });
  }

  #listAgain(sender: Sender, call: Call): Promise<void> {
    if (!this.#running) {
      const beganAt = this.clock.now();
      const finished = this.#run(beganAt, sender, call).finally(() => (this.#running = undefined));
      this.#running = { beganAt, finished };
      return finished;
    }
    const again = () => {
      this.#next = undefined;
      return this.#listAgain(sender, call);
    };
    return (this.#next ??= this.#running.finished.then(again, again));
  }

  async #run(beganAt: number, sender: Sender, call: Call): Promise<void> {
    try {
      await sender.sendList(call);
    } catch (error) {
      if (isAboutCredentials(error)) this.#senderOfError.set(error, sender);
      else if (error instanceof OpenStackError && error.kind === 'unavailable') this.#failedAt = this.clock.now();
      throw error;
    }
    this.listedAt = beganAt;
    this.#failedAt = -Infinity;
  }
}
