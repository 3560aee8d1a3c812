import { OpenStackError } from '../openstack/errors.js';
import { messageOf } from '../runtime/errors.js';
import type { Reservation } from '../runtime/quota.js';
import type { Tenant } from '../runtime/tenant.js';
import type { CloudResource } from './kinds.js';

/** What an entry and its indexes take beside the resource. */
const ENTRY_BYTES = 256;

/** Charges a tenant for what an inventory is about to keep: a server of the tenant's own can put our mark on anything. */
export class InventorySize {
  readonly #reservation: Reservation | undefined;
  #bytes = 0;

  constructor(tenant: Tenant | undefined) {
    this.#reservation = tenant?.reserveForCache();
  }

  /** For a whole list. This also gives back what has been deleted since the last one. */
  replace(resources: CloudResource[]): void {
    this.#resize(resources.reduce((sum, resource) => sum + sizeOf(resource), 0));
  }

  /** For resources that are new, or take the place of those that `known` gives. */
  add(resources: CloudResource[], known: (id: string) => CloudResource | undefined): void {
    const growth = (resource: CloudResource) => Math.max(0, sizeOf(resource) - sizeOf(known(resource.id)));
    this.#resize(resources.reduce((sum, resource) => sum + growth(resource), this.#bytes));
  }

  #resize(bytes: number): void {
    try {
      this.#reservation?.resize(bytes);
      this.#bytes = bytes;
    } catch (error) {
      throw new OpenStackError(messageOf(error), { service: 'identity', operation: 'cache', kind: 'unavailable' });
    }
  }
}

function sizeOf(resource: CloudResource | undefined): number {
  return resource ? ENTRY_BYTES + JSON.stringify(resource).length : 0;
}
