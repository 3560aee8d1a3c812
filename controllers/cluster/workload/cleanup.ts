// What the delete steps for `spec.workloadCleanup` share. They run once the cluster's machines, and with them its cloud
// controller, have gone. What they delete has no slot and no mark of ours, so they keep no state and look afresh.
import type { OpenStackCluster } from '../../../api/index.js';
import { describe } from '../../../cloud/blockers.js';
import type { CloudResource } from '../../../cloud/resource-kind.js';
import { UserError } from '../../../cloud/user-error.js';
import type { Leftover, LeftoverKind } from '../../../cloud/workload/leftovers.js';
import type { Scope } from '../../framework/context.js';

export type CleanupScope = Scope<OpenStackCluster>;

export const cleanupInputs = ({ context }: CleanupScope) => context.object.spec.workloadCleanup ?? {};

export const deletes = (scope: CleanupScope, field: Leftover['field']) => cleanupInputs(scope)[field] === 'Delete';

/** Deletes what it can, even if one of them is refused. Returns those that the cloud is still busy with. */
export async function deleteLeftovers<R extends CloudResource>(
  { context, call }: CleanupScope,
  field: Leftover['field'],
  kind: LeftoverKind<R>,
  resources: R[],
): Promise<R[]> {
  const busy = [];
  let refusal;
  for (const resource of resources) {
    // The field may have been set back to Retain during this pass.
    context.assertCurrent();
    try {
      const changes = await kind.remove(resource, call);
      if (changes) busy.push(resource);
      // A kind gives back a whole resource, or nothing new, if that could not take the request yet.
      if (!changes || (Object.keys(changes).length > 0 && !('id' in changes)))
        context.event(
          'Deleted',
          `Deleted the workload cluster's ${titleOf(kind, resource)}, as spec.workloadCleanup.${field} asks`,
        );
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      refusal ??= new UserError(error.reason, `${error.message}; or set spec.workloadCleanup.${field} to Retain`);
    }
  }
  if (refusal) throw refusal;
  return busy;
}

export function reportKept({ context }: CleanupScope, kind: LeftoverKind, resource: CloudResource, why: string): void {
  context.event('LeftBehind', `Left the workload cluster's ${titleOf(kind, resource)} behind, because ${why}`);
}

function titleOf({ noun }: Pick<LeftoverKind, 'noun'>, resource: CloudResource): string {
  const name = 'floating_ip_address' in resource ? String(resource.floating_ip_address) : resource.name;
  return describe(noun, { id: resource.id, name });
}
