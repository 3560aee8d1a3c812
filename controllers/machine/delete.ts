import type { OpenStackMachine } from '../../api/index.js';
import type { Outcome } from '../framework/result.js';
import type { Scope } from '../framework/context.js';
import { dismantle } from '../resources/server/delete.js';
import { releasePoolAddress } from '../resources/server/pool-address.js';
import { stateOutcome } from '../resources/server/state.js';
import { recordFromProviderId } from './provider-id.js';

export async function removeServer(scope: Scope<OpenStackMachine>): Promise<Outcome | undefined> {
  const { pass, project, world } = scope;
  const unproven = await recordFromProviderId(scope);
  if (unproven && project.inventories.servers.kind.isStub?.(unproven)) return stateOutcome(project, unproven);
  if (unproven)
    world.narrator.warn(
      pass.object,
      'NotOurs',
      `server ${unproven.id} does not have this machine's mark, and is left alone`,
    );
  return dismantle(scope, () => true, pass.object.spec);
}

export async function releaseAddress(scope: Scope<OpenStackMachine>): Promise<undefined> {
  const { spec, metadata } = scope.pass.object;
  if (spec.floatingIPPoolRef) await releasePoolAddress(scope, metadata.name);
}
