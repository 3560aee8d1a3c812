import type { Result } from '../framework/result.js';
import { syncServerTags } from '../resources/server/tags.js';
import { tagsResult } from '../resources/tags.js';
import type { MachineScope } from './scope.js';

export async function syncTags(scope: MachineScope): Promise<Result> {
  const { value: losses, wait } = await syncServerTags(scope, scope.serverSpec);
  return wait ?? tagsResult(losses);
}
