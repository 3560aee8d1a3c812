import { OpenStackError } from '../../openstack/errors.js';
import { UserError } from '../user-error.js';

/** Undefined where policy forbids the look-up, which says nothing about using what was looked for. */
export async function unlessForbidden<T>(lookUp: Promise<T>): Promise<T | undefined> {
  try {
    return await lookUp;
  } catch (error) {
    if (error instanceof OpenStackError && error.kind === 'forbidden') return undefined;
    throw error;
  }
}

/** For a look-up that the request can do without: only a clear "there is no such thing" is thrown. */
export async function unlessUnanswered<T>(lookUp: Promise<T>): Promise<T | undefined> {
  try {
    return await lookUp;
  } catch (error) {
    if (error instanceof OpenStackError && error.kind !== 'authentication') return undefined;
    throw error;
  }
}

/** The UserError that a look-up throws, if it does. */
export async function userErrorOf(lookUp: Promise<unknown>): Promise<UserError | undefined> {
  try {
    await lookUp;
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}

/** Throws the UserError that `lookUp` finds behind the cloud's refusal, or else the refusal itself. */
export async function throwExplained(error: unknown, lookUp: (refusal: OpenStackError) => unknown): Promise<never> {
  if (!(error instanceof OpenStackError) || error.status === undefined) throw error;
  try {
    await lookUp(error);
  } catch (found) {
    if (!(found instanceof OpenStackError)) throw found;
  }
  throw error;
}
