import { hash, randomUUID } from 'node:crypto';
import type { Clock } from '../../runtime/clock.js';
import type { Login } from './login.js';
import type { Memo } from './memo.js';
import { textOfAnswer } from './size.js';

/** A login that has seen more answers than this forgets them all, and so asks the cloud again. */
const MOST_SEEN = 256;

export interface Answer {
  value: unknown;
  /** Of the question and the value. */
  digest: string;
  userId: string;
  askedAt: number;
}

const loginOfFailure = new WeakMap<object, Login>();

/**
 * One login's way into the look-ups of its project. It takes another login's answer only if it could have got that by
 * itself, or has had the same answer before. It never takes another's failure.
 */
export class LookUps {
  readonly #id = randomUUID();
  readonly #seen = new Set<string>();

  constructor(
    private readonly login: Login,
    private readonly answers: Memo<Answer>,
    private readonly clock: Clock,
  ) {}

  async get<T>(question: unknown, keepMs: number, lookUp: () => Promise<T>): Promise<T> {
    const ask = () => this.#ask(question, lookUp);
    const shared = await this.answers.get(question, ask, keepMs).catch((error: unknown) => {
      if (!(error instanceof Error) || (loginOfFailure.get(error) ?? this.login) === this.login) throw error;
    });
    const answer = shared && this.#mayTake(shared) ? shared : await this.answers.get([this.#id, question], ask, keepMs);
    if (this.#seen.size >= MOST_SEEN && !this.#seen.has(answer.digest)) this.#seen.clear();
    this.#seen.add(answer.digest);
    // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- a question names its look-up, and so its type
    return answer.value as T;
  }

  #mayTake({ digest, userId, askedAt }: Answer): boolean {
    return this.#seen.has(digest) || (userId === this.login.userId && this.login.wasAcceptedSince(askedAt));
  }

  async #ask(question: unknown, lookUp: () => Promise<unknown>): Promise<Answer> {
    const askedAt = this.clock.now();
    try {
      const value = await this.login.read(lookUp);
      const digest = hash('sha256', textOfAnswer([question, value]), 'base64');
      this.#seen.add(digest);
      return { value, digest, userId: this.login.userId, askedAt };
    } catch (error) {
      if (error instanceof Error) loginOfFailure.set(error, this.login);
      throw error;
    }
  }
}
