// Damage and an edit of the spec can call for the same change to a resource. This tells which of the two it was.
import { openStackClusterOf } from '../kubernetes/informers.js';
import type { ManagedObject } from '../kubernetes/managed-object.js';
import type { ReconcileContext } from './context.js';

/** A condition's present value does not tell, since it is False all through a repair that takes several passes. */
export class Corrections {
  /** Those of the object and of its cluster, whose spec names the ports of a machine's members. */
  #generations: string | undefined;
  /** The types of the conditions that have been True since the last edit of either spec. */
  readonly #metConditions = new Set<string>();

  beginPass({ object, deps }: ReconcileContext<ManagedObject>): void {
    const { generation } = object.metadata;
    const generations = [generation, openStackClusterOf(deps.informers, object)?.metadata.generation].join();
    const isEdited = generations !== (this.#generations ?? generations);
    this.#generations = generations;
    if (isEdited) {
      this.#metConditions.clear();
      return;
    }
    for (const { type, status, observedGeneration } of object.status?.conditions ?? [])
      if (status === 'True' && observedGeneration === generation) this.#metConditions.add(type);
  }

  record(context: ReconcileContext<ManagedObject>, conditionType: string, message: string): void {
    if (this.#metConditions.has(conditionType)) context.event('Repaired', message);
    else if (context.provisioned) context.event('Updated', message);
  }
}
