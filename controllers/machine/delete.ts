import type { OpenStackMachine } from '../../api/index.js';
import type { Result } from '../framework/result.js';
import type { Scope } from '../framework/context.js';
import { deleteServers } from '../resources/server/delete.js';
import { releasePoolAddress } from '../resources/server/pool-address.js';
import { stateResult } from '../resources/server/state.js';
import { recordFromProviderId } from './provider-id.js';

export async function deleteServer(scope: Scope<OpenStackMachine>): Promise<Result | undefined> {
  const { context, project, deps } = scope;
  const { unproven } = await recordFromProviderId(scope);
  if (unproven && project.caches.servers.kind.isStub?.(unproven)) return stateResult(project, unproven);
  const warning =
    unproven &&
    `server ${unproven.id} does not have this machine's mark in its metadata, so it is not deleted; delete it yourself if it is not needed`;
  if (warning) deps.events.warning(context.object, 'NotOurs', warning);
  return deleteServers(scope, () => true, context.object.spec);
}

export async function deleteClaim(scope: Scope<OpenStackMachine>): Promise<undefined> {
  const { spec, metadata } = scope.context.object;
  if (spec.floatingIPPoolRef) await releasePoolAddress(scope, metadata.name);
}
