// When to look for the cause of a missing Node. A machine whose Node comes in time costs no request and no write.
import type { OpenStackMachine } from '../../../api/index.js';
import { conditionOf } from '../../../api/validation/evidence.js';
import type { OwnedResources } from '../../../cloud/ownership/owned-resources.js';
import { REASONS } from '../../../cloud/reasons.js';
import type { Scope } from '../../framework/context.js';
import { CHECK_ANNOTATION } from '../../framework/object-state.js';
import { done, needsAction, type Result } from '../../framework/result.js';
import { clusterKeyOfMachine, machineOf } from '../../kubernetes/informers.js';
import type { MachineScope } from '../scope.js';
import type { Cause } from './causes.js';
import { diagnose, diagnoseNode } from './diagnose.js';

export const NODE_JOINED = 'NodeJoined';

/** The pause between two looks is the time that the machine has been Ready divided by this. */
const SLOWDOWN = 4;
const MIN_PAUSE_MS = 1000;
/** No watch tells us when a Node loses its taint, so that is asked after more often. */
const MAX_PAUSE_MS = { console: 3_600_000, node: 60_000 };
const SEE_CONSOLE = '; for the console, run: capo-ts console ';

interface Wait {
  nextLookAt: number;
  hasNode: boolean;
  cause: Cause | undefined;
  /** The check annotation at the last look. A new value cuts the pause short. */
  check?: string | undefined;
}

/** By a key that lasts as long as the manager remembers the machine. */
const waits = new WeakMap<OwnedResources, Wait>();

/** Looks if that is due, and asks for a pass when it next is. */
export async function lookForNode(scope: MachineScope): Promise<Result | undefined> {
  const { context, deps, machine, server, owned } = scope;
  const { clock, nodeDiagnosisDelayMs: delayMs } = deps;
  const since = readySince(scope);
  const node = machine.status?.nodeRef?.name;
  const stored = storedCause(context.object);
  if (!server || since === undefined || (node && !stored && !waits.has(owned))) return void waits.delete(owned);

  const wait = waits.get(owned) ?? { nextLookAt: stored ? 0 : since + delayMs, hasNode: false, cause: stored };
  waits.set(owned, wait);
  if (node && !wait.hasNode) {
    wait.hasNode = true;
    if (wait.cause?.reason !== 'CloudControllerMissing') wait.cause = undefined;
    // The cloud controller gets as long to initialise a new Node as the guest had to register it.
    wait.nextLookAt = wait.cause ? 0 : clock.now() + delayMs;
  }
  const check = context.object.metadata.annotations?.[CHECK_ANNOTATION];
  if (clock.now() >= wait.nextLookAt || (wait.cause && check !== wait.check)) {
    wait.check = check;
    if (!node) wait.cause = await diagnose(scope, server.id, wait.cause);
    else if (wait.cause || deps.uninitializedNodes.has(`${clusterKeyOfMachine(machine)}/${node}`))
      wait.cause = await diagnoseNode(scope, node, wait.cause);
    if (!wait.cause) return void waits.delete(owned);
    const pauseMs = Math.min((clock.now() - since) / SLOWDOWN, MAX_PAUSE_MS[node ? 'node' : 'console']);
    wait.nextLookAt = clock.now() + Math.max(pauseMs, MIN_PAUSE_MS);
  }
  return { ...done, requeueAfterMs: wait.nextLookAt - clock.now() };
}

/** The condition is never True, since that would cost every machine one more write. */
export function reportNode({ owned, context }: MachineScope): Result | undefined {
  const cause = waits.get(owned)?.cause;
  if (!cause) return undefined;
  const { name, namespace } = context.object.metadata;
  return needsAction(cause.reason, `${cause.message}${SEE_CONSOLE}${name} -n ${namespace}`);
}

/** The console goes with the server, and an event outlives the machine. */
export async function diagnoseBeforeDelete(scope: Scope<OpenStackMachine>): Promise<undefined> {
  const { context, deps } = scope;
  const { object } = context;
  const since = readySince(scope);
  const machine = machineOf(deps.informers, object);
  const serverId = object.status?.instanceID;
  if (!serverId || since === undefined || !machine || machine.status?.nodeRef) return;
  if (deps.clock.now() < since + deps.nodeDiagnosisDelayMs) return;
  const { reason, message } = await diagnose(scope, serverId, storedCause(object));
  deps.events.warning(object, reason, `server ${serverId} is being deleted, and never got a Node: ${message}`);
}

/** Undefined if there is nothing to diagnose: `Ready` explains a machine that is not Ready, or the feature is off. */
function readySince({ context, deps }: Scope<OpenStackMachine>): number | undefined {
  const ready = conditionOf(context.object, 'Ready');
  return ready?.status === 'True' && deps.nodeDiagnosisDelayMs > 0 ? Date.parse(ready.lastTransitionTime) : undefined;
}

function storedCause(machine: OpenStackMachine): Cause | undefined {
  const condition = conditionOf(machine, NODE_JOINED);
  const reason = REASONS.find((each) => each === condition?.reason);
  if (condition?.status !== 'False' || !reason) return undefined;
  return { reason, message: condition.message.split(SEE_CONSOLE)[0] ?? '' };
}
