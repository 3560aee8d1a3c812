import { OpenStackError } from '../../openstack/errors.js';
import { LOGIN } from '../../openstack/services.js';
import type { Session } from '../../openstack/session.js';

/** The cloud's answer reaches the cache a moment after the cloud has accepted the token. */
const SAME_MOMENT_MS = 1000;

/** One set of credentials, as the cache that it shares with others sees it. */
export class Login {
  /** For each object that is being watched with these credentials, a function that queues it. */
  readonly objects = new Set<() => void>();
  /** Its place in the order in which the project's logins take turns to poll. */
  lastTurn = 0;

  constructor(
    private readonly session: Pick<Session, 'acceptedAt' | 'latestScope'>,
    readonly userId: string,
    readonly scope: string,
  ) {}

  get acceptedAt(): number {
    return this.session.acceptedAt;
  }

  /** If so, it could have found out by itself whatever the cache knew at that time. */
  wasAcceptedSince(time: number): boolean {
    return time <= this.acceptedAt + SAME_MOMENT_MS;
  }

  /** Sends a request whose answer is to be shared. A new token with other roles, or for another project, spoils that. */
  async read<T>(request: () => Promise<T>): Promise<T> {
    const answer = await request();
    if (this.session.latestScope === this.scope) return answer;
    this.queueObjects();
    const details = { service: 'identity', operation: LOGIN, kind: 'unavailable' } as const;
    throw new OpenStackError('Keystone has given these credentials other roles or another project', details);
  }

  queueObjects(): void {
    for (const queue of this.objects) queue();
  }
}

/** Whether the same request may well work with other credentials for the project. */
export function isAboutCredentials(error: unknown): error is OpenStackError {
  if (!(error instanceof OpenStackError)) return false;
  return error.operation === LOGIN || error.kind === 'authentication' || error.kind === 'forbidden';
}
