// What the kinds that own cloud resources have in common.
import type { Ownership } from '../../api/index.js';
import type { Condition, KubeObject } from '../../runtime/objects.js';

export interface Status {
  conditions?: Condition[];
  observedGeneration?: number;
  ownership?: Ownership;
  initialization?: { provisioned?: boolean };
  deprecated?: unknown;
}

export interface ManagedObject extends KubeObject {
  status?: Status;
}
