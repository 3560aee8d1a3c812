// A look-up exists to explain a failure, so it must not refuse a request that the cloud would accept.
import type { Path } from '../../api/json.js';
import { OpenStackError } from '../../openstack/errors.js';
import { UserError } from '../user-error.js';
import { canonicalUuid } from '../uuid.js';

export interface Failure {
  /** The field of the spec that was looked up. */
  path: Path;
  /** After an `error` the request cannot be sent. After the others it can: the cloud decides, or did not answer. */
  severity: 'error' | 'warning' | 'unanswered';
  error: UserError | OpenStackError;
  /** What the cloud would mention if it refused the request over this field. */
  clue?: string;
}

interface Ref {
  id?: string | undefined;
}

/**
 * Runs the look-ups for a spec, and collects their failures by field. A look-up that fails gives undefined. A controller
 * then calls `throwFirstError`, and `capo-ts check` reports every failure.
 */
export class Resolver {
  readonly #entries: (Failure | Resolver)[] = [];

  constructor(private readonly path: Path = []) {}

  /** In the order in which the fields were asked for, and so the same each time, although look-ups run side by side. */
  get failures(): Failure[] {
    return this.#entries.flatMap((entry) => (entry instanceof Resolver ? entry.failures : entry));
  }

  /** A resolver for a field. Its failures count as this one's too. */
  at(...path: Path): Resolver {
    const child = new Resolver([...this.path, ...path]);
    this.#entries.push(child);
    return child;
  }

  /** The request needs the answer. */
  required<T>(lookUp: Promise<T>): Promise<T | undefined> {
    return this.#run(lookUp, () => 'error');
  }

  /** It has to exist, but the request can do without an answer. */
  existing<T>(lookUp: Promise<T>): Promise<T | undefined> {
    return this.#run(lookUp, (error) => (isUnanswered(error) ? 'unanswered' : 'error'));
  }

  /**
   * It may work although it is not found: Neutron answers 404 for what policy only hides, and Cinder takes types and
   * zones that it does not list. If the cloud then refuses the request, `explain` gives the look-up's message.
   */
  unconfirmed<T>(lookUp: Promise<T>, clue?: string): Promise<T | undefined> {
    const severityOf = (error: Failure['error']) =>
      error instanceof UserError ? 'warning' : isUnanswered(error) ? 'unanswered' : 'error';
    return this.#run(lookUp, severityOf, clue);
  }

  /** For Nova and Glance. An id has to exist, and a filter has to match. */
  async existingId<R extends Ref>(ref: R, lookUp: (ref: R) => Promise<{ id: string }>): Promise<string | undefined> {
    return ref.id ? ((await this.existing(lookUp(ref)))?.id ?? ref.id) : (await this.required(lookUp(ref)))?.id;
  }

  /** For Neutron. An id is used as it is given, and a filter has to match. */
  async unconfirmedId<R extends Ref>(ref: R, lookUp: (ref: R) => Promise<{ id: string }>): Promise<string | undefined> {
    if (!ref.id) return (await this.required(lookUp(ref)))?.id;
    await this.unconfirmed(lookUp(ref), canonicalUuid(ref.id));
    return canonicalUuid(ref.id);
  }

  add(failure: Omit<Failure, 'path'>): void {
    this.#entries.push({ ...failure, path: this.path });
  }

  get warnings(): Failure[] {
    return this.failures.filter(({ severity }) => severity === 'warning');
  }

  throwFirstError(): void {
    const first = this.failures.find(({ severity }) => severity === 'error');
    if (first) throw first.error;
  }

  /** What to throw for a request that has failed. */
  explain(error: unknown): unknown {
    if (!(error instanceof OpenStackError) || !['invalid', 'notFound'].includes(error.kind)) return error;
    return this.warnings.find(({ clue }) => clue && error.message.toLowerCase().includes(clue))?.error ?? error;
  }

  async #run<T>(lookUp: Promise<T>, severityOf: (error: Failure['error']) => Failure['severity'], clue?: string) {
    try {
      return await lookUp;
    } catch (error) {
      if (!(error instanceof UserError || error instanceof OpenStackError)) throw error;
      this.add({ severity: severityOf(error), error, clue });
      return undefined;
    }
  }
}

function isUnanswered(error: Failure['error']): boolean {
  return error instanceof OpenStackError && error.kind !== 'authentication';
}
