import { OpenStackError } from '../../openstack/errors.js';
import { messageOf } from '../../runtime/errors.js';
import type { Reservation } from '../../runtime/quota.js';
import type { Tenant } from '../../runtime/tenant.js';

/** What an entry and its indexes take beside the value. */
const ENTRY_BYTES = 256;

/** Charges a tenant for what one cache is about to keep, since a server of the tenant's own can send anything. */
export class CacheSize {
  readonly #reservation: Reservation | undefined;
  #bytes = 0;

  constructor(tenant: Tenant | undefined) {
    this.#reservation = tenant?.reserveForCache();
  }

  /** It throws, and changes nothing, if there is no room. */
  set(bytes: number): void {
    try {
      this.#reservation?.resize(bytes);
      this.#bytes = bytes;
    } catch (error) {
      throw new OpenStackError(messageOf(error), { service: 'identity', operation: 'cache', kind: 'unavailable' });
    }
  }

  add(bytes: number): void {
    this.set(this.#bytes + bytes);
  }
}

export function sizeOfResource(resource: object | undefined): number {
  return resource ? ENTRY_BYTES + JSON.stringify(resource).length : 0;
}

export function sizeOfAnswer(answer: unknown): number {
  return ENTRY_BYTES + textOfAnswer(answer).length;
}

/** Slower than plain JSON, but it also sees into sets and errors. */
export function textOfAnswer(answer: unknown): string {
  const open = (_: string, value: unknown) =>
    value instanceof Set ? Array.from<unknown>(value) : value instanceof Error ? value.message : value;
  return JSON.stringify([answer], open);
}
