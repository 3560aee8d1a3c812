import { OpenStackError } from '../../openstack/errors.js';
import { unlessUnanswered } from './failures.js';
import { UserError } from '../user-error.js';
import { canonicalUuid } from '../uuid.js';

/**
 * The references of one request that could not be found, and may work all the same. Neutron answers 404 for what policy
 * only hides, and Cinder takes types and zones that it does not list. So the request is sent, and if the cloud refuses
 * it over one of them, the failed look-up supplies the message.
 */
export class UnconfirmedReferences {
  readonly #problems = new Map<string, UserError>();

  get problems(): UserError[] {
    return [...this.#problems.values()];
  }

  /** `clue` is what a refusal over this reference would mention. */
  async lookUp<T>(clue: string, lookUp: Promise<T>): Promise<T | undefined> {
    try {
      return await unlessUnanswered(lookUp);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.#problems.set(clue, error);
      return undefined;
    }
  }

  /** The id of a Neutron resource. A filter has to match, since there is nothing to send otherwise. */
  async idOf<Ref extends { id?: string | undefined }>(ref: Ref, lookUp: (ref: Ref) => Promise<{ id: string }>) {
    if (!ref.id) return (await lookUp(ref)).id;
    const id = canonicalUuid(ref.id);
    await this.lookUp(id, lookUp(ref));
    return id;
  }

  /** What to throw for a request that failed. */
  explain(error: unknown): unknown {
    if (!(error instanceof OpenStackError) || !['invalid', 'notFound'].includes(error.kind)) return error;
    const said = error.message.toLowerCase();
    const [, problem] =
      [...this.#problems].sort(([a], [b]) => (a < b ? -1 : 1)).find(([clue]) => said.includes(clue)) ?? [];
    return problem ?? error;
  }
}
