import { deleteCommand, describe } from '../../cloud/blockers.js';
import type { ResourceManagerOptions } from '../../cloud/ownership/resource-manager.js';
import { Budget } from '../../runtime/budget.js';
import type { Clock } from '../../runtime/clock.js';
import type { EventRecorder } from '../../runtime/events.js';
import type { Logger } from '../../runtime/log.js';
import { keyOf, type KubeObject } from '../../runtime/objects.js';

const PER_NAMESPACE = { perSecond: 2, burst: 64 };

/** They come and go with a server, whose own events tell enough. */
const MINOR_KINDS = new Set(['port', 'trunk']);

/**
 * Logs and events. Each namespace has an allowance for writes that only say how things are going, so that a thousand
 * machines at once spend the API server's time on coming up. The log has everything.
 */
export class Narrator {
  readonly #budgets = new Map<string | undefined, Budget>();

  constructor(
    private readonly events: EventRecorder,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {}

  mayComment({ metadata: { namespace } }: KubeObject): boolean {
    const budget = this.#budgets.get(namespace) ?? new Budget(this.clock, PER_NAMESPACE);
    this.#budgets.set(namespace, budget);
    return budget.take();
  }

  note(object: KubeObject, reason: string, message: string): void {
    this.log.info(about(object, reason), message);
    if (this.mayComment(object)) this.events.emit(object, 'Normal', reason, message);
  }

  warn(object: KubeObject, reason: string, message: string): void {
    this.log.warn(about(object, reason), message);
    this.events.emit(object, 'Warning', reason, message);
  }

  tell(object: KubeObject, ...[what, kind, resource]: Parameters<ResourceManagerOptions['tell']>): void {
    const subject = describe(kind.noun, resource);
    if (what === 'Duplicate' || what === 'Copy') {
      const fate =
        what === 'Copy'
          ? `it may be a restored backup, so it is never changed or deleted; if it is not needed, run: ${deleteCommand(kind.noun, resource.id)}`
          : 'it is not used, and is deleted with this object';
      this.warn(object, 'DuplicateResource', `${subject} also has this object's mark; ${fate}`);
    } else if (what === 'LeftBehind') {
      this.note(object, what, `Left ${subject} behind`);
    } else if (MINOR_KINDS.has(kind.name)) {
      this.log.debug(about(object, what), `${what} ${subject}`);
    } else {
      this.note(object, what, `${what} ${subject}`);
    }
  }

  /** Lets go of namespaces that no longer exist. */
  reset(): void {
    this.#budgets.clear();
  }
}

function about({ kind, metadata }: KubeObject, reason: string) {
  return { kind, object: keyOf(metadata), reason };
}
