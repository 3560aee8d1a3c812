// Asks Nova for the console and the workload cluster for the Node. A failure to look is part of the diagnosis, and is
// never thrown: it says nothing about the machine's other conditions, and must not hold up a deletion.
import type { OpenStackMachine } from '../../../api/index.js';
import { OpenStackError, type ErrorKind } from '../../../openstack/errors.js';
import { onAbort } from '../../../runtime/abort.js';
import { KubeError } from '../../../runtime/errors.js';
import type { KubeObject } from '../../../runtime/objects.js';
import type { Scope } from '../../framework/context.js';
import { openStackClusterOf } from '../../kubernetes/informers.js';
import { clusterKeyOf } from '../../kubernetes/metadata.js';
import { isUninitialized, providerIdOfNode } from '../../kubernetes/nodes.js';
import { nodes } from '../../kubernetes/other-kinds.js';
import { causeInConsole } from './boot-log.js';
import { CAUSES, consoleUnreadable, type Cause } from './causes.js';

const CONSOLE_LINES = 2000;
/** Nova asks the hypervisor, and waits a minute for one that is dead. */
const CONSOLE_TIMEOUT_MS = 10_000;

const REFUSALS: Partial<Record<ErrorKind, string>> = {
  forbidden: "the cloud's policy does not let the manager read the console",
  notFound: 'Nova has no console for the server',
  unsupported: "the cloud's hypervisor keeps no console log",
};

/** `isUnreachable` is false if we had no way to ask, or were refused. */
interface NodeLookup {
  node?: KubeObject | undefined;
  isUnreachable?: boolean;
}

/** Why the Machine has no Node. If Nova gives no console this time, the `previous` cause stands. */
export async function diagnose(scope: Scope<OpenStackMachine>, serverId: string, previous?: Cause): Promise<Cause> {
  const inConsole =
    (await readConsole(scope, serverId)) ?? previous ?? consoleUnreadable('Nova did not give the console this time');
  if (inConsole.reason !== 'CauseUnknown' && inConsole.reason !== 'CloudControllerMissing') return inConsole;

  const { metadata, spec } = scope.context.object;
  const { node, isUnreachable } = await findNode(scope, metadata.name);
  if (!node)
    return isUnreachable && inConsole === CAUSES.kubeadmFinished ? CAUSES.apiUnreachableFromManager : inConsole;
  const providerId = providerIdOfNode(node);
  if (!providerId) return CAUSES.noProviderId;
  if (providerId !== spec.providerID) return CAUSES.otherProviderId;
  return isUninitialized(node) ? CAUSES.uninitialized : CAUSES.notMatched;
}

/** A kubelet that sets its own providerID gives the Machine a Node, even if no cloud controller ever initialises that. */
export async function diagnoseNode(scope: Scope, name: string, previous?: Cause): Promise<Cause | undefined> {
  const { node, isUnreachable } = await findNode(scope, name);
  if (isUnreachable) return previous;
  return isUninitialized(node) ? CAUSES.uninitialized : undefined;
}

/** Undefined after a failure that may pass, such as a 409 or a time-out. */
async function readConsole({ project, call, deps }: Scope, serverId: string): Promise<Cause | undefined> {
  const request = new AbortController();
  const cancels = [
    onAbort(call.signal, () => request.abort()),
    deps.clock.after(CONSOLE_TIMEOUT_MS, () => request.abort()),
  ];
  try {
    const { servers } = project.api.nova;
    return causeInConsole(await servers.consoleLog(serverId, CONSOLE_LINES, { ...call, signal: request.signal }));
  } catch (error) {
    call.signal.throwIfAborted();
    const why = error instanceof OpenStackError ? REFUSALS[error.kind] : undefined;
    return why === undefined ? undefined : consoleUnreadable(why);
  } finally {
    for (const cancel of cancels) cancel();
  }
}

async function findNode({ deps, context: { object }, call }: Scope, name: string): Promise<NodeLookup> {
  // That setting is how a user keeps us out of the workload cluster.
  if (openStackClusterOf(deps.informers, object)?.spec.labelNodesWithHostID === false) return {};
  let workload;
  try {
    workload = await deps.workloads.connect(clusterKeyOf(object), call.signal);
    return { node: await workload.get(nodes, { name }, call.signal) };
  } catch (error) {
    call.signal.throwIfAborted();
    return { isUnreachable: workload !== undefined && error instanceof KubeError && (error.status ?? 500) >= 500 };
  } finally {
    await workload?.close();
  }
}
