import type { Demand } from '../demand.js';
import type { Group } from '../plan.js';
import type { AddressUse } from './addresses.js';

/** What a cluster, or a group of its machines, takes of things that it shares with the rest of its project. */
export interface Needs {
  demand: Demand;
  addresses: AddressUse[];
  /** Absent for the cluster's own resources. `serverGroupId` is that of an existing group which the spec names. */
  machines?: { group: Group; serverGroupId: string | undefined };
}
