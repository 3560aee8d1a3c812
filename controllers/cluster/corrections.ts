import { builtOn } from '../../api/validation/corrections.js';
import type { ClusterScope } from './scope.js';

/**
 * A reference may be corrected until something is built on it. Until then this drops from the status what the reference
 * was found to mean, so that it is looked up again.
 */
export function forgetIfCorrectable({ context }: ClusterScope, field: 'externalNetwork' | 'network' | 'router'): void {
  if (!context.provisioned && !builtOn(context.object)[field]) context.status[field] = undefined;
}
