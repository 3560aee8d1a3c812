import { planItems } from '../../cloud/tags/plan.js';
import type { Outcome } from '../framework/result.js';
import { serverLabelling } from '../resources/server/spec.js';
import { labelServer } from '../resources/server/tags.js';
import { tagsOutcome } from '../resources/tags.js';
import type { MachineScope } from './scope.js';

/** Reports what the create call carried, in the same write as `provisioned`, so that the follow-up need make none. */
export async function reportBootTags({ engine, project, blueprint }: MachineScope): Promise<Outcome | undefined> {
  const server = await engine.find(project.inventories.servers, blueprint.slots.server);
  const plan = server && planItems(server, serverLabelling(blueprint), await project.references.metadataQuota());
  return plan?.addTags.length === 0 ? tagsOutcome([plan]) : undefined;
}

export async function syncTags(scope: MachineScope): Promise<Outcome | undefined> {
  const { losses, wait } = await labelServer(scope, scope.blueprint);
  return wait ?? (losses.length > 0 ? tagsOutcome(losses) : undefined);
}
