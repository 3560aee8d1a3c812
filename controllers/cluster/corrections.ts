import { builtOn } from '../../api/validation/corrections.js';
import type { ClusterScope } from './scope.js';

/**
 * A reference may be corrected until something is built on it. Until then, what it was found to mean is dropped from
 * status in each pass, so that the later steps look it up again.
 */
export function forgetUnusedReferences({ context, owned }: ClusterScope): undefined {
  if (context.provisioned) return;
  const built = builtOn(context.object);
  for (const field of ['externalNetwork', 'network', 'router'] as const) {
    if (built[field] || !context.status[field]) continue;
    context.status[field] = undefined;
    owned.routines.clear();
  }
}
