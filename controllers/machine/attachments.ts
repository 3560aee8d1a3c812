// The steps that look at what is attached to a machine's server.
import { done, type Result } from '../framework/result.js';
import { describePorts } from '../resources/server/address-pairs.js';
import { checkImage, checkVolumes } from '../resources/server/disk-checks.js';
import { checkPorts } from '../resources/server/port-checks.js';
import { findPorts } from '../resources/server/ports.js';
import { volumeSpecsOf } from '../resources/server/spec.js';
import { isRunning } from '../resources/server/state.js';
import type { MachineScope } from './scope.js';

/** Copies the ports into the status, and says whether the server still has them. */
export async function reportPorts(scope: MachineScope): Promise<Result | undefined> {
  const { context, serverSpec, server } = scope;
  if (!server) return undefined;
  Object.assign(context.status, describePorts(serverSpec, await findPorts(scope, serverSpec), context.status));
  // Nova makes a new server ACTIVE only once it has its ports and volumes.
  if (!context.provisioned) return isRunning(server) ? done : undefined;
  return checkPorts(scope, server.id, context.status);
}

export async function reportVolumes(scope: MachineScope): Promise<Result | undefined> {
  const { context, serverSpec, server } = scope;
  if (!server || volumeSpecsOf(serverSpec.spec).length === 0) return undefined;
  if (!context.provisioned) return isRunning(server) ? done : undefined;
  return checkVolumes(scope, server);
}

export async function reportImage(scope: MachineScope): Promise<undefined> {
  const { context, server } = scope;
  return server && context.provisioned ? checkImage(scope, server, context.status) : undefined;
}
