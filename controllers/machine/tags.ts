import { planItems } from '../../cloud/tags/plan.js';
import type { Result } from '../framework/result.js';
import { desiredServerTags } from '../resources/server/spec.js';
import { syncServerTags } from '../resources/server/tags.js';
import { tagsResult } from '../resources/tags.js';
import type { MachineScope } from './scope.js';

/** Reports what the create call carried, in the same write as `provisioned`, so that the follow-up need make none. */
export async function reportBootTags({ resources, project, serverSpec }: MachineScope): Promise<Result | undefined> {
  const server = await resources.find(project.caches.servers, serverSpec.slots.server);
  const plan = server && planItems(server, desiredServerTags(serverSpec), await project.references.metadataQuota());
  return plan?.addTags.length === 0 ? tagsResult([plan]) : undefined;
}

export async function syncTags(scope: MachineScope): Promise<Result | undefined> {
  const { losses, wait } = await syncServerTags(scope, scope.serverSpec);
  return wait ?? (losses.length > 0 ? tagsResult(losses) : undefined);
}
